import Sidelemma.Certify.Verify

/-!
A file's constants and their places, on disk: as Lake built them, or as we elaborated them.

Reading them runs none of the file's code. Like `Compat`, this leans on Lean's own formats.
-/
open Lean

namespace Sidelemma.Check

structure Stored where
  constants : Array ConstantInfo
  ranges : Std.HashMap Name DeclarationRanges
  implementations : Array (Name × Name)

/-- The module's uses of `implemented_by`. -/
def implementationsIn (data : ModuleData) : Array (Name × Name) :=
  data.entries.flatMap fun (extension, entries) =>
    if extension == Compiler.implementedByAttr.ext.name then unsafe unsafeCast entries else #[]

/-- A `module` comes in several parts, of which the last has every constant with its proof. -/
def Stored.read (files : Array System.FilePath) : IO Stored := do
  let parts := (← readModuleDataParts files).map (·.1)
  let some whole := parts.back? | throw (.userError "a module has no data")
  if whole.isModule && parts.size < 3 then throw (.userError "a module's proofs are missing")
  let mut ranges := {}
  for part in parts do
    for (extension, entries) in part.entries do
      if extension == declRangeExt.name then
        ranges := ranges.insertMany (unsafe unsafeCast entries : Array (Name × DeclarationRanges))
  return {
    constants := whole.constants, ranges, implementations := parts.flatMap implementationsIn }

/-- Examples are saved too, though no built module has them. -/
def save (document : Document) (path : System.FilePath) : IO Unit := do
  let (constants, env) := (document.constants, document.state.env)
  let named : Array (Name × DeclarationRanges) := constants.filterMap fun info =>
    (recorded? declRangeExt env info.name).map (info.name, ·)
  let examples : Array (Name × DeclarationRanges) := (examplesOf document).filterMap fun one =>
    (exampleRanges? document.input.fileMap one.command).map (one.rename one.name, ·)
  let implementations : Array (Name × Name) := constants.filterMap fun info =>
    (Compiler.getImplementedBy? env info.name).map (info.name, ·)
  saveModuleData path (.mkSimple path.toString) { (default : ModuleData) with
    constants, constNames := constants.map (·.name)
    entries := #[(declRangeExt.name, unsafe unsafeCast (named ++ examples)),
      (Compiler.implementedByAttr.ext.name, unsafe unsafeCast implementations)] }

end Sidelemma.Check
