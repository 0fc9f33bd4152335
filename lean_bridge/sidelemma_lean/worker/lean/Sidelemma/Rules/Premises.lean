import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-! Theorems that are known already, from the file, the project and the libraries. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- How a premise bears on a goal. -/
private structure Fit where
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

/-- This argument of a premise is a claim that has to be proved. -/
def isCondition (argument : Expr) : MetaM Bool :=
  isProof argument <&&> return (← isClass? (← inferType argument)).isNone

private def fitOf (premise : Name) (terms : Array Expr) : MetaM Fit :=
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
  let (forward, backward) ← match sides with
    | some (left, right) =>
      pure (← occurs left terms, !right.isConst && (← occurs right (terms.take 1)))
    | none => pure (false, false)
  let isEndless ← pure (forward || backward) <&&> comesBack
  let isExact ← sides.toList.anyM fun (left, _) => pure (forward && !isEndless) <&&> isNested left
  return { name := ← shortName premise, isEquation := sides.isSome, forward, backward
           hasConditions, isGeneric, isEndless, isExact
           concludes := !conclusion.getAppFn.isMVar && (← isDefEq conclusion terms[0]!) }

private def Fit.phase (fit : Fit) : Phase := if fit.hasConditions then .risky else .safe

/-- Such a premise always applies, and seldom gets anywhere. -/
private def Fit.weighed (fit : Fit) (move : Move) : Move :=
  if fit.isGeneric || fit.isEndless then { move with turn := .muchLater, promise := .doubtful }
  else move

private def fitsOf (goal : GoalInfo) (names : Array Name) : SearchM (Array Fit) :=
  names.filterMapM fun name => bounded Cost.instant.ticks (fitOf name goal.terms)

private def isSimpLemma (name : Name) : MetaM Bool :=
  return (← getSimpTheorems).isLemma (.decl name)

private def queryFor (goal : GoalInfo) : SearchM Premises.Query := do
  let name? := (← Elab.Term.getDeclName?).filter fun _ => goal.within.isEmpty
  return { terms := goal.terms, name := name?.getD .anonymous
           background := goal.definitions ++ (← goal.definitions.flatMapM (bodyConstants ·)) }

/-- For a rule that `wantsIndex`. -/
def ranked (goal : GoalInfo) : SearchM (Array Name) := do
  if let some known := (← node goal.node).premises then return known
  let all := (← premiseIndex).rank (← getEnv) (← queryFor goal)
  let premises := all.take (Schedule.premisesRanked (← read).seconds)
  modifyNode goal.node ({ · with premises })
  return premises

/-- The file's own theorems that bear on the goal, best first. They need no index. -/
def lemmasAbove (goal : GoalInfo) : SearchM (Array Name) := do
  let env ← getEnv
  let above := Premises.Index.rank { file := ← theoremsAbove } env (← queryFor goal)
  let aboutOwn ← (← best .most above).filterM fun name =>
    return (← getConstInfo name).type.getUsedConstants.any goal.definitions.contains &&
      !env.isProjectionFn name
  best .several aboutOwn

/-- The short names of those theorems that `simp` can rewrite with. -/
def equationsAmong (theorems : Array Name) : MetaM (Array String) :=
  theorems.filterMapM fun name => do
    let claim := (← getConstInfo name).type.getForallBody
    if claim.isEq || claim.iff?.isSome then some <$> shortName name else pure none

private def steps (goal : GoalInfo) (fits rewriting : Array Fit) : SearchM (Array Move) := do
  let applied := (← best .many (fits.filter (·.concludes))).mapIdx fun rank fit =>
    let apply (rest : String) := citing fit.name (s!"apply {·}{rest}")
    fit.weighed {
      call := apply "", turn := .early, promise := .possible, rank
      otherwise := ["assumption", "solve_by_elim", "try assumption"].map (apply s!" <;> {·}") }
  let forward ← (← best .many (rewriting.filter (·.forward))).mapIdxM fun rank fit =>
    return fit.weighed {
      call := ← simpAllOn goal #[fit.name], turn := .early, promise := .possible, rank
      otherwise := [citing fit.name (s!"rw [{·}]")], phase := fit.phase }
  let backward := (← best .several (fits.filter (·.backward))).mapIdx fun rank fit =>
    { call := citing fit.name (s!"rw [← {·}]"), turn := .later, promise := .remote, rank
      isSimplified := true, phase := fit.phase : Move }
  let closing ← (← best .few (fits.filter (·.backward))).mapIdxM fun rank fit =>
    return { call := ← simpAllOn goal #[s!"← {fit.name}"], turn := .midway, rank
             phase := some .closer, cost := some .instant : Move }
  return applied ++ forward ++ backward ++ closing

