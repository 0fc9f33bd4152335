import Sidelemma.Analysis.Numeric
import Sidelemma.Rules.Logic
import Sidelemma.Rules.Mathlib.Limits

/-! Universal hypotheses that have no pattern to match, used at values that are chosen for them. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The first numbers of the type that may meet the conditions of a claim about one of them. -/
private def pointsFor (type : Name) (claim : Expr) : Array String :=
  let conditions := (Analysis.conditionsOf claim).1
  let meets (n : Int) := conditions.all (Analysis.holds? · [.ofInt n] != some false)
  let found : Array Int := if type != ``Nat then #[0, 1, 2, -1, -2, 4].filter meets else
    largestBound.fold (init := #[]) fun n _ found =>
      if found.size < 10 && meets n then found.push n else found
  found.map fun n => if n < 0 then s!"({n})" else toString n

/-- A few values determine a polynomial, and a few steps take a recurrence to the terms in sight. -/
def atNumerals : Rule where
  name := "at_numerals"
  phase := .closer
  needs := [.tactic "norm_num"]
  suits goal := (goal.terms.extract 1).any (·.isForall)
  cost := .heavy
  wantsSimplified := true
  moves _ := do
    let byFact ← (← namedFacts).mapM fun decl => do
      let .forallE _ (.const type _) body binder ← instantiateMVars decl.type | return #[]
      unless [``Nat, ``Int, `Rat, `Real, `Complex].contains type do return #[]
      let points :=
        if body.isForall && body.bindingDomain!.isConstOf type then
          #["0 0", "0 1", "1 0", "1 1", "1 2", "2 1"]
        else pointsFor type body
      return points.map (s!"{if binder.isExplicit then "" else "@"}{decl.userName} {·}")
    let instances := byFact.flatten
    if instances.isEmpty then return #[]
    let first ← best 4 ((Array.range 4).flatMap fun place => byFact.filterMap (·[place]?))
    let names ← newHypothesisNames first.size
    let lines := (names.zip first).map fun (name, fact) => s!"have {name} := {fact}"
    return #[{ call := grind instances },
      { call := after lines s!"norm_num at {spaced names}", phase := some .safe
        isSimplified := true }]

end Sidelemma.Rules
