import Sidelemma.Compat.Frontend

/-! Names of constants, as their author knows them. -/
open Lean

namespace Sidelemma

/--
The imported modules that the driver counts as the user's own, each with its theorems by the
constants that they speak of.
-/
initialize ownModules : EnvExtension (NameMap (Thunk (NameMap (Array Name)))) ←
  registerEnvExtension (pure {}) (asyncMode := .local)

private def generatedEndings : List String :=
  ["inj", "injEq", "sizeOf_spec", "eq_def", "congr_simp", "induct", "fun_cases"]

/-- It goes by the name, since a `module` is not told where its imports declare anything. -/
def isGenerated (env : Environment) (name : Name) : Bool :=
  let written := privateToUserName name
  written.isInternalDetail || isReservedName env name || isNoConfusion env name ||
    isAuxRecursor env name || written.components.any [`brecOn, `below, `ofNat_ctorIdx].contains ||
    written matches .str .. && generatedEndings.contains written.getString!

def withOwnModules (env : Environment) (own : Array Name) : Environment :=
  let own := nameSet own
  let byConstant (data : ModuleData) := data.constants.foldl (init := {}) fun found info =>
    if !(info matches .thmInfo _ | .axiomInfo _) || isGenerated env info.name then found
    else info.type.foldConsts found fun name (found : NameMap (Array Name)) =>
      found.insert name (((found.find? name).getD #[]).push info.name)
  ownModules.setState env <| (env.header.moduleNames.zip env.header.moduleData).foldl (init := {})
    fun found (name, data) =>
      if own.contains name then found.insert name (.mk fun _ => byConstant data) else found

/-- Declared in this file, or in one of those modules. -/
def isUsersOwn (env : Environment) (name : Name) : Bool :=
  (moduleOf? env name).all (ownModules.getState env).contains

/-- So many theorems about a definition are an interface, which later proofs are meant to use. -/
def interfaceSize : Nat := 3

private def standardLibraries : List Name := [`Mathlib, `Batteries]

/-- An instance that is mostly derived, and whose code no proof reasons about. -/
private def isRoutineInstance (env : Environment) (name : Name) : Bool :=
  Meta.isInstanceCore env name && (env.find? name).any fun info =>
    [``Inhabited, ``Repr, ``Hashable, ``DecidableEq].any info.type.getForallBody.isAppOf

/--
It is the user's own, and proofs are meant to look inside it. That does not hold for an import that
has an interface and is not recursive, nor for anything in a standard library.
-/
def isOpen (env : Environment) (name : Name) : Bool :=
  !isRoutineInstance env name && (moduleOf? env name).all fun module =>
    !standardLibraries.contains module.getRoot &&
      ((ownModules.getState env).find? module).any fun theorems =>
        isRecursive env name || (theorems.get.find? name).all (·.size < interfaceSize)

/-- The theorems about it in the user's own imports. In a standard library there are too many. -/
def importedAbout (env : Environment) (name : Name) : Array Name := Id.run do
  let some place := env.getModuleIdxFor? name | return #[]
  let (own, modules) := (ownModules.getState env, env.header.moduleNames)
  let home := modules[place.toNat]!
  if !own.contains home || standardLibraries.contains home.getRoot then return #[]
  return (modules.extract place.toNat).flatMap fun module =>
    ((own.find? module).bind (·.get.find? name)).getD #[]

/-- The first part of the name of the module that declares it, such as `Mathlib`. -/
def libraryOf (env : Environment) (name : Name) : Name :=
  ((moduleOf? env name).getD env.mainModule).getRoot

def isInStandardLibrary (env : Environment) (name : Name) : Bool :=
  standardLibraries.contains (libraryOf env name)

/-- It is neither open nor Lean's own, so a proof that looked inside it would not pass review. -/
def isBehindInterface (env : Environment) (name : Name) : Bool :=
  !isOpen env name && ![`Init, `Std].contains (libraryOf env name)

/-- A module's name as a path, such as `Some/Module`. -/
def pathOf (module : Name) : String :=
  "/".intercalate (module.components.map (·.toString (escape := false)))

def isExampleName (name : Name) : Bool := name.components.contains `_example

/-- The declaration that Lean generated `name` for, as written outside all namespaces. -/
def displayName (name : Name) : String :=
  if isExampleName name then "example"
  else toString (owner (privateToUserName name.eraseMacroScopes))
where
  owner : Name → Name
    | name@(.str parent last) =>
      let isNumbered := ["match_", "proof_"].any fun start =>
        last.startsWith start && (last.toList.drop start.length).all fun c => c.isDigit || c == '_'
      if !parent.isAnonymous && (name.isInternal || isNumbered) then owner parent else name
    | .num parent _ => owner parent
    | .anonymous => .anonymous

/-- An axiom that records the result of running compiled code. -/
def isNativeAxiom (name : Name) : Bool :=
  name.components.contains `_native ||
    [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.trustCompiler].contains name

end Sidelemma
