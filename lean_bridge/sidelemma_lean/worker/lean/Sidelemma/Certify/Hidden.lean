import Sidelemma.Compat.Frontend

/-!
The proofs and private constants that a `module` is not shown of its imports.

They are read from each import's own files, and only when they are asked for. Importing everything
a second time would copy a whole library into memory.
-/
open Lean

namespace Sidelemma.Hidden

structure Whole where
  imports : Array Name
  constants : Thunk (Std.HashMap Name ConstantInfo)

/-- A module with all that it imports, directly or not. -/
structure Beneath where
  members : Std.HashSet Name
  /-- Those that the worker has not imported come first, since reading the others copies them. -/
  inOrder : Array Name

/-- A worker imports once, so these hold for its whole life. -/
initialize wholes : IO.Ref (Std.HashMap Name Whole) ← IO.mkRef {}
initialize closures : IO.Ref (Std.HashMap Name Beneath) ← IO.mkRef {}

/-- Releases of Lake nest a module's files in different ways. -/
private partial def firstFile? : Json → Option System.FilePath
  | .str file => some ⟨file⟩
  | .arr items => items.findSome? firstFile?
  | _ => none

private def readWhole (module : Name) : IO Whole := do
  if let some known := (← wholes.get)[module]? then return known
  let given := ((← importedFiles.get).get.getObjVal? (toString module)).toOption.bind firstFile?
  let olean ← given.getDM (findOLean module)
  let parts : Array System.FilePath := #[⟨s!"{olean}.server"⟩, ⟨s!"{olean}.private"⟩]
  let some (data, _) := (← readModuleDataParts (#[olean] ++ (← parts.filterM (·.pathExists)))).back?
    | throw (.userError s!"the build of {module} is empty")
  if data.isModule && !(← parts.allM (·.pathExists)) then
    throw (.userError s!"the proofs of {module} are not beside its build")
  let whole : Whole := ⟨data.imports.map (·.module), .mk fun _ => tableOf data.constants⟩
  wholes.modify (·.insert module whole)
  return whole

private def closureOf (imported : Environment) (module : Name) : IO Beneath := do
  if let some known := (← closures.get)[module]? then return known
  let loaded := (imported.header.moduleNames.zip imported.header.moduleData).foldl
    (init := (∅ : Std.HashMap Name ModuleData)) fun loaded (name, data) =>
      if data.constants.isEmpty then loaded else loaded.insert name data
  let mut (found, seen, next) := (#[module], (∅ : Std.HashSet Name), 0)
  while next < found.size do
    let imports ← match loaded[found[next]!]? with
      | some data => pure (data.imports.map (·.module))
      | none => (·.imports) <$> readWhole found[next]!
    for name in imports do
      unless seen.contains name do (found, seen) := (found.push name, seen.insert name)
    next := next + 1
  let (shown, hidden) := found.partition loaded.contains
  let closure : Beneath := ⟨seen.insert module, hidden ++ shown⟩
  closures.modify (·.insert module closure)
  return closure

/--
The import that the worker has `name` from, if the module `user` means that same constant by it.
It may not: what was imported privately can be declared again elsewhere.
-/
def sharedDeclarer? (imported : Environment) (user name : Name) : IO (Option Name) := do
  let some module := moduleOf? imported name | return none
  if module == user then return module
  if (← readWhole user).constants.get.contains name then return none
  return if (← closureOf imported user).members.contains module then some module else none

/-- The module that declares what `name` means in the module `user`, with all its constants. -/
def find (imported : Environment) (user name : Name) :
    IO (Name × Std.HashMap Name ConstantInfo) := do
  let within (module : Name) : IO _ := do
    let constants := (← readWhole module).constants.get
    return if constants.contains name then some (module, constants) else none
  if let some found ← within ((← sharedDeclarer? imported user name).getD user) then return found
  let some found ← (← closureOf imported user).inOrder.findSomeM? within
    | throw (.userError s!"no import of {user} has `{name}`")
  return found

end Sidelemma.Hidden
