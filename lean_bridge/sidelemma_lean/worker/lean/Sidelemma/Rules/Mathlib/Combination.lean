import Sidelemma.Rules.Mathlib.Products

/-! Equations and divisibility that follow from multiples of the hypotheses, which are computed. -/
open Lean Meta Sidelemma.Search
open Sidelemma.Analysis (ProvedClaim)

namespace Sidelemma.Rules

/-- `linear_combination` with these multiples of the equations, given by their proofs. -/
private def combining (names : Array String) (multipliers : Array String) : String :=
  let terms := (names.zip multipliers).filterMap fun (name, text) =>
    if text == "0" then none
    else if text == "1" || text == "-1" then s!"{dropEnd text 1}{name}"
    else if (text.splitOn " + ").length + (text.splitOn " - ").length > 2 then s!"({text}) * {name}"
    else s!"{text} * {name}"
  if terms.isEmpty then "ring"
  else s!"linear_combination {(" + ".intercalate terms.toList).replace " + -" " - "}"

/-- The multiples of `extra` and of the equations, as left less right, that add up to `total`. -/
private def multiples? (type : Expr) (total : ReadM Json) (extra : Array Expr := #[])
    (more : Array ProvedClaim := #[]) : SearchM (Option (Array String × String)) := do
  let equations := (← constraintsOf type more).filter (·.2.relation == .eq)
  let read : ReadM _ := return (← total, (← extra.mapM polynomialOf) ++
    (← equations.mapM fun (_, one) => { one with left := one.right, right := one.left }.difference))
  let ((target, parts), atoms) := read.run #[]
  if parts.isEmpty then return none
  let facts := parts.map fun value => json% { value: $value, sign: "zero" }
  let isField := (← synthInstance? (← mkAppM ``Inv #[type])).isSome
  let answer ← solve <| json% {
    atoms: $(← atoms.mapM (atomText ·)), facts: $facts, target: $target,
    whole: $(if isField then 0 else parts.size) }
  let .ok (found : Array String) := fromJson? answer | return none
  return some (found.take extra.size, combining (equations.map (·.1)) (found.extract extra.size))

/-- From the goal's equations, and from `more`. -/
def combinationMoves (goal : GoalInfo) (more : Array ProvedClaim := #[]) :
    SearchM (Array Move) := do
  let some (type, left, right) := goal.target.eq? | return #[]
  let found? ← multiples? type (Constraint.difference ⟨.eq, type, right, left⟩) (more := more)
  return found?.toArray.map fun (_, head) => { call := { head } }

/-- `grind` finds most of these too, but gives up on large ones and needs its own ring classes. -/
def combination : Rule where
  name := "linear_combination"
  phase := .closer
  needs := [.tactic "linear_combination"]
  suits goal := goal.target.isEq && goal.terms.any hasProduct && (goal.terms.extract 1).any (·.isEq)
  cost := .slow
  moves := combinationMoves

/-- The witness of a divisibility. -/
def quotient : Rule where
  name := "quotient"
  phase := .closer
  needs := [.tactic "linear_combination"]
  suits goal := goal.target.isAppOfArity ``Dvd.dvd 4 && goal.terms.any hasProduct
  cost := .slow
  moves goal := do
    let_expr Dvd.dvd type _ divisor multiple := goal.target | return #[]
    let some (#[witness], proof) ← multiples? type (polynomialOf multiple) #[divisor] | return #[]
    return #[{ call := s!"exact ⟨{witness}, by {proof}⟩"
               otherwise := [s!"exact ⟨{witness}, by grind⟩"] }]

end Sidelemma.Rules
