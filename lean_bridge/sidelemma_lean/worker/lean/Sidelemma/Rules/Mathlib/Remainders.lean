import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-!
Remainders of polynomials and of powers. A variable is written as `m * q + r`. Once that has been
multiplied out, each term with a `q` in it is a multiple of `m`, which linear arithmetic sees.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The cases are not written out, but each still costs a normalisation. -/
private def maySubstitute (cases : Nat) : Bool := cases ≤ 36

/-- What is divided and the numeral that it is divided by, in a remainder or a divisibility. -/
private def division? (term : Expr) : Option (Expr × Nat) :=
  (match term.getAppFnArgs with
    | (``HMod.hMod, #[_, _, _, _, a, m]) | (``Dvd.dvd, #[_, _, m, a]) => m.nat?.map (a, ·)
    | (`Even, #[_, _, a]) | (`Odd, #[_, _, a]) => some (a, 2)
    | _ => none).filter (·.2 ≥ 2)

/-- A power of a numeral with a variable exponent: that numeral, and the exponent. -/
private def exponential? (term : Expr) : Option (Nat × Expr) := do
  let_expr HPow.hPow _ _ _ _ base exponent := term | none
  guard exponent.hasFVar
  return (← base.nat?, exponent)

/-- The tactics that put `modulus * q + r` for `x`, and `r` unless its value is known. -/
private def substitution (goal : GoalInfo) (x : Expr) (modulus : Nat) (q r h : Name) :
    MetaM (String × Option Name) := do
  let (shown, isInteger) := (← termText x, (← inferType x).isConstOf ``Int)
  let known? := goal.terms.extract 1 |>.findSome? fun fact => do
    let (_, left, right) ← fact.eq?
    guard (division? left == some (x, modulus))
    right.nat?
  return match known? with
  | some rest => (s!"obtain ⟨{q}, rfl⟩ : ∃ {q}, {shown} = {modulus} * {q} + {rest} := \
      ⟨{shown} / {modulus}, by omega⟩", none)
  | none =>
    let lower := if isInteger then s!"0 ≤ {r} ∧ " else ""
    let names := if lower.isEmpty then toString h else s!"{h}, {h}'"
    (s!"obtain ⟨{q}, {r}, {names}, rfl⟩ : ∃ {q} {r}, {lower}{r} < {modulus} ∧ \
      {shown} = {modulus} * {q} + {r} :=\n  ⟨{shown} / {modulus}, {shown} % {modulus}, by omega⟩",
      some r)

private def namesFor (count : Nat) : MetaM (Array Name) :=
  freshNames <| (Array.range count).flatMap fun _ =>
    #[(mkConst ``Nat, `q), (mkConst ``Nat, `r), (mkConst ``True, `hr)]

private def finishing (lines : Array String) (remainders : Array Name) : Array Move :=
  let cases := String.join (remainders.toList.map (s!"interval_cases {·} <;> "))
  let parity := "simp only [Nat.even_iff, Nat.odd_iff, Int.even_iff, Int.odd_iff] at *"
  let call (lines : Array String) := after lines s!"{cases}ring_nf at * <;> omega"
  #[{ call := call lines, otherwise := [call (lines.push parity)] }]

def polynomialRemainders : Rule where
  name := "remainders"
  phase := .closer
  needs := [.tactic "interval_cases n", .tactic "ring_nf"]
  suits goal := goal.mentions [``HMod.hMod, ``Dvd.dvd, `Even, `Odd] && goal.terms.any hasProduct
  cost := .huge
  moves goal := do
    let some (dividend, modulus) :=
      ((← partsOf goal).filterMap division?).find? (hasProduct ·.1) | return #[]
    let variables ← (← variablesOf #[dividend]).filterM (isWholeNumberType <$> inferType ·)
    let names ← namesFor variables.size
    let steps ← variables.mapIdxM fun i x =>
      substitution goal x modulus names[3 * i]! names[3 * i + 1]! names[3 * i + 2]!
    let remainders := steps.filterMap (·.2)
    unless maySubstitute (modulus ^ remainders.size) do return #[]
    return finishing (steps.map (·.1)) remainders

/-- The factor of `x` in a sum of a multiple of it and a numeral. -/
private partial def slope? (x term : Expr) : Option Nat :=
  if term == x then some 1 else
  match_expr term with
  | HAdd.hAdd _ _ _ _ a b => if b.hasFVar then none else slope? x a
  | HMul.hMul _ _ _ _ a b => return (← a.nat?) * (← slope? x b)
  | _ => none

/-- The powers of a number that is prime to the modulus repeat, with a period that is computed. -/
def periodicPowers : Rule where
  name := "periods"
  phase := .closer
  needs := polynomialRemainders.needs
  suits goal := goal.mentions [``HMod.hMod, ``Dvd.dvd] && goal.mentions [``HPow.hPow]
  cost := .huge
  moves goal := do
    let some (dividend, modulus) := ((← partsOf goal).filterMap division?).find? fun (term, _) =>
      (term.find? (exponential? · |>.isSome)).isSome | return #[]
    let powers := (← subterms dividend).filterMap exponential?
    let #[x] ← variablesOf (powers.map (·.2)) | return #[]
    let some bases := powers.mapM fun (base, exponent) => (slope? x exponent).map (base, ·)
      | return #[]
    let some period := (List.range' 1 modulus).takeWhile maySubstitute |>.find? fun p =>
      bases.all fun (base, slope) => base ^ (slope * p) % modulus == 1 | return #[]
    let names ← namesFor 1
    let (line, remainder?) ← substitution goal x period names[0]! names[1]! names[2]!
    let count ← if period == 1 then termText x else pure (toString names[0]!)
    let facts := bases.toList.eraseDups.toArray.map fun (base, slope) =>
      s!"have : {base} ^ ({slope * period} * {count}) % {modulus} = 1 := by \
        rw [pow_mul, Nat.pow_mod]; norm_num"
    return if period == 1 then finishing facts #[]
      else finishing (#[line] ++ facts) remainder?.toArray

end Sidelemma.Rules
