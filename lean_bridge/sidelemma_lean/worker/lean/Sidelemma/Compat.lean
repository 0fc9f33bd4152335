import Lean

/-!
The calls into Lean's front end whose signatures change between releases.

To port the worker to another toolchain, start here. The other modules keep to the syntax,
expression and tactic APIs, which move slowly.
-/
open Lean Elab

namespace Sidelemma

/-- Byte offsets into text whose line endings are normalised. -/
structure Span where
  start : Nat
  stop : Nat
  deriving BEq, Inhabited

def Span.covers (outer inner : Span) : Bool :=
  outer.start ≤ inner.start && inner.stop ≤ outer.stop

def spanOf? (stx : Syntax) : Option Span :=
  stx.getRange?.map fun range => ⟨range.start.byteIdx, range.stop.byteIdx⟩

def firstDifference (a b : String) : Nat := (a.firstDiffPos b).byteIdx

def slice (text : String) (span : Span) : String :=
  String.Pos.Raw.extract text ⟨span.start⟩ ⟨span.stop⟩

def mentions (text part : String) : Bool := text.contains part

structure Header where
  stx : HeaderSyntax
  parser : Parser.ModuleParserState
  messages : MessageLog

def parseHeader (input : Parser.InputContext) : IO Header := do
  let (stx, parser, messages) ← Parser.parseHeader input
  return { stx, parser, messages }

/-- What `lake setup-file` reads on its standard input. -/
def Header.describe (header : Header) : Json := toJson header.stx.toModuleHeader

/-- Imports the header's modules as `lake setup-file` resolved them. -/
def importHeader (header : Header) (setup : ModuleSetup) : IO Environment := do
  unsafe enableInitializersExecution
  setup.dynlibs.forM fun path => loadDynlib path
  let level := if setup.isModule || header.stx.isModule then OLeanLevel.exported else .private
  importModules (setup.imports?.getD header.stx.imports) setup.options.toOptions
    (plugins := setup.plugins) (leakEnv := true) (loadExts := true) (level := level)
    (arts := setup.importArts)

/--
The state before a file's first command, with the options that `lean` gives it. Without `Elab.async`
a theorem would take universes from its proof, and text that `lean` rejects would pass.
-/
def initialState (imported : Environment) (setup : ModuleSetup) : IO Command.State := do
  let options ← Language.Lean.reparseOptions setup.options.toOptions
  let env := imported.setMainModule setup.name |>.setModulePackage setup.package?
  return Command.mkState env {} (Elab.async.setIfNotSet options true)

/-- The context in which a theorem's proof was elaborated, on a thread of its own. -/
def isProofThread : Info → Bool
  | .ofCustomInfo custom => custom.value.typeName == ``Term.AsyncBodyInfo
  | _ => false

