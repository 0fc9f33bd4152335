import Sidelemma.Rules.Fit
import Sidelemma.Rules.Ranking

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

/-- The unknown arguments of a proof of this claim. A definition may hide more of them. -/
private def argumentsFor (claim : Expr) : MetaM (List (Array Expr)) := do
  let (unknowns, _, conclusion) ← forallMetaTelescope claim
  if conclusion.isAppOf ``Not || conclusion.isAppOf ``Ne then return [unknowns]
  let (hidden, _, _) ← forallMetaTelescope (← whnfD conclusion)
  return if hidden.isEmpty then [unknowns] else [unknowns ++ hidden, unknowns]

/-- Where the premise applies in several ways, those that speak of one of the goal's `calls`. -/
private def consequences (facts calls : Array Expr) (premise : Expr) : MetaM (Array Expr) :=
  withoutModifyingMCtx do
    let premise ← premise.constName?.elim (pure premise) mkConstWithFreshMVarLevels
    let found ← (← argumentsFor (← inferType premise)).toArray.flatMapM fun unknowns => do
      let conditions ← unknowns.filterM (isCondition ·)
      if conditions.isEmpty then return #[]
      withReducibleAndInstances (completions (mkAppN premise unknowns) facts conditions.toList)
    if found.size ≤ 2 then return found
    found.filterM fun proof => do
      let claim ← instantiateMVars (← inferType proof)
      return calls.any (·.occurs claim) || claim.isAppOf ``Exists

/-- One proof of each claim that the goal does not have already. -/
def newAmong (goal : GoalInfo) (proofs : Array Expr) : MetaM (Array Expr) := do
  let claims ← proofs.mapM fun proof => do instantiateMVars (← inferType proof)
  let new := (proofs.zip claims).toList.filter fun (_, claim) =>
    !goal.terms.contains claim && !claim.eq?.any fun (_, left, right) => left == right
  return ((new.eraseDupsBy (·.2 == ·.2)).map (·.1)).toArray

/-- A fact that gives witnesses or cases opens new ways, which no solver would go by itself. -/
def stating (name : Name) (proofs : Array (Expr × String)) : SearchM (Array Move) := do
  (← best 8 proofs).mapIdxM fun rank (proof, text) => do
    let claim ← instantiateMVars (← inferType proof)
    let shape ← whnfD claim
    return {
      call := s!"have {name} := {text}", phase := some .safe, rank
      traits := flags [("witnesses", shape.isAppOf ``Exists), ("alternatives", shape.isAppOf ``Or),
        ("own", proof.getAppFn.constName?.any (isUsersOwn (← getEnv))),
        ("field", proof.getAppFn.constName?.any (← getEnv).isProjectionFn),
        ("equation", claim.isEq), ("hypothesis", proof.getAppFn.isFVar)] }

/-- `grind` uses a theorem only at terms that it has. This gives it new ones. -/
def forward : Rule where
  name := "forward"
  listsAside := true
  phase := .closer
  suits goal := goal.hasPremises && !goal.isCalculation
  cost := .moderate
  wantsIndex _ := true
  moves goal := do
    let calls ← (← partsOf goal).filterM fun part => pure part.hasFVar <&&> notM (isProp part)
    let (facts, name) := ((← namedFacts).map (·.toExpr), ← newHypothesisName)
    let theorems ← (← ranked goal).filterM fun name => return !(← premiseOf name).isRoutine
    let premises := facts ++ theorems.map (mkConst ·)
    withLocalDeclD name (mkNot goal.target) fun denial => do
      let found ← premises.flatMapM fun premise =>
        (·.getD #[]) <$> bounded Cost.instant.ticks
          (consequences (facts.push denial) (calls.filter (·.isApp)) premise)
      let (indirect, direct) := (← newAmong goal found).partition denial.occurs
      let (indirect, direct) := (← writable (← best 20 indirect), ← writable (← best 20 direct))
      let opening := s!"refine Classical.byContradiction fun {name} => ?_"
      let ways := #[(#[], direct), (#[opening], indirect)].filter (!·.2.isEmpty)
      let closing ← ways.mapM fun (lines, proofs) => do
        let call ← grindOn goal (proofs.map (·.2))
        return { call := after lines call, traits := flags [("indirect", !lines.isEmpty)] : Move }
      return closing ++ (← stating name direct)

end Sidelemma.Rules
