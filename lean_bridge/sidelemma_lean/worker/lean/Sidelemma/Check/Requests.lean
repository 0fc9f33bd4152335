import Sidelemma.Check.Defaults
import Sidelemma.Check.Meaning
import Sidelemma.Check.Replay
import Sidelemma.Check.Running
import Sidelemma.Server.Requests

/-! The requests behind `sidelemma check`. -/
open Lean

namespace Sidelemma.Check

private structure Entry where
  place : Place
  kind : String
  isUnsafe : Bool
  /-- The first and last place of its text. -/
  extent : Option (Position × Position)
  /-- Those of its own constant, and of the ones generated for it. -/
  flaws : Array Nat
  statement : Option Nat
  /-- How many goals it gives up. -/
  sorries : Nat
  /-- Its value is more than one `sorry`. -/
  isBegun : Bool
  /-- It has a `sorry` that Lean put in the place of an error. -/
  isRecovered : Bool
  deriving ToJson

/-- Each goal that is given up has a label of its own, which generated constants repeat. -/
private def countSorries (constants : Array ConstantInfo) : IO Nat := do
  let found ← IO.mkRef ({} : Std.HashSet Expr)
  for info in constants do
    for term in (info.type :: (info.value? true).toList).filter (·.hasSorry) do
      discard <| term.forEach' fun part => do
        unless part.isAppOf ``sorryAx && part.getAppNumArgs ≤ 3 do return true
        found.modify (·.insert (if (Meta.isLabeledSorry? part).isSome then part.appArg! else part))
        return false
  return (← found.get).size

private partial def isOnlySorry : Expr → Bool
  | .lam _ _ body _ | .letE _ _ _ body _ | .mdata _ body => isOnlySorry body
  | term => term.isAppOf ``sorryAx || term.isAppOfArity ``id 2 && isOnlySorry term.appArg!

