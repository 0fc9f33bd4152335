import Sidelemma.Compat.Frontend

/-! Wall-clock and heartbeat limits, and cancellation of the running request. -/
open Lean Elab

namespace Sidelemma

/-- The deadlines in force, outermost first, in milliseconds of the monotonic clock. -/
initialize deadlines : IO.Ref (Array (Nat × IO.CancelToken)) ← IO.mkRef #[]

/-- Runs `action` with a token that is set after `ms`, or when an enclosing limit is reached. -/
def withDeadline [Monad m] [MonadLiftT BaseIO m] [MonadFinally m] (ms : Nat)
    (action : IO.CancelToken → m α) : m α := do
  let token ← (IO.CancelToken.new : BaseIO _)
  let deadline := (← (IO.monoMsNow : BaseIO _)) + ms
  (deadlines.modify (·.push (deadline, token)) : BaseIO _)
  try action token finally (deadlines.modify (·.pop) : BaseIO _)

def expireDeadlines : BaseIO Unit := do
  let now ← IO.monoMsNow
  let mut expired := false
  for (deadline, token) in ← deadlines.get do
    expired := expired || deadline ≤ now || (← token.isSet)
    if expired then token.set
  if expired then cancelThreads

/-- Runs a request under a clock that ticks only meanwhile, so an idle worker uses no CPU. -/
def watched (token : IO.CancelToken) (action : IO α) : IO α := do
  let finished ← IO.mkRef false
  deadlines.set #[((← IO.monoMsNow) + 10 ^ 12, token)]
  discard <| IO.asTask (prio := .dedicated) do
    while !(← finished.get) do
      IO.sleep 5
      expireDeadlines
  try action finally finished.set true

/-- The token that is set when the driver cancels the running request. -/
def requestToken : BaseIO IO.CancelToken := do
  match (← deadlines.get)[0]? with
  | some (_, token) => return token
  | none => IO.CancelToken.new

structure Limits where
  ms : Nat
  /-- In thousands, like the option `maxHeartbeats`. -/
  heartbeats : Nat := 100000
  deriving FromJson

inductive Failure where
  | error (message : MessageData)
  | exhausted

private def limitedCore (limits : Limits) (action : CoreM α) : CoreM (Except Failure α) :=
  fun context state => withDeadline limits.ms fun token => do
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
