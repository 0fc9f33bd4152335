import Lean
import Demo.Top

/-! Prints each statement and value of the project, without the proofs in them. -/
open Lean Meta

def withoutProofs (term : Expr) : MetaM String := do
  let erased ← transform term (pre := fun part => do
    if ← isProof part then return .done (mkConst `proof)
    if part.isAppOf ``panicWithPosWithDecl then return .done (mkConst `panic)
    return .continue)
  let unnamed ← Core.transform erased (post := fun
    | .lam _ type body info => return .done (.lam `x type body info)
    | .forallE _ type body info => return .done (.forallE `x type body info)
    | part => return .done part)
  return toString unnamed

run_meta do
  let env ← getEnv
  for (module, data) in env.header.moduleNames.zip env.header.moduleData do
    if module.getRoot != `Demo then continue
    for info in data.constants do
      if info.name.isInternalDetail && !(info.name matches .str _ "_default") then continue
      let value ← if info.isDefinition then withoutProofs info.value! else pure ""
      let forDsimp ← pure info.isTheorem <&&> isRflTheorem info.name
      IO.println (toJson (toString info.name, ← withoutProofs info.type, value, forDsimp)).compress
