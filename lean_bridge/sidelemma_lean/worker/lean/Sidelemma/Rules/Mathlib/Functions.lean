import Sidelemma.Analysis.Laws
import Sidelemma.Rules.Mathlib.NormalForms

/-! Normal forms for logarithms, powers, roots, angles and complex numbers. -/
open Lean Meta Sidelemma.Search Sidelemma.Analysis

namespace Sidelemma.Rules

/-- Those of the laws that the imports have. -/
def lawNames (laws : List Name) : MetaM (Array String) := do
  (laws.toArray.filter (← getEnv).contains).mapM shortName

/-- It rewrites with the laws, and with `more`, wherever a part passes the test. -/
private def rewriting (name : String) (test : Expr → Bool) (laws : List Name)
    (more : GoalInfo → SearchM (Array String) := fun _ => pure #[]) : Rule :=
  { wherever name test move with
    needs := [.constant laws.head!, .tactic "positivity", .tactic "linarith"], cost := .slow }
where move (goal : GoalInfo) (place : String) : SearchM Move := do
  let call : Call := {
    head := "simp", options := "(disch := first | positivity | linarith) only"
    arguments := (← lawNames laws) ++ (← more goal), location := dropStart place 4 }
  return { call, isSimplified := true, isPlanned := true }

private partial def primePowers (n : Nat) (prime := 2) : List (Nat × Nat) :=
  if n ≤ 1 then [] else if n < prime * prime || prime > 1000 then [(n, 1)] else
    let times := ((List.range n.log2).takeWhile fun i => prime ^ (i + 1) ∣ n).length
    (if times == 0 then [] else [(prime, times)]) ++ primePowers (n / prime ^ times) (prime + 1)

/-- All that stands in the arguments of these functions. A law may lay any of it bare. -/
private def partsUnder (heads : List Name) (goal : GoalInfo) : SearchM (Array Expr) := do
  allSubterms (((← partsOf goal).filter fun part => heads.any part.isAppOf).flatMap (·.getAppArgs))

private def numeralsUnder (heads : List Name) (goal : GoalInfo) : SearchM (Array Nat) := do
  return (← partsUnder heads goal).filterMap fun part =>
    part.nat?.filter fun _ => part.isAppOf ``OfNat.ofNat && (part.getArg! 0).isConstOf `Real

/-- Rules that factor each numeral under these functions, for `function` to be taken apart. -/
private def factoring (function : String) (heads : List Name) (goal : GoalInfo) :
    SearchM (Array String) := do
  return (← numeralsUnder heads goal).filterMap fun n =>
    let factors := (primePowers n).map fun (p, k) => if k == 1 then s!"{p}" else s!"{p} ^ {k}"
    if n ≤ 1 || factors == [toString n] then none else
      s!"show {function} {n} = {function} ({" * ".intercalate factors}) by norm_num"

private def isCompound (term : Expr) : Bool := !term.isFVar && !term.isBVar

def logarithms : Rule :=
  rewriting "logarithms"
    (fun term =>
      term.isAppOf `Real.logb || term.isAppOfArity `Real.log 1 && isCompound term.appArg!)
    [`Real.log_mul, `Real.logb, `Real.log_div, `Real.log_inv, `Real.log_pow, `Real.log_zpow,
      `Real.log_rpow, `Real.log_sqrt, `Real.log_exp, `Real.log_one, `Nat.cast_ofNat]
    (factoring "Real.log" [`Real.log, `Real.logb])

def exponentials : Rule :=
  rewriting "exponentials"
    (fun term => (isRealPower term || term.isAppOfArity `Real.exp 1) && isCompound term.appArg!)
    [`Real.exp_add, `Real.exp_sub, `Real.exp_neg, `Real.exp_log, `Real.exp_zero, `Real.rpow_add,
      `Real.rpow_sub, `Real.rpow_neg, `Real.rpow_one, `Real.rpow_ofNat, `Real.rpow_natCast,
      `Real.mul_rpow]
    fun goal => do
      let multiples := (← partsUnder [`Real.exp] goal).filterMap fun part => do
        let_expr HMul.hMul _ _ _ _ factor _ := part | none
        factor.nat?
      return multiples.toList.eraseDups.toArray.map fun n =>
        s!"show ∀ x, Real.exp ({n} * x) = Real.exp x ^ {n} by simp [← Real.exp_nat_mul]"

