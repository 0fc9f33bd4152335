import Sidelemma.Certify.Verify
import Sidelemma.Goal.Tactics
import Sidelemma.Server.Session

/-!
The worker's requests, each from JSON to JSON. A position is a line from 1 and a column from 0, in
code points, which is the same whatever the file's line endings.
-/
open Lean Elab Meta

namespace Sidelemma

def field [FromJson α] (request : Json) (key : String) : IO α :=
  IO.ofExcept (request.getObjValAs? α key)

def messageJson (message : Message) : IO Json :=
  return json% { position: $message.pos, text: $(← message.data.toString) }

private def holeJson (document : Document) (step : Step) (hole : Hole) : IO Json := do
  let cause := if (spanOf? step.stx).any (·.covers hole.span) then step.errors[0]?
    else document.steps.findSomeRev? fun earlier => earlier.syntaxErrors.findRev? fun error =>
      (document.input.fileMap.ofPosition error.pos).byteIdx ≤ hole.span.start
  return json% {
    span: $(hole.span.stretch document.input), command: $(step.span.stretch document.input),
    isTactic: $hole.isTactic, role: $hole.role, declaration: $hole.declaration,
    parent: $hole.parent, isInGrind: $hole.isInGrind,
    goals: $hole.goals.size,
    cause: $(← (cause.filter fun _ => hole.role == .broken).mapM messageJson) }

private def header (request : Json) : SessionM Json := do
  let header ← parseHeader (Parser.mkInputContext (← field request "text") "")
  return json% {
    header: $header.describe,
    errors: $(← header.messages.toArray.mapM (messageJson ·)) }

private def «open» (request : Json) : SessionM Json := do
  if let .ok (folder : String) := request.getObjValAs? _ "overlay" then
    searchPathRef.modify fun known => ⟨folder⟩ :: known.erase ⟨folder⟩
  openDocument (← field request "path") (← field request "text")
    (← readSetup (← field request "setup")) (← field request "own")
  return .null

def offsetIn (request : Json) (key : String) : SessionM Nat :=
  return ((← current).input.fileMap.ofPosition (← field request key)).byteIdx

/-- The command at the request's place, with its index. -/
def stepAsked (request : Json) : SessionM (Document × Nat × Step) := do
  let offset ← offsetIn request "at"
  let document ← elaborateThrough offset
  let some index := document.indexAt? offset | throw (.userError "no such command")
  let some step := document.steps[index]? | throw (.userError "no such command")
  return (document, index, step)

/-- The commands that touch the request's range, elaborated. -/
def stepsAsked (request : Json) : SessionM (Array Step) := do
  let (start, stop) := (← offsetIn request "from", ← offsetIn request "through")
  return (← elaborateThrough stop).steps.filter fun step =>
    (start < step.span.stop || step.stx.isOfKind ``Parser.Command.exit) && step.span.start ≤ stop

def finishInFull : SessionM Document := do
  let document ← current
  if document.steps.any (·.proofSkipped) then
    remember { document with steps := document.steps.takeWhile (!·.proofSkipped) }
  elaborateThrough document.input.source.utf8ByteSize (skipProofs := false)

/-- A macro that expands to a hole can be used in any proof, so then none is left out. -/
private def holes (request : Json) : SessionM Json := do
  let asked ← stepsAsked request
  let quotesHole (node : Syntax) := (node.isQuot || node.isOfKind ``Parser.Command.notation) &&
    (node.find? isHoleSyntax).isSome
  let withMacros := (← field request "isWhole") && asked.any (·.stx.find? quotesHole |>.isSome)
  let steps ← if withMacros then (·.steps) <$> finishInFull else pure asked
  toJson <$> steps.flatMapM fun step => do
    (← step.holes withMacros).mapM (holeJson (← current) step ·)

private def proofs (request : Json) : SessionM Json := do
  let document ← elaborateThrough (← current).input.source.utf8ByteSize
  let keywords : List String ← field request "keywords"
  return toJson <| (document.steps.filter (canSkipProof ·.stx keywords)).filterMap fun step =>
    (step.stx.find? (valueKinds.contains ·.getKind)).bind spanOf? |>.map (·.stretch document.input)

