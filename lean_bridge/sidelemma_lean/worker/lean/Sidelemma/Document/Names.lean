import Sidelemma.Compat.Frontend

/-! Names of constants, as their author knows them. -/
open Lean

namespace Sidelemma

/--
The imported modules that the driver counts as the user's own, each with the number of its theorems
that speak of a constant.
-/
initialize ownModules : EnvExtension (NameMap (Thunk (NameMap Nat))) ←
  registerEnvExtension (pure {}) (asyncMode := .local)

def withOwnModules (env : Environment) (own : Array Name) : Environment :=
  let own := NameSet.ofArray own
  let count (data : ModuleData) := data.constants.foldl (init := {}) fun counts info =>
    if !(info matches .thmInfo _ | .axiomInfo _) || (declaredLine? env info.name).isNone then counts
    else info.type.foldConsts counts fun name counts => counts.insert name (counts.getD name 0 + 1)
  ownModules.setState env <| (env.header.moduleNames.zip env.header.moduleData).foldl (init := {})
    fun found (name, data) =>
      if own.contains name then found.insert name (.mk fun _ => count data) else found

/-- Declared in this file, or in one of those modules. -/
def isUsersOwn (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).all fun index =>
    (ownModules.getState env).contains env.header.modules[index.toNat]!.module

/--
It is the user's own, and proofs are meant to look inside it. That no longer holds for an import
whose module has given it an interface of several theorems, unless it is recursive.
-/
def isOpen (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).all fun index =>
    ((ownModules.getState env).find? env.header.modules[index.toNat]!.module).any fun counts =>
      isRecursive env name || counts.get.getD name 0 < 3

/-- The first part of the name of the module that declares it, such as `Mathlib`. -/
def libraryOf (env : Environment) (name : Name) : Name :=
  ((env.getModuleIdxFor? name).elim env.mainModule (env.header.modules[·.toNat]!.module)).getRoot

/-- It is neither open nor Lean's own, so a proof that looked inside it would not pass review. -/
def isBehindInterface (env : Environment) (name : Name) : Bool :=
  !isOpen env name && ![`Init, `Std].contains (libraryOf env name)

def isExampleName (name : Name) : Bool := name.components.contains `_example

/-- The declaration that Lean generated `name` for, as written outside all namespaces. -/
def displayName (name : Name) : String :=
  if isExampleName name then "example"
  else toString (owner (privateToUserName name.eraseMacroScopes))
where
  owner : Name → Name
    | name@(.str parent last) =>
      let isNumbered := ["match_", "proof_"].any fun start => last.startsWith start
      if !parent.isAnonymous && (name.isInternal || isNumbered) then owner parent else name
    | .num parent _ => owner parent
    | .anonymous => .anonymous

/-- An axiom that records the result of running compiled code. -/
def isNativeAxiom (name : Name) : Bool :=
  name.components.contains `_native ||
    [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.trustCompiler].contains name

end Sidelemma
