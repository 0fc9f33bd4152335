import Sidelemma.Refute.Sorried
import Sidelemma.Refute.Rescue
import Sidelemma.Refute.Stock
import Sidelemma.Server.Requests

/-! The requests that look for counterexamples, and check them. -/
open Lean Elab Meta

namespace Sidelemma

/-- Runs `action` on the claims that a hole can refute: its goal, and its theorem's statement. -/
private def onClaims (request : Json)
    (action : Document → Nat → Expr → Option Expr → TermElabM Json) : SessionM Json := do
  let (index, hole) ← holeAt (← field request "hole")
  let document ← current
  let some step := document.steps[index]? | throw (.userError "no such command")
  onGoal request fun capture goal => do
    if hole.isDefault then
      throwError "a default need not hold for all values, only where it is used"
    action document index (← closedGoal goal) (← statementAround step capture)

/--
A refutation is text for the end of the file, so it is written and checked there. A claim about
something that only its own command has, as an `example` can, stays in the scope of that command.
-/
private def atEnd (session : IO.Ref Session) (index : Nat) (claim : Expr)
    (action : Document → Nat → TermElabM α) : TermElabM α := do
  let document ← elaborateThrough (← current session).input.source.utf8ByteSize true session
  let (env, scope) := (document.state.env.setExporting false, document.state.scopes.head!)
  unless claim.getUsedConstants.all env.contains do return ← action document index
  let there (context : Core.Context) :=
    { withCoreOptions context (Elab.async.set scope.opts false) with
      currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  withEnv env <| withTheReader Core.Context there <| withLCtx {} #[] do
    modifyThe Meta.State ({ · with cache := {} })
    action document (document.steps.size - 1)

private def counterexample (request : Json) : SessionM Json := do
  let session ← read
  onClaims request fun _ index goal statement? => do
    let explained (claim : Expr) (explain : (Expr → TermElabM Bool) → TermElabM Counterexample) :=
      atEnd session index claim fun document index => do
        let walk ← Walk.new document
        explain fun proof =>
          return (← walk.ofAll index (← getEnv) proof.getUsedConstants).sorries.isEmpty
    let byRunning? (claim : Expr) (ms trials : Nat) := do
      let carriers ← carriersFor claim
      carriers.foldlM (init := none) fun (known : Option Counterexample) carrier => do
        if known.any (·.script.isSome) then return known
        let some failure ← findFailure? claim (ms / carriers.length) trials carrier | return known
        let found ← explained claim failure.explain
        return if found.script.isSome then some found
          else if failure.isGuess then known else known <|> some found
    let find? (claim : Expr) (ms trials : Nat) := do
      let known? ← byRunning? claim ms trials
      if known?.any (·.script.isSome) then return known?
      let points ← Analysis.failingPoints claim (min ms 1000 / 2)
      if points.isEmpty then return known?
      let found ← explained claim (Analysis.refuteAt points claim (min 3000 (3 * ms)))
      return if found.script.isSome then some found else known? <|> some found
    let withScope (scope : String) (found : Counterexample) :=
      (toJson found).setObjValAs! "scope" scope
    let (ms, trials) := (← field request "ms", ← field request "trials")
    let some found ← find? goal ms trials | return .null
    if let some statement := statement? then
      if statement == goal then return withScope "statement" found
      let whole? ← find? statement (min ms 500) (max trials 3000)
      if let some whole := whole?.filter (·.script.isSome) then return withScope "statement" whole
    return withScope "step" found

private def auditRefutation (request : Json) : SessionM Json := do
  let session ← read
  onClaims request fun _ index goal statement? => do
    let some claim := if (← field request "scope" : String) == "step" then some goal else statement?
      | throwError "the hole is in no theorem"
    if claim.hasMVar then throwError "the goal is not fully known"
    -- A claim that fails in one universe is false.
    let negation := mkNot (Test.atSmallestUniverses claim)
    atEnd session index claim fun document index => withInstancesOf claim do
      let assumptions ← checkedAssumptions document index (← field request "policy") negation
        (← field request "script")
      if assumptions.sorries.isEmpty then noteRefuted claim
      let text ← (← faithfulText? negation).getDM (showTerm negation)
      return json% {
        assumptions: $assumptions, text: $text, isClassical: $(usesClassicalInstance claim) }

private def vacuous (request : Json) : SessionM Json :=
  onClaims request fun document index _ statement? =>
    toJson <$> statement?.toList.anyM (isVacuous document index)

private def rescue (request : Json) : SessionM Json := do
  let (_, step) ← stepAtHole request
  onGoal request fun capture goal => do
    let ofStatement : Bool ← field request "ofStatement"
    let claim? ← if ofStatement then statementAround step capture else some <$> closedGoal goal
    toJson <$> claim?.bindM (rescue? · 1500)

def refuteRequests : Requests :=
  [("counterexample", counterexample), ("refutation", auditRefutation), ("vacuous", vacuous),
    ("rescue", rescue)]

end Sidelemma
