import Sidelemma.Rules.Writing

/-! By which of its terms `grind` is to find a lemma. -/
open Lean Meta Sidelemma.Premises Sidelemma.Search

namespace Sidelemma.Rules

/-- The applications in the term whose explicit arguments are variables or closed terms. -/
private def innermostCalls (term : Expr) : MetaM (Array Expr) := do
  let calls := (← subterms term).filter fun part => part.isApp && part.hasFVar
  return calls.filter fun call => !calls.any fun other => other != call && other.occurs call

/--
With no sign, `grind` takes the innermost calls of the conclusion. For `f (a ++ b) = f a ++ f b`
that is `a ++ b`, which fits its own result without end. So such an equation is found by its left
side. A theorem that says what follows from the result of a call is found by that hypothesis.
-/
private def directionOf (name : Name) : MetaM String := do
  let env ← getEnv
  forallTelescope (← getConstInfo name).type fun binders conclusion => do
    let (proofs, others) ← binders.foldlM (init := (#[], #[])) fun (proofs, others) binder => do
      let type ← inferType binder
      if (← isClass? type).isSome || type.isSort then return (proofs, others)
      return if ← isProp type then (proofs.push type, others) else (proofs, others.push binder)
    let areIn (claims : Array Expr) := others.all fun x => claims.any x.occurs
    let hasResult := proofs.any fun claim => claim.eq?.any (isOwnCall env ·.2.1)
    let left? := conclusion.eq?.map (·.2.1) <|> conclusion.iff?.map (·.1)
    if areIn (proofs.filter (!·.isForall)) then
      if hasResult || proofs.any (isOwnCall env) && !areIn #[conclusion] then return "→ "
    else if hasResult && !areIn #[conclusion.eq?.elim conclusion (·.2.1)] then return "=> "
    let some left := left?.filter fun left => left.isApp && areIn #[left] | return ""
    return if (← innermostCalls left).all (isOwnCall env) then "" else "= "

private structure Direction where
  sign : String
  deriving TypeName

/-- The theorem as an argument of `grind`. -/
def forGrind (name : Name) : SearchM String := do
  let direction : Direction ← once name (Direction.mk <$> directionOf name)
  return direction.sign ++ (← shortName name)

end Sidelemma.Rules
