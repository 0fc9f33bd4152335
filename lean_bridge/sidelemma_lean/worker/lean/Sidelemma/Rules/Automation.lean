import Sidelemma.Rules.Kit

/-! Lean's general tactics, with the goal's own definitions and the lemmas proved so far. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def simplify : Rule where
  name := "simplify"
  phase := .normalise
  suits goal := !goal.isSimplified
  cost := .moderate
  moves goal := do
    let call ← simpAllOn goal
    let location := if call.arguments.any (·.startsWith "-") then "*" else ""
    let plain := { simp (← kitFor goal).rewrites with location }
    return #[{ call, kind := .simplify, isSimplified := true, otherwise := [plain] }]

/-- `simp_all` can lose a hypothesis that the target needs, by rewriting it with another. -/
def simplifyTarget : Rule where
  name := "simplify_target"
  phase := .safe
  moves goal := return #[{ call := simp (← kitFor goal).rewrites }]

def saturate : Rule where
  name := "grind"
  phase := .closer
  moves goal := return #[
    { call := ← grindOn goal
      cost := if goal.isMain && goal.isOpening then .some .moderate else none }]

end Sidelemma.Rules
