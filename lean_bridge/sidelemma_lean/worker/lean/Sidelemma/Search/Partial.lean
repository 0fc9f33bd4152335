import Sidelemma.Search.Extract
import Sidelemma.Search.Tidy

/-!
What an unfinished search has to show: its most promising line, with the stuck goals as lemmas.

With those lemmas assumed the line is a whole proof, so it is tidied like any other.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- For each goal that was looked at: how promising its best line is, and that line's first step. -/
private abbrev ChoiceM := StateRefT (Std.HashMap Nat (Float × Option Expansion)) SearchM

private def isSolved (id : Nat) : SearchM Bool := return (← node id).winner.isSome

/-- Hypotheses that no test met, as those on functions often are not, prove no absurdity. -/
private def isWellTested (guess : Lemma) : SearchM Bool := do
  let (tester, statement) := ((← read).explorer.tester, (← getConstInfo guess.constant).type)
  let verdict ← withLCtx {} #[] (bounded 500 (tester.judge statement 1000 (some 50)))
  let some (.plausible passed) := verdict | return false
  return passed ≥ 10

/-- The inductive predicate of the hypothesis that the tactic works on, if it works on one. -/
private def predicateOf? (parent : Node) (step : Expansion) : SearchM (Option InductiveVal) :=
  parent.goal.enter fun _ => do
    let some decl := (← getLCtx).findFromUserName? (step.call.head.splitOn[1]?.getD "").toName
      | return none
    if ← isProp decl.type then inductiveOf? decl.type else return none

/--
One induction and the conjectures that finish a goal are progress. A second induction, or taking a
list apart once more, only solves the shortest case and leaves the same problem.
-/
private def worthOf (parent : Node) (step : Expansion) (parts : Array Float) : SearchM Float := do
  let children ← step.children.mapM (node ·.2)
  let guesses ← (← get).lemmas.filterM fun one =>
    pure (step.assumes.contains one.node) <&&> notM (isSolved one.node)
  let share := if parts.isEmpty then 1 else parts.sum / parts.size.toFloat
  let stuck := (parts.countP (· < 0.1)).toFloat
  if !guesses.isEmpty then
    if parts.any (· < 0.5) || guesses.size > 3 || !(← guesses.allM isWellTested) then return 0
    return 0.8 * share - (guesses.map fun one => 0.05 + 0.01 * one.size.toFloat).sum
  if children.any (·.inductions > parent.inductions) then
    if parent.inductions > 0 || share < 0.1 then return 0
    let bonus := if (← predicateOf? parent step).isSome then 0.2 else 0
    return 0.35 + 0.4 * share + bonus - 0.12 * step.weight - 0.03 * stuck
  let splits := ["cases", "rcases"].any fun (word : String) => step.call.head.startsWith word
  if splits && (← predicateOf? parent step).all (·.isRec) then
    return if parts.all (· > 0.5) then 0.6 * parts.foldl min 1 else 0
  if parts.size == 1 then
    let isPlain := step.weight == 1 && parent.inductions > 0 && step.call.head == "simp_all"
    return share - 0.02 * (step.weight - 1) + if isPlain then 0.01 else -0.001
  let done := (parts.countP (· > 0.5)).toFloat
  return if step.weight ≥ 2 then 0 else 0.75 * done / parts.size.toFloat - 0.05 * stuck

private partial def choose (id : Nat) (mayGuess : Bool) : ChoiceM Float := do
  let current ← node id
  if current.winner.isSome then return 1
  if let some (worth, _) := (← get)[id]? then return worth
  modify (·.insert id (0, none))
  let mut best : Float × Option Expansion := (0, none)
  for step in current.expansions do
    unless mayGuess || (← step.assumes.allM (isSolved ·)) do continue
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

/-- Makes the chosen line the goal's proof. `stem` begins the names of the lemmas for its ends. -/
private partial def graft (choices : Std.HashMap Nat (Float × Option Expansion))
    (stem? owner : Option String) (id : Nat) (tags : List String := []) :
    OptionT SearchM (Array Stuck) := do
  if ← isSolved id then return #[]
  if let some (_, some step) := choices[id]? then
    let ends ← step.children.flatMapM fun (label, child) =>
      let isNamed := step.children.size > 1 && !label.tag.startsWith "h_" &&
        !["", "isTrue", "isFalse", "inl", "inr"].contains label.tag
      graft (choices.erase id) stem? owner child
        (if isNamed then tags ++ [label.tag] else tags)
    modifyNode id ({ · with winner := some step })
    return ends
  let goal := (← node id).goal
  let named := stem?.map fun stem =>
    "_".intercalate (stem :: if tags.isEmpty then ["step"] else tags.take 2)
  let (name, closing) ← OptionT.mk (extract? goal named)
  let step : Expansion := { call := closing, children := #[], assumes := #[], weight := 1 }
  modifyNode id ({ · with winner := some step })
  return #[{ name, tags, owner, goal, closing }]

private partial def Script.withHoles (closings : Array String) : Script → Script
  | .step call branches =>
    if closings.contains call.head then .step "sorry" #[]
    else .step call (branches.map fun (label, script) => (label, script.withHoles closings))
  | .everywhere call closer =>
    .everywhere call (if closings.contains closer.head then "sorry" else closer)

private def tidied (ms : Nat) (finish : Script → Script := id) : SearchM Proof := do
  let deadline := (← IO.monoMsNow) + ms
  withReader ({ · with deadline }) (proofBy (finish <$> tidyScript ·))

private def unproved (proof : Proof) : SearchM (Array Lemma) := do
  (← get).lemmas.filterM fun one =>
    pure (proof.lemmas.any (·.name == one.name)) <&&> notM (isSolved one.node)

/-- The best line with a `sorry` at each end, and the goals that remain, its conjectures' first. -/
def partialProof? : SearchM (Option (Proof × Array Goal)) := OptionT.run do
  let (worth, choices) ← (choose 0 true).run {}
  guard (worth > 0.05)
  let ends ← graft choices none none 0
  let proof ← tidied 1000 (·.withHoles (ends.map (·.closing)))
  let guesses ← (← unproved proof).mapM fun one => return (← node one.node).goal
  return (proof, guesses ++ ends.map (·.goal))

/--
The best line with its ends as lemmas. Where nothing in the line is proved, its conjectures are
taken apart in turn.
-/
def liftedProof? (stem : String) : SearchM (Option (Proof × Array Stuck)) :=
  OptionT.run do
    let (worth, choices) ← (choose 0 true).run {}
    guard (worth > 0.05)
    let hasProvedCase ← (line choices 0).anyM (isSolved ·)
    let mut ends ← graft choices stem none 0
    let first ← tidied 4000
    let guesses := (← unproved first).filter fun one => !ends.any (·.name == one.name)
    if !hasProvedCase && guesses.size == first.lemmas.size then
      for guess in guesses do
        let (worth, choices) ← (choose guess.node false).run {}
        if worth > 0.2 then
          ends := ends ++ (← graft choices guess.name guess.name guess.node)
      return (← tidied 4000, ends)
    return (first, ends)

/-- The goal itself as a lemma. -/
def extractedProof? (stem : String) : SearchM (Option (Proof × Array Stuck)) := OptionT.run do
  modify ({ · with rootKey := default })
  let ends ← graft {} stem none 0
  return (← proofBy rawScript, ends)

end Sidelemma.Search