/-- Every constant counts for some entry. One that nobody wrote gets its own if it has a flaw. -/
private def entriesOf (world : Judged) (env : Environment) (source : Nat) (isSupplement : Bool) :
    StateRefT Meanings (StateRefT Flaws IO) (Array Entry) := do
  let constants := world.constants[source]!.filterMap (world.own[·]?)
  let mut flawsOf : Std.HashMap Name (Array Nat) := {}
  let mut partsOf : Std.HashMap Name (Array ConstantInfo) := {}
  let mut defaultsOf : Std.HashMap Name Nat := {}
  for own in constants do
    if holesInDefault own > 0 then
      let owner := world.ownerOfDefault own
      let flaw ← Flaws.add { place := world.placeOf owner, hasSorry := true }
      flawsOf := flawsOf.alter owner (·.getD #[] |>.push flaw)
      defaultsOf := defaultsOf.insert owner (defaultsOf.getD owner 0 + holesInDefault own)
    if let some flaw ← world.flawOf own.info.name then
      partsOf := partsOf.alter (world.ownerOf own) (·.getD #[] |>.push own.info)
      flawsOf := flawsOf.alter (world.ownerOf own) (·.getD #[] |>.push flaw)
  constants.filterMapM fun own => do
    let (name, isExample) := (own.info.name, isExampleName own.original)
    let flaws := flawsOf.getD name #[]
    if isSupplement && !isExample || flaws.isEmpty && !world.isDeclaration own then return none
    let kind := match own.info with
      | .thmInfo _ => "theorem"
      | .axiomInfo _ => "axiom"
      | _ => if isExample then "example" else "definition"
    let running ← if kind == "definition" then world.runningFlawOf name else pure none
    let (flaws, parts) := (flaws ++ running.toArray, partsOf.getD name #[])
    let statement ← if flaws.isEmpty && kind != "theorem" then pure none
      else fun meanings _ => meaningOf world.toWorld env name false meanings
    return some {
      place := world.placeOf name, kind, flaws, statement
      isUnsafe := own.info.isUnsafe || own.info.isPartial
      sorries := (← countSorries parts) + defaultsOf.getD name 0
      isRecovered := parts.any fun info =>
        info.type.hasSyntheticSorry || (info.value? true).any (·.hasSyntheticSorry)
      isBegun := !(own.info.value? true).any isOnlySorry
      extent := own.ranges.map fun { range, .. } => (range.pos, range.endPos) }

/--
Judges the `wanted` ones of some sources, each of which comes after those that it imports. This
process runs none of their code, and is of no other use afterwards.
-/
private def survey (request : Json) : SessionM Json := do
  let sources : Array Source ← field request "sources"
  let setup ← readSetup (← field request "setup")
  let imports := (← field request "libraries" : Array Name).map ({ module := · })
  let libraries ← importWith setup imports (leakEnv := true)
  let implementations := libraries.header.moduleData.flatMap implementationsIn
  let mut world : World := { libraries, implementations := .ofList implementations.toList }
  for source in sources do
    world ← world.add source (← Stored.read source.files)
  let (env, rejections) ← replayAll world sources
  let wanted : Array Nat ← field request "wanted"
  let all := wanted.mapM fun index =>
    entriesOf { world with rejections } env index (sources[index]?.any (·.supplements.isSome))
  let ((entries, meanings), flaws) ← (all.run {}).run {}
  let rejected := rejections.keys.filterMap (world.own[·]?.map (·.source))
  return json% {
    entries: $entries, meanings: $meanings.all, flaws: $flaws.all, rejected: $rejected.eraseDups }

private def errorsOf (document : Document) (steps : Array Step) : IO (Array Json) :=
  steps.flatMapM fun step => step.errors.mapM fun error => do
    let start := (spanOf? step.stx).getD step.span |>.start
    return json% {
      position: $error.pos, text: $(← error.data.toString),
      command: $(document.input.fileMap.toPosition ⟨start⟩) }

/-- Lean only warns of `#exit`, though the text after it may hold anything. -/
private def unreadEnding? (document : Document) : Option Json := do
  let last ← document.steps.back?.filter (·.stx.isOfKind ``Parser.Command.exit)
  guard (last.span.stop < document.input.source.utf8ByteSize)
  let position := document.input.fileMap.toPosition ⟨(← spanOf? last.stx).start⟩
  return json% {
    position: $position, command: $position,
    text: "Lean reads nothing after `#exit`, so the rest of the file was not checked. Remove it." }

/-- The command's `#guard_msgs`, and whether its text spells an error out. -/
private def guard? (document : Document) (step : Step) : Option Json := do
  let guard ← step.stx.find? (·.isOfKind ``guardMsgsCmd)
  let span ← spanOf? step.stx
  let expected := (spanOf? guard[0]).elim "" (slice document.input.source)
  let place (offset : Nat) := document.input.fileMap.toPosition ⟨offset⟩
  return json% {
    start: $(place span.start), stop: $(place span.stop), pinsError: $(mentions expected "error:") }

/--
Elaborates the current document, saves it for `survey`, and gives its errors and its tests of
messages. For a file that is built, only the examples and those tests matter, so other proofs are
left out unless that breaks something.
-/
private def store (request : Json) : SessionM Json := do
  let isBuilt : Bool ← field request "isBuilt"
  let fresh := { ← current with steps := #[] }
  let failing (document : Document) := document.steps.filter fun step =>
    !step.errors.isEmpty && (!isBuilt || (step.stx.find? (·.isToken "example")).isSome)
  let mut document ← fresh.finish (skipProofs := isBuilt)
  if isBuilt && document.steps.any (!·.errors.isEmpty) then
    document ← fresh.finish (skipProofs := false)
  save document (← field request "path" : String)
  return json% {
    errors: $((← errorsOf document (failing document)) ++ (unreadEnding? document).toArray),
    guards: $(document.steps.filterMap (guard? document)) }

end Check

def checkRequests : Requests :=
  [("survey", Check.survey), ("store", Check.store)]

end Sidelemma
