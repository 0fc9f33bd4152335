import Sidelemma.Compat.Constants
import Sidelemma.Compat.Hooks
import Sidelemma.Compat.Text

/-!
The calls into Lean's front end whose signatures change between releases.

Where releases differ, a definition in this folder lists a spelling for each, the newest first, and
Lean takes the first that it accepts.
-/
open Lean Elab

namespace Sidelemma

structure Header where
  stx : HeaderSyntax
  parser : Parser.ModuleParserState
  messages : MessageLog

def parseHeader (input : Parser.InputContext) : IO Header := do
  let (stx, parser, messages) ← Parser.parseHeader input
  return { stx, parser, messages }

/-- What `lake setup-file` reads on its standard input. -/
def Header.describe (header : Header) : Json :=
  json% { imports: $header.stx.imports, isModule: $header.stx.isModule }

/-- Before 4.23, a setup must have two more fields, of which we read neither. -/
def readSetup (json : Json) : IO ModuleSetup := IO.ofExcept <|
  fromJson? json <|>
    fromJson? (json.setObjVal! "imports" (json% []) |>.setObjVal! "modules" (json% {}))

/-- Lake says where the files are. Before 4.23 it does not, and they are on the search path. -/
def importWith (setup : ModuleSetup) (imports : Array Import) (leakEnv loadExts := false)
    (level := OLeanLevel.private) : IO Environment := by first
  | exact importModules imports setup.options.toOptions (plugins := if loadExts then setup.plugins
      else #[]) (leakEnv := leakEnv) (loadExts := loadExts) (level := level)
      (arts := setup.importArts)
  | exact importModules imports setup.options.toOptions (plugins := if loadExts then setup.plugins
      else #[]) (leakEnv := leakEnv) (loadExts := loadExts) (level := level)

private def importsOf (header : Header) (setup : ModuleSetup) : Array Import := by first
  | exact setup.imports?.getD header.stx.imports
  | exact header.stx.imports

/-- The files that Lake named for each of the worker's imports. -/
initialize importedFiles : IO.Ref (Thunk Json) ← IO.mkRef (.pure .null)

/-- Imports the header's modules as `lake setup-file` resolved them. -/
def importHeader (header : Header) (setup : ModuleSetup) : IO Environment := do
  unsafe enableInitializersExecution
  importedFiles.set (.mk fun _ => (toJson setup).getObjValD "importArts")
  setup.dynlibs.forM fun path => loadDynlib path
  let level := if setup.isModule || header.stx.isModule then OLeanLevel.exported else .private
  importWith setup (importsOf header setup) (leakEnv := true) (loadExts := true) level

private def inPackage (env : Environment) (setup : ModuleSetup) : Environment := by first
  | exact env.setModulePackage setup.package?
  | exact env

def withCoreOptions (core : Core.Context) (options : Options) : Core.Context := by first
  | exact core.setOptions options
  | exact { core with options }

/--
The state before a file's first command, with the options that `lean` gives it. Without `Elab.async`
a theorem would take universes from its proof, and text that `lean` rejects would pass.
-/
def initialState (imported : Environment) (setup : ModuleSetup) : IO Command.State := do
  let options ← Language.Lean.reparseOptions setup.options.toOptions
  let env := inPackage (imported.setMainModule setup.name) setup
  return Command.mkState env {} (Elab.async.setIfNotSet options true)

/-- The context in which a theorem's proof was elaborated, on a thread of its own. -/
def isProofThread : Info → Bool
  | .ofCustomInfo custom => custom.value.typeName == ``Term.AsyncBodyInfo
  | _ => false

/-- Lets work that was captured on such a thread declare any name, and keeps it on one thread. -/
def onOneThread (core : Core.Context) (state : Core.State) : Core.Context × Core.State :=
  (withCoreOptions core (Elab.async.set core.options false),
    { state with env := state.env.unlockAsync, snapshotTasks := #[] })

/-- A parser that stands in the middle of a file. -/
def parserAt (offset : Nat) : Parser.ModuleParserState := by first
  | exact { pos := ⟨offset⟩, hasLeading := false }
  | exact { pos := ⟨offset⟩ }

def parserContext (state : Command.State) : Parser.ParserModuleContext :=
  let scope := state.scopes.head!
  { env := state.env, options := scope.opts, currNamespace := scope.currNamespace,
    openDecls := scope.openDecls }

/-- The threads of the command that is being elaborated. They have cancel tokens of their own. -/
initialize runningThreads : IO.Ref (Array (Language.SnapshotTask Language.SnapshotTree)) ←
  IO.mkRef #[]

register_option sidelemma.errorKinds : String := {
  defValue := "", descr := "the kinds of message that the lakefile makes errors with `-E`" }

private def withErrorKinds (options : Options) (log : MessageLog) : MessageLog :=
  let kinds := sidelemma.errorKinds.get options
  if kinds.isEmpty then log else
  log.toList.foldl (init := {}) fun log message =>
    let isError := (kinds.splitOn " ").any (·.toName == message.kind)
    log.add (if isError then { message with severity := .error } else message)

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
    messages := withErrorKinds state.scopes.head!.opts (late.foldl (· ++ ·) state.messages)
    snapshotTasks := #[]
    infoState := state.infoState.substituteLazy.get }

/-- `earlier` is for the linters that read a whole file, which run at its end. -/
def elabCommand (stx : Syntax) (earlier : Array Syntax) : Command.CommandElabM Unit := by first
  | exact Command.elabCommandTopLevel stx earlier
  | exact Command.elabCommandTopLevel stx *>
      if earlier.isEmpty then pure () else Command.runModuleLinters earlier
  | exact Command.elabCommandTopLevel stx

/-- Linters run on every command, and those that read only syntax need no info tree to do so. -/
def withoutLinters (action : IO α) : IO α := do
  let linters ← Command.lintersRef.swap #[]
  try action finally Command.lintersRef.modify (linters ++ ·)

/-- While this option is set, Lean takes each theorem's statement and leaves out its proof. -/
def skipProofsOption : Name := `debug.proofAsSorry

def runCore (env : Environment) (action : CoreM α) : IO α :=
  Prod.fst <$> action.toIO { fileName := "", fileMap := default, maxHeartbeats := 0 } { env }

def exitNow (code : UInt8) : IO α := by first
  | exact IO.Process.forceExit code
  | exact IO.Process.exit code

end Sidelemma
