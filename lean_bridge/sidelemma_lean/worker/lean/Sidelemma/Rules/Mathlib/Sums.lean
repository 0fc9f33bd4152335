import Sidelemma.Rules.Mathlib.BigOperators
import Sidelemma.Rules.Mathlib.NormalForms

/-! Finite sums and products: by shifting their index, by joining their ranges, and by linearity. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def leastMember? (interval : Expr) : MetaM (Option String) :=
  match interval.getAppFnArgs with
  | (`Finset.range, _) => return "0"
  | (`Finset.Icc, #[_, _, _, a, _]) | (`Finset.Ico, #[_, _, _, a, _]) => some <$> argument a
  | (`Finset.Ioc, #[_, _, _, a, _]) | (`Finset.Ioo, #[_, _, _, a, _]) =>
    return s!"({← termText a} + 1)"
  | _ => return none

/-- Two sums over intervals of one length agree term by term. -/
def shiftedSums : Rule where
  name := "shifted_sums"
  phase := .risky
  needs := [.constant `Finset.sum_nbij']
  suits goal := goal.target.eq?.any fun (_, left, right) =>
    (bigOperation? left).isSome && (bigOperation? right).isSome
  cost := .heavy
  moves goal := do
    let some (_, left, right) := goal.target.eq? | return #[]
    let (some (operator, own, _), some (_, other, _)) := (bigOperation? left, bigOperation? right)
      | return #[]
    let (some a, some b) := (← leastMember? own, ← leastMember? other) | return #[]
    if a == b then return #[]
    let moving (start stop : String) :=
      let part (sign term : String) := if term == "0" then "" else s!" {sign} {term}"
      s!"(·{part "-" start}{part "+" stop})"
    let head := s!"refine {operator}_nbij' {moving a b} {moving b a} ?_ ?_ ?_ ?_ ?_"
    return #[{ before := #[head], call := grind, phase := some .closer }, { call := head }]

/-- The sums of one function over two sets that do not meet become one. -/
def joinedSums : Rule where
  name := "joined_sums"
  phase := .safe
  needs := [.constant `Finset.sum_union]
  suits goal := (goal.target.find? (operator? · |>.isSome)).isSome
  cost := .slow
  moves goal := do
    let some operator := (← subterms goal.target).findSome? operator? | return #[]
    let joining := s!"rw [← {operator}_union (Finset.disjoint_left.2 (by grind))]"
    return #[{ call := after #[joining, "congr 1"] grind, otherwise := [joining] }]
where operator? (term : Expr) : Option Name := do
  guard ([``HAdd.hAdd, ``HMul.hMul].any (term.isAppOfArity · 6))
  let (operator, _, function) ← bigOperation? term.appArg!
  guard ((← bigOperation? term.appFn!.appArg!).2.2 == function)
  return operator

/-- They take sums, differences and factors out of a sum. -/
def linearityLaws : Array String := #["Finset.sum_add_distrib", "Finset.sum_sub_distrib",
  "Finset.sum_neg_distrib", "← Finset.mul_sum", "← Finset.sum_mul"]

def linearSums : Rule :=
  { wherever "linear_sums" isCombination move with needs := [.constant `Finset.mul_sum] }
where
  isCombination (term : Expr) := term.isAppOfArity `Finset.sum 5 && term.appArg!.isLambda &&
    [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``Neg.neg].any term.appArg!.bindingBody!.isAppOf
  move (_ : GoalInfo) (place : String) : SearchM Move := pure
    { call := { head := "simp only", arguments := linearityLaws, location := dropStart place 4 } }

end Sidelemma.Rules
