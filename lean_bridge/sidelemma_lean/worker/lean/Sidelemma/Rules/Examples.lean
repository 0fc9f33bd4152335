import Sidelemma.Refute.Negation
import Sidelemma.Rules.Kit

/-! A goal that denies a general claim is proved by a counterexample to that claim. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def counterexample : Rule where
  name := "counterexample"
  phase := .closer
  suits goal := goal.target.isAppOf ``Not && !goal.target.hasFVar
  isForced goal := goal.isRoot
  cost := .heavy
  moves goal := do
    let denied := goal.target.appArg!
    unless (← whnfD denied).isForall do return #[]
    let some failure ← findFailure? denied (ms := 1000) (trials := 5000) | return #[]
    let found ← failure.explain fun _ => pure true
    return found.script.toArray.map fun script => { call := { head := script } }

end Sidelemma.Rules
