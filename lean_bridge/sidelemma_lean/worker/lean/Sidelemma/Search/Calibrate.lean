import Sidelemma.Goal.Tactics
import Sidelemma.Search.Schedule

/-! Measuring how dear the imports make a tactic, so that the same limits work under any library. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- The heartbeats that the tactics spend on the claim, with nothing in the caches. -/
def measure (claim : String) (tactics : List String) : TermElabM Nat := withLCtx {} #[] do
  let start ← IO.getNumHeartbeats
  for tactic in tactics do
    modifyThe Meta.State ({ · with cache := {} })
    discard <| limited { ms := 2000 } do
      let type ←
        Term.withSynthesize (Term.elabType (← ofExcept (← parseWith Parser.termParser claim)))
      runTactic {} (← mkFreshExprSyntheticOpaqueMVar (← instantiateMVars type)).mvarId! tactic
  return (← IO.getNumHeartbeats) - start

/-- A worker imports once, so one measurement serves its whole life. -/
private initialize yardstickCost : IO.Ref (Option Nat) ← IO.mkRef none

def heartbeatsPerTick (yardstick : String × List String) : TermElabM Nat := do
  if (← getEnv).header.moduleNames.all (·.getRoot == `Init) then
    return Schedule.heartbeatsPerTick
  let heartbeats ← (← yardstickCost.get).getDM (measure yardstick.1 yardstick.2)
  yardstickCost.set heartbeats
  return Schedule.tickFor heartbeats

end Sidelemma.Search
