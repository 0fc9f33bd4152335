import Sidelemma.Search.Attempt

/-!
Most of a long search goes on closers that fail. Those that are costly and unlikely are set aside,
to run on other cores while the search goes on.

The search is charged what such a move is expected to take. It learns the outcome and the true cost
at a point that depends only on the effort so far, so which thread ends first makes no difference.
-/
open Lean

namespace Sidelemma.Search

private def effortSoFar : SearchM Ticks := return (← node 0).spent + (← get).lemmaEffort

def isWaiting (id : Nat) : SearchM Bool := return (← get).asides.any (·.path.head? == id)

/-- False if the move is to be made at once. `path` leads from the node `id` up to the root. -/
def setAside (id : Nat) (path : List Nat) (move : Try) : SearchM Bool := do
  let { prices, policy, heartbeatsPerTick, usesThreads, .. } ← read
  let expected := prices.move.expectedMs move.rule move.allFeatures
  unless move.inPhase == .closer && move.call.style == .saturating && move.otherwise.isEmpty &&
      usesThreads && !move.isPlanned &&
      Schedule.isWorthAThread expected move.price (← effortSoFar) do
    return false
  let goal := (← node id).goal
  let move := { move with call := ← withUsableArguments goal move.call }
  if (← node id).tried[move.text]?.any (·.1.covers move) then return false
  if (← get).asides.any fun one => one.path.head? == id && one.move.text == move.text then
    return true
  let start ← goal.enter (closingThread policy · move.text (move.limit * heartbeatsPerTick))
  let charged := min move.limit expected.toUInt64.toNat
  charge charged
  noteBegun id move
  let aside : Aside :=
    { path := id :: path, move, since := ← effortSoFar, charged, start, thread := ← start }
  modify fun state => { state with asides := state.asides ++ [aside] }
  return true

/-- The oldest move that was set aside, if its time has come or nothing else is left to do. -/
def dueAside? (isIdle : Bool) : SearchM (Option Aside) := do
  let asides@(oldest :: others) := (← get).asides | return none
  let waited := (← effortSoFar) - oldest.since
  unless isIdle || Schedule.isDue asides.length waited oldest.move.limit do return none
  modify ({ · with asides := others })
  return oldest

private def Thread.stop (thread : Thread) : BaseIO Unit := do
  thread.cancel.set
  discard (IO.wait thread.task)

/-- The goals on its path pay the difference between what it took and what was expected. -/
private def Aside.settle (aside : Aside) (cost : Ticks) : SearchM Unit := do
  notePace aside.move.call.style.name cost
  let settled (spent : Ticks) := spent + cost - aside.charged
  aside.path.forM (modifyNode · fun node => { node with spent := settled node.spent })
  modifyNode aside.path.head! fun node => { node with spentOnAgenda := settled node.spentOnAgenda }

/-- Waits for the move. True if it closed its goal, and so is worth making for real. -/
def Aside.succeeds (aside : Aside) : SearchM Bool := do
  let ({ move, thread, .. }, id) := (aside, aside.path.head!)
  let heartbeats := move.limit * (← read).heartbeatsPerTick
  try
    if (← node id).winner.isSome then return false
    let ending ← thread.wait (min (← read).deadline (thread.startMs + Schedule.msFor heartbeats))
    if ending.isClosed then return true
    let outcome := if ending.heartbeats ≥ heartbeats then .outOfEffort else .failed
    let (rule, features, ms) := (move.rule, move.allFeatures, ending.ms)
    aside.settle (ending.heartbeats / (← read).heartbeatsPerTick)
    addEvent { goal := id, rule, tactic := move.text, seconds := ms / 1000, outcome }
    addRecord { goal := id, kind := "move", rule, features, ms, needs := none }
    noteAttempt id move { outcome }
    return false
  finally thread.stop

/-- No thread outlives `action`. Those that it leaves unfinished begin anew the next time. -/
def withThreads (action : SearchM α) : SearchM α := do
  let asides ← (← get).asides.mapM fun aside => return { aside with thread := ← aside.start }
  modify ({ · with asides })
  try action finally
    for aside in (← get).asides do aside.thread.cancel.set
    for aside in (← get).asides do aside.thread.stop

end Sidelemma.Search
