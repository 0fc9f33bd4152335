import Sidelemma.Analysis.Bounds

/-!
Arithmetic sees `√t`, `exp t` or `sin t` as an unknown. These are the facts that define and bound
each such term of a goal. A law that the imports lack is left out.
-/
open Lean Elab Meta

namespace Sidelemma.Analysis

/-- Of the laws in one list, only the first that applies is used. -/
private def definingLaws : List (List Name) := [
  [`Real.sq_sqrt, `Real.sqrt_eq_zero_of_nonpos], [`Real.sqrt_pos_of_pos, `Real.sqrt_nonneg],
  [`Real.exp_pos], [`Real.log_pos, `Real.log_nonneg, `Real.log_neg, `Real.log_nonpos],
  [`Real.rpow_pos_of_pos, `Real.rpow_nonneg], [`Real.sin_sq_add_cos_sq],
  [`Real.sin_pos_of_pos_of_lt_pi, `Real.sin_nonneg_of_nonneg_of_le_pi],
  [`Real.cos_nonneg_of_neg_pi_div_two_le_of_le], [`Real.cosh_sq], [`Real.cosh_pos],
  [`Real.pi_pos], [`Complex.I_sq]]

private def boundingLaws : List (List Name) := [
  [`Real.sqrt_lt_sqrt, `Real.sqrt_le_sqrt],
  [`Real.add_one_lt_exp, `Real.add_one_le_exp], [`Real.exp_lt_exp_of_lt, `Real.exp_le_exp_of_le],
  [`Real.log_lt_sub_one_of_pos, `Real.log_le_sub_one_of_pos], [`Real.one_sub_inv_le_log_of_pos],
  [`Real.log_lt_log, `Real.log_le_log],
  [`Real.sin_le_one], [`Real.neg_one_le_sin], [`Real.cos_le_one], [`Real.neg_one_le_cos],
  [`Real.sin_lt, `Real.sin_le], [`Real.one_sub_sq_div_two_le_cos],
  [`Real.pi_gt_d6, `Real.two_le_pi], [`Real.pi_lt_d6, `Real.pi_le_four]]

/-- The law with its special terms matched to these, in order, as far as it has variables left. -/
private def instance? (name : Name) (atoms : List Expr) : FactM (Option ProvedClaim) := do
  let some law ← opened? name | return none
  let mut patterns := (← specialsIn #[law.conclusion]).toList
  for atom in atoms do
    let some pattern ← patterns.findM? fun pattern =>
      pure (pattern.getAppFn == atom.getAppFn) <&&> withReducible (isDefEq pattern atom)
      | return none
    patterns ← (patterns.erase pattern).filterM fun rest => (·.hasMVar) <$> instantiateMVars rest
  let some arguments ← law.arguments? (isStated := true) (mayMultiply := name == `Real.sq_sqrt)
    | return none
  return some ⟨applied (← shortName name) arguments, ← instantiateMVars law.conclusion⟩

/-- A law may compare the atom with another value of the same function. -/
private def instancesOf (laws : List Name) (atom : Expr) (atoms : Array Expr) :
    FactM (Array ProvedClaim) := do
  let env ← getEnv
  let some head := atom.getAppFn.constName? | return #[]
  let laws := laws.filter fun name => (env.find? name).any (·.type.getUsedConstants.contains head)
  let others := atoms.filter fun other => other != atom && other.getAppFn == atom.getAppFn
  (#[[atom]] ++ (others.take 3).map ([atom, ·])).filterMapM fun matched =>
    laws.findSomeM? (instance? · matched)

/-- For a power with the exponent `p / q`: its `q`-th power. -/
private def rootOfPower? (atom : Expr) : FactM (Option ProvedClaim) := OptionT.run do
  guard (isRealPower atom)
  let (base, exponent) := (atom.appFn!.appArg!, atom.appArg!)
  let some size := (value? exponent).filter (· > 0) | failure
  let some q := [2, 3, 4, 5, 6].find? fun q : Nat =>
    compare? (size * q.toFloat) (size * q.toFloat).round == some .eq | failure
  let raised (term : Expr) (n : Nat) := mkAppM ``HPow.hPow #[term, mkNatLit n]
  let claim ← mkEq (← raised atom q) (← raised base (size * q.toFloat).round.toUInt64.toNat)
  let sign ← OptionT.mk (condition? (← mkLE (← mkNumeral (← inferType base) 0) base) true)
  let tactic := s!"rw [← Real.rpow_mul_natCast {enclosed sign}]; norm_num"
  guard (← proofBy? tactic claim).isSome
  return ⟨s!"show {← textOf claim} by {tactic}", claim⟩

structure AtomFacts where
  /-- Equations and signs. -/
  defining : Array ProvedClaim := #[]
  bounding : Array ProvedClaim := #[]

def AtomFacts.all (facts : AtomFacts) : Array ProvedClaim := facts.defining ++ facts.bounding

/-- With more, the linear programs would be too large. -/
private def mostAtoms := 8

/-- For the special terms of a target and its hypotheses; without what those already say. -/
def atomFacts (terms : Array Expr) (withBounds := true) : TermElabM AtomFacts :=
  StateRefT'.run' (s := ({} : Knowledge)) do
  let atoms := (← specialsIn terms).take mostAtoms
  let added (found : Array ProvedClaim) : FactM (Array ProvedClaim) := found.filterM fun fact => do
    if (terms.extract 1).contains fact.claim || (← get).facts.any (·.claim == fact.claim) then
      return false
    modify fun state => { state with facts := state.facts.push fact }
    return true
  let byLaws (table : List (List Name)) (atom : Expr) : FactM (Array ProvedClaim) :=
    table.toArray.flatMapM fun laws => do added (← instancesOf laws atom atoms)
  atoms.foldlM (init := {}) fun facts atom => do
    let defining := (← byLaws definingLaws atom) ++ (← added (← rootOfPower? atom).toArray)
    unless withBounds do return { defining := facts.defining ++ defining }
    let computed ← added (← boundsOf atom (withSeries := !terms.any (·.hasFVar)))
    let bounding ← if computed.size == 2 then pure computed else byLaws boundingLaws atom
    return { defining := facts.defining ++ defining, bounding := facts.bounding ++ bounding }

end Sidelemma.Analysis
