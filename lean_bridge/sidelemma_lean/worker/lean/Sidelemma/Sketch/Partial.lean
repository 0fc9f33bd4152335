import Sidelemma.Discover.Loops.Loop
import Sidelemma.Search.Proof
import Sidelemma.Sketch.Extract
import Sidelemma.Sketch.Marks
import Sidelemma.Sketch.Worth

/-!
What an unfinished search has to show: its most promising line, with the stuck goals as lemmas.

With those lemmas assumed the line is a whole proof, so it is tidied like any other.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- For each goal that was looked at: how promising its best line is, and that line's first step. -/
private abbrev ChoiceM := StateRefT (Std.HashMap Nat (Float × Option Expansion)) SearchM

private def isSolved (id : Nat) : SearchM Bool := return (← node id).winner.isSome

private def isWellTested (guess : Lemma) : SearchM Bool := do
  let (tester, statement) := ((← read).explorer.tester, (← getConstInfo guess.constant).type)
  let verdict ← withLCtx {} #[] <|
    bounded Cost.heavy.ticks (tester.judge statement Worth.trials (some Worth.testMs))
  let some (.plausible passed) := verdict | return false
  return passed ≥ Worth.leastPassed

/-- The inductive predicate of the hypothesis that the tactic works on, if it works on one. -/
private def predicateOf? (parent : Node) (step : Expansion) : SearchM (Option InductiveVal) :=
  parent.goal.enter fun _ => do
    let some decl := (← getLCtx).findFromUserName? step.move.kind.subject | return none
    if ← isProp decl.type then inductiveOf? decl.type else return none

/-- One induction is progress. A second only leaves the same problem again. -/
private def worthOf (parent : Node) (step : Expansion) (parts : Array Float) : SearchM Float := do
  let (move, predicate?) := (step.move, ← predicateOf? parent step)
  let doubt := Worth.doubtOf step.odds
  let guesses ← (← get).lemmas.filterM fun one =>
    pure (step.assumes.contains one.node) <&&> notM (isSolved one.node)
  if move.marks.contains .blueprint then return Worth.ofPlan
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
    return Worth.ofInduction doubt predicate?.isSome parts
  if move.kind matches .cases _ && predicate?.all (·.isRec) then return Worth.ofRecursiveCases parts
  if move.marks.contains .opened && parts.size > 1 then return Worth.ofSpecification parts
  if let #[part] := parts then
    return Worth.ofStep doubt (parent.inductions > 0 && move.isSimplified) part
  return Worth.ofSplit doubt parts

/-- Simplifying the goal has left only `False`, which nothing has proved. -/
private partial def isDeadEnd (id : Nat) (steps := 3) : SearchM Bool := do
  let { goal, winner, expansions, .. } ← node id
  if winner.isSome then return false
  if goal.type.isFalse then return true
  pure (decide (steps > 0)) <&&> expansions.anyM fun step =>
    pure (step.move.inPhase == .normalise) <&&> step.children.anyM (isDeadEnd ·.2 (steps - 1))

private partial def choose (id : Nat) (mayGuess : Bool) : ChoiceM Float := do
  let current ← node id
  if current.winner.isSome then return 1
  if let some (worth, _) := (← get)[id]? then return worth
  modify (·.insert id (0, none))
  let mut best : Float × Option Expansion := (0, none)
  for step in current.expansions do
    unless mayGuess || (← step.assumes.allM (isSolved ·)) do continue
    let isGuess := step.move.inPhase == .risky && !current.goal.type.isFalse
    if ← pure isGuess <&&> step.children.anyM (isDeadEnd ·.2) then continue
    let worth ← worthOf current step (← step.children.mapM (choose ·.2 mayGuess))
    if worth > best.1 then best := (worth, some step)
  modify (·.insert id best)
  return best.1

private partial def line (choices : Std.HashMap Nat (Float × Option Expansion)) (id : Nat) :
    Array Nat :=
  let children := ((choices[id]?.bind (·.2)).map (·.children)).getD #[]
  #[id] ++ children.flatMap (line (choices.erase id) ·.2)

/-- A goal on which a line ends. -/
structure Stuck where
  name : String
  /-- The names of the cases that lead to it. -/
  tags : List String
  /-- The lemma of which it is a case, if not of the search's goal. -/
  owner : Option String
  goal : Goal
  closing : String

