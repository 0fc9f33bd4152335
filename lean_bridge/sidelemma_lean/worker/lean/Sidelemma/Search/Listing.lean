import Sidelemma.Search.Lemmas

/-! Asking a rule for its moves on a goal, and giving them their prices. -/
open Lean

namespace Sidelemma.Search

def infoOf (id : Nat) : SearchM GoalInfo := do
  let current ← node id
  current.info.getDM (current.goal.enter (GoalInfo.of id))

def listed (info : GoalInfo) (rule : Rule) : SearchM (Array Move) := do
  let lemmas := (← get).lemmas
  let moves? ← (← node info.node).goal.enter fun id =>
    -- Listing can take theory exploration, which is far dearer than any of the moves.
    bounded Cost.huge.ticks (rule.moves { info with id })
  -- If listing fails, the axioms of its conjectures are undone, so they are forgotten too.
  if moves?.isNone then modify ({ · with lemmas })
  modify fun state => { state with lemmas := state.lemmas.mapIdx fun number one =>
    if number < lemmas.size then one else { one with rule := rule.name } }
  return moves?.getD #[]

/-- The cheapest first. -/
def withPrices (info : GoalInfo) (rule : Rule) (moves : Array Move) : SearchM (Array Try) := do
  let moves ← moves.mapM fun move => priced info
    { move with
      rule := rule.name, inPhase := move.phase.getD rule.phase
      limit := (move.cost.getD rule.cost).ticks }
  -- Only the first of several plans is forced: the others are guesses for the case that it fails.
  let isForced (move : Try) := rule.isForced info && !(move.isPlanned && move.rank > 0)
  let moves := moves.map fun move =>
    if !isForced move then move
    else { move with price := 0, isSure := move.isSure || move.inPhase == .normalise }
  return moves.insertionSort (·.price < ·.price)

/-- The rule's moves on the node, the cheapest first. -/
def movesOf (id : Nat) (rule : Rule) : SearchM (Array Try) := do
  let info ← infoOf id
  withPrices info rule (← listed info rule)

end Sidelemma.Search
