import Sidelemma.Goal.Polynomials
import Sidelemma.Goal.Resolution
import Sidelemma.Rules.Kit

/-! Theorems that are known already, from the file, the project and the libraries. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- How a premise bears on a goal. -/
private structure Fit where
  premise : Name
  name : String
  isEquation : Bool
  concludes : Bool
  forward : Bool
  backward : Bool
  /-- Using it leaves new claims to prove, which may be false. -/
  hasConditions : Bool
  /-- It fits any goal of its relation, as `a = b ↔ a ≤ b ∧ b ≤ a` does. -/
  isGeneric : Bool
  /-- Its left side comes back on its right, as in a commutative law. -/
  isEndless : Bool
  /-- Its left side is one call inside another, and does not come back on its right. -/
  isExact : Bool
  /-- It is a law of logic, such as symmetry, which would only restate the goal. -/
  isLogic : Bool
  isRoutine : Bool
  /-- It brings a symbol that the goal does not have. -/
  isForeign : Bool
  /-- Those of its place in the ranking, and of the theorem as such. -/
  ranking : List Feature := []

/-- To find it in a goal says something, unlike a constant or a bare `?a ≤ ?b`. -/
private def isTelling (pattern : Expr) : Bool :=
  let isBare := [``Eq, ``Ne, ``LE.le, ``LT.lt].any pattern.isAppOf && pattern.getAppNumArgs ≥ 2 &&
    pattern.appArg!.isMVar && pattern.appFn!.appArg!.isMVar
  pattern.hasExprMVar && pattern.nat?.isNone && !isBare

/-- The hypotheses give a value to each argument that the conclusion has left unknown. -/
private def areSettled (unknowns : Array Expr) : MetaM Bool := do
  for condition in ← unknowns.filterM (isCondition ·) do
    if (← instantiateMVars (← inferType condition)).hasExprMVar then
      discard condition.mvarId!.assumptionCore
  unknowns.allM fun unknown => unknown.mvarId!.isAssigned <||> isProof unknown <||>
    return (← isClass? (← inferType unknown)).isSome

private def fitOf (premise : Name) (terms : Array Expr) (present : NameSet) : MetaM Fit :=
  withoutModifyingMCtx <| withReducibleAndInstances do
  let statement ← inferType (← mkConstWithFreshMVarLevels premise)
  let (unknowns, _, conclusion) ← forallMetaTelescope statement
  let conclusion := conclusion.cleanupAnnotations
  let hasConditions ← unknowns.anyM isCondition
  let isGeneric := conclusion.iff?.any (·.1.isMVar) ||
    (constraint? ((conclusion.iff?.map (·.1)).getD conclusion)).any fun claim =>
      claim.left.isMVar && claim.right.isMVar
  let occurs (side : Expr) (places : Array Expr) : MetaM Bool := do
    if side.getAppFn.isMVar then return false
    places.anyM fun place => withoutModifyingMCtx do return (← kabstract place side).hasLooseBVars
  let sides := conclusion.eq?.map (·.2) <|> conclusion.iff?
  let isNested (left : Expr) := left.getAppArgs.anyM fun argument =>
    pure argument.getAppFn.isConst <&&> do isDataType (← inferType argument)
  let comesBack := forallTelescope statement fun _ claim => do
    let pattern := (← forallMetaTelescope statement).2.2.cleanupAnnotations.appFn!.appArg!
    occurs pattern #[claim.cleanupAnnotations.appArg!]
  let env ← getEnv
  let (symbols, isRoutine) := (Premises.symbolsOf env statement, Premises.isRoutine env statement)
  let isForeign := symbols.any fun name => !present.contains name && !isClass env name
  let size (side : Expr) := (Premises.flatten env side).countP (·.1 != 0)
  let (forward, backward) ← match sides with
    | some (left, right) =>
      -- Any term can be made larger in many ways.
      let mayGoBack := isTelling right && !isRoutine && (!isForeign || size left < size right)
      pure (← occurs left terms, ← pure mayGoBack <&&> occurs right (terms.take 1))
    | none => pure (false, false)
  let isEndless ← pure (forward || backward) <&&> comesBack
  let isExact ← sides.toList.anyM fun (left, _) => pure (forward && !isEndless) <&&> isNested left
  let concludes ← pure (!conclusion.getAppFn.isMVar && !isRoutine) <&&>
    isDefEq conclusion terms[0]! <&&> areSettled unknowns
  return { premise, name := ← shortName premise, isEquation := sides.isSome, forward, concludes
           backward := backward && !isEndless, isLogic := symbols.isEmpty
           hasConditions, isGeneric, isEndless, isExact, isRoutine, isForeign }

private def Fit.phase (fit : Fit) : Phase := if fit.hasConditions then .risky else .safe

