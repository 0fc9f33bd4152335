import Sidelemma.Analysis.Laws

/-! The limit of a function, composed from the limits of its parts. -/
open Lean Elab Meta

namespace Sidelemma.Analysis

/-- The function, the filter of its argument, and that of its values. -/
def tendsto? (claim : Expr) : Option (Expr × Expr × Expr) :=
  match claim.cleanupAnnotations.getAppFnArgs with
  | (`Filter.Tendsto, #[_, _, function, source, limit]) => some (function, source, limit)
  | _ => none

/-- The laws in `Filter.Tendsto` that take the limits of an operator's operands. -/
private def operatorLaws : List (Name × List Name) := [
  (``HAdd.hAdd, [`add, `atTop_add, `add_atTop, `atTop_add_atTop]), (``HSub.hSub, [`sub]),
  (``HMul.hMul, [`mul, `pos_mul_atTop, `atTop_mul_pos, `atTop_mul_atTop₀]),
  (``HDiv.hDiv, [`div_const, `div, `div_atTop, `atTop_div_const]), (``HPow.hPow, [`pow]),
  (``Max.max, [`max]), (``Min.min, [`min])]

private def limitsAtInfinity : List Name := [
  `tendsto_natCast_atTop_atTop, `tendsto_inv_atTop_zero, `Filter.tendsto_neg_atTop_atBot,
  `Filter.tendsto_abs_atTop_atTop, `Filter.tendsto_pow_atTop, `Filter.tendsto_add_atTop_nat,
  `tendsto_pow_atTop_nhds_zero_of_abs_lt_one, `tendsto_pow_atTop_atTop_of_one_lt,
  `Real.tendsto_sqrt_atTop, `Real.tendsto_exp_atTop, `Real.tendsto_exp_atBot,
  `Real.tendsto_log_atTop, `tendsto_rpow_atTop]

private def fits (a b : Expr) : MetaM Bool := withReducibleAndInstances (isDefEq a b)

private def ProvedClaim.limit (fact : ProvedClaim) : Expr := fact.claim.cleanupAnnotations.appArg!

private def tends (proof : String) (function source limit : Expr) : MetaM ProvedClaim :=
  return ⟨proof, ← mkAppM `Filter.Tendsto #[function, source, ← instantiateMVars limit]⟩

private def isAbout (claim function source : Expr) : MetaM Bool := do
  let some (f, l, _) := tendsto? claim | return false
  fits f function <&&> fits l source

private def assumed? (function source : Expr) : MetaM (Option ProvedClaim) := do
  (← hypotheses).findSomeM? fun decl => do
    let claim ← instantiateMVars decl.type
    unless ← isAccessible decl <&&> isAbout claim function source do return none
    return some ⟨toString decl.userName, claim⟩

private def fromLibrary? (function source : Expr) : FactM (Option ProvedClaim) :=
  limitsAtInfinity.findSomeM? fun name => do
    let some law ← opened? name | return none
    unless ← isAbout law.conclusion function source do return none
    let some arguments ← law.arguments? | return none
    let fact ← tends (applied (← shortName name) arguments) function source law.conclusion.appArg!
    return some { fact with proof := s!"show {← textOf fact.claim} from {fact.proof}" }

def funPropWithConditions :=
  "fun_prop (disch := intros; first | positivity | (norm_num; done) | grind)"

private def byContinuity? (function source : Expr) : FactM (Option ProvedClaim) := do
  unless source.isAppOfArity `nhds 3 do return none
  let claim ← mkAppM `ContinuousAt #[function, source.appArg!]
  let some tactic ← ["fun_prop", funPropWithConditions].findM? (Option.isSome <$> proofBy? · claim)
    | return none
  let limit ← mkAppM `nhds #[function.beta #[source.appArg!]]
  tends s!"(show {← textOf claim} by {tactic}).tendsto" function source limit

private def byOperatorLaw? (name : Name) (function source : Expr) (operands : List ProvedClaim) :
    FactM (Option ProvedClaim) := do
  let some law ← opened? (`Filter.Tendsto ++ name) | return none
  let wanted ← (law.binders.map (·.1)).toList.filterM fun binder =>
    return (tendsto? (← inferType binder)).isSome
  let given := wanted.zip operands
  for (binder, fact) in given do
    unless ← fits (← inferType binder) fact.claim do return none
  -- The law of a quotient speaks of `f / g`, which is the function only by definition.
  discard (isAbout law.conclusion function source)
  let some arguments ← law.arguments? (given.map fun (binder, fact) => (binder, fact.proof))
    | return none
  let first := enclosed operands.head!.proof
  tends (applied s!"{first}.{name}" (arguments.erase first)) function source law.conclusion.appArg!

private partial def composed? (function source : Expr) : FactM (Option ProvedClaim) := do
  if let some fact ← assumed? function source then return fact
  let .forallE _ domain _ _ ← whnfR (← inferType function) | return none
  let body := (function.app (.bvar 0)).headBeta
  let limitOf (part : Expr) := composed? (Expr.lam `x domain part .default).eta source
  if !body.hasLooseBVars then
    let proof := s!"tendsto_const_nhds (x := ({← textOf body} : {← showTerm (← inferType body)}))"
    return ← tends proof function source (← mkAppM `nhds #[body])
  if body.isBVar then
    return ← tends s!"Filter.tendsto_id (x := {← textOf source})" function source source
  let laws := (body.getAppFn.constName?.bind (operatorLaws.lookup ·)).getD []
  if !laws.isEmpty && body.getAppNumArgs ≥ 4 then
    let some left ← limitOf body.appFn!.appArg! | return none
    let operands := left :: (← limitOf body.appArg!).toList
    if let some fact ← laws.findSomeM? (byOperatorLaw? · function source operands) then return fact
  -- What is left is a function of one varying argument.
  let #[inner] := body.getAppArgs.filter (·.hasLooseBVars) | return none
  let some inside ← limitOf inner | return none
  let .forallE _ _ type _ ← whnfR (← inferType (inside.claim.getArg! 2)) | return none
  let arguments := body.getAppArgs.map fun part => if part == inner then .bvar 0 else part
  let outer := (Expr.lam `x type (mkAppN body.getAppFn arguments) .default).eta
  let ways : List (Expr → Expr → FactM (Option ProvedClaim)) :=
    [(assumed? · ·), fromLibrary?, byContinuity?]
  let some outside ← ways.findSomeM? (· outer inside.limit) | return none
  let proof :=
    if inner.isBVar then outside.proof
    else s!"{enclosed outside.proof}.comp {enclosed inside.proof}"
  tends proof function source outside.limit

/-- What the function of this `Tendsto` claim tends to. The proof needs its claim as its type. -/
def limit? (claim : Expr) : TermElabM (Option ProvedClaim) := do
  let some (function, source, _) := tendsto? claim | return none
  Option.join <$> Except.toOption <$> limited { ms := 2000 } do
    (composed? (← Core.betaReduce function) source).run' {}

/-- The notion of Mathlib that a definition of this type may be, and the lemmas to show it. -/
private def notionFor? : Expr → Option (String × List String)
  | .forallE _ (.forallE _ domain (.const `Real _) _) (.forallE _ _ (.sort .zero) _) _ =>
    if domain.isConstOf ``Nat then
      some ("Filter.Tendsto s Filter.atTop (nhds a)",
        ["ball", "closedBall"].map (s!"Filter.atTop_basis.tendsto_iff Metric.nhds_basis_{·}"))
    else if domain.isConstOf `Real then
      some ("ContinuousAt s a", ["Metric.continuousAt_iff",
        "ContinuousAt, Metric.nhds_basis_closedBall.tendsto_iff Metric.nhds_basis_closedBall"])
    else none
  | _ => none

/-- A `simp` rule that turns the user's own limit of a sequence, or continuity, into Mathlib's. -/
def asFilters? (definition : Name) : TermElabM (Option String) := do
  let some (notion, laws) := notionFor? (← getConstInfo definition).type | return none
  unless (← getEnv).contains `Metric.nhds_basis_ball do return none
  let name ← shortName definition
  let rules := laws.map (s!"show ∀ s a, {name} s a ↔ {notion} by simp [{name}, {·}, Real.dist_eq]")
  rules.findM? fun rule => Option.isSome <$> proofBy? s!"have := {rule}\ntrivial" (mkConst ``True)

end Sidelemma.Analysis
