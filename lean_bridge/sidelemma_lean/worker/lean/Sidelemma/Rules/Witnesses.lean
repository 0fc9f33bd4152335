import Sidelemma.Rules.Kit

/-! The witness of an `∃`: among small terms, by testing. `derive` finds one by unification. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- In a case of an induction on a derivation, the number counts steps or fuel. -/
private def isCounting (goal : GoalInfo) : Bool :=
  goal.marks.contains .inverting && goal.target.getAppArgs[0]?.any (·.isConstOf ``Nat)

/-- Where more is never worse, as with fuel or an index, one number serves for all at hand. -/
private def aboveAll? (goal : GoalInfo) : MetaM (Option Expr) := do
  let numbers ← (← variablesOf goal.terms).filterM fun x => return (← inferType x).isConstOf ``Nat
  return numbers[0]?.map ((numbers.extract 1).push (mkNatLit 1) |>.foldl mkNatAdd)

/-- The goal's terms, their successors, small values, and one of its functions at its terms. -/
private def candidates (goal : GoalInfo) (type : Expr) : SearchM (List Expr) := do
  let tester := (← read).explorer.tester
  let parts ←
    goal.terms.foldlM (fun found term => subterms term found) ((← hypotheses).map (·.toExpr))
  let atHand ← parts.filterM fun term => do withReducible (isDefEq (← inferType term) type)
  let built ← (← vocabularyOf (goal.terms.push type)).flatMapM fun symbol => do
    if symbol.output != type || symbol.inputs.size > 2 then return #[]
    let choices ← symbol.inputs.mapM fun input => do
      best 6 (← parts.filterM fun part => return (← inferType part) == input)
    let calls := choices.foldl (init := #[#[]]) fun calls options =>
      calls.flatMap fun call => options.map call.push
    return calls.map symbol.term.beta
  let count := Schedule.widened 60 (← read).seconds
  let values ← if type.hasFVar then pure #[]
    else do (← tester.smallest type count).1.mapM (tester.reify type ·)
  let large ← if type.isConstOf ``Nat then aboveAll? goal else pure none
  let first := if isCounting goal then large.toArray ++ atHand else atHand ++ large.toArray
  let next := if !type.isConstOf ``Nat then #[]
    else (atHand.filter (·.hasFVar)).map (mkNatAdd · (mkNatLit 1))
  return (first.take 6 ++ next.take 3 ++ (← best 4 values) ++ first ++ next ++ built.take count ++
    values).toList.eraseDups

def witness : Rule where
  name := "witness"
  phase := .risky
  suits goal := goal.target.isAppOf ``Exists
  isForced := isCounting
  moves goal := do
    let some (type, predicate) := goal.target.app2? ``Exists | return #[]
    if ← isProp type then return #[{ call := "refine ⟨?_, ?_⟩", traits := ["tested"] }]
    let context := (← hypotheses).map (·.toExpr)
    let mut (tested, untested) := (#[], #[])
    for term in ← candidates goal type do
      let claim ← mkForallFVars context (predicate.beta #[term])
      match ← (← read).explorer.tester.judge claim Schedule.riskTrials with
      | .false => pure ()
      | .plausible (_ + 1) => tested := tested.push term
      | _ => untested := untested.push term
      if isCounting goal && !(tested ++ untested).isEmpty then break
      -- One that passes is nearly always right; a second is kept in case it is easier to prove.
      if tested.size > 1 || untested.size == Schedule.widened 12 (← read).seconds then break
    (tested ++ untested).mapIdxM fun rank term =>
      return { call := s!"refine ⟨{← termText term}, ?_⟩", rank
               isSure := isCounting goal
               traits := flags [("tested", rank < tested.size), ("constant", !term.hasFVar)] }

end Sidelemma.Rules
