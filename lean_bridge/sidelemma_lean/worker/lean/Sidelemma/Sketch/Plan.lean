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

/-- Looks at the conjectures from the `first` on, the most wanted first, while the goal is open. -/
private def assumeFrom (first : Nat) : SearchM Unit := do
  let waiting := ((← get).lemmas.zipIdx.extract first).insertionSort (·.1.demand > ·.1.demand)
  for (guess, number) in waiting.take Worth.mostLookedAt do
    if ← isSolved 0 then break
    let { winner := none, isDead := false, .. } ← node guess.node | continue
    if ← isWorthOffering guess then
      assume number
      propagate

/-- Takes and gives the number of conjectures that have been looked at. -/
private partial def searchAssuming (rules : Array Rule) (seen pause : Nat) : SearchM Nat := do
  let count := (← get).lemmas.size
  assumeFrom seen
  if (← isSolved 0) || (← IO.monoMsNow) ≥ pause then return count
  let stop ← run rules (min pause ((← IO.monoMsNow) + Worth.planningSliceMs))
  if stop matches .outOfTime || count < (← get).lemmas.size then searchAssuming rules count pause
  else return count

/-- A person could begin with it, though it settles no case. -/
private def isNaturalSplit (parent : Node) (step : Expansion) : SearchM Bool := do
  let isRecalled := step.move.rule.startsWith "recall" && !step.move.traits.any (·.name == "loose")
  let isExpected := isRecalled || step.move.isPlanned || Worth.doubtOf step.odds < 2
  let isConjunction := [``And, ``Iff].any parent.goal.type.isAppOf
  if step.children.size < 2 then return false
  -- An induction on data that settles not even its first case is nearly always the wrong one.
  if step.move.kind.isInduction then
    return isExpected && (step.move.rule == "fun_induction" || (← predicateOf? parent step).isSome)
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

private def chosenLine? : SearchM (Option Choices) := do
  propagate
  let (worth, choices) ← bestLine (isPlan := true)
  if Worth.isWorthShowing worth then return choices
  if let some step ← leavingOnePart? then return choices.insert 0 (0, some step)
  return (← firstSplit? 0).map (·.2)

/-- Drops the other lines as far as the first split, so that all effort goes to the open cases. -/
private partial def focusOn (choices : Choices) (id : Nat := 0) : SearchM Unit := do
  let some (_, some step) := choices[id]? | return
  modifyNode id ({ · with expansions := #[step], agenda := [], cues := #[] })
  if let #[(_, child)] := step.children then focusOn (choices.erase id) child

/--
The moves for blueprints on each case of the goal's inductions, now that lemmas are assumed. The
first induction gets them however slow the machine is.
-/
private def workOnCases (rules : Array Rule) (pause : Nat) : SearchM Unit := do
  let inductions := (← node 0).expansions.filter (·.move.kind.isInduction)
  let isOwn (step : Expansion) := rules.any (·.name == step.move.rule)
  for (step, rank) in (inductions.filter isOwn ++ inductions.filter (!isOwn ·)).zipIdx do
    for (_, id) in step.children do
      if (← isSolved 0) || rank > 0 && (← IO.monoMsNow) ≥ pause then return
      let info ← infoOf id
      for move in ← (rules.filter (·.suits info)).flatMapM (movesOf id ·) do
        unless move.kind.isInduction || (← isSolved id) do
          discard (attempt id move)
          propagate

/-- It searches for about `ms` more. -/
def blueprint? (rules : Array Rule) (ms : Nat) : SearchM (Option Proof) := do
  let start ← IO.monoMsNow
  let planning := rules.filter (·.isForBlueprints)
  for move in ← planning.flatMapM (movesOf 0 ·) do discard (attempt 0 move)
  let seen ← searchAssuming rules 0 ((← IO.monoMsNow) + ms / 4)
  workOnCases planning ((← IO.monoMsNow) + ms / 2)
  let first? ← chosenLine?
  first?.forM (focusOn ·)
  discard (searchAssuming rules seen (max (start + ms) ((← IO.monoMsNow) + ms / 4)))
  let some choices := (← chosenLine?) <|> first? | return none
  (← skeleton? choices Worth.writingMs).mapM (·.1.withPlainNames)

end Sidelemma.Search