def stepAtHole (request : Json) : SessionM (Nat × Step) := do
  let (index, _) ← holeAt (← field request "hole")
  let some step := (← current).steps[index]? | throw (.userError "no such command")
  return (index, step)

def answerOf (outcome : Except Failure Json) (explain : Bool) : IO Json :=
  match outcome with
  | .ok value => return json% { value: $value }
  | .error .exhausted => return json% { exhausted: true }
  | .error (.error message) =>
    return json% { failed: $(← (if explain then message.toString else pure "")) }

/-- Runs `action` on the goal that the request names, within the request's limits. -/
def onGoal (request : Json) (action : Capture → MVarId → TermElabM Json) : SessionM Json := do
  let (_, hole) ← holeAt (← field request "hole")
  let some capture := hole.goals[(← field request "goal" : Nat)]?
    | throw (.userError "no such goal")
  let limits : Limits ← field request "limits"
  let explain := (request.getObjValAs? Bool "explain").toOption.getD false
  capture.run fun goal => do answerOf (← limited limits (action capture goal)) explain

private def «try» (request : Json) : SessionM Json := onGoal request fun _ goal => do
  let remaining ← runTactic (← field request "policy") goal (← field request "tactic")
  -- Printing costs far more than most tactics, so it is done on demand.
  let explain : Bool ← field request "explain"
  toJson <$> remaining.mapM fun goal => if explain then showGoal goal else pure ""

private def describe (request : Json) : SessionM Json := onGoal request fun capture goal => do
  let pinned ← if capture.wasOpen then some <$> showTerm (← goal.getType) else pure none
  let known ← (← field request "tactics" : Array String).filterM fun tactic =>
    return (← parseWith Parser.Tactic.tacticSeq tactic).toBool
  return json% { text: $(← showGoal goal), pinned: $pinned, tactics: $known }

/-- The request's new text, the fill in it, and the bytes of lemmas added before step `index`. -/
def editedText (request : Json) (index : Nat) : SessionM (Parser.InputContext × Span × Nat) := do
  let original ← current
  let edited := Parser.mkInputContext (← field request "text") original.input.fileName
  let offsetOf (key : String) := return (edited.fileMap.ofPosition (← field request key)).byteIdx
  let fill : Span := ⟨← offsetOf "start", ← offsetOf "stop"⟩
  let added := (← offsetOf "commandStart") - (original.steps[index]?.map (·.span.start)).getD 0
  return (edited, fill, added)

private def auditFill (request : Json) : SessionM Json := do
  let (index, hole) ← holeAt (← field request "hole")
  let (edited, fill, added) ← editedText request index
  match ← (audit (← field request "policy") (← current) index hole edited fill added).toBaseIO with
  | .ok (evidence, document) =>
    remember document (asCurrent := false)
    return json% { evidence: $evidence }
  | .error error =>
    return json% { rejected: $(toString error), misfit: $(toString error == misfit) }

/-- Elaborates the whole file. With a path, its constants are saved there for `judge`. -/
private def elaborateAll (request : Json) : SessionM Json := do
  let document ← finishInFull
  if let .ok (path : String) := request.getObjValAs? _ "saveTo" then
    saveConstants path document.constants
  toJson <$> (document.steps.flatMap (·.errors)).mapM (messageJson ·)

private def judgeCandidate (request : Json) : SessionM Json := do
  let original ← finishInFull
  match ← (do judge original (← loadConstants (← field request "candidate" : String))).toBaseIO with
  | .ok judgement => return json% { judgement: $judgement }
  | .error error => return json% { rejected: $(toString error) }

def basicRequests : Requests :=
  [("header", header), ("open", «open»), ("holes", holes), ("proofs", proofs),
   ("try", «try»), ("describe", describe), ("audit", auditFill),
   ("elaborate", elaborateAll), ("judge", judgeCandidate)]

end Sidelemma
