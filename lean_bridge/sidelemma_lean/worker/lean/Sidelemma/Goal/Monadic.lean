import Sidelemma.Goal.Facts

/-!
What a `do` block means in a monad that is known. Lean's libraries have few lemmas about that, so a
proof unfolds `bind`, `throw` and the like, down to the `match` that they stand for.
-/
open Lean Meta

namespace Sidelemma

/-- The place of the monad among the parameters of an operation that works in any. -/
private def monadPlace? (type : Expr) (place := 0) : Option Nat :=
  match type with
  | .forallE _ domain rest _ =>
    if domain.cleanupAnnotations matches .forallE _ (.sort _) (.sort _) _ then some place
    else monadPlace? rest (place + 1)
  | _ => none

/-- That of an operation. `Id` has its `simp` lemmas, and a loop is a matter for an invariant. -/
private def monadOf? (env : Environment) (term : Expr) : Option Expr := do
  let name ← term.getAppFn.constName?
  let monad ← term.getAppArgs[← monadPlace? (← env.find? name).type]?
  guard (monad.getAppFn.isConst && !monad.isConstOf ``Id && libraryOf env name == `Init)
  guard (!isInstanceCore env name && !isRecursive env name && ![``forIn, ``forIn'].contains name)
  return monad

/-- The definitions on the way from an operation to what it does. -/
private def unfoldings (term : Expr) : Nat → MetaM (Array Name)
  | 0 => return #[]
  | fuel + 1 => do
    let .const name _ := term.getAppFn | return #[]
    let isOpenable ← isProjectionFn name <||> isUnfoldable name
    if !isOpenable || isRecursive (← getEnv) name || [``ite, ``dite].contains name then return #[]
    let next? ← if ← isProjectionFn name then unfoldProjInst? term else unfoldDefinition? term
    let some next := next? | return #[]
    lambdaTelescope next.headBeta fun _ body => do
      let parts := if body.isAppOf ``ite then body.getAppArgs.extract 3 else #[body]
      return #[name] ++ (← parts.flatMapM (unfoldings · fuel))

/-- The operations of `do` blocks in the term, but for those that `simp` has lemmas for. -/
private def unfoldingsIn (term : Expr) : MetaM (Array Name) := do
  let (env, found, isInTransformer) := (← getEnv, ← IO.mkRef #[], ← IO.mkRef false)
  forEachExpr term fun part => do
    let some monad := monadOf? env part | return
    let isData := (← whnfR monad).getAppFn.constName?.any (env.find? · matches some (.inductInfo _))
    if isData || part.isAppOf ``throw then found.modify (· ++ (← unfoldings part 6))
    else if part.isAppOf ``bind then isInTransformer.set true
  -- Unfolding `bind` would hide a transformer's from its lemmas, which have to come first.
  if ← isInTransformer.get then return #[]
  -- A transformer throws by lifting, which `simp` knows.
  return (← found.get).filter fun name => name != ``Function.comp && !(name matches .str _ "lift")

/-- For `simp`, so that the `do` blocks in this term become cases on the result of each step. -/
def monadLawsIn (term : Expr) : MetaM (Array Name) := do
  let env ← getEnv
  unless term.getUsedConstants.any [``bind, ``pure, ``throw, ``Functor.map].contains do return #[]
  -- For options the library has a lemma, which leaves no `match`.
  let laws := (← unfoldingsIn term).map fun name =>
    if name == ``Option.bind then `Option.bind_eq_some_iff else name
  return laws.toList.eraseDups.toArray.filter env.contains

end Sidelemma
