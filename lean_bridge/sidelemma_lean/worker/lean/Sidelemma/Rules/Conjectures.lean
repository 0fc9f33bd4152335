import Sidelemma.Rules.Kit

/-! New lemmas for a goal that is stuck. Each is tested, and then becomes a goal of the graph. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def vocabularyAt (goal : GoalInfo) : SearchM (Array Symbol) := do
  -- Functions that are not in sight any more may still be what a right-hand side needs.
  let known ← (← get).vocabulary.filterM (mentionsOnlyParameters ·.term)
  let own ← vocabularyOf goal.terms
  modify fun state =>
    { state with vocabulary := state.vocabulary ++ own.filter (!state.vocabulary.contains ·) }
  return known ++ own.filter (!known.contains ·)

/-- It is a case of an induction that shows which lemma is missing, so there this comes soon. -/
private def conjecturing (name : String) (moves : GoalInfo → SearchM (Array Move)) : Rule where
  name := name
  phase := .safe
  suits goal := !goal.definitions.isEmpty && goal.within.length < Schedule.deepestLemma
  turn goal := if goal.inInduction then .midway else if goal.isMain then .later else .eventually
  moves := moves
  wantsSimplified := true
  -- A conjecture about imported definitions may be a theorem of their project already.
  wantsIndex goal := goal.hasOwnImports

def laws : Rule := conjecturing "laws" fun goal => do
  let relations := (← vocabularyAt goal).filter (goal.definitions.contains ·.name)
  let lemmas ← relations.flatMapM fun relation => do
    let laws ← (← get).laws[relation.term]?.getDM ((← read).explorer.laws relation)
    modify fun state => { state with laws := state.laws.insert relation.term laws }
    laws.filterMapM fun (law, statement) =>
      lemmaFor? statement goal.within
        s!"{relation.name.componentsRev.head!.toString.replace "'" ""}_{law}"
  if lemmas.isEmpty then return #[]
  let calls := #[← simpAllOn goal ((lemmas.filter (·.rewrites)).map (·.name)),
    ← grindOn goal (lemmas.map (·.name))]
  return calls.map ({ call := ·, phase := some .closer })

private def equationMoves (depth : Nat) (goal : GoalInfo) : SearchM (Array Move) := do
  let terms := goal.terms.filter fun term => !term.isForall || term.isArrow
  let conjectures ← (← read).explorer.rewrites (← vocabularyAt goal) terms depth
  let lemmas ← (conjectures.take Schedule.conjecturesAtOnce).filterMapM (lemmaFor? · goal.within)
  if lemmas.isEmpty then return #[]
  let names := union #[] (lemmas.map (·.name))
  let singly ← names.mapIdxM fun rank name =>
    return { call := ← simpAllOn goal #[name], otherwise := [citing name (s!"rw [{·}]")]
             turn := .midway, promise := .hopeful, rank : Move }
  return #[{ call := ← simpAllOn goal names, cost := some .moderate, promise := .likely },
    { call := ← grindOn goal names, phase := some .closer, turn := .midway }] ++ singly

def equations : Rule := conjecturing "equations" (equationMoves 1)

def longerEquations : Rule := { conjecturing "longer_equations" (equationMoves 2) with
  turn := fun goal =>
    if goal.inInduction then .muchLater else if goal.isMain then .eventually else .last }

private def generalisationMoves (goal : GoalInfo) : SearchM (Array Move) := do
  let some found ← (← read).explorer.generalise goal.id | return #[]
  let some new ← lemmaFor? found.statement goal.within | return #[]
  let use := mkAppN (← mkConstWithLevelParams new.constant)
    ((← parametersOf found.statement) ++ found.arguments)
  let text ← withOptions (pp.proofs.set · true) (showTerm use)
  let head := if found.isAbsurdity then s!"exact ({text}).elim"
    else if found.isFlipped then s!"exact ({text}).symm" else s!"exact {text}"
  return #[{
    call := { head, cites := #[new.name] }, promise := if found.isWider then .likely else .possible
    otherwise := [citing new.name (s!"apply {·} <;> assumption"), ← grindOn goal #[new.name]] }]

def generalise : Rule := { conjecturing "generalise" generalisationMoves with
  phase := .closer
  suits := fun goal => goal.inInduction && goal.within.length < Schedule.deepestLemma
  turn := fun _ => .late }

end Sidelemma.Rules
