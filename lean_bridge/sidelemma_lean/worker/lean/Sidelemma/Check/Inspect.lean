import Sidelemma.Check.Built

/-! What each declaration of a file rests on: from its text, or from what Lake built of it. -/
open Lean Elab

namespace Sidelemma

/-- Where a constant that others rest on was written. -/
private structure Origin where
  name : String
  /-- Absent for the file that is being inspected. -/
  module : Option String
  position : Option Position
  deriving ToJson

private structure Entry where
  name : String
  isTheorem : Bool
  isUnsafe : Bool
  start : Position
  stop : Position
  nameStart : Position
  nameStop : Position
  hasErrors : Bool := false
  /-- Why the assumptions is unknown. -/
  failure : Option String := none
  assumptions : Assumptions := {}
  origins : Array Origin := #[]
  deriving ToJson

/-- A generated constant, such as `f._proof_1`, is found at the declaration that it serves. -/
private def placeOf? (env : Environment) : Name → Option Position
  | .anonymous => none
  | name@(.str parent _) | name@(.num parent _) =>
    (rangesOf? env name).map (·.selectionRange.pos) <|>
      if displayName parent == displayName name then placeOf? env parent else none

private def Entry.resting (entry : Entry) (env : Environment) (own : Name)
    (assumptions : Assumptions) : Entry :=
  let origin (shown : String) (name : Name) : Origin :=
    { name := shown, position := placeOf? env name
      module := ((moduleOf? env name).filter (· != own)).map pathOf }
  { entry with
    assumptions
    origins := assumptions.sorries.map (fun name => origin (displayName name) name) ++
      assumptions.axioms.map fun name =>
        let shown := if isNativeAxiom name then toString name else toString (privateToUserName name)
        origin shown name }

private def entryAt (info : ConstantInfo) (ranges : DeclarationRanges) : Entry :=
  { name := displayName info.name, isUnsafe := info.isUnsafe
    isTheorem := info matches .thmInfo _ || isExampleName info.name
    start := ranges.range.pos, stop := ranges.range.endPos
    nameStart := ranges.selectionRange.pos, nameStop := ranges.selectionRange.endPos }

private def entryOf? (env : Environment) (info : ConstantInfo) : Option Entry := do
  guard !(info matches .ctorInfo _ | .recInfo _ ||
    env.isProjectionFn info.name || isExampleName info.name)
  guard !(isNativeAxiom info.name)
  return entryAt info (← rangesOf? env info.name)

private def inspectStep (walk : Walk) (index : Nat) (step : Step) : IO (Array Entry) := do
  let full ← step.inFull.toBaseIO
  let outcome := full.toOption.getD step.toOutcome
  let env := outcome.after.env
  let named : Array (Entry × Environment × Name) :=
    (constantsAdded step.before.env env).filterMap fun info =>
      (entryOf? env info).map (·, env, info.name)
  let examples : Array (Entry × Environment × Name) := Option.toArray do
    let (name, env) ← outcome.examples[0]?
    let info ← env.toKernelEnv.find? name
    return (entryAt info (← exampleRanges? walk.document.input.fileMap step.stx), env, name)
  let entries ← (named ++ examples).mapM fun (entry, env, name) => do
    let entry := { entry with hasErrors := !outcome.errors.isEmpty }
    match full *> (← (walk.ofAll index env #[name]).toBaseIO) with
    | .ok assumptions => return entry.resting env env.mainModule assumptions
    | .error error => return { entry with failure := toString error }
  if ← (← requestToken).isSet then throw (.userError "elaboration was interrupted")
  return entries

/--
The declarations of the current document in a stretch of it, each replayed through the kernel.
-/
private def inspect (request : Json) : SessionM Json := do
  let offsetOf (key : String) :=
    return ((← current).input.fileMap.ofPosition (← field request key)).byteIdx
  let (start, stop) := (← offsetOf "from", ← offsetOf "through")
  let document ← elaborateThrough stop
  let walk ← Walk.new document
  let mut entries := #[]
  for step in document.steps, index in [0:document.steps.size] do
    if start ≤ step.span.stop && step.span.start ≤ stop then
      entries := entries ++ (← inspectStep walk index step)
  return toJson entries

private def inspectBuilt (request : Json) : SessionM Json := readingBuilt request fun env => do
  let module := (← field request "modules" : Array Name)[0]!
  let some data := (env.getModuleIdx? module).bind (env.header.moduleData[·.toNat]?)
    | throw (.userError "the module was not imported")
  let memo ← IO.mkRef {}
  toJson <$> data.constants.filterMapM fun info => (entryOf? env info).mapM fun entry => do
    if ← (← requestToken).isSet then throw (.userError "reading was interrupted")
    return entry.resting env module (← builtAssumptions env memo info.name)

def inspectRequests : Requests :=
  [("inspect", inspect), ("inspectBuilt", inspectBuilt)]

end Sidelemma
