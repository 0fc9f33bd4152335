import Sidelemma.Rules.Forward

/-! One known theorem that closes the goal, as `exact?` finds it, but from our own index. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- How a theorem's conclusion is used. -/
private inductive Way where
  | plain | symm | mp | mpr

private def Way.of : Way → Expr → MetaM Expr
  | .plain, proof => pure proof
  | .symm, proof => mkEqSymm proof <|> mkAppM ``Iff.symm #[proof] <|> mkAppM ``Ne.symm #[proof]
  | .mp, proof => mkAppM ``Iff.mp #[proof]
  | .mpr, proof => mkAppM ``Iff.mpr #[proof]

private def flipped? (claim : Expr) : Option Expr := do
  guard (claim.isEq || claim.iff?.isSome || claim.ne?.isSome)
  return mkApp2 claim.appFn!.appFn! claim.appArg! claim.appFn!.appArg!

/-- A proof of the target by the theorem, with its conditions met by these facts. -/
private def proofBy? (target : Expr) (facts : Array Expr) (name : Name) (way : Way) :
    MetaM (Option Expr) := withoutModifyingMCtx do
  let constant ← mkConstWithFreshMVarLevels name
  let (unknowns, _, _) ← forallMetaTelescope (← inferType constant)
  let use ← way.of (mkAppN constant unknowns)
  let (more, _, conclusion) ← forallMetaTelescope (← inferType use)
  unless ← isDefEq conclusion target do return none
  let conditions ← (unknowns ++ more).filterM fun unknown =>
    notM unknown.mvarId!.isAssigned <&&> isCondition unknown
  return (← withReducibleAndInstances (completions (mkAppN use more) facts conditions.toList))[0]?

/-- Those whose pattern fits, the ranked and the specific first. Others may fit once unfolded. -/
private def candidatesFor (goal : GoalInfo) : SearchM (Array (Name × Way × TransparencyMode)) := do
  let (index, env, likely) := (← premiseIndex, ← getEnv, ← ranked goal)
  let asked := #[(Way.plain, Premises.Side.conclusion, goal.target), (.mp, .right, goal.target),
    (.mpr, .left, goal.target)] ++ (flipped? goal.target).toArray.map (.symm, .conclusion, ·)
  let found := asked.flatMap fun (way, side, term) =>
    (index.matches env side term).map fun (name, specificity) => (name, way, specificity)
  let (known, others) := found.partition (likely.contains ·.1)
  let ordered := known.insertionSort (likely.idxOf ·.1 < likely.idxOf ·.1) ++
    (← best 160 (others.toList.mergeSort (·.2.2 ≥ ·.2.2)).toArray)
  return ordered.map (fun (name, way, _) => (name, way, .instances)) ++
    (← best 20 likely).map (·, .plain, .default)

/-- A theorem that fits is unified in a fraction of this; one that unfolds for longer will fail. -/
private def oneMatch : Ticks := 5

/-- The ways to write a proof by the first of the theorems that is the goal. -/
private def callsBy (goal : GoalInfo) (candidates : Array (Name × Way × TransparencyMode)) :
    SearchM (List Call) := do
  let facts := (← namedFacts).map (·.toExpr)
  let some (name, proof) ← candidates.findSomeM? fun (name, way, mode) => do
      let some (some proof) ← bounded oneMatch <|
          withTransparency mode (proofBy? goal.target facts name way)
        | return none
      return if ← isOffLimits name then none else some (name, proof)
    | return []
  let name ← shortName name
  let text ← termText proof
  let exactly := citing name fun _ => s!"exact {text}"
  let applied := citing name (s!"apply {·} <;> assumption")
  -- A term is the clearer, unless its arguments are long.
  return if text.length > 2 * applied.head.length then [applied, exactly] else [exactly, applied]

/-- The move that closes the goal with the first of these theorems that can. -/
def exactBy (goal : GoalInfo) (theorems : Array Name) : SearchM (Option Move) := do
  let call :: otherwise ← callsBy goal (theorems.map (·, .plain, .instances)) | return none
  return some { call, otherwise, phase := some .closer }

def exact : Rule where
  name := "exact"
  listsAside := true
  phase := .closer
  wantsIndex _ := true
  moves goal := do
    let call :: otherwise ← callsBy goal (← candidatesFor goal) | return #[]
    return #[{ call, otherwise }]
  restates goal call used := do
    let isBare := ["simp", "simp_all", "grind"].contains call.text
    let isLong := ["\n", "<;>"].any (mentions call.text) || call.arguments.any (·.contains ' ')
    unless isBare || isLong do return #[]
    let env ← getEnv
    -- What `simp` derives from a theorem has that theorem's name in front.
    let names := used.toArray.map fun name => if name.isInternalDetail then name.getPrefix else name
    let theorems := names.filter fun name => !isGenerated env name &&
      (env.find? name matches some (.thmInfo _) | some (.axiomInfo _)) &&
      (isUsersOwn env name || !name.isAtomic && ![`Lean, `Eq, `Iff].contains name.getRoot)
    let own ← if isLong && goal.hasLemmasAbove then lemmasAbove goal else pure #[]
    let candidates := (← best 20 theorems).map (·, .plain, .instances) ++
      own.flatMap fun name => #[Way.plain, .symm, .mp, .mpr].map (name, ·, .instances)
    return ((← callsBy goal candidates).take 1).toArray

end Sidelemma.Rules
