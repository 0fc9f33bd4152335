import Sidelemma.Check.Built

/-!
The declarations beneath a theorem, each with those that it uses directly. The walk ends at the
libraries, of which only unfinished declarations and axioms are reported.
-/
open Lean Elab

namespace Sidelemma

private structure Vertex where
  /-- Private names can repeat between files; this cannot. -/
  id : String
  name : String
  kind : String
  isPrivate : Bool
  module : Option String
  ranges : Array Position
  docstring : String
  hasSorry : Bool := false
  hasSorryInStatement : Bool := false
  /-- If it is deprecated, what is to be used instead. -/
  successor : Option String
  isNative : Bool := false
  /-- Its proof is hidden by the module system, so nothing here is known of it. -/
  isHidden : Bool := false
  failure : Option String := none
  statementUses : Array String := #[]
  proofUses : Array String := #[]
  deriving ToJson

private structure View where
  own : NameSet
  /-- The environment that has a constant with its proof, or why there is none. -/
  envOf : Name → IO (Except String Environment)
  libraryAssumptions : Name → IO Assumptions

/-- The declaration that the user wrote, and that `name` is part of. -/
private partial def writtenAs? (env : Environment) (name : Name) : Option Name :=
  match env.toKernelEnv.find? name with
  | some (.ctorInfo info) => some info.induct
  | some (.recInfo info) => some info.getMajorInduct
  | _ =>
    if let some field := env.getProjectionFnInfo? name then writtenAs? env field.ctorName
    else if (rangesOf? env name).isSome && !isNativeAxiom name then some name
    else none

private def ownerOf? (env : Environment) : Name → Option Name
  | .anonymous => none
  | .str parent _ | .num parent _ =>
    [parent, privateToUserName parent].findSome? (writtenAs? env) <|> ownerOf? env parent

private structure Uses where
  seen : NameSet := {}
  found : Array Name := #[]
  hasSorry : Bool := false
  isNative : Bool := false

/-- Looks through the constants that Lean generated, such as `f.match_1` and `f.eq_1`. -/
private partial def View.visit (view : View) (env : Environment) (self name : Name) :
    StateRefT Uses IO Unit := do
  if (← get).seen.contains name then return
  modify fun uses => { uses with seen := uses.seen.insert name }
  let note (used : Name) : StateRefT Uses IO Unit := modify fun uses =>
    if isNativeAxiom used then { uses with isNative := true }
    else if used == self || uses.found.contains used then uses
    else { uses with found := uses.found.push used }
  if name == ``sorryAx then return ← modify ({ · with hasSorry := true })
  if (moduleOf? env name).any (!view.own.contains ·) then
    let assumptions ← view.libraryAssumptions name
    let standard := [``propext, ``Classical.choice, ``Quot.sound]
    return ← (assumptions.sorries ++ assumptions.axioms.filter (!standard.contains ·)).forM note
  if let some written := writtenAs? env name then return ← note written
  let some info := env.toKernelEnv.find? name | throw (.userError s!"unknown constant `{name}`")
  if info matches .axiomInfo _ then note name
  let used := references env.toKernelEnv.find? info
  -- A `sorry` in `f._proof_1` or `f.eq_1` is `f`'s own, whoever uses those.
  if used.contains ``sorryAx then
    if let some owner := (ownerOf? env name).filter (· != self) then return ← note owner
  used.forM (view.visit env self)

