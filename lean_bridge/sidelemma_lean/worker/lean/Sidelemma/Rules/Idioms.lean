import Sidelemma.Rules.Induction
import Sidelemma.Rules.Ranking

/-!
The one-line proofs that a person would try first: an induction, and one tactic for every case.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The inductions that some call waits for, the likeliest first. -/
private def likelyInductions (goal : GoalInfo) : SearchM (Array Call) := do
  let moves ← #[ruleInduction, functionalInduction, structuralInduction].flatMapM (·.moves goal)
  let isLikely (move : Move) :=
    let has (name : String) := move.traits.any (·.name == name)
    has "blocks" || has "own" && !has "structural"
  best 4 ((moves.filter isLikely).map (·.call))

/-- `fun_induction` has unfolded the one call, and `grind` would go on unfolding the next ones. -/
private def afterInduction (goal : GoalInfo) (induction finish : Call) : MetaM Call := do
  let uses := (← usesIn goal).filter (·.isEndless)
  let spent ← uses.filterMapM fun use => do
    let isAlone := uses.countP (·.name == use.name) == 1
    unless isAlone && (← use.induction).head == induction.head do return none
    some <$> shortName use.name
  return { finish with arguments := finish.arguments.filter (!spent.contains ·) }

/-- Whoever wrote lemmas above a theorem most likely has one of these in mind. -/
def idioms : Rule where
  name := "idioms"
  phase := .closer
  suits goal := !goal.inInduction && goal.hasLemmasAbove
  cost := .slow
  moves goal := do
    let above ← lemmasAbove goal
    if above.isEmpty then return #[]
    let rewrite ← simpAllOn goal (← equationsAmong above)
    let finish ← grindOn goal (← above.mapM forGrind)
    (← likelyInductions goal).zipIdx.flatMapM fun (induction, rank) => do
      let finish ← afterInduction goal induction finish
      return #[{ call := finish, before := #[induction], rank },
        { call := finish, before := #[induction, rewrite], rank, traits := ["simplifies_first"] }]

end Sidelemma.Rules
