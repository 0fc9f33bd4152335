import Sidelemma.Search.Loop
import Sidelemma.Search.Proof

/-!
A second look at a long proof. Search takes the first induction that works, and whatever lemmas that
one needs. With the proof in hand, another induction may do in one line, or with a lemma less.
-/
open Lean

namespace Sidelemma.Search

variable (rules : Array Rule)

/-- The ways to begin a line: with nothing, with an induction, or with that and a second step. -/
private def openings (id : Nat) : SearchM (Array (Array Call) × Array (Array Call)) := do
  let moves ← (rules.filter (·.opensIdioms)).flatMapM (movesOf id)
  let moves := moves.insertionSort (·.price < ·.price)
  let inductions ← best 4 (moves.filter (·.kind.isInduction))
  let pairs := inductions.flatMap fun first =>
    let seconds := moves.filter fun second => first.call.generalized.contains second.kind.subject
    seconds.map fun second => #[first.call, { second.call with generalized := #[] }]
  return (#[#[]] ++ inductions.map (#[·.call]), ← best 4 pairs)

/-- One line that proves the node from what these calls name, but for the lemma `spare`. -/
private def idiom? (id : Nat) (calls : Array Call) (spare : String := "") :
    SearchM (Option Script) := do
  unless ← mayShorten do return none
  let (short, long) ← openings rules id
  let finishers ← finishersWith id calls (· == spare)
  let lines (starts : Array (Array Call)) := finishers.flatMap fun last => starts.map (·.push last)
  firstLine? (← node id).goal (lines short ++ lines long)

/-- The scripts that are still needed once these have been replaced, if that is shorter. -/
private def replacing (scripts changes : Scripts) : SearchM Scripts := do
  let changed ←
    scriptsBy fun id => ((changes ++ scripts).find? (·.1 == id)).elim (rawScript id) (pure ·.2)
  return if (← changed.written).length < (← scripts.written).length then changed else scripts

/-- Each user of the lemma is proved again, from what it and the lemma's own proof name. -/
private def withoutLemma (scripts : Scripts) (id : Nat) : SearchM Scripts := do
  let (some (_, own), some lemma) :=
    (scripts.find? (·.1 == id), (← get).lemmas.find? (·.node == id))
    | return scripts
  let users ← scripts.filterM fun (_, script) => return (← lemmasIn script).any (·.node == id)
  let changes? ← OptionT.run <| users.mapM fun (user, script) =>
    return (user, ← OptionT.mk (idiom? rules user (script.calls ++ own.calls) lemma.name))
  changes?.elim (pure scripts) (replacing scripts)

private def onOneLine (scripts : Scripts) (id : Nat) : SearchM Scripts := do
  let some (_, script) := scripts.find? (·.1 == id) | return scripts
  unless (script matches .step ..) || script.calls.any (mentions ·.head "\n") do return scripts
  (← idiom? rules id script.calls).elim (pure scripts) fun line => replacing scripts #[(id, line)]

private def restated? (scripts : Scripts) : SearchM (Option Proof) := do
  let #[(_, script)] := scripts | return none
  let call : Call := if let .chain #[only] := script then only else script.text
  let some (_, used) ← replayed? (← node 0).goal script | return none
  let (goal, info) := ((← node 0).goal, ← infoOf 0)
  let calls ← rules.flatMapM fun rule => goal.enter fun _ => rule.restates info call used
  let some plainer ← calls.findM? (closes goal <| .chain #[·]) | return none
  Scripts.written #[(0, .chain #[plainer])]

/-- Versions of the root's proof, the best first. The last is as search found it. -/
def finishedProofs : SearchM (List Proof) := do
  let shortenUntil := (← ticks) + Schedule.shortening (← effortSoFar)
  modify ({ · with shortenUntil })
  let tidy ← scriptsBy tidyScript
  let nodes := tidy.reverse.map (·.1)
  let short ← (nodes.extract 1).foldlM (withoutLemma rules) (← nodes.foldlM (onOneLine rules) tidy)
  let versions := [← short.written, ← tidy.written, ← proofBy rawScript]
  ((← restated? rules short).toList ++ versions).eraseDups.mapM (·.withPlainNames)

end Sidelemma.Search