private def View.vertex (view : View) (fallback : Environment) (name : Name)
    (found : Except String Environment) : IO (Vertex × Array Name) := do
  let env := found.toOption.getD fallback
  let some info := env.toKernelEnv.find? name | throw (.userError s!"unknown constant `{name}`")
  let module? := moduleOf? env name
  let vertex : Vertex := {
    id := toString name, name := displayName name, isPrivate := isPrivateName name
    kind := match info with | .thmInfo _ => "theorem" | .axiomInfo _ => "axiom" | _ => "definition"
    module := module?.map toString
    successor := (Linter.getDeprecatedNewName env name).map toString
    ranges := (rangesOf? env name).elim #[] fun { range, selectionRange } =>
      #[range.pos, selectionRange.pos, selectionRange.endPos, range.endPos]
    docstring := trimmed ((recorded? docStringExt env name).getD "") }
  if let .error failure := found then return ({ vertex with failure }, #[])
  if module?.any (!view.own.contains ·) then
    let hasSorry := !(← view.libraryAssumptions name).sorries.isEmpty
    return ({ vertex with hasSorry, kind := if hasSorry then "theorem" else vertex.kind }, #[])
  if module?.isSome && env.header.isModule then return ({ vertex with isHidden := true }, #[])
  let usesOf (names : Array Name) := (·.2) <$> (names.forM (view.visit env name)).run {}
  let stated ← usesOf info.type.getUsedConstants
  let all ← usesOf (references env.toKernelEnv.find? info)
  return ({ vertex with
    hasSorry := all.hasSorry, isNative := all.isNative, statementUses := stated.found.map toString
    hasSorryInStatement := stated.hasSorry
    failure := if info.isUnsafe then "it is unsafe, so the kernel does not check it" else none
    proofUses := (all.found.filter (!stated.found.contains ·)).map toString }, all.found)

private def View.walk (view : View) (env : Environment) (roots : Array Name) : IO Json := do
  let mut (queue, seen, vertices) := (roots, nameSet roots, #[])
  while vertices.size < queue.size do
    let name := queue[vertices.size]!
    let (vertex, used) ← view.vertex env name (← view.envOf name)
    if ← (← requestToken).isSet then throw (.userError "reading was interrupted")
    let fresh := used.filter (!seen.contains ·)
    (queue, seen) := (queue ++ fresh, fresh.foldl (·.insert ·) seen)
    vertices := vertices.push vertex
  return toJson vertices

/-- A constant of the file counts once its command has no error and the kernel has replayed it. -/
private def checkedEnv (document : Document) (name : Name) : IO (Except String Environment) := do
  if (document.initial.env.toKernelEnv.find? name).isSome then return .ok document.initial.env
  let some step := (declaringStep? document.steps name).bind (document.steps[·]?)
    | return .error "Lean kept no such declaration"
  match ← step.inFull.toBaseIO with
  | .error error => return .error (toString error)
  | .ok outcome =>
    let some error := outcome.errors[0]? | return .ok outcome.after.env
    return .error s!"line {error.pos.line}: {← error.data.toString}"

/-- A proof that is `likely` to be needed is elaborated at once, and so its statement only once. -/
private partial def declared? (likely : Std.HashSet String) (name : Name) :
    SessionM (Option Name) := do
  let document ← current
  let env := document.state.env
  let isHere (full : Name) := (env.toKernelEnv.find? full).isSome && !env.isImportedConst full
  if let some full := [name, mkPrivateName env name].find? isHere then return full
  if document.isFinished then return none
  let parsed := document.parseNext
  let isLikely := (parsed.stx.find? (·.isOfKind ``Parser.Command.declId)).any fun id =>
    id[0].getId matches .str .. && likely.contains id[0].getId.getString!
  extend (document.push (← parsed.run document.state (skipProofs := !isLikely)))
  declared? likely name

private def declaredAt? (offset : Nat) : SessionM (Option Name) := do
  let document ← elaborateThrough offset
  let some step := (document.indexAt? offset).bind (document.steps[·]?) | return none
  let env := step.after.env
  let written := (constantsAdded step.before.env env).filterMap fun info => do
    guard (writtenAs? env info.name == info.name)
    return ((← rangesOf? env info.name).selectionRange.pos, info.name)
  return (written.qsort (·.1.lt ·.1))[0]?.map (·.2)

/-- From a declaration of the current document, given by its name or by a place in it. -/
private def dependencies (request : Json) : SessionM Json := do
  let root? ← match request.getObjValAs? String "name" with
    | .ok name => do declared? (.ofArray (← field request "likely")) name.toName
    | .error _ => do declaredAt? (← offsetIn request "at")
  let some root := root? | return json% []
  let document ← current
  let view : View := {
    own := nameSet (← field request "own"), envOf := checkedEnv document
    libraryAssumptions := importedAssumptions document.initial.env }
  view.walk document.state.env #[root]

/-- In built modules, all proofs can be seen. -/
private def builtView (env : Environment) (own : Array Name) : IO View :=
  return {
    own := nameSet own, envOf := fun _ => return .ok env
    libraryAssumptions := builtAssumptions env (← IO.mkRef {}) }

private def builtDependencies (request : Json) : SessionM Json := readingBuilt request fun env => do
  (← builtView env (← field request "own")).walk env (← field request "roots")

/--
From all that the user wrote in built modules, and from those `names` that exist. For one that does
not, from the declarations that have its last part, since it may have moved to a library.
-/
private def projectDependencies (request : Json) : SessionM Json :=
  readingBuilt request fun env => do
    let view ← builtView env (← field request "own")
    let isKnown (name : Name) := (env.toKernelEnv.find? name).isSome
    let (named, gone) := ((← field request "names" : Array String).map (·.toName)).partition isKnown
    let endings := Std.HashSet.ofArray (gone.filterMap fun | .str _ last => some last | _ => none)
    let isNamesake : Name → Bool | .str _ last => endings.contains last | _ => false
    let written := (env.header.moduleNames.zip env.header.moduleData).flatMap fun (module, data) =>
      let candidates := if view.own.contains module then data.constNames
        else if gone.isEmpty then #[] else data.constNames.filter isNamesake
      candidates.filter fun name => writtenAs? env name == name
    let successors := (named.filterMap (Linter.getDeprecatedNewName env)).filter isKnown
    view.walk env (Std.HashSet.ofArray (named ++ successors ++ written)).toArray

def dependencyRequests : Requests :=
  [("dependencies", dependencies), ("builtDependencies", builtDependencies),
    ("projectDependencies", projectDependencies)]

end Sidelemma
