import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-! Absolute values, minima and maxima, and the shape of an inequality. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The theorem that says which of two things the term is, and when. -/
private def alternatives? (term : Expr) : MetaM (Option String) := do
  match term.getAppFnArgs with
  | (`abs, #[_, _, _, a]) => return s!"abs_cases {← argument a}"
  | (``Max.max, #[_, _, a, b]) => return s!"max_cases {← argument a} {← argument b}"
  | (``Min.min, #[_, _, a, b]) => return s!"min_cases {← argument a} {← argument b}"
  | _ => return none

def absoluteValues : Rule where
  name := "absolute_values"
  phase := .safe
  needs := [.constant `abs_cases, .tactic "linarith"]
  suits goal := goal.mentions [`abs, ``Max.max, ``Min.min]
  cost := .slow
  moves goal := do
    let unsplit := (← partsOf goal).filter fun part =>
      !(goal.terms.extract 1).any (·.eq?.any fun (_, left, right) =>
        left == part && (right.occurs part || right.isAppOf ``Neg.neg))
    let splits ← best 4 (← unsplit.reverse.filterMapM (alternatives? ·))
    let some innermost := splits[0]? | return #[]
    let #[value, sign] ← newHypothesisNames 2 | return #[]
    let pattern := s!"⟨{value}, {sign}⟩"
    return #[
      { call := "linarith", before := splits.map (s!"cases {·}"), phase := some .closer
        otherwise := if goal.mentions [``Int] then ["omega"] else [] },
      { call := s!"rcases {innermost} with {pattern} | {pattern} <;> simp only [{value}] at *"
        kind := if goal.isCalculation then .simplify else .cases, isSimplified := true
        phase := if goal.isCalculation then some .normalise else none }]

def monotonicity : Rule where
  name := "monotonicity"
  phase := .risky
  needs := [.tactic "gcongr"]
  suits goal := [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt, ``Dvd.dvd].any goal.target.isAppOf &&
    goal.target.appArg!.isApp && goal.target.appArg!.getAppFn == goal.target.appFn!.appArg!.getAppFn
  cost := .moderate
  moves _ := return #[{ call := "gcongr" }]

def antisymmetry : Rule where
  name := "antisymmetry"
  phase := .safe
  needs := [.constant `le_antisymm, .constant `Lattice]
  suits goal := goal.target.isEq &&
    goal.mentions [``LE.le, ``Max.max, ``Min.min, `SupSet.sSup, `InfSet.sInf, `iSup, `iInf]
  moves _ := return #[{ call := "apply le_antisymm" }]

end Sidelemma.Rules
