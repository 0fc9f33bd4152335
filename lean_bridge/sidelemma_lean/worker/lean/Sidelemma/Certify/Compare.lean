import Sidelemma.Document.Names

/-!
Whether a constant still means what its author wrote: the same kind, safety, universes, type and
value, up to the proofs inside them.

Only the original is typed here. Where the two terms first differ, the original must have a proof;
the kernel has checked the other, so it has a proof of the same proposition in that place.
-/
open Lean Meta

namespace Sidelemma

structure Sides where
  /-- The original's own constants; the ambient environment holds them too. -/
  old : Name → Option ConstantInfo
  new : Name → Option ConstantInfo
  /-- These are compared on their own. Others are generated, and may be named differently. -/
  isWritten : Name → Bool

private abbrev CompareM := ReaderT Sides (StateRefT (Std.HashSet (Expr × Expr)) MetaM)

private def kindOf : ConstantInfo → String
  | .defnInfo info => s!"definition {repr info.safety}"
  | .opaqueInfo info => s!"opaque {info.isUnsafe}"
  | .axiomInfo info => s!"axiom {info.isUnsafe}"
  | .inductInfo info => s!"inductive {info.isUnsafe} {info.numParams} {info.all} {info.ctors}"
  | .thmInfo _ => "theorem"
  | .ctorInfo _ => "constructor"
  | .recInfo _ => "recursor"
  | .quotInfo _ => "quotient"

mutual

private partial def same (a b : Expr) : CompareM Bool := do
  let (a, b) := (a.consumeMData, b.consumeMData)
  if (← get).contains (a, b) then return true
  let result ← sameShape a b <||> isProof a
  if result then modify (·.insert (a, b))
  return result

private partial def sameShape (a b : Expr) : CompareM Bool := do
  -- The label of a `sorry` is its position, which an edit above it moves.
  if (sorryTag? a).isSome && (sorryTag? b).isSome then return ← same a.appFn! b.appFn!
  -- A default that is a tactic only makes a proof.
  if let (some (s, _), some (t, _)) := (a.app2? ``autoParam, b.app2? ``autoParam) then
    if ← isProp s then return ← same s t
  match a, b with
  | .app f x, .app g y => same f g <&&> same x y
  | .lam name s x info, .lam _ t y _ => same s t <&&> under name info s x y
  | .forallE name s x info, .forallE _ t y info' =>
    pure (info == info') <&&> same s t <&&> under name info s x y
  | .letE name s v x _, .letE _ t w y _ =>
    same s t <&&> same v w <&&>
      withLetDecl name s v fun local_ => same (x.instantiate1 local_) (y.instantiate1 local_)
  | .proj s i x, .proj t j y => pure (s == t && i == j) <&&> same x y
  | .const m us, .const n vs =>
    let sides ← read
    let some old := (sides.old m).filter fun _ => !sides.isWritten m | return a == b
    let some new := sides.new n | return false
    if us != vs || old matches .thmInfo _ then return false
    if old.isUnsafe || old.isPartial then modify (·.insert (a, b))
    return (← difference? old new).isNone
  | _, _ => return a == b

private partial def under (name : Name) (info : BinderInfo) (type a b : Expr) : CompareM Bool :=
  withLocalDecl name info type fun local_ => same (a.instantiate1 local_) (b.instantiate1 local_)

private partial def difference? (old new : ConstantInfo) : CompareM (Option String) := do
  if kindOf old != kindOf new then return "is now another kind of declaration"
  if old.levelParams != new.levelParams then return "has other universe parameters"
  unless ← same old.type new.type do return "has another type"
  if old matches .thmInfo _ then return none
  if let (some a, some b) := (old.value? true, new.value? true) then
    unless ← same a b do return "has another value"
  return none

end

/-- How `new` differs from `old`, a constant of `env`, as the end of a sentence about it. -/
def change? (env : Environment) (sides : Sides) (old : ConstantInfo) (new? : Option ConstantInfo) :
    IO (Option String) := do
  let some new := new? | return "is gone"
  runCore (env.setExporting false) (difference? old new |>.run sides |>.run' {} |>.run')

/-- The user wrote it, or it is the body of their `partial def`, or the default of a field. -/
def isWritten (env : Environment) (name : Name) : Bool :=
  let info? := env.toKernelEnv.find? name
  (declaredLine? env name).isSome || name matches .str _ "_example" | .str _ "_default" ||
    info? matches some (.inductInfo _) | some (.ctorInfo _) ||
    (name matches .str _ "_impl" | .str _ "_unsafe_rec") &&
      env.toKernelEnv.find? name.getPrefix matches some (.opaqueInfo _)

end Sidelemma