/-- Ever larger selections: each premise that is not needed makes these tactics slower. -/
private def closers (goal : GoalInfo) (fits rewriting : Array Fit) (own : Array String) :
    SearchM (Array Move) := do
  let bearing :=
    fits.filter (fun fit => fit.forward || fit.concludes || !fit.isEquation) |>.map (·.name)
  let equations := (rewriting.filter fun fit => fit.isEquation && !fit.isGeneric).map (·.name)
  let (grind, rewrite) := ((grindOn goal ·), (simpAllOn goal ·))
  let selections : Array (Turn × Array String × (Array String → SearchM Call)) := #[
    (.early, ← best .many own, grind),
    (.midway, ← best .few equations, rewrite),
    (.midway, ← best .several bearing, grind),
    (.late, ← best .many own, fun arguments => pure { head := "solve_by_elim", arguments }),
    (.later, ← best .most (fits.map (·.name)), grind),
    (.later, ← best .many equations, rewrite),
    (.eventually, union (← best .most bearing) (← best .most own), grind)]
  (selections.filter (!·.2.1.isEmpty)).mapM fun (turn, names, calling) => do
    let call ← calling names
    return { call, turn, phase := some .closer
             cost := some (if call.style == .plain then .quick else .moderate) }

/-- Where the user's own definitions are about, they are more likely to be the way forward. -/
def premises : Rule where
  name := "premises"
  phase := .risky
  turn goal :=
    if goal.isCalculation then .muchLater
    else if goal.definitions.isEmpty then .early
    else if !goal.hasPremises then .last
    else if goal.isMain then .late else .muchLater
  wantsIndex _ := true
  moves goal := do
    let names ← ranked goal
    let fits ← fitsOf goal names
    let (idle, others) := fits.partition fun fit => fit.isGeneric || fit.isEndless
    let fits := others ++ idle
    let fresh ← (← names.filterM (notM <| isSimpLemma ·)).mapM (shortName ·)
    let own ← (names.filter (isUsersOwn (← getEnv))).mapM (shortName ·)
    let rewriting := fits.filter (fresh.contains ·.name)
    let moves := (← steps goal fits rewriting) ++ (← closers goal fits rewriting own)
    return if goal.definitions.isEmpty then moves
      else moves.map fun move => { move with turn := move.turn.delayed }

/--
Whoever wrote lemmas above a theorem most likely means them for the cases of its induction, beside
the library's equations for the calls that those cases bring.
-/
def withLemmasAbove : Rule where
  name := "lemmas_above"
  phase := .closer
  suits goal := goal.hasLemmasAbove && goal.inInduction && goal.within.isEmpty
  turn _ := .midway
  cost := .slow
  wantsIndex _ := true
  wantsSimplified := true
  moves goal := do
    let above ← lemmasAbove goal
    if above.isEmpty then return #[]
    let library := (← ranked goal).filter (!isUsersOwn (← getEnv) ·)
    let fits ← fitsOf goal (← library.filterM (notM <| isSimpLemma ·))
    let exact ← best .few (fits.filter fun fit => fit.forward && fit.isExact && !fit.hasConditions)
    let rewrite ← simpAllOn goal ((← equationsAmong above) ++ exact.map (·.name))
    let finish ← grindOn goal (← above.mapM (shortName ·))
    return #[{ call := finish, before := #[rewrite] }, { call := finish, turn := .late }]

end Sidelemma.Rules
