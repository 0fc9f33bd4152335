import Sidelemma.Rules.Logic

/-! Universal hypotheses that have no pattern to match, used at values that are chosen for them. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- A few values determine a polynomial, and a few steps take a recurrence to the terms in sight. -/
def atNumerals : Rule where
  name := "at_numerals"
  phase := .closer
  needs := [.tactic "norm_num"]
  suits goal := (goal.terms.extract 1).any (·.isForall)
  cost := .heavy
  wantsSimplified := true
  moves _ := do
    let instances ← (← namedFacts).flatMapM fun decl => do
      let .forallE _ (.const type _) body .default ← instantiateMVars decl.type | return #[]
      unless [``Nat, ``Int, `Rat, `Real, `Complex].contains type do return #[]
      let points :=
        if body.isForall && body.bindingDomain!.isConstOf type then
          #["0 0", "0 1", "1 0", "1 1", "1 2", "2 1"]
        else if type == ``Nat then (Array.range 10).map toString
        else #["0", "1", "2", "(-1)", "(-2)", "4"]
      return points.map (s!"{decl.userName} {·}")
    if instances.isEmpty then return #[]
    let first ← best 4 instances
    let names ← newHypothesisNames first.size
    let lines := (names.zip first).map fun (name, fact) => s!"have {name} := {fact}"
    return #[{ call := grind instances },
      { call := after lines s!"norm_num at {spaced names}", phase := some .safe
        isSimplified := true }]

end Sidelemma.Rules
