import Sidelemma.Compat.Frontend

/-! Names of constants, as their author knows them. -/
open Lean

namespace Sidelemma

/-- The imported modules that the driver counts as the user's own. -/
initialize ownModules : EnvExtension NameSet ← registerEnvExtension (pure {}) (asyncMode := .local)

/-- Declared in this file, or in one of those modules. -/
def isUsersOwn (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).all fun index =>
    (ownModules.getState env).contains env.header.modules[index.toNat]!.module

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
