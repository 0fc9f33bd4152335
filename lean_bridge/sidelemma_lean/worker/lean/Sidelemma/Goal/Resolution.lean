import Sidelemma.Goal.Printing

/-! Applying a hypothesis, a theorem or a constructor to a goal that may have unknowns in it. -/
open Lean Meta

namespace Sidelemma

/-- This argument of a premise is a claim that has to be proved. -/
def isCondition (argument : Expr) : MetaM Bool :=
  isProof argument <&&> return (← isClass? (← inferType argument)).isNone

/--
Meets a premise's conditions by these facts where it can, and fills in its instances. False if any
other argument is then still unknown.
-/
def settledBy (facts unknowns : Array Expr) : MetaM Bool := do
  for condition in ← unknowns.filterM (isCondition ·) do
    discard <| facts.anyM (isDefEq condition ·)
  unknowns.allM fun unknown => unknown.mvarId!.isAssigned <||> isCondition unknown <||>
    (unknown.mvarId!.inferInstance *> pure true <|> pure false)

/-- A step into what a proof says. -/
inductive Access where
  /-- It is a definition, with more arguments or with parts inside. -/
  | unfolded
  | field (name : Name)
  /-- It is an `∃`, and this is what holds of its witness. -/
  | witness
  deriving BEq

/-- One way to use a proof. Of one such as `p ↔ q`, each part is a fact of its own. -/
structure Fact where
  source : Expr
  path : Array Access := #[]
  /-- The argument at this place is taken to be made by this constructor. -/
  shape : Option (Nat × Name) := none
  head : Name := .anonymous
  deriving Inhabited

