import Sidelemma.Compat.Frontend

/-! Wall-clock and heartbeat limits, and cancellation of the running request. -/
open Lean Elab

namespace Sidelemma

private structure Deadline where
  number : Nat
  /-- In milliseconds of the monotonic clock. -/
  due : Nat
  token : IO.CancelToken
  /-- That of the enclosing limit. -/
  outer : Option IO.CancelToken

/-- Those in force on any thread, the oldest first. -/
private initialize deadlines : IO.Ref (Array Deadline) ← IO.mkRef #[]

/-- None at first: Lean hangs if a token is made while a module is initialised. -/
private initialize runningRequest : IO.Ref (Option IO.CancelToken) ← IO.mkRef none

/-- The token that is set when the driver cancels the running request. -/
def requestToken : BaseIO IO.CancelToken := do (← runningRequest.get).getDM IO.CancelToken.new

/-- Runs `action` with a token that is set after `ms`, or once `outer` is. -/
private def withDeadline (ms : Nat) (outer : Option IO.CancelToken)
    (action : IO.CancelToken → BaseIO α) : BaseIO α := do
  let (token, due) := (← IO.CancelToken.new, (← IO.monoMsNow) + ms)
  let number ← deadlines.modifyGet fun all =>
    let number := all.back?.elim 0 (·.number + 1)
    (number, all.push { number, due, token, outer })
  let result ← action token
  deadlines.modify (·.filter (·.number != number))
  return result

def expireDeadlines : BaseIO Unit := do
  let (now, isCancelled) := (← IO.monoMsNow, ← (← requestToken).isSet)
  if isCancelled then cancelThreads
  for { due, token, outer, .. } in ← deadlines.get do
    if isCancelled || due ≤ now || (← outer.toList.anyM (·.isSet)) then
      token.set
      cancelThreads

/-- Runs a request under a clock that ticks only meanwhile, so an idle worker uses no CPU. -/
def watched (token : IO.CancelToken) (action : IO α) : IO α := do
  let finished ← IO.mkRef false
  runningRequest.set token
  discard <| IO.asTask (prio := .dedicated) do
    while !(← finished.get) do
      IO.sleep 5
      expireDeadlines
  try action finally finished.set true

structure Limits where
  ms : Nat
  /-- In thousands, like the option `maxHeartbeats`. -/
  heartbeats : Nat := 100000
  deriving FromJson

inductive Failure where
  | error (message : MessageData)
  | exhausted

def limitedCore (limits : Limits) (action : CoreM α) : CoreM (Except Failure α) :=
  fun context state => liftM <| withDeadline limits.ms context.cancelTk? fun token => do
    let inner := { context with
      cancelTk? := some token, initHeartbeats := ← IO.getNumHeartbeats
      maxHeartbeats := limits.heartbeats * 1000 }
    match ← (action inner state).toBaseIO with
    | .ok value => return .ok value
    | .error error =>
      return .error (if error.isInterrupt || error.isRuntime then .exhausted
        else .error error.toMessageData)

/-- Runs `action` within `limits`. On failure, its changes to the proof state are undone. -/
def limited (limits : Limits) (action : TermElabM α) : TermElabM (Except Failure α) := do
  Core.checkInterrupted
  let saved ← Term.saveState
  let outcome ← fun term termState «meta» metaState =>
    limitedCore limits (action term termState «meta» metaState)
  if outcome matches .error _ then saved.restore (restoreInfo := true)
  return outcome

end Sidelemma
