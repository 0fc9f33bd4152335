import Sidelemma.Recall.Adapt
import Sidelemma.Recall.Nearest
import Sidelemma.Rules.Exact

/-! The steps of the proofs that stand above the goal, in its file and in its imports, as moves. -/
open Lean Meta Sidelemma.Search Sidelemma.Recall

namespace Sidelemma.Rules

/-- The step of a precedent that has just been made. -/
private structure Place where
  neighbour : Neighbour
  step : ProofStep
  /-- How many of its steps have been made in a row. -/
  followed : Nat
  deriving TypeName

private def following : Mark := { name := "following", isInherited := false }

private def likenessOf (neighbour : Neighbour) : List Feature :=
  let { likeness, nameLikeness, nearness, .. } := neighbour.evidence
  [⟨"likeness", 2 * likeness⟩, ⟨"name_likeness", 2 * nameLikeness⟩, ⟨"nearness", nearness.sqrt⟩]

/-- These can leave a false goal. -/
private def guessing : List String := ["apply", "refine", "exact", "have", "suffices", "calc",
  "left", "right", "constructor", "exists", "use", "congr", "trans"]

private def stepMove? (ours : Array Local) (neighbour : Neighbour) (step : ProofStep)
    (traits : List Feature) (followed : Nat := 0) : MetaM (Option Move) := do
  if step.word == "sorry" then return none
  let { calls := call :: otherwise, guessed } ← neighbour.step ours step | return none
  let isFinal := step.branches.isEmpty && !step.isPart
  let neighbour := { neighbour with toAnalogy := neighbour.after ours step }
  let cites := (neighbour.precedent.citedBy step.tokens).size
  return some {
    call, otherwise, marks := [following]
    kind := if step.word.endsWith "induction" then .induction else .step
    phase := if guessing.contains step.word then some .risky else none
    sequel := if step.branches.isEmpty then none else
      some ⟨"recall_next", .mk { neighbour, step, followed := followed + 1 : Place }⟩
    traits := traits ++ likenessOf neighbour ++
      [counted "guessed" guessed, counted "cites" cites] ++
      flags [(s!"word {step.word}", !step.isOwnTactic), ("own_tactic", step.isOwnTactic),
        ("final", isFinal), ("part", step.isPart),
        ("has_proofs", step.tokens.any (·.block.isSome))] }

private def restMove? (ours : Array Local) (neighbour : Neighbour) (step : ProofStep)
    (traits : List Feature) : MetaM (Option Move) := do
  if step.later.isEmpty then return none
  let { calls := call :: otherwise, guessed } ← neighbour.toTheEnd ours step | return none
  return some {
    call, otherwise, phase := some .closer, cost := some .heavy
    traits := { name := "rest" : Feature } :: traits ++ likenessOf neighbour ++
      [counted "guessed" guessed, counted "later" step.later.length] }

