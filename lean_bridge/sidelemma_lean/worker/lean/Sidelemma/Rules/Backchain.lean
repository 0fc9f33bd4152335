import Sidelemma.Rules.Premises

/-!
Theorems that leave something unknown when they are applied, as transitivity leaves its middle term.
Further theorems are applied to the goals that mention it, until nothing is unknown any more.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- A hypothesis or a theorem. Of one such as `p ↔ q`, each field is a fact of its own. -/
private structure Fact where
  source : Expr
  field : Option Name := none
  head : Name
  deriving Inhabited

/-- Its proof at unknown arguments, those, and what it then says. -/
private def Fact.use (fact : Fact) : MetaM (Expr × Array Expr × Expr) := do
  let source ← fact.source.constName?.elim (pure fact.source) mkConstWithFreshMVarLevels
  let (unknowns, _, claim) ← forallMetaTelescope (← inferType source)
  let some field := fact.field | return (mkAppN source unknowns, unknowns, claim)
  let proof ← mkProjection (mkAppN source unknowns) field
  let (more, _, claim) ← forallMetaTelescope (← inferType proof)
  return (mkAppN proof more, unknowns ++ more, claim)

private def headOfClaim (claim : Expr) : MetaM Name :=
  return (← whnfR (← instantiateMVars claim).headBeta).getAppFn.constName?.getD .anonymous

private def factsFrom (source : Expr) : MetaM (Array Fact) := withoutModifyingMCtx do
  let env ← getEnv
  let described (field : Option Name) : MetaM Fact := do
    return { source, field, head := ← headOfClaim (← Fact.use ⟨source, field, .anonymous⟩).2.2 }
  let whole ← described none
  let fields := if isStructure env whole.head then getStructureFields env whole.head else #[]
  return #[whole] ++ (← (if fields.size == 2 then fields else #[]).mapM (described ∘ some))

private def constructorsOf (head : Name) : MetaM (Array Fact) := do
  let some (.inductInfo info) := (← getEnv).find? head | return #[]
  return info.ctors.toArray.map ({ source := mkConst ·, head })

/-- The goals that are left, if the fact fits. -/
private def Fact.apply? (fact : Fact) (goal : MVarId) : MetaM (Option (List MVarId)) := do
  let (proof, unknowns, claim) ← fact.use
  unless ← withReducibleAndInstances (isDefEq claim (← goal.getType).headBeta) do return none
  goal.assign proof
  return some ((← unknowns.filterM (isCondition ·)).toList.map (·.mvarId!))

private structure Chain where
  /-- Ways to write it, the plainest first. -/
  texts : List String
  goals : List Expr
  length : Nat
  start : Nat

private structure Progress where
  chains : Array Chain := #[]
  /-- How many more facts may be tried. -/
  fuel : Nat

private abbrev ChainM := StateRefT Progress MetaM

private def finish (root : MVarId) (pending : List MVarId) (length start : Nat) : ChainM Unit := do
  let pending ← pending.filterM fun goal => notM (withReducible goal.assumptionCore)
  for unknown in ← getMVars (.mvar root) do
    unless pending.contains unknown || (← unknown.isAssigned) do
      try unknown.inferInstance catch _ => return
  let goals ← pending.mapM fun goal => do instantiateMVars (← goal.getType)
  if goals.contains (← root.getType) || (← get).chains.any (·.goals == goals) then return
  let proof ← instantiateMVars (.mvar root)
  let texts ← [0, 1, 5].mapM fun style =>
    withOptions (printingStyles[style]! <| pp.mvars.set · false) (showTerm proof)
  modify fun progress =>
    { progress with
      chains := progress.chains.push { texts := texts.eraseDups, goals, length, start } }

private def isUndetermined (goal : MVarId) : MetaM Bool :=
  return (← instantiateMVars (← goal.getType)).hasExprMVar

/-- Finds the chains of exactly `length` facts, of which `spare` are still to be applied. -/
private partial def extend (facts : Array Fact) (root : MVarId) (pending : List MVarId)
    (spare length start : Nat) : ChainM Unit := do
  let undetermined ← pending.filterM (isUndetermined ·)
  if spare == 0 then
    return ← if undetermined.isEmpty then finish root pending length start else pure ()
  -- The first or the last: a chain can be built from either end.
  for goal in (undetermined.take 1 ++ undetermined.reverse.take 1).eraseDups do
    let head ← headOfClaim (← goal.getType)
    if head.isAnonymous then continue
    for fact in facts.filter (·.head == head) ++ (← constructorsOf head) do
      if (← get).fuel == 0 then return
      modify fun progress => { progress with fuel := progress.fuel - 1 }
      let mctx ← getMCtx
      if let some new ← fact.apply? goal then
        extend facts root (new ++ pending.erase goal) (spare - 1) length start
      setMCtx mctx

/-- The short ones first. Each start gets a share of the tries at each length. -/
private def chainsFor (goal : MVarId) (starts facts : Array Fact) : MetaM (Array Chain) := do
  let search : ChainM Unit := do
    for length in [1:6], fuel in [1, 120, 100, 100, 100] do
      for fact in starts, start in [0:starts.size] do
        if (← get).chains.size ≥ 24 && length > 2 then return
        modify ({ · with fuel })
        let mctx ← getMCtx
        if let some pending ← fact.apply? goal then
          extend facts goal pending (length - 1) length start
        setMCtx mctx
  return (← search.run { fuel := 0 }).2.chains

def backchain : Rule where
  name := "backchain"
  phase := .risky
  suits goal := !goal.isCalculation && !goal.target.isForall
  wantsIndex _ := true
  moves goal := do
    let head ← headOfClaim goal.target
    let transitive := #[head ++ `trans].filter fun _ => ![``Eq, ``Iff].contains head
    let theorems := (transitive.filter (← getEnv).contains) ++ (← ranked goal)
    let sources := (← namedFacts).map (·.toExpr) ++ theorems.map (mkConst ·)
    let facts ← sources.flatMapM fun source =>
      (·.getD #[]) <$> bounded Cost.instant.ticks (factsFrom source)
    let own ← if [``Eq, ``Nat.le].contains head then pure #[] else constructorsOf head
    -- What leaves nothing unknown is applied by other rules, but for the fields of a theorem.
    let starts ← (own ++ facts.filter (·.head == head)).filterM fun fact =>
      liftM (m := MetaM) <| withoutModifyingMCtx do
        let some pending ← fact.apply? goal.id | return false
        pure fact.field.isSome <||> pending.anyM isUndetermined
    let chains ← chainsFor goal.id (← best 8 starts) facts
    let ordered := chains.insertionSort fun a b => a.goals.length < b.goals.length
    (← best 20 ordered).mapIdxM fun rank chain => do
      let word := if chain.goals.isEmpty then "exact" else "refine"
      let calls := chain.texts.map fun text => (s!"{word} {text}" : Call)
      return {
        call := calls.head!, otherwise := calls.tail, rank
        traits := [counted "length" chain.length, counted "left" chain.goals.length,
          counted "start" chain.start] ++ flags [("closes", chain.goals.isEmpty)] }

end Sidelemma.Rules
