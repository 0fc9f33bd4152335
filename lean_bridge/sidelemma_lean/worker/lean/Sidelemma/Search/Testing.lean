import Sidelemma.Search.Aside

/-!
Testing the root on values, beside the search, in case it is false. A test changes nothing in the
graph, so its outcome is taken in whenever it comes.
-/
open Lean

namespace Sidelemma.Search

private def nextTest? : SearchM (Option (Float × Trials)) := do
  let { seconds, isQuick, .. } ← read
  let all := Schedule.tests seconds
  return (if isQuick then all.take 1 else all)[(← get).testNumber]?

private def shareOfTimeUsed : SearchM Float := do
  let { seconds, deadline, .. } ← read
  return max 0 (1 - (deadline - (← IO.monoMsNow)).toFloat / 1000 / seconds)

/-- Starts the next test if it is due, or if nothing else is left to do. False if it does not. -/
def startTest (isIdle : Bool) : SearchM Bool := do
  let (some looksFalse, some (due, test)) := ((← read).looksFalse, ← nextTest?) | return false
  unless (← get).testing.isNone && (isIdle || due ≤ (← shareOfTimeUsed)) do return false
  let (claim, announce) := ((← node 0).goal.closed, (← read).announce)
  let job ← Job.of do
    announce "tests of the goal"
    looksFalse claim test
  let thread ← job.start .dedicated (← read).deadline
  unless (← read).setsAside do discard thread.wait
  modify ({ · with testing := thread })
  return true

/-- The test that is under way, if it has ended in a failure. -/
def failedTest? (waits : Bool) : SearchM (Option Trials) := do
  let some thread := (← get).testing | return none
  unless ← pure waits <||> thread.hasEnded do return none
  let (test, hasFailed) := ((← nextTest?).map (·.2), (← thread.wait) == some true)
  -- If Lean cannot confirm a failure, the second test would mostly find it again.
  let step := if hasFailed && (← get).testNumber == 0 then 2 else 1
  modify fun state => { state with testing := none, testNumber := state.testNumber + step }
  return if hasFailed then test else none

end Sidelemma.Search
