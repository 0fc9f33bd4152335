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

/-- `grind` knows commutative rings and groups written with `+`, but no group written with `*`. -/
def groups : Rule where
  name := "groups"
  phase := .closer
  needs := [.constant `mul_inv_rev]
  suits goal := goal.mentions [`Group] && goal.mentions [``HMul.hMul, ``Inv.inv]
  cost := .slow
  moves goal := do
    let instances ← hypothesisInstances goal
    let laws := #[#["mul_assoc", "mul_one", "one_mul", "inv_mul_cancel", "mul_inv_cancel"],
      #["mul_inv_rev", "inv_inv", "→ inv_eq_of_mul_eq_one_right"]]
    return (laws.push laws.flatten).mapIdx fun rank some =>
      { call := grind (some ++ instances), rank }

end Sidelemma.Rules