/-- `√(2 ^ 4 * 5)` becomes `4 * √5`, so that few roots are left. -/
def roots : Rule :=
  rewriting "roots" (fun term => term.isAppOfArity `Real.sqrt 1 && isCompound term.appArg!)
    [`Real.sqrt_mul, `Real.sqrt_mul', `Real.sqrt_div', `Real.sqrt_inv, `Real.sqrt_sq,
      `Real.sqrt_sq_eq_abs, `Real.sqrt_one, `Real.sq_sqrt]
    fun goal => do
      return (← numeralsUnder [`Real.sqrt] goal).filterMap fun n =>
        let powers := primePowers n
        let side := powers.foldl (fun side (p, k) => side * p ^ (k / 2)) 1
        let factors := (if side == 1 then [] else [s!"{side} ^ 2"]) ++
          (powers.filter (·.2 % 2 == 1)).map (toString ·.1)
        if n ≤ 1 || factors == [toString n] then none
        else s!"show √{n} = √({" * ".intercalate factors}) by congr 1; norm_num"

/-- A root that stands alone on one side of a comparison goes, also under a quantifier. -/
def squaring : Rule :=
  rewriting "squaring"
    (fun term => (constraint? term).any fun one => [one.left, one.right].any (·.isAppOf `Real.sqrt))
    [`Real.sqrt_le_left, `Real.sqrt_lt', `Real.le_sqrt', `Real.lt_sqrt,
      `Real.sqrt_eq_iff_mul_self_eq_of_pos, `Real.sqrt_eq_iff_eq_sq, ``ge_iff_le, ``gt_iff_lt]

def angles : Rule :=
  rewriting "angles"
    (fun term => term.isAppOf `Real.tan ||
      [`Real.sin, `Real.cos].any (term.isAppOfArity · 1) && isCompound term.appArg!)
    [`Real.sin_add, `Real.cos_add, `Real.sin_sub, `Real.cos_sub, `Real.sin_neg, `Real.cos_neg,
      `Real.sin_two_mul, `Real.cos_two_mul, `Real.sin_three_mul, `Real.cos_three_mul,
      `Real.tan_eq_sin_div_cos, `Real.sin_pi, `Real.cos_pi, `Real.sin_pi_div_two,
      `Real.cos_pi_div_two, `Real.sin_pi_div_three, `Real.cos_pi_div_three, `Real.sin_pi_div_four,
      `Real.cos_pi_div_four, `Real.sin_pi_div_six, `Real.cos_pi_div_six]

/-- Of both sides of a comparison between powers, so that the exponents come down. -/
def takeLogarithms : Rule where
  name := "take_logarithms"
  phase := .safe
  needs := [.constant `Real.log_injOn_pos, .tactic "positivity"]
  suits goal := goal.terms.any fun term => (term.find? isRealPower).isSome ||
    goal.mentions [`Real.log, `Real.logb, `Real.exp]
  cost := .moderate
  moves goal := do
    let hasPower (term : Expr) :=
      (term.find? fun part => isRealPower part || part.isAppOf `Real.exp).isSome
    let isReal (claim : Expr) := (constraint? claim).any (·.type.isConstOf `Real)
    let given := (← namedFacts).filterMap fun decl =>
      if isReal decl.type && decl.type.isEq && hasPower decl.type then
        some s!"replace {decl.userName} := congrArg Real.log {decl.userName}" else none
    let signs := "(by positivity) (by positivity)"
    let wanted? := (constraint? goal.target).bind fun claim => match claim.relation with
      | .eq => some "refine Real.log_injOn_pos (Set.mem_Ioi.2 (by positivity)) \
          (Set.mem_Ioi.2 (by positivity)) ?_"
      | .le => some s!"refine (Real.log_le_log_iff {signs}).1 ?_"
      | .lt => some s!"refine (Real.log_lt_log_iff {signs}).1 ?_"
      | .ne => none
    let isTaken (term : Expr) := [`Real.log, `Real.logb].any term.getUsedConstants.contains
    if goal.marks.contains { name := "logarithms" } then return #[]
    let wanted := (wanted?.filter fun _ => isReal goal.target && !isTaken goal.target).toArray
    let steps := (given.back?.toArray.map fun (last : String) => after given.pop last) ++
      wanted.map fun (last : String) => after given last
    return steps.map ({ call := ·, marks := [{ name := "logarithms" }], isSimplified := true })

def complexParts : Rule where
  name := "complex_parts"
  phase := .safe
  needs := [.constant `Complex.ext_iff]
  suits goal := goal.mentions [`Complex] &&
    goal.mentions [`Complex.I, `Complex.re, `Complex.im, `Complex.normSq, `Norm.norm, `starRingEnd]
  cost := .heavy
  moves _ := do
    let arguments ← lawNames [`Complex.ext_iff, `Complex.norm_def, `Complex.normSq_apply,
      `Complex.div_re, `Complex.div_im, `pow_succ]
    return #[{ call := { head := "norm_num", arguments, location := "*" }, isSimplified := true }]

end Sidelemma.Rules
