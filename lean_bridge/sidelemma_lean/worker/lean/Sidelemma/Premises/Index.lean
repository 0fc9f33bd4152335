import Sidelemma.Premises.Entry

/-!
The theorems that a goal can use, in three parts: the libraries, the user's own imports and the
file. Each module is read once and kept, so a change to one module reads only that one again, and
leaves the libraries' part alone.
-/
open Lean Meta

namespace Sidelemma.Premises

structure Part where
  entries : Array Entry := #[]
  numbers : Std.HashMap Name Nat := {}
  /-- The theorems that have each feature or word. -/
  filed : Std.HashMap Feature (Array Nat) := {}
  /-- How many proofs name each theorem. -/
  citations : Std.HashMap Name Nat := {}
  tree : Array Pattern := #[]
  deriving Inhabited

def Part.of (entries : Array Entry) : Part := Id.run do
  let mut (numbers, filed, citations, patterns) :=
    (({} : Std.HashMap Name Nat), ({} : Std.HashMap Feature (Array Nat)),
      ({} : Std.HashMap Name Nat), (#[] : Array Pattern))
  for entry in entries, owner in [0:entries.size] do
    numbers := numbers.insert entry.name owner
    for feature in entry.features ++ entry.words do
      filed := filed.alter feature (·.getD #[] |>.push owner)
    for name in entry.uses do citations := citations.alter name (some <| ·.getD 0 + 1)
    patterns := patterns ++ entry.patterns.map ({ · with owner })
  return { entries, numbers, filed, citations, tree := sorted patterns }

structure Index where
  library : Part := {}
  project : Part := {}
  /-- In the order of the text. -/
  file : Part := {}
  deriving Inhabited

/--
The value from `path` if it was made from what `stamp` stands for, or else made now and kept there.
Mapping a file that was cut short would crash, so its size is recorded once it is complete.
-/
private def kept (path : System.FilePath) (stamp : UInt64) (make : IO α) : IO α := do
  let record := path.addExtension "size"
  let expected : IO String := return s!"{stamp} {(← path.metadata).byteSize}"
  let load : IO α := do
    unless (← IO.FS.readFile record) == (← expected) do throw (.userError "out of date")
    unsafe loadMapped α path
  if let .ok value ← load.toBaseIO then return value
  let value ← make
  let save : IO Unit := do
    unsafe saveMapped path (.num `premises stamp.toNat) value
    IO.FS.writeFile record (← expected)
  -- Saving only spares the next run some time.
  discard save.toBaseIO
  return value

private def partOf (env : Environment) (folder : System.FilePath)
    (modules : Array (Name × ModuleData)) : IO Part := do
  if modules.isEmpty then return {}
  let stamps := modules.map fun (name, data) =>
    data.constants.foldl (fun stamp info => mixHash stamp (mixHash info.name.hash info.type.hash))
      name.hash
  let stamp := stamps.foldl mixHash 0
  kept (folder / s!"{stamp}.index") stamp do
    let tasks ← (modules.zip stamps).mapM fun ((name, data), stamp) => IO.asTask do
      kept (folder / s!"{name.hash}.module") stamp do
        let theorems := data.constants.filter (isPremise env)
        if theorems.isEmpty then return #[]
        return theorems.map (Entry.of env (← namedIn name))
    return .of (← tasks.flatMapM fun task => IO.ofExcept task.get)

/-- A worker imports once, so one index of the imports serves its whole life. -/
initialize importsIndex : IO.Ref (Option Index) ← IO.mkRef none

/-- They implement Lean and its tactics, and hold no theorem that a proof should name. -/
private def isImplementation (module : Name) : Bool :=
  [`Lean, `Lake, `Init.Grind, `Std.Tactic, `Std.Sat].any (·.isPrefixOf module)

def loadIndex (imported : Environment) (folder : System.FilePath) : IO Unit := do
  if (← importsIndex.get).isSome then return
  let modules := (imported.header.moduleNames.zip imported.header.moduleData).filter
    (!isImplementation ·.1)
  let (own, others) := modules.partition ((ownModules.getState imported).contains ·.1)
  importsIndex.set <| some
    { library := ← partOf imported folder others, project := ← partOf imported folder own }

/--
The file's theorems so far, and the laws of its classes and structures. Its last build may know of
later theorems too, which are not in the environment and so are never read.
-/
def filePart : MetaM Part := do
  let env ← getEnv
  let constants := env.toKernelEnv.constants.foldStage2 (fun all _ info => all.push info) #[]
  let own ← constants.filterM fun info =>
    pure (isPremise env info) <||> pure (env.isProjectionFn info.name) <&&> isProp info.type
  if own.isEmpty then return {}
  let placed := own.map fun info => ((declaredLine? env info.name).getD 0, info)
  let inOrder := placed.qsort fun (a, x) (b, y) => a < b || a == b && x.name.lt y.name
  return .of (inOrder.map (Entry.of env (← namedIn env.mainModule) ·.2))

/-- With the imports, if they have been indexed. -/
def Index.withFile (file : Part) : BaseIO Index :=
  return { (← importsIndex.get).getD {} with file }

end Sidelemma.Premises
