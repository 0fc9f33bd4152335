import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-! Mathlib's normal forms, as steps after which another tactic can finish. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- Where a tactic should work, to reach each part that passes the test; none if no part does. -/
def location? (goal : GoalInfo) (test : Expr → Bool) : MetaM (Option String) := do
  let has (term : Expr) := (term.find? test).isSome
  let facts ← (← namedFacts).filterM fun decl => has <$> instantiateMVars decl.type
  return match facts.toList, has goal.target with
    | [], false => none
    | [], true => some ""
    | [only], false => some s!" at {only.userName}"
    | _, _ => some " at *"

/-- It makes its move at the place of the parts that pass the test. -/
def wherever (name : String) (test : Expr → Bool) (move : GoalInfo → String → SearchM Move) :
    Rule where
  name := name
  phase := .safe
  suits goal := goal.terms.any fun term => (term.find? test).isSome
  cost := .moderate
  moves goal := do (← location? goal test).toArray.mapM (move goal)

/-- `simp` would often undo the tactic. -/
private def normalForm (name tactic : String) (test : Expr → Bool) : Rule :=
  { wherever name test move with needs := [.tactic tactic] }
where move (_ : GoalInfo) (place : String) : SearchM Move :=
  pure { call := s!"{tactic}{place}", isSimplified := true }

private def isOperation (term : Expr) : Bool :=
  [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HPow.hPow].any (term.isAppOfArity · 6)

private def isNaturalDifference (term : Expr) : Bool :=
  term.isAppOfArity ``HSub.hSub 6 && term.getAppArgs[0]!.isConstOf ``Nat

private def isCast (term : Expr) : Bool :=
  [``Nat.cast, ``Int.cast, `Rat.cast].any (term.isAppOfArity · 3)

/-- A product or power with a sum in it, which `ring_nf` would multiply out. -/
private def isUnexpanded (term : Expr) : Bool :=
  [``HMul.hMul, ``HPow.hPow].any (term.isAppOfArity · 6) &&
    [term.appArg!, term.appFn!.appArg!].any fun operand =>
      operand.hasFVar && [``HAdd.hAdd, ``HSub.hSub].any operand.isAppOf

/-- Such as `2 + 3`, `√4` or `Nat.sqrt 196`. -/
private def isOfNumerals (term : Expr) : Bool :=
  let isCall := term.isApp && term.appFn!.isConst && term.appArg!.nat?.isSome
  (isOperation term || isCall) && !term.hasFVar && !term.hasLooseBVars

def numerals : Rule := normalForm "numerals" "norm_num" isOfNumerals

/-- A hypothesis `∀ x, f x = …` is used as the definition of `f`. -/
def givenFunctions : Rule where
  name := "given_functions"
  phase := .safe
  needs := [.tactic "norm_num"]
  suits goal := (goal.terms.extract 1).any (defined? · |>.isSome)
  cost := .moderate
  moves goal := do
    let given := (← namedFacts).filter (defined? ·.type |>.isSome)
    let isUse (part : Expr) := given.any (defined? ·.type == some part)
    let uses := (← namedFacts).filter fun decl =>
      (defined? decl.type).isNone && (decl.type.find? isUse).isSome
    let inTarget := if (goal.target.find? isUse).isSome then #["⊢"] else #[]
    if uses.isEmpty && inTarget.isEmpty then return #[]
    let places := if uses.isEmpty then #[] else uses.map (toString ·.userName) ++ inTarget
    let call : Call := {
      head := "norm_num", arguments := given.map (toString ·.userName)
      location := " ".intercalate places.toList }
    return #[{ call, isSimplified := true, isPlanned := true }]
where defined? (claim : Expr) : Option Expr := do
  let .forallE _ _ body _ := claim | none
  let (_, .app function (.bvar 0), value) ← body.eq? | none
  guard (function.isFVar && !function.occurs value)
  return function

def expand : Rule := { normalForm "expand" "ring_nf" isUnexpanded with
  moves := fun goal => do
    let some place ← location? goal isOperation | return #[]
    let call : Call := s!"ring_nf{place}"
    let step : Move := { call, isSimplified := true }
    return if !(goal.mentions [``HMod.hMod, ``Dvd.dvd] || goal.terms.any truncates) then #[step]
      else #[{ call := after #[call.head] "omega", phase := some .closer }, step] }
where truncates (term : Expr) := (term.find? isNaturalDifference).isSome

def pushCasts : Rule := normalForm "push_casts" "push_cast" fun term =>
  isCast term && isOperation term.appArg!

def pullCasts : Rule := normalForm "pull_casts" "norm_cast" isCast

/-- A whole number that is compared with a fraction is compared with its floor or its ceiling. -/
def wholeBounds : Rule := { wherever "whole_bounds" isBound move with
  needs := [.constant `Nat.lt_ceil, .tactic "norm_num"] }
