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
  /-- For each entry, the total weight of its features and that of its words. -/
  totals : Array (Float × Float) := #[]
  numbers : Std.HashMap Name Nat := {}
  /-- The theorems that have each feature or word. -/
  filed : Std.HashMap Feature (Array Nat) := {}
  /-- How many proofs name each theorem. -/
  citations : Std.HashMap Name Nat := {}
  tree : Array Pattern := #[]
  deriving Inhabited

/-- How many of its theorems speak of the constant. -/
def Part.about (part : Part) (name : Name) : Nat := (part.filed.getD (keyOf name.hash) #[]).size

/-- A rare feature says more. This is the square of its inverse document frequency. -/
def weightIn (parts : Array Part) (feature : Feature) : Float :=
  let total := parts.foldl (· + ·.entries.size) 1000
  let having := parts.foldl (fun sum part => sum + (part.filed.getD feature #[]).size) 5
  let rarity := (total.toFloat / having.toFloat).log
  rarity * rarity

/-- Its features are weighed together with those of the parts that it imports. -/
def Part.weighed (part : Part) (imported : Array Part) : Part :=
  let parts := imported.push part
  let total (features : Array Feature) := features.foldl (· + weightIn parts ·) 1
  { part with totals := part.entries.map fun entry => (total entry.features, total entry.words) }

def Part.of (entries : Array Entry) (imported : Array Part := #[]) : Part := Id.run do
  let mut numbers : Std.HashMap Name Nat := {}
  let mut filed : Std.HashMap Feature (Array Nat) := {}
  let mut citations : Std.HashMap Name Nat := {}
  let mut patterns := #[]
  for entry in entries, owner in [0:entries.size] do
    numbers := numbers.insert entry.name owner
    for feature in entry.features ++ entry.words do
      filed := filed.alter feature (·.getD #[] |>.push owner)
    for name in entry.uses do citations := citations.alter name (some <| ·.getD 0 + 1)
    patterns := patterns ++ entry.patterns.map ({ · with owner })
  let entries := entries.map ({ · with patterns := #[] })
  return Part.weighed { entries, numbers, filed, citations, tree := sorted patterns } imported

structure Index where
  library : Part := {}
  project : Part := {}
  /-- In the order of the text. -/
  file : Part := {}
  deriving Inhabited

/-- Mapping a file that was cut short would crash, so its size is recorded once it is complete. -/
private def save (path : System.FilePath) (value : α) : BaseIO Unit :=
  -- Saving only spares the next run some time.
  discard <| EIO.toBaseIO do
    unsafe saveMapped path (.mkSimple (path.fileName.getD "")) value
    IO.FS.writeFile (path.addExtension "size") (toString (← path.metadata).byteSize)

private def load? (α : Type) (path : System.FilePath) : BaseIO (Option α) :=
  Except.toOption <$> EIO.toBaseIO do
    unless (← IO.FS.readFile (path.addExtension "size")) == toString (← path.metadata).byteSize do
      throw (IO.userError "incomplete")
    unsafe loadMapped α path

/-- The entries of the modules that one run had to read, by their stamps. -/
private abbrev Batch := Std.HashMap UInt64 (Array Entry)

/-- It changes with the names and statements of the module's declarations. -/
private def stampOf (module : Name) (data : ModuleData) : UInt64 :=
  data.constants.foldl (fun stamp info => mixHash stamp (mixHash info.name.hash info.type.hash))
    module.hash

private def readModule (env : Environment) (module : Name) (data : ModuleData) :
    IO (Array Entry) := do
  let theorems := data.constants.filter (isPremise env)
  if theorems.isEmpty then return #[]
  return theorems.map (Entry.of env (← namedIn module))

private def partOf (env : Environment) (folder : System.FilePath)
    (modules : Array (Name × ModuleData)) (imported : Array Part := #[]) : IO Part := do
  if modules.isEmpty then return {}
  let stamps := modules.map fun (name, data) => stampOf name data
  let stem := stamps.foldl mixHash (hash (imported.map (·.entries.size)))
  if let some part ← load? Part (folder / s!"{stem}.index") then return part
  let files := ((← folder.readDir.toBaseIO).toOption.getD #[]).map (·.path)
  let batches ← (files.filter (·.extension == some "batch")).filterMapM (load? Batch ·)
  let missing := (stamps.zip modules).filter fun (stamp, _) => !batches.any (·.contains stamp)
  let tasks ← missing.mapM fun (stamp, name, data) =>
    IO.asTask ((stamp, ·) <$> readModule env name data)
  let fresh : Batch := .ofList (← tasks.toList.mapM (IO.ofExcept ·.get))
  let saving ← BaseIO.asTask (unless fresh.isEmpty do save (folder / s!"{stem}.batch") fresh)
  let entriesOf (stamp : UInt64) := ((batches.push fresh).findSome? (·[stamp]?)).getD #[]
  let part := Part.of (stamps.flatMap entriesOf) imported
  save (folder / s!"{stem}.index") part
  IO.wait saving
  return part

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
  let library ← partOf imported (folder / "library") others
  let project ← partOf imported (folder / "project") own #[library]
  importsIndex.set (some { library, project })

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
def Index.withFile (file : Part) : BaseIO Index := do
  let index := (← importsIndex.get).getD {}
  return { index with file := file.weighed #[index.project, index.library] }

end Sidelemma.Premises
