import Sidelemma.Search.Loop

/-! What can be said of a goal that the search has left open. -/
open Lean

namespace Sidelemma.Search

structure Diagnosis where
  /-- There are values that meet its hypotheses, and it could be evaluated on them. -/
  isTested : Bool
  /-- A rule that needs native evaluation closes it. -/
  needsNative : Bool
  deriving ToJson

private def closesNatively (rule : Rule) : SearchM Bool :=
  withReader (fun context => { context with policy.allowNative := true }) do
    unless ← rule.isAvailable (← read).policy <&&> rule.suits <$> infoOf 0 do return false
    (← movesOf 0 rule).anyM fun move =>
      return (← runOn (← node 0).goal move.text move.limit).any (·.children.isEmpty)

/-- `rules` includes those that the search could not use. -/
def diagnosis (rules : Array Rule) : SearchM Diagnosis := do
  let { explorer, policy, .. } ← read
  let judge := explorer.tester.judge (← node 0).goal.closed (ms := some Schedule.diagnosingMs)
  let verdict ← Meta.withLCtx {} #[] (bounded Cost.heavy.ticks judge)
  -- A test of `¬ p` looks for values that meet `p`, and it passes if there are none.
  let claim := (← node 0).goal.type.getForallBody
  let isDenial := [``Not, ``Ne, ``False].any claim.isAppOf
  let native := rules.filter fun rule => !policy.allowNative && rule.needs.any (· matches .native)
  return {
    isTested := if let some (.plausible passed) := verdict then isDenial || passed > 0 else false
    needsNative := ← native.anyM closesNatively }

end Sidelemma.Search