/-- Lets work that was captured on such a thread declare any name, and keeps it on one thread. -/
def onOneThread (core : Core.Context) (state : Core.State) : Core.Context × Core.State :=
  ({ core with options := Elab.async.set core.options false },
    { state with env := state.env.unlockAsync, snapshotTasks := #[] })

def parserContext (state : Command.State) : Parser.ParserModuleContext :=
  let scope := state.scopes.head!
  { env := state.env, options := scope.opts, currNamespace := scope.currNamespace,
    openDecls := scope.openDecls }

/-- The threads of the command that is being elaborated. They have cancel tokens of their own. -/
initialize runningThreads : IO.Ref (Array (Language.SnapshotTask Language.SnapshotTree)) ←
  IO.mkRef #[]

def cancelThreads : BaseIO Unit := do (← runningThreads.swap #[]).forM (·.cancelRec)

/--
Runs `action` as one command, and waits for its threads. The state's messages and info trees are
those of this command alone.
-/
def runCommand (input : Parser.InputContext) (start : Nat) (action : Command.CommandElabM Unit)
    (state : Command.State) (cancel : IO.CancelToken) : IO Command.State := do
  let ref ← IO.mkRef { state with messages := {}, traceState := {}, snapshotTasks := #[] }
  let context : Command.Context :=
    { fileName := input.fileName, fileMap := input.fileMap, cmdPos := ⟨start⟩, snap? := none,
      cancelTk? := some cancel }
  let (_, outcome) ← IO.FS.withIsolatedStreams <| EIO.toBaseIO <|
    withLogging action context ref
  let state ← ref.get
  runningThreads.set state.snapshotTasks
  let late ← IO.lazyPure fun _ =>
    state.snapshotTasks.flatMap (·.get.getAll) |>.map (·.diagnostics.msgLog)
  runningThreads.set #[]
  -- Lean's own front end drops these; an interrupted command must not pass for a finished one.
  if (← cancel.isSet) || outcome matches .error _ then
    throw (.userError "elaboration was interrupted")
  return { state with
    messages := late.foldl (· ++ ·) state.messages, snapshotTasks := #[]
    infoState := state.infoState.substituteLazy.get }

/-- `earlier` is for the linters that read a whole file, which run at its end. -/
def elabCommand (stx : Syntax) (earlier : Array Syntax) : Command.CommandElabM Unit :=
  Command.elabCommandTopLevel stx earlier

/-- Linters run on every command, and those that read only syntax need no info tree to do so. -/
def withoutLinters (action : IO α) : IO α := do
  let linters ← Command.lintersRef.swap #[]
  try action finally Command.lintersRef.modify (linters ++ ·)

/-- While this option is set, Lean takes each theorem's statement and leaves out its proof. -/
def skipProofsOption : Name := `debug.proofAsSorry

private abbrev Trie := PersistentHashMap.Node Name ConstantInfo

/-- At least the constants that `new` has and `old` has not. What they share is passed over. -/
private partial def unshared (old new : Trie) (found : Array ConstantInfo) : Array ConstantInfo :=
  if unsafe ptrEq old new then found else
  match new with
  | .collision _ values _ => found ++ values
  | .entries entries => entries.zipIdx.foldl (init := found) fun found (entry, index) =>
    match entry, (if let .entries earlier := old then earlier[index]? else none) with
    | .null, _ => found
    | .entry _ info, _ => found.push info
    | .ref below, some (.ref earlier) => unshared earlier below found
    | .ref below, _ => unshared (.entries #[]) below found

/-- The constants that the kernel holds in `after` and not in `before`. -/
def constantsAdded (before after : Environment) : Array ConstantInfo :=
  let old := before.toKernelEnv
  (unshared old.constants.map₂.root after.toKernelEnv.constants.map₂.root #[]).filter fun info =>
    (old.find? info.name).isNone

/-- Sends constants through the kernel afresh, on top of `base`; throws if it rejects one. -/
def replay (base : Environment) (constants : Array ConstantInfo) : IO Environment :=
  base.replay (constants.foldl (fun table info => table.insert info.name info) {})

def kernelAccepts (env : Environment) (declaration : Declaration) : IO Unit := do
  if let .error error := env.toKernelEnv.addDeclCore 0 0 declaration none then
    throw (.userError (← (error.toMessageData {}).toString))

def saveConstants (path : System.FilePath) (constants : Array ConstantInfo) : IO Unit :=
  saveModuleData path `candidate
    { (default : ModuleData) with constants, constNames := constants.map (·.name) }

def loadConstants (path : System.FilePath) : IO (Array ConstantInfo) :=
  return (← readModuleData path).1.constants

/-- Puts an elaborator for the term `sorry`, which the tactic expands to, before Lean's own. -/
def interceptSorry (observe : Syntax → Expr → TermElabM Unit) : IO Unit :=
  Term.termElabAttribute.addBuiltin ``Parser.Term.sorry `Sidelemma.sorry fun stx expected? => do
    let term ← Term.elabSorry stx expected?
    observe stx term
    return term

/-- Inside `grind =>`, a `sorry` admits its goal directly. This sends it by way of the term. -/
def interceptGrindSorry : IO Unit :=
  macroAttribute.addBuiltin `Lean.Parser.Tactic.Grind.sorry `Sidelemma.grindSorry fun _ =>
    `(grind| tactic => sorry)

/--
Keeps two things that info trees would lose: the environment at the end of a tactic block, whose
auxiliary lemmas `decreasing_by` discards, and the side proofs of `simp (disch := ...)`.
-/
def keepTacticInfo : IO Unit := do
  let kind := ``Parser.Tactic.tacticSeq
  -- Lean tries the next elaborator after a failure, which would run nested blocks 2^depth times.
  Tactic.tacticElabAttribute.tableRef.modify (·.insert kind [])
  Tactic.tacticElabAttribute.addBuiltin kind `Sidelemma.block fun stx => do
    unless (← getInfoState).enabled do return ← Tactic.evalTactic stx[0]
    let known := (← getInfoState).assignment
    withSaveInfoContext (Tactic.evalTactic stx[0])
    if (stx.find? (·.isOfKind ``Parser.Tactic.discharger)).isNone then return
    for (goal, tree) in (← getInfoState).assignment do
      unless known.contains goal || (← goal.findDecl?).isSome do
        pushInfoTree tree
        modifyInfoState fun state => { state with assignment := state.assignment.erase goal }

/-- The name that tells one elaboration of a `sorry` from every other. -/
def sorryTag? (term : Expr) : Option Name :=
  if term.isAppOfArity ``sorryAx 3 then term.appArg!.name? else none

def runCore (env : Environment) (action : CoreM α) : IO α :=
  Prod.fst <$> action.toIO { fileName := "", fileMap := default, maxHeartbeats := 0 } { env }

/-- The line on which the user declared `name`; generated constants have none. -/
def declaredLine? (env : Environment) (name : Name) : Option Nat :=
  (declRangeExt.find? (level := .server) env name).map (·.selectionRange.pos.line)

/--
A definition's body with its recursive calls as they were written, not as the kernel has them.
-/
def writtenValue? (env : Environment) (name : Name) : Option Expr :=
  (Structural.eqnInfoExt.find? env name).map (·.value) <|>
  (WF.eqnInfoExt.find? env name).map (·.value) <|>
  (env.find? name).bind fun info => if info.isDefinition then info.value? else none

/-- Saves a value so that it can be mapped back into memory, as imports are. -/
unsafe def saveMapped (path : System.FilePath) (key : Name) (value : α) : IO Unit :=
  saveModuleData path key (unsafeCast value)

unsafe def loadMapped (α : Type) (path : System.FilePath) : IO α :=
  return unsafeCast (← readModuleData path).1

def exitNow (code : UInt8) : IO α := IO.Process.forceExit code

end Sidelemma
