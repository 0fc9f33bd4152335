import Sidelemma.Goal.Derivation
import Sidelemma.Goal.ProofText
import Sidelemma.Rules.Fit
import Sidelemma.Rules.Ranking

/-!
Facts that leave something unknown when they are applied, as transitivity leaves its middle term.
Further facts are applied to the goals that mention it, until nothing is unknown any more.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private structure KnownFacts where
  facts : Array Fact
  deriving TypeName

private def factsOf (hypotheses : Array LocalDecl) (theorems : Array Name) :
    SearchM (Array Fact) := do
  let within (source : Expr) := (·.getD #[]) <$> bounded Cost.instant.ticks (factsFrom source)
  let ofTheorems ← theorems.flatMapM fun name =>
    KnownFacts.facts <$> once name (KnownFacts.mk <$> within (mkConst name))
  return (← hypotheses.flatMapM (within ·.toExpr)) ++ ofTheorems

/-- The first of its texts that Lean takes is the move. -/
private def moveBy (proof : Expr) : MetaM Move := do
  let env ← getEnv
  let theorems := proof.getUsedConstants.filter (env.find? · matches some (.thmInfo _))
  let cites ← theorems.mapM (shortName ·)
  let calls := (← tacticsFor proof).map ({ head := ·, cites : Call })
  return { call := calls.head!, otherwise := calls.tail }

private def usableLemmas (goal : GoalInfo) (count : Nat) : SearchM (Array Name) := do
  let above ← if goal.hasLemmasAbove then lemmasAbove goal count else pure #[]
  if (← read).outright then above.filterM (notM <| isOffLimits ·) else pure above

/-- A whole proof from the hypotheses and the constructors, and then from the lemmas above too. -/
def derive : Rule where
  name := "derive"
  listsAside := true
  phase := .closer
  suits goal :=
    !goal.isCalculation && !goal.target.isForall && (!goal.target.isEq || goal.isOnRelations)
  isForced goal := goal.isOnRelations
  moves goal := do
    let carried ← (← best 8 (← carriedProofs goal)).flatMapM (factsFrom ·)
    let facts := (← factsOf (← namedFacts) #[]) ++ carried
    let cost : Cost := if goal.isOnRelations then .moderate else .instant
    let attempt (more : Array Fact) := Option.join <$> bounded cost.ticks
      (derivation? goal.target (facts ++ more) (if goal.target.hasFVar then 120 else 600))
    let byLemmas : SearchM (Option Expr) := do
      let usable ← usableLemmas goal 12
      if usable.isEmpty then return none else attempt (← factsOf #[] usable)
    -- `rfl` is a rule of its own.
    let direct? ← if goal.target.isEq && facts.all (·.head != ``Eq) then pure none else attempt #[]
    let some proof ← direct?.elim byLemmas (pure ∘ some) | return #[]
    return #[← moveBy proof]

/-- The same with more lemmas and more tries, for a goal that they are likely to be about. -/
def deriveFurther : Rule where
  name := "derive_further"
  listsAside := true
  phase := .closer
  suits goal := goal.hasLemmasAbove && !goal.target.isForall && !goal.target.isEq
  moves goal := do
    let facts ← factsOf (← namedFacts) (← usableLemmas goal 28)
    let found ← bounded Cost.slow.ticks (derivation? goal.target facts 1500)
    found.join.toArray.mapM (moveBy ·)

private structure Chain where
  proof : Expr
  /-- It has the goals that the proof leaves. -/
  mctx : MetavarContext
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
  unless ← isDetermined root pending do return
  let goals ← pending.mapM fun goal => do instantiateMVars (← goal.getType)
  if goals.contains (← root.getType) || (← get).chains.any (·.goals == goals) then return
  let proof ← instantiateMVars (.mvar root)
  -- A witness is written by `obtain`, which has no place for a goal.
  if (proof.find? fun part => part.isAppOf ``Exists.choose_spec && part.hasExprMVar).isSome then
    return
  let chain : Chain := { proof, mctx := ← getMCtx, goals, length, start }
  modify fun progress => { progress with chains := progress.chains.push chain }

/-- A proof that is missing does not count, for it is a goal of its own. -/
private def isUndetermined (goal : MVarId) : MetaM Bool := do
  (← getMVars (← goal.getType)).anyM (notM <| isProof <| .mvar ·)

/-- Finds the chains of exactly `length` facts, of which `spare` are still to be applied. -/
private partial def extend (facts : Array Fact) (root : MVarId) (pending : List MVarId)
    (spare length start : Nat) : ChainM Unit := do
  let undetermined ← pending.filterM (isUndetermined ·)
  if spare == 0 then
    return ← if undetermined.isEmpty then finish root pending length start else pure ()
  -- A chain can be built from either end.
  for goal in (undetermined.take 1 ++ undetermined.reverse.take 3).eraseDups do
    for fact in ← factsAbout facts (← goal.getType) do
      if (← get).fuel == 0 then return
      modify fun progress => { progress with fuel := progress.fuel - 1 }
      let mctx ← getMCtx
      if let some new ← fact.apply? goal then
        extend facts root (new ++ pending.erase goal) (spare - 1) length start
      setMCtx mctx

/-- The short ones first. Each start gets a share of the tries at each length. -/
private def chainsFor (goal : MVarId) (starts facts : Array Fact) : MetaM (Array Chain) := do
  let search : ChainM Unit := do
    for length in [1:6], fuel in [1, 120, 60, 60, 60] do
      for fact in starts, start in [0:starts.size] do
        if (← get).chains.size ≥ 12 && length > 2 then return
        modify ({ · with fuel := fuel * max 1 (4 / starts.size) })
        let mctx ← getMCtx
        if let some pending ← fact.apply? goal then
          extend facts goal pending (length - 1) length start
        setMCtx mctx
  return (← search.run { fuel := 0 }).2.chains

/-- By the lemma that has the usual name, or else by the relation's instance of `Trans`. -/
private def transitivity (target : Expr) : MetaM (Array Fact) := do
  let head ← headOfClaim target
  if [``Eq, ``Iff].contains head || target.getAppNumArgs < 2 then return #[]
  if [``LE.le, ``LT.lt].contains head then
    if let some type := (target.getArg! 0).constName?.filter [``Nat, ``Int].contains then
      let laws := if head == ``LE.le then #[`le_trans] else #[`lt_of_lt_of_le, `lt_of_le_of_lt]
      return ← laws.flatMapM (factsFrom <| mkConst <| type ++ ·)
  if (← getEnv).contains (head ++ `trans) then return ← factsFrom (mkConst (head ++ `trans))
  let relation := target.getBoundedAppFn 2
  let source? ← observing? (mkAppOptM ``Trans.trans
    #[none, none, none, relation, relation, relation, none])
  return source?.toArray.map ({ source := ·, head })

/-- It says `f a = f b ↔ a = b` or `f a = f b → a = b`, and so applies to its own result. -/
private def isInjectivity (statement : Expr) : Bool :=
  let claim := statement.getForallBody
  ((claim.iff?.map (·.2)).getD claim).eq?.any fun (_, left, right) => left.isBVar && right.isBVar

def backchain : Rule where
  name := "backchain"
  listsAside := true
  phase := .risky
  suits goal := !goal.isCalculation && !goal.target.isForall &&
    (!goal.target.isEq || goal.hasLemmasAbove)
  wantsIndex _ := true
  moves goal := do
    let env ← getEnv
    -- Any number of a library's theorems conclude an equation, by way of something unknown.
    let theorems ← if goal.target.isEq then lemmasAbove goal 16 else ranked goal
    let theorems ← theorems.filterM fun name => do
      let (premise, statement) := (← premiseOf name, (← getConstInfo name).type)
      return isUsersOwn env name || !premise.isRoutine && !isInjectivity statement
    let facts := (← transitivity goal.target) ++ (← factsOf (← namedFacts) theorems)
    -- What leaves nothing unknown is applied by other rules, unless it is a part of a theorem.
    let starts ← (← factsAbout facts goal.target).filterM fun fact =>
      liftM (m := MetaM) <| withoutModifyingMCtx do
        let some pending ← fact.apply? goal.id | return false
        pure (fact.path.any (· != .unfolded) || fact.shape.isSome) <||> pending.anyM isUndetermined
    let (own, others) := starts.partition (·.source.constName?.any env.isConstructor)
    let chains ← chainsFor goal.id (← best 8 (own ++ others)) facts
    let ordered := chains.insertionSort fun a b => a.goals.length < b.goals.length
    (← best 12 ordered).mapIdxM fun rank chain => return {
      ← withMCtx chain.mctx (moveBy chain.proof) with
        rank, traits := [counted "length" chain.length, counted "left" chain.goals.length,
          counted "start" chain.start] ++ flags [("closes", chain.goals.isEmpty)] }

end Sidelemma.Rules
