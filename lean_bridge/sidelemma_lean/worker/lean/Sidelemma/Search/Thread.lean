import Sidelemma.Goal.Tactics

/-! Finding out on another thread whether a tactic closes a goal. That changes nothing in Lean. -/
open Lean Elab Meta

namespace Sidelemma.Search

structure Ending where
  isClosed : Bool
  heartbeats : Nat
  ms : Float
  deriving Inhabited

structure Thread where
  task : Task Ending
  cancel : IO.CancelToken
  /-- On the monotonic clock. -/
  startMs : Nat

/-- Gives a way to start the thread, from Lean's state as it is now, as often as need be. -/
def closingThread (policy : Policy) (goal : MVarId) (text : String) (heartbeats : Nat) :
    TermElabM (BaseIO Thread) := do
  let inMeta := (runTactic policy goal text).run' (← read) (← get)
  let inCore := inMeta.run' (← readThe Meta.Context) (← getThe Meta.State)
  let (context, state) := (← readThe Core.Context, ← getThe Core.State)
  return do
    let cancel ← IO.CancelToken.new
    let task ← BaseIO.asTask (prio := .dedicated) do
      let (first, start) := (← IO.getNumHeartbeats, ← IO.monoNanosNow)
      let limited :=
        { context with cancelTk? := cancel, initHeartbeats := first, maxHeartbeats := heartbeats }
      let left ← (inCore.run' limited state).toBaseIO
      return {
        isClosed := left matches .ok [], heartbeats := (← IO.getNumHeartbeats) - first
        ms := ((← IO.monoNanosNow) - start).toFloat / 1e6 }
    return { task, cancel, startMs := ← IO.monoMsNow }

/-- Waits for its end. It is cancelled at `deadline` on the monotonic clock. -/
def Thread.wait (thread : Thread) (deadline : Nat) : CoreM Ending := do
  while !(← IO.hasFinished thread.task) do
    Core.checkInterrupted
    if deadline ≤ (← IO.monoMsNow) then thread.cancel.set
    IO.sleep 1
  return thread.task.get

end Sidelemma.Search