/-- The proof from this step on, and from the next few, since the goal may not need them all. -/
private def movesFrom (ours : Array Local) (neighbour : Neighbour) (first mostSkipped : Nat)
    (traits : List Feature) (followed : Nat := 0) : MetaM (Array Move) := do
  let mut (moves, number) := (#[], first)
  for skipped in [0:mostSkipped + 1] do
    let step := neighbour.precedent.steps[number]!
    let traits := counted "skipped" skipped :: traits
    moves := moves ++ (← stepMove? ours neighbour step traits followed).toArray
    if skipped ≤ 1 then moves := moves ++ (← restMove? ours neighbour step traits).toArray
    let some next := step.branches[0]? | break
    number := next.first
  return moves

/-- Whatever the proof names, for the tactics that find their own way from a list. -/
private def withItsLemmas (goal : GoalInfo) (neighbour : Neighbour) : SearchM (Array Move) := do
  let (env, precedent) := (← getEnv, neighbour.precedent)
  let cited := (precedent.steps.flatMap (precedent.citedBy ·.tokens)).map neighbour.constant
  let useful ← cited.toList.eraseDups.toArray.filterM fun name =>
    pure (env.find? name).isSome <&&> (isUnfoldable name <||> do isProp (← getConstInfo name).type)
  let useful ← useful.filterM fun name => notM (isUnfoldable name <&&> unfoldsEndlessly name)
  let rewrites ← useful.filterM fun name =>
    isUnfoldable name <||> return !(← equationsAmong #[name]).isEmpty
  if useful.isEmpty then return #[]
  let traits : List Feature := "its_lemmas" :: likenessOf neighbour
  let kit ← kitInSight goal
  let facts := union kit.facts <| ← useful.mapM fun name => do
    if ← isUnfoldable name then shortName name else forGrind name
  return #[{ call := grind facts, traits, phase := some .closer },
    { call := simpAll (union kit.rewrites (← rewrites.mapM (shortName ·))), traits }]

private def proofMoves (goal : GoalInfo) (neighbours : Array Neighbour) : SearchM (Array Move) := do
  let ours ← locals
  neighbours.zipIdx.flatMapM fun (neighbour, rank) => do
    let steps ← neighbour.precedent.start.toArray.flatMapM (movesFrom ours neighbour · 2 [])
    let lists ← if rank < 4 then withItsLemmas goal neighbour else pure #[]
    return (steps ++ lists).map ({ · with rank })

/-- A step that may be of use on any goal, with the symbols of each theorem that it names. -/
private structure Loose where
  neighbour : Neighbour
  step : ProofStep
  symbols : Array (Array Name)
  /-- How often the neighbours have the very same step. -/
  count : Nat := 1
  deriving Inhabited

private def looseSteps (neighbours : Array Neighbour) : MetaM (Array Loose) := do
  let env ← getEnv
  let mut (found, places) := ((#[] : Array Loose), ({} : Std.HashMap (Array String) Nat))
  for neighbour in neighbours do
    for step in neighbour.precedent.steps.take 80 do
      let cited := (neighbour.precedent.citedBy step.tokens).map neighbour.constant
      -- Other rules make the plain steps of logic, with better names.
      let isRoutine := cited.isEmpty && !step.isOwnTactic &&
        (step.tokens.size == 1 ||
          ["intro", "induction", "cases", "rcases", "obtain"].contains step.word)
      if isRoutine then continue
      let key := (step.tokens.map (·.text)).push step.opening
      if let some place := places[key]? then
        found := found.modify place fun loose => { loose with count := loose.count + 1 }
        continue
      let symbols ← cited.filterMapM fun name => (env.find? name).mapM fun info =>
        return if ← isProp info.type then Premises.symbolsOf env info.type else #[name]
      (found, places) := (found.push { neighbour, step, symbols }, places.insert key found.size)
  return found

/-- How much of what the step's theorems speak of is in the goal, from 0 to 1. -/
private def Loose.fit (loose : Loose) (present : NameSet) : Float :=
  let shares := loose.symbols.map fun symbols =>
    if symbols.isEmpty then 0.5
    else (symbols.countP present.contains).toFloat / symbols.size.toFloat
  if shares.isEmpty then 0.5 else (shares.sum / shares.size.toFloat + shares.foldl max 0) / 2

private def looseMoves (goal : GoalInfo) (steps : Array Loose) (count : Nat) :
    SearchM (Array Move) := do
  let (present, ours) := (nameSet goal.constants, ← locals)
  let scored := steps.map fun loose =>
    let (fit, evidence) := (loose.fit present, loose.neighbour.evidence)
    (loose, fit,
      fit * fit * (0.2 + evidence.likeness + evidence.nearness / 4) * loose.count.toFloat.sqrt)
  let chosen ← best count (scored.toList.mergeSort (·.2.2 ≥ ·.2.2)).toArray
  chosen.zipIdx.filterMapM fun ((loose, fit, _), rank) => do
    let traits : List Feature := ["loose", ⟨"fit", 2 * fit⟩, counted "repeats" (loose.count - 1)]
    return (← stepMove? ours loose.neighbour loose.step traits).map ({ · with rank })

private def alikeAbove (goal : GoalInfo) (count : Nat) : SearchM (Array Neighbour) := do
  neighboursAmong goal (← best count (Premises.mostAlike (← candidatesAbove goal)))

/-- Where a neighbour is the goal, it is to be cited, and not to have its proof copied. -/
private def unlessKnown (goal : GoalInfo) (neighbours : Array Neighbour)
    (moves : SearchM (Array Move)) : SearchM (Array Move) := do
  let some citing ← exactBy goal (neighbours.filterMap (·.precedent.theorem?)) | moves
  return #[{ citing with traits := neighbours[0]?.elim [] likenessOf }]

private def recalling (name : String) (moves : GoalInfo → SearchM (Array Move)) : Rule :=
  { name, moves, phase := .safe, cost := .slow, wantsOriginal := true, listsAside := true }

def recallProof : Rule := recalling "recall_proof" fun goal => do
  let neighbours ← alikeAbove goal (if goal.isRoot then 10 else 4)
  unlessKnown goal neighbours (proofMoves goal neighbours)

private structure StepsAbove where
  steps : Array Loose
  deriving TypeName

/-- The neighbours are those of the search's own goal, since a subgoal resembles no statement. -/
def recallStep : Rule := recalling "recall_step" fun goal => do
  let above : StepsAbove ← once .anonymous <| (← node 0).goal.enter fun id => do
    let info ← GoalInfo.of 0 id
    return ⟨← looseSteps ((← alikeAbove info 32) ++ (← otherNeighbours info 6))⟩
  looseMoves goal above.steps 40

def recallImported : Rule := { recalling "recall_imported" moves with wantsIndex := fun _ => true }
where moves (goal : GoalInfo) : SearchM (Array Move) := do
  let neighbours ← neighboursAmong goal (← best 8 (← rankingOf goal).alikeImported)
  unlessKnown goal neighbours do
    let loose ← looseMoves goal (← looseSteps neighbours) 16
    return (← proofMoves goal (neighbours.take 5)) ++ loose

/-- It is asked only about the goals that a recalled step has left. -/
def recallNext : Rule := { recalling "recall_next" moves with suits := fun _ => false }
where moves (goal : GoalInfo) : SearchM (Array Move) := do
  let some cue := goal.cue | return #[]
  let some { neighbour, step, followed } := cue.note.get? Place | return #[]
  let byTag? := step.branches.findIdx? fun branch =>
    !branch.tag.isEmpty && branch.tag == cue.label.tag
  let own := byTag?.getD (min cue.place (step.branches.size - 1))
  let (lctx, ours) := (← getLCtx, ← locals)
  let new := cue.label.names.filterMap (lctx.findFromUserName? ·.toName)
  step.branches.zipIdx.flatMapM fun (branch, place) => do
    let toAnalogy := (neighbour.renaming cue.renamed).entering branch new
    let neighbour := { neighbour with toAnalogy }
    let traits := counted "followed" followed :: flags [("other_branch", place != own)]
    if place != own && place ≥ 8 then return #[]
    movesFrom ours neighbour branch.first (if place == own then 4 else 0) traits followed

end Sidelemma.Rules
