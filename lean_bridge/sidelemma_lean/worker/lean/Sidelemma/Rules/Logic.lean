import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Subjects

/-! Taking apart the connectives of the target and of the hypotheses. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private partial def conjunctions (claim : Expr) : Nat :=
  claim.and?.elim 0 (conjunctions ·.2 + 1)

/-- The step that takes the hypothesis apart, and the new names that it brings. -/
private def unpackingWithNames? (decl : LocalDecl) : MetaM (Option (Call × Array Name)) := do
  let (name, type) := (decl.userName, (← instantiateMVars decl.type).cleanupAnnotations)
  let obtaining (parts : Array (Expr × Name)) : MetaM (Option (Call × Array Name)) := do
    let names ← freshNames parts
    return some (s!"obtain ⟨{String.join (names.toList.map (s!"{·}, "))}{name}⟩ := {name}", names)
  if let some (_, left, right) := type.eq? then
    let eliminates (x other : Expr) :=
      pure (x.isFVar && !x.occurs other) <&&> notM x.fvarId!.isLetVar
    if ← eliminates left right <||> eliminates right left then return some (s!"subst {name}", #[])
  if let some (domain, predicate) := type.app2? ``Exists then
    let hint := if predicate.isLambda then predicate.bindingName! else .anonymous
    return ← obtaining #[(domain, hint)]
  -- Membership in a range is a conjunction of bounds.
  let isRange ← pure (type.isAppOf ``Membership.mem) <&&> do
    return ((← unfoldProjInst? type).map (·.headBeta)).any (·.isAppOf ``And)
  unless type.isAppOfArity ``And 2 || isRange do return none
  obtaining (.replicate (max 1 (conjunctions type)) (type, name))

def unpacking? (decl : LocalDecl) : MetaM (Option Call) :=
  return (← unpackingWithNames? decl).map (·.1)

/-- One step that only puts the goal into a handier shape. -/
def reshape : Rule where
  name := "reshape"
  isForced _ := true
  phase := .normalise
  moves goal := do
    if let some head ← [renaming?, introduction?].findSomeM? (· goal.id) then
      return #[{ call := { head } }]
    if goal.target.isLet then return #[{ call := "dsimp only" }]
    let accessible ← (← hypotheses).filterM (isAccessible ·)
    return (← accessible.findSomeM? (unpacking? ·)).toArray.map ({ call := · })

/--
Cases on a disjunction, or on a predicate with no recursion. That loses nothing, but before an
induction it would repeat the induction in each case. `inversion` does it for goals on relations.
-/
def invert : Rule where
  name := "invert"
  phase := .normalise
  suits goal := !(goal.isOnRelations && goal.inInduction)
  moves goal := do
    let found ← (← hypotheses).findSomeM? fun decl => do
      let some head := decl.type.cleanupAnnotations.getAppFn.constName? | return none
      let name := decl.userName
      if head == ``Or then return some (name, s!"rcases {name} with {name} | {name}")
      unless ← isOwnPredicate head <&&> return !(← getConstInfoInduct head).isRec do return none
      return some (name, s!"cases {name}")
    return found.toArray.map fun (name, head) =>
      { call := { head }, kind := .cases name
        phase := if goal.inInduction then none else some .safe }

def introduceNegation : Rule where
  name := "negation"
  phase := .safe
  suits goal := [``Not, ``Ne].any goal.target.isAppOf
  moves _ := return #[{ call := s!"intro {← newHypothesisName}", spellsOut := true }]

def construct : Rule where
  name := "constructor"
  phase := .risky
  suits goal := ![``Eq, ``Not, ``Ne, ``Exists].any goal.target.isAppOf
  moves goal := do
    let some info ← inductiveOf? goal.target | return #[]
    if info.name == ``Or then
      return #["left", "right"].map ({ call := { head := · }, traits := ["side"] })
    if info.numCtors == 1 && !info.isRec then
      -- A calculation for one part has nothing to gain from the others.
      if goal.isCalculation then
        return #[{ call := "constructor", phase := some .normalise, kind := .simplify }]
      return #[{ call := "constructor", phase := some .safe, traits := ["only_one"]
                 spellsOut := isUsersOwn (← getEnv) info.name }]
    -- Arithmetic decides this one.
    if info.name == ``Nat.le then return #[]
    (← rulesFitting info goal.target).mapM fun ctor => do
      let apply (rest : String) := citing <$> shortName ctor <*> pure (s!"apply {·}{rest}")
      return { call := ← apply ""
               otherwise := [← apply " <;> assumption", ← apply "\nassumption"] : Move }

/-- What a library's predicate stands for, such as `⊆`, `∣`, `Monotone` or `IsLeast`. -/
private def meaning? (goal : GoalInfo) (claim : Expr) : MetaM (Option Expr) := do
  let .const name _ := claim.getAppFn | return none
  if [``Not, ``Ne].contains name || goal.definitions.contains name then return none
  return (some (← whnfD claim)).filter (·.getAppFn != claim.getAppFn)

