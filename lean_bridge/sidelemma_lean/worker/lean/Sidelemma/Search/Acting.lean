import Sidelemma.Search.Aside

/-! Taking one action on a goal, and what that does to the goal's agenda. -/
open Lean

namespace Sidelemma.Search

variable (rules : Array Rule)

private def survivesNormalising : Action → Bool
  | .ask index .. => rules[index]!.wantsOriginal
  | .make move => rules.any fun rule => rule.wantsOriginal && rule.name == move.rule

/-- Marks the node, and those above it that only steps with no choice have led to. -/
private partial def noteUndone (origin id : Nat) : SearchM Unit := do
  let current ← node id
  unless current.origin == some origin && !current.isUndone do return
  modifyNode id ({ · with isUndone := true })
  current.parents.forM (noteUndone origin)

/-- The line leads to what simplifying gave before the last choice was made. -/
private def isAsBefore (id origin : Nat) (line : Expansion) : SearchM Bool :=
  return (← node origin).expansions.any fun other =>
    other.move.kind == .simplify && other.needs == line.needs && !other.needs.contains id

private def make (id : Nat) (move : Try) (aside : RunAside := none) : SearchM Unit := do
  -- Even a move that fails at once uses up a little of its line's share.
  charge 1
  -- To reach known goals again is of use only with a sequel.
  let needsOf (result : Attempted) :=
    if result.outcome == .nothingNew && move.sequel.isNone then none else result.needs?
  let result ← recorded id "move" move.rule move.allFeatures needsOf (attempt id move aside)
  unless (result.outcome == .progress || result.leadsBack) && move.inPhase == .normalise do return
  if let (.simplify, some origin) := (move.kind, (← node id).origin) then
    if ← pure result.leadsBack <||> result.line.toList.anyM (isAsBefore id origin) then
      noteUndone origin id
  let isKept (action : Action) :=
    if move.kind == .simplify && !result.leadsBack then
      !action.rule?.any (rules[·]!.wantsSimplified)
    else survivesNormalising rules action
  modifyNode id fun node => { node with agenda := node.agenda.filter (isKept ·.action) }
  dropAsides id isKept

private def ask (info : GoalInfo) (rule : Rule) (history : List Feature)
    (aside : Option (Done (Array Move))) : SearchM Unit := do
  let (id, start) := (info.node, ← effort)
  let moves ← recorded id "ask" rule.name (history ++ info.features) (fun _ => none) <|
    traced id rule.name "" (fun _ => (.listed, #[])) (aside.elim 0 (·.seconds)) do
      withPrices info rule (← (aside.map (·.value)).getDM (listed info rule))
  -- A good move was dear to find, and until it is made its line would only look the worse.
  let listing := (← effort) - start + aside.elim 0 (·.cost)
  noteListing id rule.name moves.isEmpty listing
  let urgent? := moves[0]?.filter fun move =>
    listing > Cost.instant.ticks && move.price < Schedule.goingOn listing / 4
  let (forced, others) := (moves.extract urgent?.isSome.toNat).partition (·.price == 0)
  modifyNode id fun node => { node with agenda := forced.toList.map (·.planned) ++ node.agenda }
  plan id (others.map (·.planned))
  urgent?.forM (make rules id)

/-- `aside` is what another thread has done of the action. -/
def perform (info : GoalInfo) (action : Action) (aside : Option (Done Yield) := none) :
    SearchM Unit := do
  match action, aside with
  | .make move, some done@{ value := .result value, .. } =>
    make rules info.node move (some { done with value })
  | .make move, _ => make rules info.node move
  | .ask index history cue, some done@{ value := .moves value memory, .. } =>
    for (key, found) in memory do
      unless (← get).memory.contains key do
        modify fun state => { state with memory := state.memory.insert key found }
    ask rules { info with cue } rules[index]! history (some { done with value })
  | .ask index history cue, _ => ask rules { info with cue } rules[index]! history none

end Sidelemma.Search
