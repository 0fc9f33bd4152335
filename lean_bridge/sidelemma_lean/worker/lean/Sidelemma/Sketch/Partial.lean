import Sidelemma.Discover.Loops.Loop
import Sidelemma.Search.Proof
import Sidelemma.Sketch.Extract
import Sidelemma.Sketch.Marks
import Sidelemma.Sketch.Offer

/-!
What an unfinished search has to show: its most promising line, with a `sorry` at each end.

With its ends assumed the line is a whole proof, so it is tidied like any other.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- For each goal that was looked at: how promising its best line is, and that line's first step. -/
abbrev Choices := Std.HashMap Nat (Float × Option Expansion)

private abbrev ChoiceM := StateRefT Choices SearchM

def isSolved (id : Nat) : SearchM Bool := return (← node id).winner.isSome

private def isWellTested (guess : Lemma) : SearchM Bool := do
  passesTests (← getConstInfo guess.constant).type

/-- The inductive predicate of the hypothesis that the tactic works on, if it works on one. -/
def predicateOf? (parent : Node) (step : Expansion) : SearchM (Option InductiveVal) :=
  parent.goal.enter fun _ => do
    let some decl := (← getLCtx).findFromUserName? step.move.kind.subject | return none
    if ← isProp decl.type then inductiveOf? decl.type else return none

/-- Its hypotheses contradict each other at once, so that solving it shows nothing. -/
private def isImpossibleCase (id : Nat) : SearchM Bool := do
  let goal := { (← node id).goal with type := mkConst ``False }
  isSolved id <&&> (← read).finishers.anyM fun call =>
    return (← runOn goal call.text Cost.instant.ticks).any (·.children.isEmpty)

/-- One induction is progress. A second only leaves the same problem again. -/
private def worthOf (parent : Node) (step : Expansion) (parts : Array Float) : SearchM Float := do
  let (move, predicate?) := (step.move, ← predicateOf? parent step)
  let doubt := Worth.doubtOf step.odds
  let guesses ← (← get).lemmas.filterM fun one =>
    pure (step.assumes.contains one.node) <&&> notM (isSolved one.node)
  if move.marks.contains .contract then
    let worth := Worth.ofContract (move.inPhase == .risky) parts[0]!
    return if ← guesses.allM isWellTested then worth else 0
  -- An invariant has had harder tests than these.
  if let some guess := guesses.find? (!·.isGeneral) then
    return Worth.ofInvariant (guess.signature.getD "").length parts
  if !guesses.isEmpty then
    let worth := Worth.ofConjectures (guesses.map (·.size)) parts
    return if ← pure (decide (worth > 0)) <&&> guesses.allM isWellTested then worth else 0
  if move.kind.isInduction then
    -- A loop from its first state is too special a case for any induction.
    let hasLoop := parent.goal.enter fun goal => return !(← loopsIn (← goalTerms goal)).isEmpty
    if parent.inductions > 0 || (← pure parent.goal.within.isEmpty <&&> hasLoop) then return 0
    let good := (step.children.zip parts).filter (Worth.isGood ·.2)
    if ← pure predicate?.isNone <&&> good.allM (isImpossibleCase ·.1.2) then return 0
    let isOwn := predicate?.any (isUsersOwn (← getEnv) ·.name)
    return Worth.ofInduction doubt isOwn parts
  if move.kind matches .cases _ && predicate?.all (·.isRec) then return Worth.ofRecursiveCases parts
  if move.marks.contains .opened && parts.size > 1 then return Worth.ofSpecification parts
  if let #[part] := parts then
    if parent.inductions > 0 && !step.assumes.isEmpty then return Worth.ofUsingLemmas part
    return Worth.ofStep doubt (parent.inductions > 0 && move.isSimplified) part
  return Worth.ofSplit doubt parts

/-- Simplifying the goal has left only `False`, which nothing has proved. -/
partial def isDeadEnd (id : Nat) (steps := 3) : SearchM Bool := do
  let { goal, winner, expansions, .. } ← node id
  if winner.isSome then return false
  if goal.type.isFalse then return true
  pure (decide (steps > 0)) <&&> expansions.anyM fun step =>
    pure (step.move.inPhase == .normalise) <&&> step.children.anyM (isDeadEnd ·.2 (steps - 1))

/-- It would leave a case of an induction harder to read, with no lemma to show for that. -/
private def swellsCase (parent : Node) (step : Expansion) : SearchM Bool :=
  pure (decide (parent.inductions > 0) && step.assumes.isEmpty) <&&>
    step.children.anyM fun (_, id) => do
      let child ← node id
      return child.winner.isNone && child.size.whole > parent.size.whole

