import Sidelemma.Goal.Facts
import Sidelemma.Refute.Formulas

/-! A closed statement, made ready to be tried on values. -/
open Lean Meta

namespace Sidelemma.Test

/-- How one binder of the statement is filled. -/
inductive Slot where
  /-- A type, or an instance for it. -/
  | fixed (term : Expr)
  | value
  /-- A proposition or predicate, tried as `fun xs => b xs = true`. -/
  | predicate
  | hypothesis
  deriving Inhabited

structure Specialised where
  /-- What stands for each type variable. -/
  carrier : Expr := mkConst ``Nat
  slots : Array Slot := #[]
  /-- One for each `value` and `predicate`. -/
  variables : Array Expr := #[]
  hypotheses : Array Expr := #[]

/-- Sets the universes so that `Nat` can stand for each type variable. -/
def atSmallestUniverses (term : Expr) : Expr :=
  let names := (collectLevelParams {} term).params.toList
  term.instantiateLevelParams names <| names.map fun name =>
    if (term.find? (· == .sort (.param name))).isSome then .succ .zero else .zero

/-- A predicate that is tried as a function to `Bool` needs no choice to be decided. -/
private partial def withoutChoice (term : Expr) : Expr := term.replace fun part => do
  let claim ← part.app1? ``Classical.propDecidable
  let (.const ``Bool _, left, right) ← claim.eq? | none
  return mkApp2 (mkConst ``instDecidableEqBool) (withoutChoice left) right

/-- Opens the binders of a closed statement or function, with one type for its type variables. -/
partial def specialise (term : Expr) (limit : Option Nat)
    (continue_ : Specialised → Expr →
        MetaM (Option α)) (opened : Specialised := {}) : MetaM (Option α) := do
  let term := term.cleanupAnnotations
  if limit == some opened.slots.size then return ← continue_ opened term
  if let .letE _ _ value body _ := term then
    return ← specialise (body.instantiate1 value) limit continue_ opened
  unless term.isForall || term.isLambda do
    let unfolded ← whnfD term
    return ← (if unfolded.isForall then specialise unfolded limit continue_ opened
      else continue_ opened term)
  let (name, domain) := (term.bindingName!, term.bindingDomain!.cleanupAnnotations)
  let next (argument : Expr) (slot : Slot) (opened : Specialised) := do
    let rest ← Core.betaReduce (term.bindingBody!.instantiate1 argument)
    specialise (if slot matches .predicate then withoutChoice rest else rest) limit continue_
      { opened with slots := opened.slots.push slot }
  let withVariable (type : Expr) (slot : Slot) (use : Expr → MetaM Expr) :=
    withLocalDeclD name type fun x => do
      next (← use x) slot { opened with variables := opened.variables.push x }
  if domain == .sort (.succ .zero) then
    return ← next opened.carrier (.fixed opened.carrier) opened
  if term.bindingInfo!.isInstImplicit && (← isClass? domain).isSome then
    let some inst ← synthInstance? domain | return none
    return ← next inst (.fixed inst) opened
  if ← isProp domain then
    return ← withLocalDeclD name domain fun proof =>
      next proof .hypothesis { opened with hypotheses := opened.hypotheses.push domain }
  let valued ← forallTelescopeReducing domain (whnfType := true) fun xs result =>
    if result.isProp then some <$> mkForallFVars xs (mkConst ``Bool) else pure none
  match valued with
  | some type => withVariable type .predicate asPredicate
  | none => if ← isTypeFormerType domain then return none else withVariable domain .value pure

structure Claim where
  statement : Expr
  slots : Array Slot
  /-- Each may mention the variables before it, as loose bound variables. -/
  types : Array Expr
  /-- Their conjuncts, each by itself. -/
  hypotheses : Array Formula
  conclusion : Formula
  predicates : Array (Array Clause)
  /-- A quantifier inside it is tried on a few values only, so a counterexample may be none. -/
  isApproximate : Bool
  deriving Inhabited

private partial def Formula.conjuncts : Formula → Array Formula
  | .and left right => left.conjuncts ++ right.conjuncts
  | formula => #[formula]

/-- The statement, and the bodies of the user's definitions that it leads to. -/
def withDefinitions (statement : Expr) : MetaM (Array Expr) :=
  return ((← ownDefinitions #[statement]).filterMap (writtenValue? (← getEnv))).push statement

private def charactersIn (terms : Array Expr) : MetaM (Array Char) := do
  let found ← IO.mkRef #[]
  for term in terms do
    term.forEachWhere (·.isAppOfArity ``Char.ofNat 1) fun part =>
      found.modify (· ++ (part.appArg!.rawNatLit?.map Char.ofNat).toArray)
  return (← found.get).toList.eraseDups.toArray

/-- If nothing is done with strings but to compare them: those in the terms, and a few more. -/
private def namesIn (terms : Array Expr) : MetaM (Array String) := do
  let env ← getEnv
  let takesStrings (name : Name) := name != ``instDecidableEqString && !isUsersOwn env name &&
    (env.find? name).any (·.type.getUsedConstants.contains ``String)
  if terms.any (·.getUsedConstants.any takesStrings) then return #[]
  let found ← IO.mkRef #[]
  for term in terms do
    term.forEach fun part => do
      if let .lit (.strVal name) := part then found.modify (·.push name)
  return ((← found.get).toList ++ ["x", "y", "z"]).eraseDups.toArray

def Tester.claim? (tester : Tester) (statement : Expr) (carrier := mkConst ``Nat) :
    MetaM (Option Claim) := do
  let statement := atSmallestUniverses statement
  if (← tester.shapes.get).isEmpty then
    let terms ← withDefinitions statement
    tester.characters.set (← charactersIn terms)
    tester.names.set (← namesIn terms)
  withLCtx {} #[] <| specialise (opened := { carrier }) statement none fun opened conclusion => do
    let types ← opened.variables.mapIdxM fun i x =>
      return (← inferType x).abstractRange i opened.variables
    for type in types do
      if type.hasFVar then return none
      if !type.hasLooseBVars && (← tester.shape type) matches .unsupported then return none
    let (formulas, predicates, isApproximate) ←
      tester.formulas opened.variables (opened.hypotheses.push conclusion)
    if formulas.any (· matches .unknown) then return none
    return some { statement, slots := opened.slots, types, predicates, isApproximate
                  hypotheses := formulas.pop.flatMap (·.conjuncts), conclusion := formulas.back! }

end Sidelemma.Test