/-- For a claim about a helper that loops. -/
private def nameByHelper? (goal : MVarId) : MetaM (Option String) := do
  let target ← instantiateMVars (← goal.getType)
  let some call := (← loopsIn #[target])[0]? | return none
  let some (Name.str _ helper) ← withLoop call (pure ·.helper) | return none
  nameAfter helper target

private def firstWord (goal : MVarId) : MetaM String :=
  return ((← suggestName (← instantiateMVars (← goal.getType))).splitOn "_").head!

/-- Makes the chosen line the goal's proof. `stem` begins the names of the lemmas for its ends. -/
private partial def graft (choices : Std.HashMap Nat (Float × Option Expansion))
    (stem? owner : Option String) (id : Nat) (tags : List String := []) :
    OptionT SearchM (Array Stuck) := do
  if ← isSolved id then return #[]
  if let some (_, some step) := choices[id]? then
    -- Nothing was tried on the goals of a plan, unless they are those of another line too.
    let choices := if step.move.marks.contains .blueprint then {} else choices
    let ends ← step.children.flatMapM fun (label, child) =>
      let isNamed := step.children.size > 1 && !["h_", "refine_"].any (label.tag.startsWith ·) &&
        !["", "isTrue", "isFalse", "inl", "inr"].contains label.tag
      graft (choices.erase id) stem? owner child
        (if isNamed then tags ++ [label.tag] else tags)
    modifyNode id ({ · with winner := some step })
    return ends
  let goal := (← node id).goal
  let about? : Option String ← (do
    if (← node id).inductions == 0 then goal.enter (nameByHelper? ·) else pure none : SearchM _)
  let isPlanned := (← node id).marks.contains .blueprint
  let word ← (if isPlanned then goal.enter (firstWord ·) else pure "step" : SearchM String)
  let named := stem?.map fun stem =>
    about?.getD ("_".intercalate (stem :: if tags.isEmpty then [word] else tags.take 2))
  let (name, closing) ← OptionT.mk (extract? goal named)
  modifyNode id ({ · with winner := some (.citing { head := closing, cites := #[name] }) })
  return #[{ name, tags, owner, goal, closing }]

private partial def Script.withHoles (closings : Array String) : Script → Script
  | .step call branches =>
    if closings.contains call.head then .step "sorry" #[]
    else .step call (branches.map fun (label, script) => (label, script.withHoles closings))
  | .chain calls =>
    .chain (calls.map fun call => if closings.contains call.head then "sorry" else call)

private def tidied (ms : Nat) (finish : Script → Script := id) : SearchM Proof := do
  let deadline := min (← read).deadline ((← IO.monoMsNow) + ms)
  let shortenUntil := (← ticks) + Schedule.shortening 0
  modify ({ · with shortenUntil })
  withReader ({ · with deadline }) (proofBy (finish <$> tidyScript ·))

private def unproved (proof : Proof) : SearchM (Array Lemma) := do
  (← get).lemmas.filterM fun one =>
    pure (proof.lemmas.any (·.name == one.name)) <&&> notM (isSolved one.node)

/-- A step that settles all of a conjunction but one part, which no other line can better. -/
private def leavingOnePart? : SearchM (Option Expansion) := do
  let root ← node 0
  root.expansions.findM? fun step => do
    let (true, #[left]) := (root.goal.type.isAppOf ``And, ← step.needs.filterM (notM <| isSolved ·))
      | return false
    return root.goal.type.getAppArgs.contains (← node left).goal.type &&
      step.children.any (·.2 == left)

/-- The best line with a `sorry` at each end, and the goals that remain, its conjectures' first. -/
def partialProof? : SearchM (Option (Proof × Array Goal)) := OptionT.run do
  let (worth, choices) ← (choose 0 true).run {}
  let split? ← OptionT.lift leavingOnePart?
  guard (split?.isSome || Worth.isWorthShowing worth)
  let choices := if split?.isSome then choices.insert 0 (worth, split?) else choices
  let ends ← graft choices none none 0
  let proof ← tidied Worth.showingMs (·.withHoles (ends.map (·.closing)))
  let guesses ← (← unproved proof).mapM fun one => return (← node one.node).goal
  return (proof, guesses ++ ends.map (·.goal))

/--
The best line with its ends as lemmas. Where nothing in the line is proved, its conjectures are
taken apart in turn.
-/
def liftedProof? (stem : String) : SearchM (Option (Proof × Array Stuck)) :=
  OptionT.run do
    let (worth, choices) ← (choose 0 true).run {}
    guard (Worth.isWorthShowing worth)
    let hasProvedCase ← (line choices 0).anyM (isSolved ·)
    let mut ends ← graft choices stem none 0
    let first ← tidied Worth.writingMs
    let guesses := (← unproved first).filter fun one => !ends.any (·.name == one.name)
    if !hasProvedCase && guesses.size == first.lemmas.size then
      for guess in guesses do
        let (worth, choices) ← (choose guess.node false).run {}
        if Worth.isWorthSplitting worth then
          ends := ends ++ (← graft choices guess.name guess.name guess.node)
      return (← tidied Worth.writingMs, ends)
    return (first, ends)

/-- The goal itself as a lemma. -/
def extractedProof? (stem : String) : SearchM (Option (Proof × Array Stuck)) := OptionT.run do
  modify ({ · with rootKey := default })
  let ends ← graft {} stem none 0
  return (← proofBy rawScript, ends)

end Sidelemma.Search
