import Sidelemma.Search.Aside

/-!
Testing the root on values, beside the search, in case it is false. A test changes nothing in the
graph, so its outcome is taken in whenever it comes.
-/
open Lean

namespace Sidelemma.Search

private def nextTest : SearchM Trials :=
  return Schedule.test (← get).testNumber (← read).seconds

/-- Starts the next test if it is due, or if nothing else is left to do. False if it does not. -/
def startTest (isIdle : Bool) : SearchM Bool := do
  let ({ looksFalse := some looksFalse, isQuick, .. }, { testing := none, testNumber, .. }) :=
    (← read, ← get) | return false
  let isWanted := isIdle && !isQuick && testNumber < Schedule.leastTests
  unless isWanted || Schedule.testDue testNumber ≤ (← effortSoFar) do return false
  let (claim, test, announce) := ((← node 0).goal.closed, ← nextTest, (← read).announce)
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
  let (test, hasFailed) := (← nextTest, (← thread.wait) == some true)
  -- If Lean cannot confirm the failure, the next test would mostly find the same one.
  let step := if hasFailed then 2 else 1
  modify fun state => { state with testing := none, testNumber := state.testNumber + step }
  return if hasFailed then some test else none

end Sidelemma.Search
