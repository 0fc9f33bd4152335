import Sidelemma.Sketch.Partial

/-!
The blueprint of a goal that the search has left open.

Its conjectures that are worth offering are taken as proved, and the search goes on with them. So a
lemma is in the blueprint only if a step uses it. A stuck case never becomes a lemma: it would be
no easier with a name and all its hypotheses, so it stays in its place as a `sorry`.
-/
open Lean Meta

namespace Sidelemma.Search

/-- Solves each goal that has a step whose needs are all met, by the step with the fewest lemmas. -/
private partial def propagate : SearchM Unit := do
  let mut isChanged := false
  for id in (List.range (← get).nodes.size).reverse do
    let { winner := none, expansions, .. } ← node id | continue
    let complete ← expansions.filterM (·.needs.allM isSolved)
    if let some step := (complete.insertionSort (·.assumes.size < ·.assumes.size))[0]? then
      modifyNode id ({ · with winner := some step })
      isChanged := true
  if isChanged then propagate

private def assume (number : Nat) : SearchM Unit := do
  modifyNode (← get).lemmas[number]!.node ({ · with winner := some (.citing "sorry") })
  modify fun state => { state with proved := state.proved.push number }

/--
Looks at the conjectures from the `first` on, the most wanted first, until the goal is solved. One
that can be proved from those before it needs no `sorry`.
-/
private def assumeFrom (first pause : Nat) : SearchM Unit := do
  let waiting := (← get).lemmas.zipIdx.extract first
  for (guess, number) in waiting.insertionSort (·.1.demand > ·.1.demand) do
    if (← isSolved 0) || (← IO.monoMsNow) ≥ pause then break
    let { winner := none, isDead := false, .. } ← node guess.node | continue
    if ← isWorthOffering guess then
      assume number
      propagate

private def searchAssuming (rules : Array Rule) (pause : Nat) : SearchM Unit := do
  let mut seen := 0
  while (← IO.monoMsNow) < pause do
    let count := (← get).lemmas.size
    assumeFrom seen pause
    seen := count
    if ← isSolved 0 then return
    let stop ← run rules (min pause ((← IO.monoMsNow) + Worth.planningSliceMs))
    if stop matches .solved || !(stop matches .outOfTime) && seen == (← get).lemmas.size then return

/-- A person could begin with it, though it settles no case. -/
private def isNaturalSplit (parent : Node) (step : Expansion) : SearchM Bool := do
  let isRecalled := step.move.rule.startsWith "recall" && !step.move.traits.any (·.name == "loose")
  let isExpected := isRecalled || step.move.isPlanned || Worth.doubtOf step.odds < 2
  let isConjunction := [``And, ``Iff].any parent.goal.type.isAppOf
  if step.children.size < 2 then return false
  if step.move.kind.isInduction then return isExpected
  let claims ← step.children.mapM fun (_, child) => return (← node child).goal.type
  return step.move.kind == .step && (isConjunction || step.move.isPlanned) &&
    claims.toList.eraseDups.length == claims.size

/-- The likeliest such split, after steps that leave no choice. -/
private partial def firstSplit? (id : Nat) (steps := 3) : SearchM (Option (Float × Choices)) := do
  let current ← node id
  let options ← current.expansions.filterMapM fun step => do
    unless ← pure (step.move.inPhase != .risky) <&&> step.assumes.allM isSolved do return none
    let chosen (choices : Choices) := choices.insert id (0, some step)
    if ← isNaturalSplit current step then return some (step.odds, chosen {})
    let (true, #[(_, child)]) :=
        (decide (steps > 0) && (step.move.isSure || step.move.inPhase == .normalise), step.children)
      | return none
    return (← firstSplit? child (steps - 1)).map fun (odds, choices) => (odds, chosen choices)
  return (options.insertionSort (·.1 > ·.1))[0]?

/-- With the goals that are left in the proof itself. It searches for `ms` more. -/
def blueprint? (rules : Array Rule) (ms : Nat) : SearchM (Option (Proof × Array Goal)) := do
  let pause := (← IO.monoMsNow) + ms
  for rule in rules.filter (·.isForBlueprints) do
    for move in ← movesOf 0 rule do discard (attempt 0 move)
  searchAssuming rules pause
  propagate
  let (worth, choices) ← bestLine (mayGuess := false)
  if Worth.isWorthShowing worth then return ← skeleton? choices Worth.writingMs
  let split? ← (← leavingOnePart?).elim (firstSplit? 0) fun step =>
    return some (0, choices.insert 0 (0, some step))
  split?.elim (pure none) (skeleton? ·.2 Worth.writingMs)

end Sidelemma.Search
