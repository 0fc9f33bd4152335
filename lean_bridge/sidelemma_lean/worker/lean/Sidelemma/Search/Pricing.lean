import Sidelemma.Search.Features

/-! Giving moves their prices and lines their odds, and keeping records to fit those on. -/
open Lean

namespace Sidelemma.Search

/-- Runs one action of the search, and notes what it took and which goals it left. -/
def recorded (goal : Nat) (kind rule : String) (features : List Feature)
    (needsOf : α → Option (Array Nat)) (action : SearchM α) : SearchM α := do
  let { value, seconds, .. } ← measured action
  if (← read).keepsRecords then
    let record := { goal, kind, rule, features, ms := 1000 * seconds, needs := needsOf value }
    modify fun state => { state with records := state.records.push record }
  return value

def priced (goal : GoalInfo) (move : Try) : SearchM Try := do
  let { prices, isTranslated, .. } ← read
  let history ← moveHistory goal.node move
  let move := { move with features := goal.features ++ moveFeatures move, history }
  let price := prices.move.price move.rule move.allFeatures
  -- A solver's proof is made of lemmas about its own encodings, which seldom have a translation.
  let isLast := move.isLastResort || isTranslated && move.calls.any (·.style == .saturating)
  return { move with price := if isLast then price + Schedule.lastResort else price }

/-- The price changes as the fitted one does, since it may also hold a rule of the `Schedule`. -/
private def repriced (nameOf : Nat → String) (goal : GoalInfo) (planned : Planned) :
    SearchM Planned := do
  let prices := (← read).prices
  let changed (estimate : Estimate) (rule : String) (fixed old new : List Feature) :=
    planned.price * estimate.price rule (new ++ fixed) / estimate.price rule (old ++ fixed)
  match planned.action with
  | .ask index old cue =>
    let new ← askHistory goal.node (nameOf index)
    let price := changed prices.ask (nameOf index) goal.features old new
    return { price, action := .ask index new cue }
  | .make move =>
    let history ← moveHistory goal.node move
    let price := changed prices.move move.rule move.features move.history history
    return { price, action := .make { move with history, price } }

/-- Failures mostly raise prices, so it is enough that the first action has a current one. -/
partial def reviseAgenda (nameOf : Nat → String) (goal : GoalInfo) : SearchM Unit := do
  let { agenda := next :: later, styles, .. } ← node goal.node | return
  if next.price == 0 || next.pricedAt == styles.size then return
  let revised := { ← repriced nameOf goal next with pricedAt := styles.size }
  modifyNode goal.node ({ · with agenda := [revised].merge later (·.price ≤ ·.price) })
  reviseAgenda nameOf goal

def notePace (key : String) (cost : Ticks) : SearchM Unit :=
  modify fun state =>
    let { count, spent } := state.paces.getD key {}
    { state with paces := state.paces.insert key { count := count + 1, spent := spent + cost } }

def noteListing (id : Nat) (rule : String) (isEmpty : Bool) (cost : Ticks) : SearchM Unit := do
  modifyNode id fun node => { node with asked := node.asked.insert rule !isEmpty }
  notePace rule cost
  let fared := (← get).fared.getD rule {}
  let fared := { fared with idle := if isEmpty then fared.idle + cost else 0 }
  modify fun state => { state with fared := state.fared.insert rule fared }

/-- It has looked so long in vain that it is no longer forced. -/
def isIdle (rule : String) : SearchM Bool :=
  return (← get).fared[rule]?.any (·.idle > Schedule.mostIdle)

def withOdds (id : Nat) (line : Expansion) : SearchM Expansion := do
  let features := line.move.features ++ (← lineFeatures id line)
  recorded id "line" line.move.rule features (fun _ => line.needs) (pure ())
  return { line with odds := (← read).prices.odds line.move.rule features }

/-- Another rule has come to the goals of the node's line at this place. -/
def second (id place : Nat) (rule : String) : SearchM Unit := do
  let line := (← node id).expansions[place]!
  if rule == line.move.rule || line.seconders.contains rule then return
  let revised ← withOdds id { line with seconders := rule :: line.seconders }
  modifyNode id fun node => { node with expansions := node.expansions.set! place revised }

/-- A line looks better with solved goals or a plan ahead, and worse once it has been undone. -/
def reviseOdds (id : Nat) : SearchM Unit := do
  for line in (← node id).expansions, index in [0:(← node id).expansions.size] do
    let nodes := (← get).nodes
    let solved := line.needs.countP (nodes[·]!.winner.isSome)
    let leadsToPlan := line.children.any fun (_, child) =>
      nodes[child]!.winner.isNone &&
        nodes[child]!.expansions.any fun next => next.move.isPlanned || next.leadsToPlan
    let isUndone := line.children.any fun (_, child) =>
      nodes[child]!.isUndone && nodes[child]!.origin == some id
    let isAsItWas :=
      (solved, leadsToPlan, isUndone) == (line.solved, line.leadsToPlan, line.isUndone)
    if solved == line.needs.size || isAsItWas then continue
    let revised ← withOdds id { line with solved, leadsToPlan, isUndone }
    modifyNode id fun node => { node with expansions := node.expansions.set! index revised }

end Sidelemma.Search
