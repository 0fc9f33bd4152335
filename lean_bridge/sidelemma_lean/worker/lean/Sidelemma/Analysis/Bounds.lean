import Sidelemma.Analysis.Laws

/-! Decimal bounds on a root, an exponential or a logarithm that has no variable in it. -/
open Lean Elab Meta

namespace Sidelemma.Analysis

private def decimal (scaled : Float) (places : Nat) : String :=
  let digits := toString (scaled.abs.toUInt64.toNat + 10 ^ places * 10 ^ 20)
  let whole := scaled.abs.toUInt64.toNat / 10 ^ places
  s!"{if scaled < 0 then "-" else ""}{whole}.{dropStart digits (digits.length - places)}"

/-- The nearest decimals that are clearly below and above the value. -/
private def around (value : Float) (places : Nat) : String × String :=
  let scaled := value * (10 ^ places).toFloat
  (decimal (scaled - 0.1).floor places, decimal (scaled + 0.1).ceil places)

private def claimOf (text : String) : TermElabM Expr := do
  instantiateMVars <| ← Term.withoutErrToSorry <| Term.withSynthesize do
    Term.elabType (← ofExcept (← parseWith Parser.termParser text))

/-- The claim as a fact, if the term proves it. -/
private def checked? (claim proof : String) : TermElabM (Option ProvedClaim) := do
  let .ok type ← limited { ms := 500 } (claimOf claim) | return none
  return (← proofBy? s!"exact {proof}" type).map fun _ => ⟨s!"show {claim} from {proof}", type⟩

private def ofRoot (atom : Expr) (value : Float) : FactM (Array ProvedClaim) := do
  let (root, square) := (← textOf atom, ← textOf atom.appArg!)
  -- The bounds of the terms inside it must be finer than its own.
  let (low, high) := around value (if hasSpecial atom.appArg! then 3 else 5)
  let squared := #[
    (s!"{low} < {root}", "Real.lt_sqrt_of_sq_lt", s!"({low} : ℝ) ^ 2 < {square}"),
    (s!"{root} < {high}", "(Real.sqrt_lt' (by norm_num)).2", s!"{square} < ({high} : ℝ) ^ 2")]
  squared.filterMapM fun (claim, law, condition) => do
    let .ok condition ← limited { ms := 500 } (claimOf condition) | return none
    (← condition? condition).bindM fun proof => checked? claim s!"{law} ({proof})"

private def bySeries := "(by norm_num [Finset.sum_range_succ, Nat.factorial])"

/-- A proof that `exp x` is above a number, for `x` of about this size and not negative. -/
private def exponentialAbove (size : Float) : String :=
  let terms := 10 + 3 * size.ceil.toUInt64.toNat
  s!"(Real.sum_le_exp_of_nonneg (by norm_num) {terms}).trans_lt' {bySeries}"

/-- The library bounds the series only up to 1, so a larger exponential is taken as a power. -/
private def exponentialBelow (x : String) (size : Float) : String :=
  let series (x : String) :=
    s!"Real.exp_bound' (x := {x}) (n := 9) (by norm_num) (by norm_num) (by norm_num)"
  let parts := size.ceil.toUInt64.toNat
  if parts ≤ 1 then s!"({series x}).trans_lt {bySeries}" else
    s!"lt_of_eq_of_lt (by rw [← Real.exp_nat_mul]; norm_num) \
      ((pow_le_pow_left₀ (Real.exp_nonneg _) ({series s!"{enclosed x} / {parts}"}) \
      {parts}).trans_lt {bySeries})"

private def ofExponential (atom : Expr) (value : Float) : TermElabM (Array ProvedClaim) := do
  let (text, (low, high)) := (← textOf atom, around value 3)
  #[(s!"{low} < {text}", exponentialAbove value.log),
    (s!"{text} < {high}", exponentialBelow (← textOf atom.appArg!) value.log)].filterMapM
    fun (claim, proof) => checked? claim proof

private def ofLogarithm (atom : Expr) (value : Float) : TermElabM (Array ProvedClaim) := do
  let (text, (low, high)) := (← textOf atom, around value 3)
  let by_ (law proof : String) := s!"(Real.{law} (by norm_num)).2 ({proof})"
  #[(s!"{low} < {text}", by_ "lt_log_iff_exp_lt" (exponentialBelow low value)),
    (s!"{text} < {high}", by_ "log_lt_iff_lt_exp" (exponentialAbove value))].filterMapM
    fun (claim, proof) => checked? claim proof

/-- Summing a series takes a tenth of a second, so that is done only `withSeries`. -/
def boundsOf (atom : Expr) (withSeries : Bool) : FactM (Array ProvedClaim) := do
  let some value := (value? atom).filter (· > 0) | return #[]
  if atom.isAppOf `Real.sqrt then return ← ofRoot atom value
  unless withSeries && atom.isApp && !hasSpecial atom.appArg! do return #[]
  if atom.isAppOf `Real.exp && 1 < value && value < 1e4 then ofExponential atom value
  else if atom.isAppOf `Real.log && value < 9 then ofLogarithm atom value
  else return #[]

end Sidelemma.Analysis
