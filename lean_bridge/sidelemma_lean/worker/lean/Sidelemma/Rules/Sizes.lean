import Sidelemma.Rules.Kit

/-! The goals that recursion through a container leaves: a member is smaller than the whole. -/
open Lean Sidelemma.Search

namespace Sidelemma.Rules

def sizes : Rule where
  name := "sizes"
  phase := .closer
  suits goal := goal.target.getUsedConstants.contains ``sizeOf
  cost := .moderate
  moves _ := do
    let env ← getEnv
    let facts := (← namedFacts).filterMap fun fact => do
      let_expr Membership.mem _ container _ _ _ := fact.type | none
      let law := (← container.getAppFn.constName?) ++ `sizeOf_lt_of_mem
      guard (env.contains law)
      return s!"have := {law} {fact.userName}"
    if facts.isEmpty then return #[]
    let endings : Array Call := #["omega", "simp <;> omega", grind]
    return endings.map fun ending => { call := after facts ending }

end Sidelemma.Rules
