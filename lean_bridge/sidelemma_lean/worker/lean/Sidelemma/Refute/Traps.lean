import Sidelemma.Analysis.Laws

/-! The places where Lean's mathematics differs from that on paper. -/
open Lean Meta

namespace Sidelemma.Analysis

private def trapAt? (term : Expr) : Option String := do
  if let some divisor := denominator? term then
    guard ((← value? divisor) == 0)
    return "divides by 0, which gives 0"
  match term.getAppFnArgs with
  | (``HDiv.hDiv, #[type, _, _, _, a, b]) =>
    guard (isWholeNumberType type && (← value? term) * (← value? b) != (← value? a))
    return "divides whole numbers, and so rounds down"
  | (``HSub.hSub, #[.const ``Nat _, _, _, _, a, b]) =>
    guard ((← value? a) < (← value? b))
    return "subtracts natural numbers, and so stops at 0"
  | (`Real.sqrt, #[a]) =>
    guard ((← value? a) < 0)
    return "is the root of a negative number, which is 0"
  | (`Real.log, #[a]) | (`Real.logb, #[_, a]) =>
    let a ← value? a
    guard (a ≤ 0)
    return if a == 0 then "is the logarithm of 0, which is 0"
      else "is the logarithm of a negative number, which is that of its absolute value"
  | _ => none

/-- A sentence on the first part of these closed claims whose value may surprise. -/
def trapIn? (claims : Array Expr) : MetaM (Option String) :=
  claims.findSomeM? fun claim => do
    let some part := claim.find? (trapAt? · |>.isSome) | return none
    return s!"In Lean, `{← showTerm part}` {(trapAt? part).get!}."

end Sidelemma.Analysis
