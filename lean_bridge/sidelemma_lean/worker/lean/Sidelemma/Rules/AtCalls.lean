import Sidelemma.Rules.Forward

/-!
What is known of the very calls in the goal: the user's lemmas, stated at those calls, and the
proofs that their values carry.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- Conditions are met by facts where they can be. The others stay conditions. -/
private def withFacts (proof : Expr) (unknowns facts : Array Expr) : MetaM (Option Expr) := do
  unless ← settledBy facts unknowns do return none
  let pending ← unknowns.filterM (notM ·.mvarId!.isAssigned)
  let stated ← instantiateMVars (← mkLambdaFVars pending proof (binderInfoForMVars := .default))
  return if stated.hasMVar then none else some stated.eta

/-- The theorem, at each of these calls that one of its own calls matches. -/
private def statedAt (calls facts : Array Expr) (name : Name) : MetaM (Array Expr) :=
  withoutModifyingMCtx <| withReducibleAndInstances do
    let constant ← mkConstWithFreshMVarLevels name
    let (unknowns, _, conclusion) ← forallMetaTelescope (← inferType constant)
    let patterns := Premises.callsIn #[conclusion] (← getEnv) |>.filter fun part =>
      part.hasExprMVar && !part.hasLooseBVars
    let pairs := patterns.flatMap fun pattern =>
      (calls.filter fun call => call.getAppFn.constName? == pattern.getAppFn.constName? &&
        call.getAppNumArgs == pattern.getAppNumArgs).map (pattern, ·)
    pairs.filterMapM fun (pattern, call) => withoutModifyingMCtx do
      unless ← isDefEq pattern call do return none
      withFacts (mkAppN constant unknowns) unknowns facts

def atCalls : Rule where
  name := "at_calls"
  listsAside := true
  phase := .closer
  suits goal := !goal.isCalculation
  cost := .moderate
  moves goal := do
    let (env, facts) := (← getEnv, (← namedFacts).map (·.toExpr))
    let calls := (← partsOf goal).filter (Premises.isOwnCall env)
    let lemmas ← if goal.hasLemmasAbove then lemmasAbove goal 16 else pure #[]
    let stated ← lemmas.flatMapM fun name =>
      (·.getD #[]) <$> bounded Cost.instant.ticks (statedAt calls facts name)
    let carried ← best 8 (← newAmong goal (← carriedProofs goal))
    let proofs ← writable (carried ++ (← best 12 (← newAmong goal stated)))
    if proofs.isEmpty then return #[]
    let (texts, kit) := (proofs.map (·.2), ← kitInSight goal)
    let traits := flags [("carried", !carried.isEmpty)]
    let closing : List (String × Call) := [("omega", { head := "omega", facts := texts }),
      ("grind", ← (grind #[]).knowing proofs),
      ("grind in_sight", ← (grind kit.facts).knowing proofs),
      ("simp_all", simpAll (union kit.rewrites texts))]
    let moves := (closing.eraseDupsBy (·.2 == ·.2)).toArray.map fun (trait, call) =>
      { call, traits := (trait : Feature) :: traits : Move }
    return moves ++ (← stating (← newHypothesisName) proofs)

end Sidelemma.Rules
