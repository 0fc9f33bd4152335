import Lean

/-!
Mathlib's real numbers cannot be run, so claims about them are tried at rational points. Each of
their instances stands for the same one of `Rat`, and nothing else about them has a value.
-/
open Lean Meta

namespace Sidelemma.Test

/-- It is part of how the real numbers are built, or a function such as `Real.sqrt`. -/
def isAboutReals (env : Environment) (name : Name) : Bool :=
  env.isImportedConst name && name.getRoot == `Real && env.contains `Real.cauchy

/-- The instance of `Rat` that corresponds to this one of the real numbers. -/
partial def rationalInstance? (name : Name) : MetaM (Option Expr) := OptionT.run do
  let env ← getEnv
  guard (isInstanceCore env name)
  let type := (← getConstInfo name).type
  let inner := type.getUsedConstants.filter fun used => used != `Real && isAboutReals env used
  let instances ← inner.mapM fun used => return (used, ← OptionT.mk (rationalInstance? used))
  OptionT.mk <| synthInstance? <| type.replace fun part =>
    if part.isConstOf `Real then mkConst `Rat else part.constName?.bind (instances.toList.lookup ·)

end Sidelemma.Test
