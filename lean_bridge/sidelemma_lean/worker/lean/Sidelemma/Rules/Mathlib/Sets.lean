import Sidelemma.Analysis.Numeric
import Sidelemma.Rules.Kit
import Sidelemma.Rules.Mathlib.Limits

/-! Sets and finite sets, by their members. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def sameMembers : Rule where
  name := "members"
  phase := .safe
  needs := [.constant `Set.ext]
  suits goal := goal.target.eq?.any fun (type, _) => [`Set, `Finset].any type.isAppOf
  moves goal := do
    let some (type, _) := goal.target.eq? | return #[]
    let name := spaced (← freshNames #[(type.appArg!, .anonymous)])
    return #[{ call := s!"ext {name}" }]

/-- The whole numbers near zero that have the property, if testing can tell. -/
private def membersOf? (type property : Expr) : SearchM (Option (Array Int)) := do
  let (most, isNatural) := (largestBound, type.isConstOf ``Nat)
  let values := (Array.range most).map (Int.subNatNat · (if isNatural then 0 else most / 2))
  if Analysis.hasSpecial property then
    return values.filterM fun n => Analysis.holds? property [.ofInt n]
  let tester := (← read).explorer.tester
  let some claim ← tester.claim? (.forallE `n type property .default) | return none
  OptionT.run <| values.filterM fun n => do
    tester.machine.fuel.set evaluationFuel
    let scope := [if isNatural then .nat n.toNat else .ofInt n]
    let holds (formula : Test.Formula) : OptionT SearchM Bool :=
      OptionT.mk (formula.holds? tester.machine claim.predicates scope : BaseIO _)
    notM (claim.hypotheses.allM holds) <||> holds claim.conclusion

/-- A finite set that is given by a condition is listed. It remains to show that none is missing. -/
def listMembers : Rule where
  name := "list_members"
  phase := .normalise
  needs := [.constant `Finset.ext]
  suits goal := goal.mentions [``Iff] &&
    goal.target.getUsedConstants.any [`Finset.card, `Finset.sum, `Finset.prod].contains
  cost := .heavy
  moves _ := do
    (← namedFacts).filterMapM fun decl => do
      let .forallE _ type body _ ← instantiateMVars decl.type | return none
      let some (member, property) := body.iff? | return none
      let_expr Membership.mem _ _ _ set element := member | return none
      unless set.isFVar && element.isBVar && isWholeNumberType type && !property.hasFVar do
        return none
      let some members ← membersOf? type property | return none
      if members.size > mostValues then return none
      let listed := if members.isEmpty then "∅"
        else s!"\{{", ".intercalate (members.toList.map toString)}}"
      let (name, x) := (← newHypothesisName, spaced (← freshNames #[(type, .anonymous)]))
      let lines := #[s!"suffices {name} : {← termText set} = {listed} by rw [{name}]; decide",
        s!"ext {x}"]
      let opened := s!"simp only [{decl.userName}, Finset.mem_insert, Finset.mem_singleton]"
      let each := " | ".intercalate (members.toList.map fun _ => "rfl")
      let checked := after (lines.push opened) s!"refine ⟨?_, by rintro ({each}) <;> decide⟩"
      return some { call := checked, otherwise := [after lines opened], kind := .simplify }

end Sidelemma.Rules