where
  isBound (term : Expr) := (constraint? term).any fun { left, right, relation, .. } =>
    relation matches .lt | .le && [(left, right), (right, left)].any fun (number, bound) =>
      isCast number && !bound.hasFVar && !bound.hasLooseBVars
  move (_ : GoalInfo) (place : String) : SearchM Move :=
    let laws := #["← Nat.lt_ceil", "← Nat.ceil_le", "← Nat.floor_lt", "← Nat.le_floor_iff",
      "← Int.lt_ceil", "← Int.ceil_le", "← Int.floor_lt", "← Int.le_floor"]
    let call : Call := { head := "simp", options := "(disch := norm_num) only", arguments := laws }
    pure { call := after #[s!"{call.text}{place}"] s!"norm_num{place}" }

/-- A claim about whole numbers is restated in the field in which the hypotheses speak of them. -/
def liftCasts : Rule where
  name := "lift_casts"
  phase := .safe
  needs := [.tactic "qify"]
  suits goal := (constraint? goal.target).any (isWholeNumberType ·.type) &&
    goal.mentions [``Nat.cast, ``Int.cast] && goal.mentions [`Rat, `Real]
  cost := .moderate
  moves goal := return #[
    { call := if goal.mentions [`Real] then "rify" else "qify", isSimplified := true }]

/-- An older Mathlib has only the second spelling, and a newer one warns of it. -/
def pushNegations : Rule := { normalForm "push_negations" "push_neg" isNegation with
  needs := [.tactic "by_contra!"]
  moves := fun goal => return (← location? goal isNegation).toArray.map fun place =>
    { call := s!"push Not{place}", otherwise := [s!"push_neg{place}"], isSimplified := true } }
where isNegation (term : Expr) :=
  term.not?.any fun claim => claim.isForall || [``Exists, ``And, ``Or].any claim.isAppOf

/-- Linear arithmetic knows remainders, and does not look inside a congruence. -/
def congruences : Rule := { normalForm "congruences" "simp" isCongruence with
  needs := [.constant `Nat.ModEq]
  moves := fun goal => do
    let arguments := (#[`Nat.ModEq, `Int.ModEq].filter goal.constants.contains).map toString
    let call : Call := { head := "simp only", arguments }
    return (← location? goal isCongruence).toArray.map ({ call := s!"{call.text}{·}" }) }
where isCongruence (term : Expr) := [`Nat.ModEq, `Int.ModEq].any term.isAppOf

/-- `field_simp` shows by `positivity` that a denominator is not zero, and `grind` sees further. -/
def clearDenominators : Rule := { normalForm "denominators" "field_simp" divides with
  moves := fun goal => do
    let some place ← location? goal divides | return #[]
    let step (head : String) : Move := { call := s!"{head}{place}", isSimplified := true }
    return #[step "field_simp",
      { step "field_simp (disch := first | positivity | grind)" with
        traits := ["discharger"], cost := some .slow }] }
where divides (term : Expr) := (denominator? term).any (·.hasFVar)

/-- Among the integers a difference is a polynomial, and a product of facts can be written down. -/
def toIntegers : Rule := { normalForm "integers" "zify" isNatural with
  moves := fun goal => do
    unless goal.terms.any hasProduct do return #[]
    let differences := (← partsOf goal).filter isNaturalDifference
    let arguments ← (← best 4 differences).filterMapM fun part => do
      let claim := s!"{← termText part.appArg!} ≤ {← termText part.appFn!.appArg!}"
      let proofs := ["omega", "nlinarith"].map (s!"show {claim} by {·}")
      proofs.findM? (runs goal s!"have := {·}" .quick)
    let call : Call := { head := "zify", arguments }
    return #[{ call := s!"{call.text} at *", isSimplified := true }] }
where isNatural (term : Expr) := isOperation term && term.getAppArgs[0]!.isConstOf ``Nat

def byContradiction : Rule where
  name := "contradiction"
  phase := .safe
  needs := [.tactic "by_contra!"]
  suits goal := ![``False, ``Not, ``Ne, ``And, ``Iff].any goal.target.isAppOf
  moves goal := do
    -- Denying a lower bound on a natural number leaves finitely many values.
    let isBound := (constraint? goal.target).any fun claim =>
      claim.isOrder && claim.left.nat?.isSome && claim.right.isFVar && claim.type.isConstOf ``Nat
    return #[{ call := s!"by_contra! {← newHypothesisName}", traits := flags [("bound", isBound)] }]

end Sidelemma.Rules
