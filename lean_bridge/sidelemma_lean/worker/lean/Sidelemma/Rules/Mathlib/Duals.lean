import Sidelemma.Rules.Premises

/-! Known theorems, read in the opposite order. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def orderDual : Rule where
  name := "order_dual"
  phase := .closer
  needs := [.constant `OrderDual]
  suits goal := !goal.isCalculation && goal.mentions [``LE.le, ``LT.lt, `Preorder, `PartialOrder]
  cost := .instant
  wantsIndex _ := true
  moves goal := do
    let ordered ← (← hypotheses).filterM fun decl =>
      pure decl.type.isSort <&&> isAccessible decl <&&> do
        try return (← synthInstance? (← mkAppM ``LE #[decl.toExpr])).isSome catch _ => return false
    let calls ← (← best 6 (← ranked goal)).flatMapM fun premise => do
      let name ← shortName premise
      -- Neighbours in a library call their types by the same names.
      let own := (← getConstInfo premise).type.getForallBinderNames
      let duals := (ordered.map (·.userName)).filter own.contains |>.map fun x => s!"({x} := {x}ᵒᵈ)"
      let choices := if duals.size == 2 then duals.push (" ".intercalate duals.toList) else duals
      return choices.map fun dual => citing name (s!"apply {·} {dual} <;> assumption")
    return calls.mapIdx fun rank call => { call, rank }

end Sidelemma.Rules
