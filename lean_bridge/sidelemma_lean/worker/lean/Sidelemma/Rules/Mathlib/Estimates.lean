import Sidelemma.Rules.Mathlib.Epsilon
import Sidelemma.Rules.Mathlib.Sums
import Sidelemma.Rules.Ranking

/-! The end of an argument with ε: each estimate at the points in sight, and linear arithmetic. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- A sequence or a function at a point: a variable, a sum of two, or a definition of the user's. -/
private def isAtPoint (goal : GoalInfo) (part : Expr) : MetaM Bool := do
  let .app function point := part | return false
  if part.hasLooseBVars || !(← inferType function).isArrow then return false
  if function.isFVar || part.isAppOf `Finset.range then return true
  if [``HAdd.hAdd, ``HSub.hSub].any (part.isAppOfArity · 7) then return true
  return goal.definitions.any part.isAppOf && point.isFVar && !(← isProp part) &&
    !(← inferType point).isForall

/-- The arguments of the functions in the goal, or else one index beyond all that are in sight. -/
private def points (goal : GoalInfo) (hasSums : Bool) : MetaM (Array Expr) := do
  let claims ← (goal.terms.filter (!·.isForall)).mapM fun claim => do
    Core.betaReduce (← deltaExpand claim (· == ``Function.comp))
  let calls ← (← allSubterms claims).filterM (isAtPoint goal)
  let found := (calls.map (·.appArg!)).toList.eraseDups.toArray
  let indices ← found.filterM fun point => return (← inferType point).isConstOf ``Nat
  -- A term of a series is the difference of two partial sums.
  let next := if hasSums then indices.map (mkNatAdd · (mkNatLit 1)) else #[]
  if !found.isEmpty then return found.reverse ++ next
  let numbers ← ((← hypotheses).map (·.toExpr)).filterM fun x =>
    return (← inferType x).isConstOf ``Nat
  let some first := numbers[0]? | return #[]
  return #[← (numbers.extract 1).foldlM (fun all n => mkAppM ``max #[all, n]) first]

/-- The hypothesis at these points, with `_` for each condition. -/
private partial def instancesOf (claim : Expr) (points : Array Expr) :
    MetaM (Array (List String)) := do
  let .forallE _ domain body info ← whnfD claim | return #[[]]
  if claim.isAppOf ``Not || claim.isAppOf ``Ne then return #[[]]
  if ← isProp domain then
    let rest ← withLocalDeclD `h domain fun h => instancesOf (body.instantiate1 h) points
    return rest.map ("_" :: ·)
  (← points.filterM fun point => return (← inferType point) == domain).flatMapM fun point => do
    let word ← if info.isExplicit then List.singleton <$> argument point else pure []
    return (← instancesOf (body.instantiate1 point) points).map (word ++ ·)

/-- Those whose conditions can be proved. The ones that have none may help with the others. -/
private def usable (goal : GoalInfo) (uses : Array (List String)) : SearchM (Array String) := do
  let (conditional, plain) := uses.partition (·.contains "_")
  let attempt (tactics : List String) (state : Array String × Array (List String)) :=
    state.2.foldlM (init := (state.1, #[])) fun (known, left) use => do
      let texts := tactics.map fun tactic =>
        " ".intercalate (use.map fun word => if word == "_" then s!"(by {tactic})" else word)
      let found? ← texts.findM? fun fact =>
        runs goal { head := "skip", facts := known.push fact : Call }.text .moderate
      return found?.elim (known, left.push use) (known.push ·, left)
  let first ← attempt ["assumption", "omega"] (plain.map " ".intercalate, conditional)
  return (← attempt ["assumption", "omega", "simp_all only [lt_min_iff, le_min_iff]"] first).1

/-- The hypotheses, and what a theorem above makes of one that names a definition of the user's. -/
private def claimsAt (goal : GoalInfo) : SearchM (Array (String × Expr)) := do
  let facts ← namedFacts
  let named := facts.filter (·.type.getAppFn.constName?.any goal.definitions.contains)
  let derived ← (← lemmasAbove goal).flatMapM fun lemma => named.filterMapM fun decl =>
    liftM (m := MetaM) <| observing? do
      let proof ← mkAppM lemma #[decl.toExpr]
      return (← termText proof, ← inferType proof)
  (derived ++ facts.map fun decl => (toString decl.userName, decl.type)).filterM fun (_, claim) =>
    return (← promise? claim).isNone

/-- The laws that take away what `linarith` cannot see through. -/
private def openingLaws (goal : GoalInfo) : MetaM (Array String) := do
  let bodies := goal.definitions.filterMap (writtenValue? (← getEnv))
  let has (test : Expr → Bool) := (goal.terms ++ bodies).any fun term => (term.find? test).isSome
  let bounds (relation operator : Name) (side : Nat) (claim : Expr) :=
    claim.isAppOfArity relation 4 && (claim.getArg! side).isAppOf operator
  let laws := #[("abs_lt", bounds ``LT.lt `abs 2), ("abs_le", bounds ``LE.le `abs 2),
    ("lt_min_iff", bounds ``LT.lt ``min 3), ("le_min_iff", bounds ``LE.le ``min 3),
    ("Pi.add_apply", (·.isAppOf `Pi.instAdd)), ("Pi.sub_apply", (·.isAppOf `Pi.instSub)),
    ("Function.comp_apply", (·.isAppOf ``Function.comp))]
  return (laws.filter (has ·.2)).map (·.1)

/-- Partial sums are written out, and lose their last term or their first. -/
private def withSumsOpened (goal : GoalInfo) (opening : Call) : MetaM (Array Call) := do
  let functions ← goal.definitions.filterM fun name =>
    return !(← getConstInfo name).type.getForallBody.isProp
  let arguments := opening.arguments ++ (← functions.mapM (shortName ·)) ++ linearityLaws
  return #["Finset.sum_range_succ", "Finset.sum_range_succ'"].map fun step =>
    { opening with arguments := arguments.push step }

def estimate : Rule where
  name := "estimate"
  phase := .closer
  needs := epsilon.needs
  suits goal := goal.marks.contains .chosen && !goal.target.isForall && !goal.isSimplified
  isForced _ := true
  cost := .slow
  moves goal := do
    let hasSums := (← reachedConstants goal).contains `Finset.sum
    let points ← best 4 (← points goal hasSums)
    let uses ← (← claimsAt goal).flatMapM fun (proof, claim) =>
      return ((← instancesOf claim points).filter (!·.isEmpty)).map (proof :: ·)
    let facts ← usable goal (← best 16 uses)
    let opening : Call := { head := "simp only", arguments := ← openingLaws goal, location := "*" }
    let isTwoSided := (goal.target.find? (·.isAppOf `abs)).isSome
    let ending := if isTwoSided then "constructor <;> linarith" else "linarith"
    let openings ← if hasSums then withSumsOpened goal opening else pure #[opening]
    let linear := openings.map (after #[·.text] ending) ++ #[("linarith" : Call), grind]
    let stated : Array Move := facts.back?.toArray.map fun last =>
      { call := { head := s!"have := {last}", facts := facts.pop }, phase := some .safe
        isSimplified := true, isPlanned := true }
    return linear.map (fun call => { call := { call with facts } }) ++ stated

end Sidelemma.Rules