/-- Its proof at unknown arguments, those, and what it then says. -/
def Fact.use (fact : Fact) : MetaM (Expr × Array Expr × Expr) := do
  let opened (proof : Expr) (earlier : Array Expr) (type : Expr) : MetaM _ := do
    let (unknowns, _, claim) ← forallMetaTelescope type
    return (mkAppN proof unknowns, earlier ++ unknowns, claim)
  let source ← fact.source.constName?.elim (pure fact.source) mkConstWithFreshMVarLevels
  let mut (proof, unknowns, claim) ← opened source #[] (← instantiateMVars (← inferType source))
  if let some (place, ctor) := fact.shape then
    let made ← mkConstWithFreshMVarLevels ctor
    discard <| isDefEq unknowns[place]! (← opened made #[] (← inferType made)).1
  for access in fact.path do
    let inner ← match access, claim.cleanupAnnotations with
      | .unfolded, _ => pure proof
      | .field name, _ => mkProjection proof name
      | .witness, whole =>
        pure (mkAppN (.const ``Exists.choose_spec whole.getAppFn.constLevels!) whole.getAppArgs
          |>.app proof)
    let type ← if access == .unfolded then whnfD claim else inferType inner
    (proof, unknowns, claim) ← opened inner unknowns type.headBeta
  return (proof, unknowns, claim)

def headOfClaim (claim : Expr) : MetaM Name :=
  return (← unwrapped claim).getAppFn.constName?.getD .anonymous

/-- Unification cannot solve `?xs ++ ys = zs`, unless it is told how `?xs` begins. -/
private def shapesFor (fact : Fact) : MetaM (Array Fact) := do
  let (_, unknowns, claim) ← fact.use
  let claims := #[claim] ++ (← (← unknowns.filterM isProof).mapM inferType)
  let isPrefix (unknown : Expr) := claims.any fun claim => Option.isSome <| claim.find? fun part =>
    part.isAppOfArity ``HAppend.hAppend 6 && part.appFn!.appArg! == unknown
  let some place := unknowns.findIdx? isPrefix | return #[]
  unless (← inferType unknowns[place]!).isAppOf ``List do return #[]
  return #[``List.nil, ``List.cons].map fun ctor => { fact with shape := (place, ctor) }

/-- The fact and its parts. Of a library's theorem, only the fields are looked at. -/
private partial def withParts (isOwn : Bool) (fact : Fact) : MetaM (Array Fact) := do
  let (env, (_, _, claim)) := (← getEnv, ← fact.use)
  let head ← headOfClaim claim
  let fields :=
    if isStructure env head && !isClass env head then getStructureFields env head else #[]
  -- A relation of a class may stand for a universal claim, as `≤` on predicates does.
  let isDefined := isUnfoldable head <||>
    pure (env.isProjectionFn head) <&&> return (← whnfD claim).isForall
  let parts : Array Access ←
    if fact.path.size ≥ (if isOwn then 6 else 1) then pure #[]
    else if isOwn && claim.cleanupAnnotations.isAppOfArity ``Exists 2 then pure #[.witness]
    else if ← pure (isOwn && fact.path.count .unfolded < 2) <&&> isDefined then
      pure #[.unfolded]
    else pure (if fields.size ≤ (if isOwn then 8 else 4) then fields.map .field else #[])
  let inner ← parts.flatMapM fun part => withParts isOwn { fact with path := fact.path.push part }
  return #[{ fact with head }] ++ inner.take 20

def factsFrom (source : Expr) : MetaM (Array Fact) := withoutModifyingMCtx do
  let env ← getEnv
  let isOwn := source.constName?.all (isUsersOwn env)
  let facts ← withParts isOwn { source }
  let whole := facts[0]!
  let isAboutRelation ←
    pure (isOwn && isUsersOwn env whole.head) <&&> isInductivePredicate whole.head
  return facts ++ (← if isAboutRelation then shapesFor whole else pure #[])

/-- Arithmetic is left to decide the claims that these three make. -/
def constructorsOf (head : Name) : MetaM (Array Fact) := do
  let some (.inductInfo info) := (← getEnv).find? head | return #[]
  if [``Nat.le, ``Int.NonNeg, ``Acc].contains head then return #[]
  return info.ctors.toArray.map ({ source := mkConst ·, head })

/-- Those of the facts, and the constructors, that speak of the claim or of what it stands for. -/
def factsAbout (facts : Array Fact) (claim : Expr) : MetaM (Array Fact) := do
  let head ← headOfClaim claim
  if head.isAnonymous then return facts.filter (·.head.isAnonymous)
  let inner ← if ← isUnfoldable head then headOfClaim (← whnfD claim) else pure head
  return facts.filter (fun fact => fact.head == head || fact.head == inner && !inner.isAnonymous) ++
    (← constructorsOf inner)

/-- Terms that differ can be unfolded for a long time, so it gives up after these heartbeats. -/
private def unifies (heartbeats : Nat) (a b : Expr) : MetaM Bool := do
  let start ← IO.getNumHeartbeats
  withTheReader Core.Context ({ · with initHeartbeats := start, maxHeartbeats := heartbeats }) <|
    tryCatchRuntimeEx (isDefEq a b) fun _ => pure false

/--
The goals that are left, if the fact fits. Equations and libraries' theorems stay folded. A nest of
`∃` and `∧` is taken apart in one step.
-/
partial def Fact.apply? (fact : Fact) (goal : MVarId) : MetaM (Option (List MVarId)) := do
  Core.checkSystem "resolution"
  let ((proof, unknowns, claim), env) := (← fact.use, ← getEnv)
  let isConstructor := fact.source.constName?.any env.isConstructor
  let isOwn := fact.source.constName?.all (isUsersOwn env)
  let mode := if isConstructor || isOwn && fact.head != ``Eq then .default else .instances
  let fits := unifies (if isConstructor then 300000 else 40000) claim (← goal.getType).headBeta
  unless ← withTransparency mode fits do return none
  goal.assign proof
  let left := (← unknowns.filterM (isCondition ·)).toList.map (·.mvarId!)
  let connectives := [``Exists.intro, ``And.intro]
  unless connectives.any fact.source.isConstOf do return some left
  some <$> left.flatMapM fun part => do
    let claim := (← instantiateMVars (← part.getType)).headBeta
    let some rule := connectives.find? (claim.hasExprMVar && claim.isAppOf ·.getPrefix)
      | return [part]
    return (← Fact.apply? { source := mkConst rule } part).getD [part]

/-- Fills in the proof's instances. False if anything but the `pending` goals is still unknown. -/
def isDetermined (proof : MVarId) (pending : List MVarId) : MetaM Bool := do
  (← getMVars (.mvar proof)).allM fun unknown =>
    pure (pending.contains unknown) <||> unknown.isAssigned <||>
      (unknown.inferInstance *> pure true <|> pure false)

end Sidelemma
