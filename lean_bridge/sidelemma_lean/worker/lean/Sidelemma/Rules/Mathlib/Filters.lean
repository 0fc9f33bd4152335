import Sidelemma.Analysis.Convergence
import Sidelemma.Rules.Kit

/-! Limits and continuity as Mathlib states them. -/
open Lean Meta Sidelemma.Search Sidelemma.Analysis

namespace Sidelemma.Rules

/-- What is left to prove is that the composed limit is the one that the goal names. -/
def composeLimits : Rule where
  name := "compose_limits"
  phase := .safe
  needs := [.constant `tendsto_const_nhds, .tactic "convert h using 2"]
  suits goal := (tendsto? goal.target).isSome
  isForced _ := true
  cost := .slow
  moves goal := do
    let some limit ← limit? goal.target | return #[]
    let name ← newHypothesisName
    let stated := s!"have {name} : {← termText limit.claim} :=\n  {limit.proof}"
    return #[{ call := s!"exact {limit.proof}", phase := some .closer },
      { call := after #[stated] s!"convert {name} using 2", isPlanned := true }]

/-- The user's own definition of a limit or of continuity becomes Mathlib's, which has more laws. -/
def asFilters : Rule where
  name := "as_filters"
  phase := .safe
  needs := composeLimits.needs
  suits goal := goal.target.getAppFn.constName?.any goal.definitions.contains &&
    goal.mentions [`Real]
  cost := .slow
  moves goal := do
    let some rule ← asFilters? goal.target.getAppFn.constName! | return #[]
    return #[{ call := s!"simp only [{rule}] at *", isSimplified := true, isPlanned := true }]

/-- The other way, for the arguments with ε. -/
def asEpsilon : Rule where
  name := "as_epsilon"
  phase := .safe
  needs := [.constant `Metric.tendsto_atTop]
  suits goal := goal.terms.any (tendsto? · |>.isSome) && goal.mentions [`Real]
  cost := .moderate
  moves _ :=
    return #[{ call := "simp only [Metric.tendsto_atTop, Real.dist_eq] at *", isPlanned := true }]

/-- It also uses that a function stays on the same side of a bound as its limit. -/
def eventually : Rule where
  name := "eventually"
  phase := .risky
  needs := [.tactic "filter_upwards [h] with x"]
  suits goal := goal.target.isAppOfArity `Filter.Eventually 3
  cost := .moderate
  moves goal := do
    let (predicate, filter) := (goal.target.getArg! 1, goal.target.appArg!)
    let .lam point type body _ := predicate | return #[]
    let bounds := ((constraint? body).toList.flatMap fun one =>
      [("eventually_const_lt", "eventually_ge_atTop", one.left),
        ("eventually_lt_const", "eventually_le_atBot", one.right)]).filter (!·.2.2.hasLooseBVars)
    let mut uses := #[]
    for decl in ← namedFacts do
      let claim ← instantiateMVars decl.type
      if claim.isAppOf `Filter.Eventually && claim.appArg! == filter then
        uses := uses.push (toString decl.userName)
      else if (tendsto? claim).any (·.2.1 == filter) then
        uses := uses ++ (← bounds.toArray.mapM fun (law, _, bound) =>
          return s!"{decl.userName}.{law} (u := {← termText bound}) (by linarith)")
    uses ← uses.filterM (runs goal s!"have := {·}" .moderate)
    let names ← freshNames (#[(type, point)] ++ uses.map fun _ => (mkConst ``True, .anonymous))
    let call : Call := { head := "filter_upwards", arguments := uses }
    return #[{ call := s!"{call.text} with {spaced names}" }]

/-- A quotient or a logarithm is continuous only where a side condition holds. -/
def continuity : Rule where
  name := "continuity"
  phase := .closer
  needs := [.tactic "fun_prop"]
  suits goal := [`Continuous, `ContinuousAt, `ContinuousOn, `ContinuousWithinAt, `Differentiable,
    `DifferentiableAt, `DifferentiableOn, `Measurable].any goal.target.isAppOf
  isOnLadder := true
  cost := .heavy
  moves _ := return #[{ call := funPropWithConditions }]

end Sidelemma.Rules