/-- It may leave a false goal, and tests do not speak for what it leaves. -/
private def isBlindGuess (step : Expansion) : SearchM Bool :=
  pure (step.move.inPhase == .risky) <&&> step.children.anyM fun (_, id) =>
    notM (isSolved id <||> do passesTests (← node id).goal.closed)

private partial def chooseLine (id : Nat) (isPlan : Bool) : ChoiceM Float := do
  let current ← node id
  if current.winner.isSome then return 1
  if let some (worth, _) := (← get)[id]? then return worth
  modify (·.insert id (0, none))
  let mut best : Float × Option Expansion := (0, none)
  for step in current.expansions do
    if ← (pure isPlan <&&> (notM (step.assumes.allM isSolved) <||> swellsCase current step) :
        SearchM Bool) then
      continue
    let isGuess := step.move.inPhase == .risky && !current.goal.type.isFalse
    if ← pure isGuess <&&> step.children.anyM (isDeadEnd ·.2) then continue
    let worth ← worthOf current step (← step.children.mapM (chooseLine ·.2 isPlan))
    if worth ≤ best.1 then continue
    unless ← (pure isPlan <&&> isBlindGuess step : SearchM Bool) do best := (worth, some step)
  modify (·.insert id best)
  return best.1

/-- A plan goes into the user's file, and rests only on lemmas that are proved or assumed. -/
def bestLine (isPlan : Bool) : SearchM (Float × Choices) := (chooseLine 0 isPlan).run {}

/-- A goal on which a line ends. -/
private structure Stuck where
  goal : Goal
  closing : String

/-- Makes the chosen line the goal's proof. -/
private partial def graft (choices : Choices) (id : Nat) : OptionT SearchM (Array Stuck) := do
  if ← isSolved id then return #[]
  if let some (_, some step) := choices[id]? then
    let ends ← step.children.flatMapM (graft (choices.erase id) ·.2)
    modifyNode id ({ · with winner := some step })
    return ends
  return #[{ goal := (← node id).goal, closing := ← OptionT.mk (closeByLemma? id none) }]

private partial def Script.withHoles (closings : Array String) : Script → Script
  | .step call branches =>
    if closings.contains call.head then .step "sorry" #[]
    else .step call (branches.map fun (label, script) => (label, script.withHoles closings))
  | .chain calls =>
    .chain (calls.map fun call => if closings.contains call.head then "sorry" else call)

/-- The chosen line with a `sorry` at each end, and the goals there. -/
def skeleton? (choices : Choices) (ms : Nat) : SearchM (Option (Proof × Array Goal)) :=
  OptionT.run do
    let ends ← graft choices 0
    let deadline := min (← read).deadline ((← IO.monoMsNow) + ms)
    let shortenUntil := (← ticks) + Schedule.shortening 0
    modify ({ · with shortenUntil })
    let proof ← withReader ({ · with deadline }) <|
      proofBy (Script.withHoles (ends.map (·.closing)) <$> tidyScript ·)
    return (proof, ends.map (·.goal))

private def unproved (proof : Proof) : SearchM (Array Lemma) := do
  (← get).lemmas.filterM fun one =>
    pure (proof.lemmas.any (·.name == one.name)) <&&> notM (isSolved one.node)

/-- A step that settles all of a conjunction but one part, which no other line can better. -/
def leavingOnePart? : SearchM (Option Expansion) := do
  let root ← node 0
  root.expansions.findM? fun step => do
    let (true, #[left]) := (root.goal.type.isAppOf ``And, ← step.needs.filterM (notM <| isSolved ·))
      | return false
    return root.goal.type.getAppArgs.contains (← node left).goal.type &&
      step.children.any (·.2 == left)

/-- The best line with a `sorry` at each end, and the goals that remain, its conjectures' first. -/
def partialProof? : SearchM (Option (Proof × Array Goal)) := OptionT.run do
  let (worth, choices) ← bestLine (isPlan := false)
  let split? ← OptionT.lift leavingOnePart?
  guard (split?.isSome || Worth.isWorthShowing worth)
  let choices := if split?.isSome then choices.insert 0 (worth, split?) else choices
  let (proof, ends) ← OptionT.mk (skeleton? choices Worth.showingMs)
  let guesses ← (← unproved proof).mapM fun one => return (← node one.node).goal
  return (proof, guesses ++ ends)

end Sidelemma.Search
