import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Mathlib.Limits
import Sidelemma.Rules.Subjects

/-! Sums, products and factorials: by induction with their step lemmas, or by computing them. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The operator, the set and the function of a sum or a product. -/
def bigOperation? (term : Expr) : Option (Name × Expr × Expr) := do
  let operator ← [`Finset.sum, `Finset.prod].find? (term.isAppOfArity · 5)
  return (operator, term.appFn!.appArg!, term.appArg!)

private def isSuccessor (term : Expr) : Bool :=
  term.isAppOfArity ``HAdd.hAdd 6 && term.appArg!.nat?.isSome && term.hasFVar

/-- The lemma that splits off the last term. -/
private def stepLemma? (term : Expr) : Option String := do
  if term.isAppOfArity `Nat.factorial 1 && isSuccessor term.appArg! then return "Nat.factorial_succ"
  let (operator, range, _) ← bigOperation? term
  guard (range.isApp && isSuccessor range.appArg!)
  match ← range.getAppFn.constName? with
  | `Finset.range => s!"{operator}_range_succ"
  | `Finset.Icc => s!"{operator}_Icc_succ_top (by omega)"
  | `Finset.Ico => s!"{operator}_Ico_succ_top (by omega)"
  | _ => none

/-- Only until the target meets the induction hypothesis, so once for each such operator. -/
def lastTerm : Rule where
  name := "last_term"
  phase := .safe
  needs := [.constant `Finset.sum_range_succ]
  suits goal := (goal.target.find? (stepLemma? · |>.isSome)).isSome
  moves goal := do
    let unmatched := (← subterms goal.target).filter fun part =>
      !(goal.terms.extract 1).any part.occurs
    let arguments := unmatched.filterMap stepLemma?
    if arguments.isEmpty then return #[]
    let equations ← (← namedFacts).filterM fun decl =>
      return (← instantiateMVars decl.type).eq?.any (bigOperation? ·.2.1 |>.isSome)
    let call : Call := { head := "rw", arguments }
    return #[{
      call := { call with arguments := arguments ++ equations.map (toString ·.userName) }
      otherwise := [call], isSimplified := true, kind := .simplify
      phase := if goal.inInduction then some .normalise else none }]

private def isNextPower (term : Expr) : Bool :=
  term.isAppOfArity ``HPow.hPow 6 && isSuccessor term.appArg!

/-- Arithmetic takes `2 ^ (n + 1)` and `2 ^ n` for unrelated numbers. -/
def lastFactor : Rule where
  name := "last_factor"
  phase := .closer
  needs := [.constant `pow_succ, .tactic "nlinarith"]
  suits goal := goal.inInduction && (constraint? goal.target).isSome &&
    (goal.target.find? isNextPower).isSome
  cost := .slow
  moves _ :=
    let ending (tactic : String) := after #["simp only [pow_succ] at *"] tactic
    return #[{ call := ending "omega", otherwise := [ending "nlinarith"] }]

/-- The variable is the length of a sum or product, a factorial's argument or an exponent. -/
def countsSteps (goal : GoalInfo) (x : Expr) : Bool :=
  goal.terms.any fun term => Option.isSome <| term.find? fun part =>
    part.isApp && x.occurs part.appArg! &&
      ([`Finset.range, `Finset.Icc, `Finset.Ico, `Nat.factorial].any part.isAppOf ||
        part.isAppOfArity ``HPow.hPow 6)

/-- It starts at the variable's lower bound, if a hypothesis gives one. -/
def countingInduction : Rule where
  name := "counting_induction"
  phase := .safe
  needs := [.constant `Nat.le_induction, .constant `Finset.sum_range_succ]
  suits goal := !goal.inInduction && goal.mentions [``Nat]
  moves goal := do
    let counters := (← subjectsOf goal).filter fun subject =>
      subject.info.name == ``Nat && countsSteps goal subject.decl.toExpr
    counters.mapIdxM fun rank { decl, .. } => do
      let bound? ← (← namedFacts).findM? fun fact =>
        return (constraint? (← instantiateMVars fact.type)).any fun claim =>
          claim.isOrder && claim.right == decl.toExpr && !decl.toExpr.occurs claim.left
      let from_ := bound?.elim "" (s!", {·.userName} using Nat.le_induction")
      return { call := { head := s!"induction {decl.userName}{from_}", hasAlternatives := true }
               kind := .induction decl.userName, rank }

/-- A number that `norm_num` does not compute by itself. -/
private def isComputation (term : Expr) : MetaM Bool :=
  pure (term.isApp && !term.hasFVar &&
    [`Finset.sum, `Finset.prod, `Finset.card, `Nat.factorial, `Nat.choose].any term.isAppOf) <&&>
    isWholeNumberType <$> inferType term

def evaluate : Rule where
  name := "evaluate"
  phase := .safe
  needs := [.constant `Finset]
  suits goal := goal.target.hasFVar &&
    goal.mentions [`Finset.sum, `Finset.prod, `Finset.card, `Nat.factorial, `Nat.choose]
  cost := .heavy
  moves goal := do
    let some term ← (← partsOf goal).findM? (isComputation ·) | return #[]
    let tester := (← read).explorer.tester
    let value ← tester.machine.run (← tester.machine.translate term) [] evaluationFuel
    let (some _, some text) := (value.hash?, ← faithfulText? term) | return #[]
    let claim := s!"{text} = {← termText (← tester.reify (← inferType term) value)}"
    return #[{ call := s!"simp only [show {claim} by decide +kernel] at *" }]

end Sidelemma.Rules
