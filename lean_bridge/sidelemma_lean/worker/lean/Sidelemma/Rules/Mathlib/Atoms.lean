import Sidelemma.Analysis.Atoms
import Sidelemma.Rules.Mathlib.Combination

/-! Roots, exponentials and angles as unknowns, which arithmetic is told some facts about. -/
open Lean Meta Sidelemma.Search Sidelemma.Analysis

namespace Sidelemma.Rules

/-- The facts that define the goal's special terms are among its hypotheses. -/
private def defined : Mark := { name := "defined" }

private def isArithmetic (goal : GoalInfo) : Bool :=
  goal.target.isFalse || (constraint? goal.target).isSome

/-- The linear programs first get the defining facts alone, which keeps them small. -/
private def byArithmetic (goal : GoalInfo) (facts : AtomFacts) : SearchM (Array Move) := do
  let proofs (facts : Array ProvedClaim) := facts.map (·.proof)
  let linear : Call := { head := "linarith", facts := proofs facts.all }
  if ← pure (goal.mentions [`Real]) <&&> runs goal linear.text .slow then
    return #[{ call := linear }]
  let equations := facts.defining.filter (·.claim.isEq)
  let ways := [(!equations.isEmpty, combinationMoves goal equations),
    (goal.mentions [`Real], productMoves goal (mkConst `Real) facts.defining),
    (!facts.bounding.isEmpty, productMoves goal (mkConst `Real) facts.all)]
  for (suits, way) in ways do
    if suits then
      let moves ← way
      unless moves.isEmpty do return moves
  return #[]

/-- Bounds take many side conditions, and seldom give an equation. -/
def atoms : Rule where
  name := "atoms"
  phase := .closer
  needs := [.tactic "nlinarith", .tactic "linear_combination", .tactic "by_contra!"]
  suits goal := goal.terms.any hasSpecial && isArithmetic goal
  cost := .heavy
  moves goal := do
    let facts ← atomFacts goal.terms (withBounds := !goal.target.isEq)
    if facts.all.isEmpty then return #[]
    return (← byArithmetic goal facts).map ({ · with isPlanned := true })

/-- The defining facts, for `grind` or for the steps that follow. -/
def definingFacts : Rule where
  name := "defining_facts"
  phase := .safe
  needs := atoms.needs
  suits goal := goal.terms.any hasSpecial && !goal.target.isForall && !goal.marks.contains defined
  cost := .slow
  moves goal := do
    let proofs := (← atomFacts goal.terms (withBounds := false)).defining.map (·.proof)
    if proofs.isEmpty then return #[]
    let names ← newHypothesisNames proofs.size
    let lines := (names.zip proofs).map fun (name, proof) => s!"have {name} := {proof}"
    return #[{ call := { grind with facts := proofs }, phase := some .closer },
      { call := after lines.pop lines.back!, marks := [defined], isSimplified := true }]

/-- Where nothing gives the sign of `t`, the root `√t` is 0 in one case. -/
def signOfRadicand : Rule where
  name := "radicand"
  phase := .safe
  needs := [.constant `Real.sq_sqrt, .constant `le_or_gt]
  suits goal := goal.mentions [`Real.sqrt]
  moves goal := do
    let roots := (← specialsIn goal.terms).filter fun term =>
      term.isAppOf `Real.sqrt && term.hasFVar
    let zero ← mkNumeral (mkConst `Real) 0
    let some root ← roots.findM? fun root => do
      [← mkLE zero root.appArg!, ← mkLE root.appArg! zero].allM fun sign =>
        Option.isNone <$> (condition? sign (mayMultiply := true)).run' {}
      | return #[]
    let name ← newHypothesisName
    return #[{ call := s!"rcases le_or_gt 0 {← argument root.appArg!} with {name} | {name}"
               kind := .cases, isSimplified := true }]

/-- Floating point says what a floor or a ceiling is, and its two bounds are left to prove. -/
def rounding : Rule where
  name := "rounding"
  phase := .safe
  needs := [.constant `Int.floor_eq_iff]
  suits goal := goal.mentions [`Int.floor, `Int.ceil, `Nat.floor, `Nat.ceil]
  cost := .moderate
  moves goal := do
    let laws := [(`Int.floor, "Int.floor_eq_iff"), (`Int.ceil, "Int.ceil_eq_iff"),
      (`Nat.floor, "(Nat.floor_eq_iff (by positivity))"),
      (`Nat.ceil, "(Nat.ceil_eq_iff (by norm_num))")]
    let found? := (← partsOf goal).reverse.findSome? fun part => do
      return (part, ← laws.lookup (← part.getAppFn.constName?), ← value? part)
    let some (part, law, value) := found? | return #[]
    let (name, size) := (← newHypothesisName, value.abs.toUInt64)
    let claim := s!"{← termText part} = {if value < 0 then "-" else ""}{size}"
    let stating := s!"have {name} : {claim} := {law}.2 ⟨?_, ?_⟩"
    return #[{ call := after #[stating, s!"simp only [{name}] at *"] "all_goals try push_cast"
               isPlanned := true }]

end Sidelemma.Rules
