import Sidelemma.Compat.Frontend

/-!
A term without what does not bear on its meaning: proofs, and the lines that it was written on.

`Meta.isProof` cannot see constants that only the kernel holds, so the kernel is asked.
-/
open Lean

namespace Sidelemma.Check

structure Erasing where
  done : Std.HashMap ExprStructEq Expr := {}
  variables : Nat := 0

private def proof : Expr := mkConst `_proof

/-- Their arguments say where in the file they stand. -/
private def placed : List Name :=
  [``sorryAx, `panicWithPos, `panicWithPosWithDecl, `mkPanicMessage, `mkPanicMessageWithDecl]

private def isProof (env : Environment) (context : LocalContext) (term : Expr) : Bool :=
  let sort := do
    Kernel.whnf env context (← Kernel.check env context (← Kernel.check env context term))
  sort.toOption.any fun
    | .sort level => level.normalize.isZero
    | _ => false

/-- A function is a proof exactly when what it gives is one, so only heads need to be typed. -/
partial def erase (env : Environment) (context : LocalContext) (term : Expr) :
    StateM Erasing Expr := do
  if let some known := (← get).done[ExprStructEq.mk term]? then return known
  let go := erase env context
  let under (declare : FVarId → LocalContext) (body : Expr) (build : Expr → StateM Erasing Expr) :
      StateM Erasing Expr := do
    let id : FVarId := ⟨.num `_erasing (← get).variables⟩
    modify fun state => { state with variables := state.variables + 1 }
    let body ← erase env (declare id) (body.instantiate1 (.fvar id))
    if body == proof then pure proof else build (body.abstract #[.fvar id])
  let erased ← match term with
    | .app .. => do
      let head ← go term.getAppFn
      if head == proof || placed.any head.isConstOf then pure head
      else mkAppN head <$> term.getAppArgs.mapM go
    | .lam name type body info =>
      under (context.mkLocalDecl · name type) body fun body =>
        return .lam name (← go type) body info
    | .forallE name type body info =>
      under (context.mkLocalDecl · name type) body fun body =>
        return .forallE name (← go type) body info
    | .letE name type value body _ =>
      under (context.mkLetDecl · name type value) body fun body =>
        return .letE name (← go type) (← go value) body false
    | .mdata _ inner => go inner
    | .proj type index value =>
      if isProof env context term then pure proof else .proj type index <$> go value
    | .const .. | .fvar _ => pure (if isProof env context term then proof else term)
    | _ => pure term
  modify fun state => { state with done := state.done.insert ⟨term⟩ erased }
  return erased

end Sidelemma.Check
