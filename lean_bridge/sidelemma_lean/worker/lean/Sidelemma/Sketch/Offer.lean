import Sidelemma.Search.Loop
import Sidelemma.Sketch.Worth

/-! Which conjectures a person can be asked to prove. -/
open Lean Meta

namespace Sidelemma.Search

/-- Many values meet its hypotheses, so those do not contradict each other, and none refutes it. -/
def passesTests (statement : Expr) : SearchM Bool := withLCtx {} #[] do
  -- Otherwise a claim `¬ p` would count as one more hypothesis, which no value meets.
  let guarded ← forallTelescope statement fun binders claim =>
    mkForallFVars binders (mkAnd claim (mkConst ``True))
  let judge := (← read).explorer.tester.judge guarded Worth.trials (some Worth.testMs)
  let some (.plausible passed) ← bounded Cost.huge.ticks judge | return false
  return passed ≥ Worth.leastPassed

private def hasNeedlessHypothesis (statement : Expr) : SearchM Bool := do
  let stronger ← withLCtx {} #[] <| forallTelescope statement fun binders claim =>
    binders.filterMapM fun binder => do
      unless ← isProof binder <&&> return (← isClass? (← inferType binder)).isNone do return none
      let without ← mkForallFVars (binders.erase binder) claim
      return if without.hasFVar then none else some without
  stronger.anyM passesTests

private def isAboutOwnDefinitions (term : Expr) : SearchM Bool := do
  let env ← getEnv
  return term.getUsedConstants.any fun name =>
    isUsersOwn env name && match env.find? name with
      | some (.inductInfo info) => info.type.getForallBody.isProp
      | some (.defnInfo _) | some (.opaqueInfo _) => true
      | _ => false

/-- One routine tactic proves it at once from the definitions. -/
private def isTrivial (guess : Lemma) : SearchM Bool := do
  let goal := (← node guess.node).goal
  let arguments ← goal.enter fun _ => do (← infoOf guess.node).definitions.mapM (shortName ·)
  (← read).finishers.anyM fun finisher => do
    let result? ← runOn goal { finisher with arguments }.text Cost.instant.ticks
    return result?.any (·.children.isEmpty)

/-- It is the search's goal again, with other hypotheses. -/
private def hasRootsClaim (statement : Expr) : SearchM Bool := do
  let claimOf (whole : Expr) : MetaM Expr := withLCtx {} #[] <|
    forallTelescope whole fun _ claim => do
      statementKey (← mkForallFVars (← variablesOf #[claim]) claim)
  let claim ← claimOf statement
  isAboutOwnDefinitions claim <&&> return claim == (← claimOf (← node 0).goal.closed)

/-- An invariant is made for its one use, and has had harder tests than these. -/
def isWorthOffering (guess : Lemma) : SearchM Bool := do
  let statement := (← getConstInfo guess.constant).type
  if (guess.signature.getD "").length > Worth.longestLemma then return false
  pure !guess.isGeneral <||>
    isAboutOwnDefinitions statement <&&> notM (hasRootsClaim statement) <&&>
    passesTests statement <&&> notM (hasNeedlessHypothesis statement) <&&> notM (isTrivial guess)

end Sidelemma.Search