private def Fit.traits (fit : Fit) (way : String) : List Feature :=
  (way : Feature) :: fit.ranking ++ flags [("generic", fit.isGeneric), ("endless", fit.isEndless),
    ("conditions", fit.hasConditions), ("nested", fit.isExact), ("foreign", fit.isForeign)]

private def isSimpLemma (name : Name) : MetaM Bool :=
  return (← getSimpTheorems).isLemma (.decl name)

private def fitsOf (goal : GoalInfo) (premises : Array (Name × Premises.Evidence)) :
    SearchM (Array Fit) :=
  let present := nameSet goal.constants
  premises.filterMapM fun (name, evidence) => bounded Cost.instant.ticks do
    let symbols := Premises.symbolsOf (← getEnv) (← getConstInfo name).type
    let ranking := [⟨"score", evidence.score / 4⟩, ⟨"in_project", evidence.inProject⟩] ++
      flags [("simp_lemma", ← isSimpLemma name), ("few_symbols", symbols.size ≤ 3)]
    return { ← fitOf name goal.terms present with ranking }

private def queryFor (goal : GoalInfo) : SearchM Premises.Query := do
  let name? := (← Elab.Term.getDeclName?).filter fun _ => goal.within.isEmpty
  Premises.Query.of goal.terms (name?.getD .anonymous)

structure Ranking where
  /-- The theorems that the goal's proof may name, the likeliest first. -/
  premises : Array (Name × Premises.Evidence)
  /-- Those of the imports that look most like the goal. -/
  alikeImported : Array (Name × Premises.Evidence)
  deriving TypeName

/-- For a rule that `wantsIndex`. -/
def rankingOf (goal : GoalInfo) : SearchM Ranking := once goal.key do
  let env ← getEnv
  let candidates := (← premiseIndex).candidates env (← queryFor goal)
  let imported := candidates.filter fun (name, evidence) =>
    evidence.likeness > 0.2 && env.isImportedConst name
  return {
    premises := ← best 128 (Premises.likeliest candidates)
    alikeImported := ← best 16 (Premises.mostAlike imported) }

/-- About one in five of these fits the goal as it stands. -/
def ranked (goal : GoalInfo) : SearchM (Array Name) := do
  best 90 ((← rankingOf goal).premises.map (·.1))

/-- The file's own theorems, with what speaks for each. They need no index. -/
def candidatesAbove (goal : GoalInfo) : SearchM (Array (Name × Premises.Evidence)) := do
  return Premises.Index.candidates { file := ← theoremsAbove } (← getEnv) (← queryFor goal)

private structure RankedAbove where
  names : Array Name
  deriving TypeName

private def rankedAbove (goal : GoalInfo) : SearchM RankedAbove := once goal.key do
  let env ← getEnv
  let own := (goal.definitions ++ goal.constants).filter fun name =>
    isUsersOwn env name && !isInstanceCore env name
  let near ← (← best 20 (Premises.likeliest (← candidatesAbove goal))).filterM fun (name, _) =>
    return (← getConstInfo name).type.getUsedConstants.any own.contains && !env.isProjectionFn name
  let isFunction (name : Name) := !env.isProjectionFn name && !isInstanceCore env name &&
    (env.find? name).any fun info => info.type.getForallBody.isProp ||
      info.isDefinition && !info.type.getForallBody.isSort
  let fitting ← lemmasAbout goal isFunction
  let inTurn := (Array.range near.size).flatMap fun place =>
    (near[place]?.map (·.1)).toArray ++ fitting[place]?.toArray
  return ⟨union inTurn (← best 20 fitting)⟩

/-- The user's theorems about what the goal leads to, from the file and its imports, best first. -/
def lemmasAbove (goal : GoalInfo) (count := 8) : SearchM (Array Name) := do
  best count (← rankedAbove goal).names

/--
The goal's kit, without the definitions that it reaches only through others, or that the proofs
above leave folded. Nor does it have those that `grind` would unfold until its effort is used up.
-/
def kitInSight (goal : GoalInfo) : SearchM Kit := do
  let { rewrites, facts } ← kitFor goal
  let hidden ← goal.definitions.filterMapM fun name => do
    let short ← shortName name
    let isKept := goal.constants.contains name && !goal.doubtful.contains name
    return if isKept && rewrites.contains short then none else some short
  return ⟨rewrites.filter (!hidden.contains ·), facts.filter (!hidden.contains ·)⟩

/-- The short names of those theorems that `simp` can rewrite with. -/
def equationsAmong (theorems : Array Name) : MetaM (Array String) :=
  theorems.filterMapM fun name => do
    let claim := (← getConstInfo name).type.getForallBody
    if claim.isEq || claim.iff?.isSome then some <$> shortName name else pure none