/-- For each hypothesis that stands for something with parts, the step that takes those out. -/
private def openingFacts (goal : GoalInfo) : List LocalDecl → MetaM (List (LocalDecl × Call))
  | [] => pure []
  | decl :: others => do
    let type? := (← meaning? goal (← instantiateMVars decl.type)).filter (!·.isEq)
    let some (call, names) ← type?.bindM (unpackingWithNames? <| decl.setType ·)
      | openingFacts goal others
    -- The names that it brings are taken, so that the steps can follow one another.
    let taken := names.map (·, mkConst ``True)
    withLocalDeclsDND taken fun _ => return (decl, call) :: (← openingFacts goal others)

private def openingTarget? (goal : GoalInfo) : MetaM (Option Call) := do
  let some target ← meaning? goal goal.target | return none
  if target.isTrue then return some "trivial"
  if target.isAppOf ``And then return some "constructor"
  if target.isAppOf ``Exists then
    let name := goal.target.getAppFn.constName!
    unless ← isUnfoldable name do return none
    return citing (← shortName name) (s!"unfold {·}")
  return (← introduction? (← mkFreshExprMVar target).mvarId!).map ({ head := · })

/--
These are meant to be used by `intro`, `constructor` and `obtain`. The steps commute, so only one
order of them counts as spelling the goal out: the target, and then the hypotheses together.
-/
def byDefinition : Rule where
  name := "by_definition"
  phase := .safe
  moves goal := do
    let ofTarget := (← openingTarget? goal).toArray.map ({ call := ·, spellsOut := true : Move })
    let (env, facts) := (← getEnv, ← openingFacts goal (← namedFacts).toList)
    -- Divisibility and its like are better left to their lemmas.
    let named := facts.filter fun (decl, _) =>
      decl.type.getAppFn.constName?.any fun name => isUsersOwn env name || !env.isProjectionFn name
    let together : Array Move := if named.isEmpty then #[] else
      #[{ call := "\n".intercalate (named.map (·.2.text)), spellsOut := ofTarget.isEmpty }]
    let singly := facts.toArray.map fun (_, call) => { call, traits := ["hypothesis"] : Move }
    return ofTarget ++ together ++ singly

def applyHypothesis : Rule where
  name := "apply_hypothesis"
  phase := .risky
  moves goal := do
    (← namedFacts).filterMapM fun decl => do
      let (name, conclusion) := (decl.userName, decl.type.cleanupAnnotations.getForallBody)
      unless (← whnfD decl.type).isForall do return none
      if conclusion.isEq && conclusion.getAppFn != goal.target.getAppFn then return none
      return some {
        call := s!"apply {name}", otherwise := [s!"apply {name} <;> assumption"]
        traits := flags [("same_head", conclusion.getAppFn == goal.target.getAppFn)] }

/-- The `b` of `x ≤ b → _` or `b ≤ x → _`, where `x` has just been bound. -/
private def boundIn (claim : Expr) : Array Expr := Id.run do
  let .forallE _ condition _ _ := claim | return #[]
  let some (_, _, low, high) := condition.app4? ``LE.le | return #[]
  return if low.isBVar || high.isBVar then #[low, high].filter (!·.hasLooseBVars) else #[]

/-- `h t`, for each universal hypothesis and each term of the target that fits it, or its bound. -/
private def instancesAt (goal : GoalInfo) : SearchM (Array Expr) := do
  let terms ← subterms goal.target ((← hypotheses).map (·.toExpr))
  let instances ← (← namedFacts).flatMapM fun decl => do
    let .forallE _ domain rest .default ← whnfD decl.type | return #[]
    if ← isProp domain then return #[]
    let fitting ← (terms ++ boundIn rest).filterM fun term => do
      withReducible (isDefEq (← inferType term) domain)
    return (← best 6 fitting).map decl.toExpr.app
  best 12 instances

def hypothesisInstances (goal : GoalInfo) : SearchM (Array String) := do
  (← instancesAt goal).mapM fun proof =>
    return s!"{← proof.appFn!.fvarId!.getUserName} {← argument proof.appArg!}"

private def isPolynomialEquation (claim : Expr) : MetaM Bool := do
  let some (type, _) := claim.eq? | return false
  pure (hasProduct claim) <&&> Option.isSome <$> observing? do
    synthInstance (← mkAppM `Lean.Grind.Semiring #[type])

/-- `grind` instantiates a hypothesis only at terms that match one of its patterns. -/
def instantiate : Rule where
  name := "instantiate"
  phase := .safe
  wantsSimplified := true
  moves goal := do
    let instances ← hypothesisInstances goal
    if instances.isEmpty then return #[]
    let name ← newHypothesisName
    let claims ← (← instancesAt goal).mapM (inferType ·)
    let new := (instances.zip claims).filter (!goal.terms.contains ·.2)
    let singly := (← best 6 new).mapIdx fun rank (fact, claim) =>
      { call := s!"have {name} := {fact}", rank
        traits := flags [("witnesses", claim.isAppOf ``Exists)] : Move }
    -- On several polynomial equations, `grind` can compute for seconds, and cannot be stopped.
    let tame ← (instances.zip claims).filterM (notM <| isPolynomialEquation ·.2)
    return singly.push
      { call := ← grindOn goal (tame.map (·.1)), phase := some .closer, cost := some .slow }

end Sidelemma.Rules
