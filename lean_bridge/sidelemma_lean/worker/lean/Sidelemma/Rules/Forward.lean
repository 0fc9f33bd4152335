import Sidelemma.Rules.Premises

/-! Reasoning forwards: what known theorems make of the hypotheses. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The proof, for each way to meet these conditions with the facts that leaves nothing unknown. -/
def completions (proof : Expr) (facts : Array Expr) : List Expr → MetaM (Array Expr)
  | [] => do
    for unknown in ← getMVars proof do
      if (← isClass? (← unknown.getType)).isSome then
        try unknown.inferInstance catch _ => return #[]
    return #[← instantiateMVars proof].filter (!·.hasMVar)
  | condition :: others => facts.flatMapM fun fact => withoutModifyingMCtx do
    unless ← isDefEq (← inferType condition) (← inferType fact) do return #[]
    condition.mvarId!.assign fact
    completions proof facts others

/-- Where the premise applies in several ways, those that speak of one of the goal's `calls`. -/
private def consequences (facts calls : Array Expr) (premise : Name) : MetaM (Array Expr) :=
  withoutModifyingMCtx <| withReducibleAndInstances do
    let constant ← mkConstWithFreshMVarLevels premise
    let (unknowns, _, _) ← forallMetaTelescope (← inferType constant)
    let conditions ← unknowns.filterM (isCondition ·)
    if conditions.isEmpty then return #[]
    let found ← completions (mkAppN constant unknowns) facts conditions.toList
    if found.size == 1 then return found
    found.filterM fun proof => do
      let claim ← instantiateMVars (← inferType proof)
      return calls.any (·.occurs claim)

/-- `grind` uses a theorem only at terms that it has. This gives it new ones. -/
def forward : Rule where
  name := "forward"
  phase := .closer
  suits goal := goal.hasPremises && !goal.isCalculation
  cost := .moderate
  wantsIndex _ := true
  wantsSimplified := true
  moves goal := do
    let premises ← ranked goal
    let calls ← (← partsOf goal).filterM fun part => pure part.hasFVar <&&> notM (isProp part)
    let (facts, name) := ((← namedFacts).map (·.toExpr), ← newHypothesisName)
    withLocalDeclD name (mkNot goal.target) fun denial => do
      let found ← premises.flatMapM fun premise =>
        (·.getD #[]) <$> bounded Cost.instant.ticks
          (consequences (facts.push denial) (calls.filter (·.isApp)) premise)
      let (indirect, direct) := found.partition (·.containsFVar denial.fvarId!)
      let opening := s!"refine Classical.byContradiction fun {name} => ?_"
      let ways := #[(#[], direct), (#[opening], indirect)].filter (!·.2.isEmpty)
      ways.mapM fun (lines, proofs) => do
        let terms ← (← best 20 proofs).mapM (termText ·)
        return { call := after lines (← grindOn goal terms)
                 traits := flags [("indirect", !lines.isEmpty)] }

end Sidelemma.Rules
