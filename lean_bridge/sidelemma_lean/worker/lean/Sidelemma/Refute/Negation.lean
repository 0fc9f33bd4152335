import Sidelemma.Certify.Assumptions
import Sidelemma.Refute.Closers
import Sidelemma.Refute.Counterexample
import Sidelemma.Refute.Solver

/-!
From a counterexample to a Lean proof that a goal is false, and the evidence for such a proof.
-/
open Lean Elab Meta

namespace Sidelemma
open Test

/-- The goal with its whole context as binders. -/
def closedGoal (goal : MVarId) : MetaM Expr := goal.withContext do
  instantiateMVars (← mkForallFVars ((← hypotheses).map (·.toExpr)) (← goal.getType))

/-- The statement of the theorem or example that a hole is in. -/
def statementAround (step : Step) (capture : Capture) : MetaM (Option Expr) := do
  let some name := capture.term.declName? | return none
  let envs := step.examples.map (·.2) |>.push step.after.env
  let some info := envs.findSome? (·.toKernelEnv.find? name) | return none
  let env ← getEnv
  unless info.type.getUsedConstants.all env.contains do return none
  return if ← isProp info.type then some info.type else none

/-- Has the kernel check `script` as a proof of `claim`, and says what that rests on. -/
def checkedAssumptions (document : Document) (index : Nat) (policy : Policy) (claim : Expr)
    (script : String) : TermElabM Assumptions := withLCtx {} #[] do
  let some step := document.steps[index]? | throwError "no such command"
  let goal ← mkFreshExprSyntheticOpaqueMVar claim
  unless (← runTactic policy goal.mvarId! script).isEmpty do throwError "the proof is incomplete"
  let value ← instantiateMVars goal
  let env ← getEnv
  kernelAccepts (← replay step.before.env (constantsAdded step.before.env env)) <| .thmDecl
    { name := `_sidelemma.claim,
      levelParams := (collectLevelParams {} (.app claim value)).params.toList,
      type := claim, value }
  if value.hasSorry then throwError "the proof has a sorry"
  (← Walk.new document).ofAll index env (Expr.app claim value).getUsedConstants

/-- The false theorem may be a `simp` lemma itself, so a closer's proof must pass `isSound`. -/
private def closerOf? (tester : Tester) (isSound : Expr → TermElabM Bool) (limits : Limits)
    (claim : Expr) : TermElabM (Option String) := do
  (← closersFor tester claim).findM? fun tactic => do
    let outcome ← limited limits do
      let goal ← mkFreshExprSyntheticOpaqueMVar (← instantiateMVars claim)
      guard (← runTactic {} goal.mvarId! tactic).isEmpty
      isSound (← instantiateMVars goal)
    return outcome.toOption.getD false

structure Counterexample where
  values : Array (String × String) := #[]
  /-- Tactics that prove the negation, if any were found. -/
  script : Option String := none
  isApproximate : Bool := false
  /-- What the two sides of the claim come to, if it has sides. -/
  sides : Array String := #[]
  deriving ToJson

/-- Lean prints a proof inside a value as `⋯`; the tester made only such as `decide` proves. -/
private def valueText (term : Expr) : MetaM String := do
  let plain (options : Options) := pp.fieldNotation.set (pp.proofs.threshold.set options 0) false
  return (← withOptions plain (showTerm term)).replace "⋯" "(by decide)"
    |>.replace ", (by decide)⟩" ", by decide⟩" |>.replace ":= (by decide)" ":= by decide"

private def argumentText (term : Expr) : TermElabM String := do
  let usual ← valueText term
  let read := do
    Term.elabTermEnsuringType (← ofExcept (← parseWith Parser.termParser usual)) (← inferType term)
  let text ←
    if ← readsBackAs term read then pure usual else pure ((← faithfulText? term).getD usual)
  return if text.contains ' ' && !text.startsWith "[" || text.startsWith "-" then s!"({text})"
    else text

/-- A tested predicate is a table of truth values. This is the same as a formula. -/
private def plainPredicate (table : Expr) : MetaM Expr :=
  let rec formula (fuel : Nat) (value : Expr) : Expr := match fuel, value.getAppFnArgs with
    | _, (``true, _) => mkConst ``True
    | _, (``false, _) => mkConst ``False
    | fuel + 1, (``ite, #[_, test, _, yes, no]) =>
      match (formula fuel yes).constName?, formula fuel no with
      | some ``True, rest => if rest.isFalse then test else mkOr test rest
      | some ``False, rest => if rest.isTrue then mkNot test else mkAnd (mkNot test) rest
      | _, _ => mkApp3 (mkConst ``Eq [1]) (mkConst ``Bool) value (mkConst ``true)
    | _, _ => mkApp3 (mkConst ``Eq [1]) (mkConst ``Bool) value (mkConst ``true)
  do forallTelescope (← inferType table) fun xs _ => mkLambdaFVars xs (formula 20 (table.beta xs))

/-- A set is tested as a predicate, and is written as a set. -/
private def asSet (type predicate : Expr) : TermElabM Expr := do
  unless type.isAppOfArity `Set 1 do return predicate
  let body := predicate.bindingBody!
  let member? := (body.eq?.map (·.2.2)).filter (!·.hasLooseBVars)
  let text ←
    if body.isFalse then pure "∅" else if body.isTrue then pure "Set.univ"
    else if let some member := member? then pure s!"\{{← showTerm member}}"
    else lambdaTelescope predicate fun xs body =>
      return s!"\{{← showTerm xs[0]!} | {← showTerm body}}"
  instantiateMVars <| ← Term.withSynthesize do
    Term.elabTermEnsuringType (← ofExcept (← parseWith Parser.termParser text)) type

private def sidesOf (tester : Tester) (claim : Expr) : TermElabM (Array String) := do
  let claim := claim.cleanupAnnotations
  unless [``Eq, ``Ne, ``LE.le, ``LT.lt, ``GE.ge, ``GT.gt, ``Dvd.dvd].any claim.isAppOf do return #[]
  let outcome ← limited { ms := 300 } <| #[claim.appFn!.appArg!, claim.appArg!].mapM fun side => do
    let value ← tester.evaluate side
    guard value.hash?.isSome
    valueText (← tester.reify (← inferType side) value)
  return outcome.toOption.getD #[]

/-- Values on which evaluation finds a claim false. -/
structure Test.Failure where
  tester : Tester
  claim : Claim
  values : Array Value
  /-- It only found no witness among a few small values, so the claim is most likely true. -/
  isGuess : Bool := false

/--
The types to try for the statement's type variables, of those that the imports have. Between them
they lack what a class does not promise: subtraction, infinity, a total order, commutativity, and
cancellation.
-/
def carriersFor (statement : Expr) : TermElabM (List Expr) := withLCtx {} #[] do
  let opened := atSmallestUniverses statement
  let isGeneric :=
    (opened.find? fun part => part.isForall && part.bindingDomain! == .sort (.succ .zero)).isSome
  let isConstrained := (opened.find? fun part =>
    part.isForall && part.bindingInfo!.isInstImplicit || part.isConstOf `Set).isSome
  let others := if !(isGeneric && isConstrained) then [] else
    ["Int", "Bool", "Rat", "ZMod 4", "Equiv.Perm (Fin 3)", "Nat × Nat", "Finset (Fin 3)"]
  (mkConst ``Nat :: ·) <$> others.filterMapM fun text =>
    Except.toOption <$> limited { ms := 500 } do
      instantiateMVars <| ← Term.withoutErrToSorry <| Term.withSynthesize do
        Term.elabType (← ofExcept (← parseWith Parser.termParser text))

def findFailure? (statement : Expr) (ms : Nat) (trials : Nat) (carrier := mkConst ``Nat) :
    TermElabM (Option Test.Failure) := do
  if statement.hasMVar || statement.hasSorry then return none
  withLCtx {} #[] do
    let tester ← Tester.new
    let some claim ← tester.claim? statement carrier | return none
    let findings ← tester.test claim trials (some ((← IO.monoMsNow) + ms)) (minimise := true)
    if let some values := findings.counterexample then return some { tester, claim, values }
    unless trials ≥ 1000 do return none
    if let some values ← tester.bySolver? claim ms then return some { tester, claim, values }
    unless findings.undecided > 0 do return none
    let guessed ← tester.test { claim with conclusion := claim.conclusion.hasty } 2000
      (some ((← IO.monoMsNow) + ms / 4)) (minimise := true)
    return guessed.counterexample.map ({ tester, claim, values := ·, isGuess := true })

/-- The values as text, and tactics for the negation whose proofs pass `isSound`. -/
def Test.Failure.explain (failure : Test.Failure) (isSound : Expr → TermElabM Bool) :
    TermElabM Counterexample := withLCtx {} #[] <| withInstancesOf failure.claim.statement do
  let { tester, claim, values, isGuess } := failure
  let closerOf? := closerOf? tester isSound <|
    if isGuess then { ms := 1000, heartbeats := 1500 } else { ms := 1500 }
  let mut (statement, terms, arguments, closers) := (claim.statement, #[], #[], #[])
  for slot in claim.slots do
    statement ← whnfD statement
    let (name, domain) := (statement.bindingName!.eraseMacroScopes, statement.bindingDomain!)
    let mut argument := default
    match slot with
    | .fixed term => argument := term
    | .hypothesis =>
      argument ← mkSorry domain (synthetic := false)
      closers := closers.push (← closerOf? domain)
    | _ =>
      -- A function that a relation has computed gets its term from the derivation.
      let type := claim.types[terms.size]!.instantiateRev terms
      let term ← tester.reify type values[terms.size]! <|> mkFreshExprMVar type
      terms := terms.push term
      argument ←
        if slot matches .predicate then asSet domain (← plainPredicate term) else pure term
    arguments := arguments.push (slot, name, argument)
    statement ← Core.betaReduce (statement.bindingBody!.instantiate1 argument)
  let mut (words, shown, pending) := (#[], #[], closers.toList)
  for (slot, name, argument) in arguments do
    let argument ← instantiateMVars argument
    if slot matches .hypothesis then
      let closer := pending.head!.getD "decide"
      words := words.push s!"(by {closer})"
      pending := pending.tail
    else if slot matches .fixed _ && !(← isType argument) then words := words.push "inferInstance"
    else
      words := words.push (← argumentText argument)
      unless argument.hasMVar do shown := shown.push (name, ← valueText argument)
  statement ← Core.betaReduce (← instantiateMVars statement)
  let closer? ← if closers.all (·.isSome) then closerOf? (mkNot statement) else pure none
  let use := if words.isEmpty then "claim" else s!"(@claim {" ".intercalate words.toList})"
  let values := shown.mapIdx fun index (name, text) =>
    let isShadowed := (shown.extract (index + 1)).any (·.1 == name)
    (if isShadowed then s!"{name}✝{index}" else toString name, text)
  return { values, isApproximate := claim.isApproximate, sides := ← sidesOf tester statement
           script := closer?.map (s!"intro claim\nexact absurd {use} (by {·})") }

/-- The statement's hypotheses contradict each other, and it does not say so itself. -/
def isVacuous (document : Document) (index : Nat) (statement : Expr) :
    TermElabM Bool := withLCtx {} #[] do
  let some absurdity ← forallTelescope statement fun binders conclusion => do
      let assumes ← binders.anyM fun binder =>
        isProof binder <&&> return (← isClass? (← inferType binder)).isNone
      if !assumes || conclusion.cleanupAnnotations.isFalse then return none
      some <$> mkForallFVars binders (mkConst ``False)
    | return false
  if (← (← Tester.new).judge absurdity) matches .false then return false
  let definitions ← (← ownDefinitions #[absurdity]).mapM (shortName ·)
  ["omega", "simp_all", s!"grind [{", ".intercalate definitions.toList}]"].anyM fun tactic => do
    let check := checkedAssumptions document index {} absurdity s!"intros\n{tactic}"
    return (← limited { ms := 1000, heartbeats := 2000 } check).toOption.any (·.sorries.isEmpty)

end Sidelemma
