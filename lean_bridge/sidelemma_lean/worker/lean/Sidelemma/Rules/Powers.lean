import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-!
Natural numbers with variable exponents and variable factors. Linear arithmetic takes each such term
for an unknown, so it is told how they are related.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The base and the exponent, if that is no numeral. A bit stands for its value. -/
private def power? (term : Expr) : Option (Expr × Expr) :=
  let ofBit := (term.app2? ``Nat.testBit).map fun (_, place) => (mkNatLit 2, place)
  (naturalOperands? ``HPow.hPow term <|> ofBit).filter (·.2.hasFVar)

private def applying (law : String) (terms : List Expr) : MetaM String :=
  return " ".intercalate (law :: (← terms.mapM argument))

/-- A power whose exponent is a sum, as a product in each of its two orders. -/
private def factorings (term : Expr) : MetaM (List (Expr × Expr)) := do
  let some (base, exponent) := power? term | return []
  let some (left, right) := naturalOperands? ``HAdd.hAdd exponent | return []
  let raised (part : Expr) :=
    if part.nat? == some 1 then pure base else mkAppM ``HPow.hPow #[base, part]
  let (left, right) := (← raised left, ← raised right)
  return [(left, right), (right, left)]

private def factsAboutOne (term : Expr) : MetaM (List String) := do
  if let some (number, modulus) := naturalOperands? ``HMod.hMod term then
    return ← (← factorings modulus).mapM fun (a, b) => applying "@Nat.mod_mul" [a, b, number]
  if let some (number, divisor) := naturalOperands? ``HDiv.hDiv term then
    return ← (← factorings divisor).mapM fun (a, b) =>
      applying "Nat.div_div_eq_div_mul" [number, a, b]
  if let some (number, place) := term.app2? ``Nat.testBit then
    return [← applying "@Nat.testBit_lt_two_pow" [number, place]]
  let some (base, exponent) := power? term | return []
  let positive ← applying "@Nat.pow_pos" [base, exponent]
  if let some (whole, part) := naturalOperands? ``HSub.hSub exponent then
    return [positive, ← applying "@Nat.pow_sub_mul_pow" [base, part, whole]]
  let some (left, right) := naturalOperands? ``HAdd.hAdd exponent | return [positive]
  return [positive, ← applying "Nat.pow_add" [base, left, right]]

/-- That one exponent is the other's successor, or else that a greater one gives no less. -/
private def factAboutTwo (goal : GoalInfo) (base low high : Expr) : SearchM String := do
  let successor := s!"show {← termText high} = {← argument low} + 1 by omega"
  if ← runs goal s!"have := {successor}" .instant then return successor
  return s!"@Nat.pow_le_pow_right {← argument base} (by omega) {← argument low} {← argument high}"

def powers : Rule where
  name := "powers"
  phase := .closer
  suits goal := goal.mentions [``HPow.hPow, ``Nat.testBit] && goal.mentions [``Nat]
  cost := .slow
  moves goal := do
    let parts ← partsOf goal
    let all ← best 4 (union (parts.filterMap power?) #[])
    if all.isEmpty then return #[]
    let pairs ← (all.filter (·.1.nat?.any (· > 1))).flatMapM fun (base, low) =>
      (all.filter fun (other, high) => other == base && high != low).mapM fun (_, high) =>
        factAboutTwo goal base low high
    let facts := union (← parts.flatMapM (List.toArray <$> factsAboutOne ·)) pairs
    return #[{ call := { ← grindOn goal with facts } }]

/-- The claim as `a ≤ b`, if it orders natural numbers; or its negation. -/
private def asBound? (claim : Expr) (isDenied : Bool) : Option (Expr × Expr) := do
  let { relation, type, left, right } ← (constraint? claim).filter (·.isOrder)
  guard (type.isConstOf ``Nat && !claim.hasLooseBVars)
  let (low, high) := if isDenied then (right, left) else (left, right)
  return (if (relation == .lt) != isDenied then mkNatAdd low (mkNatLit 1) else low, high)

/-- Each inequality, and the negation of the target, times a factor that the goal has. -/
def scaling : Rule where
  name := "scaling"
  phase := .closer
  suits goal := goal.mentions [``HMul.hMul] && goal.mentions [``Nat] &&
    goal.mentions [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt]
  cost := .slow
  moves goal := do
    let products := ((← partsOf goal).filterMap (naturalOperands? ``HMul.hMul)).filter
      fun (a, b) => a.hasFVar && b.hasFVar
    let factors ← best 3 (union (products.map (·.2)) (products.map (·.1)))
    let bounds ← best 5 ((asBound? goal.target true).toArray ++
      (goal.terms.extract 1).reverse.filterMap (asBound? ·.getForallBody false))
    if bounds.isEmpty then return #[]
    factors.mapIdxM fun rank factor => do
      let facts ← bounds.mapM fun (low, high) =>
        applying "@Nat.mul_le_mul_right" [low, high, factor]
      return { call := { ← grindOn goal with facts }, rank }

end Sidelemma.Rules
