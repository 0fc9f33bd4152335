import Sidelemma.Document.Limits

/-! Running an action on another thread. It works on a copy, so it changes nothing in Lean. -/
open Lean Elab Meta

namespace Sidelemma.Search

structure Thread (α : Type) where
  /-- None if the action failed or was stopped. -/
  task : Task (Option α)
  token : IO.CancelToken

/-- Starts a thread that ends by this time of the monotonic clock. It can be used again. -/
abbrev Starter (α : Type) := Nat → BaseIO (Thread α)

/-- Each thread begins from Lean's state as it is now. -/
def starterOf (priority : Task.Priority) (action : TermElabM α) : TermElabM (Starter α) := do
  -- The variables that the action makes must differ from those that are made here later.
  let (own, later) := (← getNGen).mkChild
  setNGen later
  let inMeta := action.run' (← read) (← get)
  let inCore := inMeta.run' (← readThe Meta.Context) (← getThe Meta.State)
  let (context, state) := (← readThe Core.Context, { ← getThe Core.State with ngen := own })
  return fun deadline => do
    let token ← IO.CancelToken.new
    let task ← BaseIO.asTask (prio := priority) do
      let ms := deadline - (← IO.monoMsNow)
      if ms == 0 || (← token.isSet) then return none
      let limited := limitedCore { ms, heartbeats := 0 } inCore
      let outcome ← (limited.run' { context with cancelTk? := token } state).toBaseIO
      return outcome.toOption.bind (·.toOption)
    return { task, token }

def Thread.hasEnded (thread : Thread α) : BaseIO Bool := IO.hasFinished thread.task

def Thread.wait (thread : Thread α) : BaseIO (Option α) := IO.wait thread.task

/-- It ends soon after, unless it is in a tactic that never looks up. -/
def Thread.cancel (thread : Thread α) : BaseIO Unit := do
  thread.token.set
  expireDeadlines

end Sidelemma.Search
