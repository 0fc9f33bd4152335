import Sidelemma.Document.Limits

/-! Running an action on another thread. It works on a copy, so it changes nothing in Lean. -/
open Lean Elab Meta

namespace Sidelemma.Search

/--
It ends once the token is set, or by the deadline on the monotonic clock. It gives none if it fails
or is stopped, and can be run again.
-/
abbrev Job (α : Type) := IO.CancelToken → (deadline : Nat) → BaseIO (Option α)

/-- Each run begins from Lean's state as it is now. -/
def Job.of (action : TermElabM α) : TermElabM (Job α) := do
  -- The variables that the action makes must differ from those that are made here later.
  let (own, later) := (← getNGen).mkChild
  setNGen later
  let inMeta := action.run' (← read) (← get)
  let inCore := inMeta.run' (← readThe Meta.Context) (← getThe Meta.State)
  let (context, state) := (← readThe Core.Context, { ← getThe Core.State with ngen := own })
  return fun token deadline => do
    let ms := deadline - (← IO.monoMsNow)
    if ms == 0 || (← token.isSet) then return none
    let limited := limitedCore { ms, heartbeats := 0 } inCore
    let outcome ← (limited.run' { context with cancelTk? := token } state).toBaseIO
    return outcome.toOption.bind (·.toOption)

structure Thread (α : Type) where
  task : Task (Option α)
  token : IO.CancelToken

def Job.start (job : Job α) (priority : Task.Priority) (deadline : Nat) : BaseIO (Thread α) := do
  let token ← IO.CancelToken.new
  return { token, task := ← BaseIO.asTask (job token deadline) priority }

def Thread.hasEnded (thread : Thread α) : BaseIO Bool := IO.hasFinished thread.task

def Thread.wait (thread : Thread α) : BaseIO (Option α) := IO.wait thread.task

/-- It ends soon after, unless it is in a tactic that never looks up. -/
def Thread.cancel (thread : Thread α) : BaseIO Unit := do
  thread.token.set
  expireDeadlines

end Sidelemma.Search
