import Sidelemma.Analysis.Atoms
import Sidelemma.Analysis.Convergence

/-!
Proofs of claims about particular real numbers, sequences and functions. Floating point chooses the
witnesses, and Mathlib's tactics prove what is left when the quantifiers are gone.
-/
open Lean Elab Meta

namespace Sidelemma.Analysis

/-- A term from its text, where one of this type is expected. None if the imports cannot say it. -/
def termOf? (type : Expr) (text : String) : TermElabM (Option Expr) :=
  Except.toOption <$> limited { ms := 500 } do
    instantiateMVars <| ← Term.withoutErrToSorry <| Term.withSynthesize do
      Term.elabTermEnsuringType (← ofExcept (← parseWith Parser.termParser text)) type

/-- With the user's own definitions written out. -/
def unfolded (claim : Expr) : MetaM Expr := do
  let env ← getEnv
  let definitions := (← ownDefinitions #[claim]).filter (!isRecursive env ·)
  Core.betaReduce (← deltaExpand claim definitions.contains)

structure Prover where
  /-- The false theorem may be a `simp` lemma itself, so a proof must pass this. -/
  isSound : Expr → TermElabM Bool
  /-- On the monotonic clock. -/
  deadline : Nat

private def Prover.first? (prover : Prover) (claim : Expr) (tactics : List String) :
    TermElabM (Option String) := do
  let found? ← tactics.findM? fun tactic => do
    if prover.deadline < (← IO.monoMsNow) then return false
    (← proofBy? tactic claim).elim (pure false) prover.isSound
  return found?.map (s!"by {·}")

/-- What `norm_num` leaves of the claim, as a term that arithmetic can finish with some facts. -/
private def Prover.byFacts? (prover : Prover) (claim : Expr) : TermElabM (Option String) := do
  let denial := if claim.isAppOf ``Not || claim.isAppOf ``Ne then "intro h" else "by_contra h"
  [s!"{denial}; norm_num at h", denial].findSomeM? fun opening => do
    let .ok (facts : AtomFacts) ← limited { ms := prover.deadline - (← IO.monoMsNow) } do
      let [goal] ← runTactic {} (← mkFreshExprSyntheticOpaqueMVar claim).mvarId! opening | failure
      goal.withContext do atomFacts (← goalTerms goal)
      | return none
    let using_ (tactic : String) (facts : Array ProvedClaim) :=
      s!"{opening}; {tactic} [{", ".intercalate (facts.map (·.proof)).toList}]"
    prover.first? claim
      [using_ "linarith" facts.defining, using_ "linarith" facts.all, using_ "nlinarith" facts.all]

private def Prover.byTactic? (prover : Prover) (claim : Expr) : TermElabM (Option String) := do
  let tactics := ["norm_num", "simp", "positivity", "linarith", "omega", "simp_all", "grind"]
  let plain? ← prover.first? claim (if claim.hasFVar then tactics else tactics.take 3)
  if plain?.isSome || !hasSpecial claim then pure plain? else prover.byFacts? claim

/-- For `Tendsto`, or its negation if the function has another limit. -/
private def Prover.byLimit? (prover : Prover) (claim : Expr) : TermElabM (Option String) := do
  let some limit ← limit? (claim.not?.getD claim) | return none
  let proof := s!"(show {← textOf limit.claim} from {limit.proof})"
  prover.first? claim <| if claim.not?.isNone then [s!"convert {proof} using 2 <;> norm_num"]
    else [s!"exact fun h => absurd (tendsto_nhds_unique h {proof}) (by norm_num)"]

/-- For the user's own definition of a limit. -/
private def Prover.byOwnLimit? (prover : Prover) (claim : Expr) : TermElabM (Option String) := do
  let (name, #[sequence, centre]) := claim.getAppFnArgs | return none
  unless isUsersOwn (← getEnv) name do return none
  let some rule ← asFilters? name | return none
  let text := s!"Filter.Tendsto (α := ℕ) (β := ℝ) ({← textOf sequence}) Filter.atTop \
    (nhds ({← textOf centre}))"
  let some translated ← termOf? (.sort .zero) text | return none
  return (← prover.byLimit? translated).map (s!"(({rule}) _ _).2 ({·})")

/-- Small numbers, and numbers that depend on the variables in sight. -/
private def witnesses (type : Expr) : MetaM (List String) := do
  let names := ((← hypotheses).filter (·.type == type)).toList.reverse.map (toString ·.userName)
  if isWholeNumberType type then
    return ["0", "1"] ++ names.flatMap fun n => [n, s!"{n} + 1", s!"2 * {n}", s!"2 * {n} + 1"]
  return ["1", "0", "1 / 2", "-1", "2"] ++
    names.flatMap fun x => [x, s!"{x} / 2", s!"-{x} / 2", s!"{x} + 1"]

/-- For `¬ ∀ n ≥ N, …`, where no one `n` will do: an even and an odd one contradict each other. -/
private def Prover.byParity? (prover : Prover) (claim : Expr) : TermElabM (Option String) := do
  let some last := ((← hypotheses).filter (·.type.isConstOf ``Nat)).back? | return none
  let n := last.userName
  prover.first? claim [s!"intro h; have even := h (2 * {n}) (by omega); \
    have odd := h (2 * {n} + 1) (by omega); norm_num [pow_succ] at even odd <;> grind"]

/-- Whether it fails for some values of the variables in sight. -/
private def seemsFalse (claim : Expr) : MetaM Bool := do
  let closed ← mkForallFVars ((← hypotheses).map (·.toExpr)) claim
  return holds? (← unfolded closed) == some false

/-- A term that proves the claim, where that claim is expected. -/
partial def Prover.proof? (prover : Prover) (claim : Expr) : TermElabM (Option String) :=
  OptionT.run do
  guard ((← IO.monoMsNow) < prover.deadline && !(← seemsFalse claim))
  let of (part : Expr) : OptionT TermElabM String := OptionT.mk (prover.proof? part)
  let forAll (name : Name) (domain : Expr) (body : Expr → Expr) : OptionT TermElabM String := do
    let name ← freshName (← getLCtx).usesUserName domain name
    withLocalDeclD name domain fun x => return s!"fun {name} => {← of (body x)}"
  let forSome (domain : Expr) (body : Expr → Expr) : OptionT TermElabM String := do
    if ← isProp domain then return s!"⟨{← of domain}, {← of (body (← mkSorry domain false))}⟩"
    (← witnesses domain).firstM fun text => do
      return s!"⟨{text}, {← of (body (← OptionT.mk (termOf? domain text)))}⟩"
  if let some (proof : String) ← liftM (m := TermElabM) (prover.byOwnLimit? claim) then
    return proof
  let claim := (← unfolded claim).cleanupAnnotations
  if let some (proof : String) ← liftM (m := TermElabM) (prover.byLimit? claim) then
    return proof
  if let .forallE name domain body _ := claim then return ← forAll name domain body.instantiate1
  if let some (domain, predicate) := claim.app2? ``Exists then
    return ← forSome domain (predicate.beta #[·])
  if let some (a, b) := claim.and? then return s!"⟨{← of a}, {← of b}⟩"
  if let some (a, b) := claim.app2? ``Or then
    return ← (s!".inl ({·})") <$> of a <|> (s!".inr ({·})") <$> of b
  let some denied := claim.not? | OptionT.mk (prover.byTactic? claim)
  if let .forallE _ domain body _ := denied then
    return ← (s!"not_forall.2 {·}") <$> forSome domain (mkNot <| body.instantiate1 ·) <|>
      (guard (domain.isConstOf ``Nat) *> OptionT.mk (prover.byParity? claim))
  if let some (domain, predicate@(.lam name ..)) := denied.app2? ``Exists then
    return s!"not_exists.2 {← forAll name domain (mkNot <| predicate.beta #[·])}"
  if let some (a, b) := denied.and? then
    return ← (s!"not_and.2 {·}") <$> forAll `h a (fun _ => mkNot b) <|>
      (s!"not_and_of_not_left _ ({·})") <$> of (mkNot a)
  if let some (a, b) := denied.app2? ``Or then
    return s!"not_or.2 ⟨{← of (mkNot a)}, {← of (mkNot b)}⟩"
  if (tendsto? denied).isSome then
    let some law ← opened? `Metric.tendsto_atTop | failure
    guard (← isDefEq law.conclusion.appFn!.appArg! denied)
    discard (law.arguments?.run' {})
    let spelt ← instantiateMVars law.conclusion.appArg!
    return s!"Metric.tendsto_atTop.not.2 ({← of (mkNot spelt)})"
  OptionT.mk (prover.byTactic? claim)

end Sidelemma.Analysis