private def steps (goal : GoalInfo) (fits rewriting : Array Fit) : SearchM (Array Move) := do
  let applied := (← best 12 (fits.filter (·.concludes))).mapIdx fun rank fit =>
    let apply (rest : String) := citing fit.name (s!"apply {·}{rest}")
    { call := apply "", traits := fit.traits "apply", rank
      otherwise := ["assumption", "solve_by_elim", "try assumption"].map
        (apply s!" <;> {·}") : Move }
  let forward ← (← best 12 (rewriting.filter (·.forward))).mapIdxM fun rank fit => do
    let call ← simpAllOn goal #[fit.name]
    let move : Move := { call, traits := fit.traits "forward", rank, phase := some .closer }
    if fit.isRoutine then return move
    return { move with otherwise := [citing fit.name (s!"rw [{·}]")], phase := fit.phase }
  -- `simp` gives up on a condition that it cannot prove, where `rw` leaves it as a goal.
  let guarded := fits.filter fun fit => fit.forward && fit.hasConditions && !fit.isRoutine
  let conditional := (← best 4 guarded).mapIdx fun rank fit =>
    { call := citing fit.name (s!"rw [{·}]"), traits := fit.traits "forward", rank : Move }
  let backward := (← best 6 (fits.filter (·.backward))).mapIdx fun rank fit =>
    { call := citing fit.name (s!"rw [← {·}]"), traits := fit.traits "backward", rank
      isSimplified := true, phase := fit.phase : Move }
  let closing ← (← best 4 (fits.filter (·.backward))).mapIdxM fun rank fit =>
    return { call := ← simpAllOn goal #[s!"← {fit.name}"], traits := fit.traits "backward", rank
             phase := some .closer, cost := some .instant : Move }
  return applied ++ forward ++ conditional ++ backward ++ closing

/-- Each premise that is not needed makes these tactics slower, so there are several sizes. -/
private def closers (goal : GoalInfo) (fits rewriting : Array Fit) (all : Array Name) :
    SearchM (Array Move) := do
  let own := all.filter (isUsersOwn (← getEnv))
  let bearing ← (fits.filter fun fit => fit.forward || fit.concludes || !fit.isEquation).filterM
    (Premises.isNewToGrind ·.premise)
  let equations := rewriting.filter fun fit => fit.isEquation && !fit.isGeneric && !fit.isEndless
  let kit ← kitInSight goal
  let saturating (names : Array String) := grind (union kit.facts names)
  let simplifying (names : Array String) := simpAll (union kit.rewrites names)
  let backwards (arguments : Array String) : Call := { head := "solve_by_elim", arguments }
  let slices : Array (String × Array String × Array Nat × (Array String → Call)) := #[
    ("bearing", ← (← best 32 bearing).mapM (forGrind ·.premise), #[8, 32], saturating),
    ("equations", equations.map (·.name), #[4, 12, 32], simplifying),
    ("own", ← (← best 12 own).mapM (shortName ·), #[12], backwards)]
  (slices.filter (!·.2.1.isEmpty)).flatMapM fun (ranking, names, sizes, calling) =>
    sizes.mapM fun size => do
      let call := calling (← best size names)
      return { call, traits := [s!"{call.head} {ranking} {size}"], phase := some .closer
               cost := some (if call.style == .plain then .quick
                 else if size < 32 then .moderate else .slow) }

def premises : Rule where
  name := "premises"
  phase := .risky
  wantsIndex _ := true
  moves goal := do
    let all := (← rankingOf goal).premises
    let fits ← fitsOf goal (← best 90 all)
    let (idle, others) := (fits.filter (!·.isLogic)).partition fun fit =>
      fit.isGeneric || fit.isEndless
    let fits := others ++ idle
    let fresh ← (← (all.map (·.1)).filterM (notM <| isSimpLemma ·)).mapM (shortName ·)
    let rewriting := fits.filter (fresh.contains ·.name)
    return (← steps goal fits rewriting) ++ (← closers goal fits rewriting (all.map (·.1)))

/--
Whoever wrote lemmas above a theorem most likely means them for its cases, beside the library's
equations for the calls that those cases bring.
-/
def withLemmasAbove : Rule where
  name := "lemmas_above"
  phase := .closer
  suits goal := goal.hasLemmasAbove
  cost := .slow
  wantsIndex goal := goal.inInduction
  moves goal := do
    let above ← lemmasAbove goal
    if above.isEmpty then return #[]
    let env ← getEnv
    let library ← if goal.inInduction then best 90 (← rankingOf goal).premises else pure #[]
    let fits ← fitsOf goal <| ← library.filterM fun (name, _) =>
      pure !isUsersOwn env name <&&> notM (isSimpLemma name)
    let exact ← best 4 (fits.filter fun fit => fit.forward && fit.isExact && !fit.hasConditions)
    let rewrite ← simpAllOn goal ((← equationsAmong above) ++ exact.map (·.name))
    let finish ← grindOn goal (← above.mapM forGrind)
    return #[{ call := finish, before := #[rewrite], traits := ["simplifies_first"] },
      { call := finish }]

end Sidelemma.Rules
