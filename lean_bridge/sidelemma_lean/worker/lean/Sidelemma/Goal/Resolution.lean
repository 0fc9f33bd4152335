import Sidelemma.Goal.Printing

/-! Applying a hypothesis, a theorem or a constructor to a goal that may have unknowns in it. -/
open Lean Meta

namespace Sidelemma

/-- This argument of a premise is a claim that has to be proved. -/
def isCondition (argument : Expr) : MetaM Bool :=
  isProof argument <&&> return (← isClass? (← inferType argument)).isNone

/-- One way to use a proof. Of one such as `p ↔ q`, each field is a fact of its own. -/
structure Fact where
  source : Expr
  /-- What it says is a definition, with more arguments or with fields inside. -/
  unfolds : Bool := false
  field : Option Name := none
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
  let mut (proof, unknowns, claim) ← opened source #[] (← inferType source)
  if let some (place, ctor) := fact.shape then
    let made ← mkConstWithFreshMVarLevels ctor
    discard <| isDefEq unknowns[place]! (← opened made #[] (← inferType made)).1
  if fact.unfolds then (proof, unknowns, claim) ← opened proof unknowns (← whnfD claim)
  let some field := fact.field | return (proof, unknowns, claim)
  let part ← mkProjection proof field
  opened part unknowns (← inferType part)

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

def factsFrom (source : Expr) : MetaM (Array Fact) := withoutModifyingMCtx do
  let env ← getEnv
  let described (fact : Fact) : MetaM Fact := do
    return { fact with head := ← headOfClaim (← fact.use).2.2 }
  let withFields (fact : Fact) : MetaM (Array Fact) := do
    let fields := if isStructure env fact.head then getStructureFields env fact.head else #[]
    let few := if fields.size ≤ 4 && !isClass env fact.head then fields else #[]
    return #[fact] ++ (← few.mapM fun field => described { fact with field := some field })
  let whole ← described { source }
  let isOwn := source.constName?.all (isUsersOwn env)
  let inside ←
    if ← pure isOwn <&&> isUnfoldable whole.head then
      described { source, unfolds := true } >>= withFields
    else pure #[]
  let isAboutRelation ←
    pure (isOwn && isUsersOwn env whole.head) <&&> isInductivePredicate whole.head
  return (← withFields whole) ++ inside ++ (← if isAboutRelation then shapesFor whole else pure #[])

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

/-- The goals that are left, if the fact fits. Equations and libraries' theorems stay folded. -/
def Fact.apply? (fact : Fact) (goal : MVarId) : MetaM (Option (List MVarId)) := do
  Core.checkSystem "resolution"
  let ((proof, unknowns, claim), env) := (← fact.use, ← getEnv)
  let isConstructor := fact.source.constName?.any env.isConstructor
  let isOwn := fact.source.constName?.all (isUsersOwn env)
  let mode := if isConstructor || isOwn && fact.head != ``Eq then .default else .instances
  let fits := unifies (if isConstructor then 300000 else 40000) claim (← goal.getType).headBeta
  unless ← withTransparency mode fits do return none
  goal.assign proof
  return some ((← unknowns.filterM (isCondition ·)).toList.map (·.mvarId!))

/-- Fills in the proof's instances. False if anything but the `pending` goals is still unknown. -/
def isDetermined (proof : MVarId) (pending : List MVarId) : MetaM Bool := do
  (← getMVars (.mvar proof)).allM fun unknown =>
    pure (pending.contains unknown) <||> unknown.isAssigned <||>
      (unknown.inferInstance *> pure true <|> pure false)

private def parenthesised (text : String) : String :=
  if !text.contains ' ' || text.startsWith "⟨" then text else s!"({text})"

/-- As a person writes it, with `_` for what Lean can work out. Lists are given if `showsLists`. -/
private partial def briefly (showsLists : Bool) (proof : Expr) : MetaM String := do
  let part := briefly showsLists
  if proof.isMVar then return "?_"
  match proof.getAppFnArgs with
  | (``Eq.refl, _) => return "rfl"
  | (``True.intro, _) => return "trivial"
  | (``of_decide_eq_true, _) => return "by decide"
  | (``Exists.intro, #[_, _, _, rest]) => return s!"⟨_, {← part rest}⟩"
  | (``And.intro, #[_, _, left, right]) => return s!"⟨{← part left}, {← part right}⟩"
  | (name, arguments) =>
    let env ← getEnv
    let field? := (env.getProjectionFnInfo? name).filter (!·.fromClass)
    let start := field?.elim 0 (·.numParams + 1)
    let mut words := #[← match field? with
      | some _ => return s!"{parenthesised (← part arguments[start - 1]!)}.{name.getString!}"
      | none =>
        if name.isAnonymous then showTerm proof.getAppFn
        else if env.isConstructor name then pure s!".{Name.mkSimple name.getString!}"
        else shortName name]
    for argument in arguments.extract start, place in [start:arguments.size] do
      let binder ← whnfD (← inferType (mkAppN proof.getAppFn (arguments.take place)))
      let isShown := showsLists && [``List.nil, ``List.cons].any argument.isAppOf
      if binder.bindingInfo!.isExplicit then
        words := words.push <| parenthesised <| ←
          if ← isProof argument then part argument
          else if isShown then showTerm argument else pure "_"
      else if isShown && !env.isConstructor name then
        words := words.push s!"({binder.bindingName!} := {← showTerm argument})"
    return " ".intercalate words.toList

/-- Ways to write the proof, the plainest first. Its open goals are `?_`. -/
def proofTexts (proof : Expr) : MetaM (List String) := do
  let printed ← [0, 1, 5].mapM fun style =>
    withOptions (printingStyles[style]! <| pp.mvars.set · false) (showTerm proof)
  return ([← briefly false proof, ← briefly true proof] ++ printed).eraseDups

end Sidelemma
