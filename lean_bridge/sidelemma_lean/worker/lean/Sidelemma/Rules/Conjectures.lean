import Sidelemma.Discover.Properties
import Sidelemma.Discover.Reachable
import Sidelemma.Rules.Subjects

/-! New lemmas for a goal that is stuck. Each is tested, and then becomes a goal of the graph. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def vocabularyAt (goal : GoalInfo) : SearchM (Array Symbol) := do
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

/-- They are stated before any induction, so that they are proved by the time that a case needs them. -/
private def propertyMoves (goal : GoalInfo) : SearchM (Array Move) := do
  unless ← pure !goal.definitions.isEmpty <||> goal.constants.anyM (isOwnPredicate ·) do return #[]
  if ← modifyGet fun state => (state.hasProperties, { state with hasProperties := true }) then
    return #[]
  let found ← (← read).explorer.properties (← vocabularyAt goal) goal.terms
  let lemmas ← found.filterMapM fun one => lemmaFor? one.statement goal.within one.name .property
  if lemmas.isEmpty then return #[]
  let laws := lawsAbout (found.flatMap (·.statement.getUsedConstants))
  let calls := #[← grindOn goal (lemmas.map (·.name) ++ laws),
    ← simpAllOn goal ((lemmas.filter (·.rewrites)).map (·.name))]
  return calls.map ({ call := ·, phase := some .closer, cost := some .slow, promise := .planned })

def properties : Rule := { conjecturing "properties" propertyMoves with
  suits := fun goal => goal.isMain && !goal.isCalculation && !goal.isInInvariant
  turn := fun _ => .midway
  wantsIndex := fun goal => goal.hasOwnImports && !goal.definitions.isEmpty }

/-- The goal with the properties of a helper's result as hypotheses, and if possible without the call. -/
def byContract : Rule where
  name := "contract"
  phase := .safe
  suits goal := goal.isMain && !goal.definitions.isEmpty && goal.marks.all (· == .opened)
  turn _ := .late
  wantsSimplified := true
  moves goal := do
    let known := (← get).lemmas.filter (·.kind == .property)
    let calls := (← usesIn goal).filter fun use => use.isOwn && use.isRecursive && use.call.occurs goal.target
    let found? ← calls.findSomeM? fun { call, .. } => do
      let some (_, data) ← symbolOf? call | return none
      let uses ← known.filterMapM fun one => liftM (m := MetaM) <| observing? do
        let use ← mkAppM one.constant data
        guard (call.occurs (← inferType use) && !(← inferType use).isArrow)
        showTerm use
      return if uses.isEmpty then none else some (call, uses)
    let some (call, uses) := found? | return #[]
    let lines := (uses.zip (← newHypothesisNames uses.size)).map fun (use, name) => s!"have {name} := {use}"
    let result := (← freshNames #[(← inferType call, `result)])[0]!
    let hidden := after lines s!"generalize {← showTerm call} = {result} at *"
    return #[{ call := hidden, phase := some .risky, marks := [.contract], promise := .hopeful },
      { call := after lines.pop lines.back!, marks := [.contract], promise := .remote }]

/-- A property rests only on those before it, which are about the functions that its own calls. -/
def withProperties : Rule where
  name := "with_properties"
  phase := .closer
  suits goal := !goal.isMain && !goal.definitions.isEmpty
  turn _ := .soon
  cost := .moderate
  wantsSimplified := true
  moves goal := do
    let (lemmas, present) := ((← get).lemmas, ← reachedConstants goal)
    let env ← getEnv
    unless goal.inInduction do
      unless (goal.within.head?.bind (lemmas[·]?)).any (·.kind == .property) do return #[]
      let some use := (← usesIn goal).find? fun use =>
          use.isOwn && use.isRecursive && use.isOnVariables && use.call.occurs goal.target
        | return #[]
      let call : Call := { head := s!"fun_induction {← use.text}", lighter := s!"fun_induction {← shortName use.name}" }
      return #[{ call, kind := .induction, phase := some .safe, promise := .planned, cost := some .heavy }]
    let usable := (lemmas.take (goal.within.min?.getD lemmas.size)).filter fun one =>
      one.kind == .property && one.symbols.all fun name => present.contains name || !isOpen env name
    if usable.isEmpty then return #[]
    let names := usable.map (·.name)
    let laws := if present.contains ``List.Pairwise then #["List.pairwise_append"] else #[]
    let rewrite ← simpAllOn goal (names ++ laws)
    return #[{ call := rewrite, phase := some .safe, isSimplified := true },
      { call := ← grindOn goal names, promise := .planned }]

/-- A claim about all reachable states is seldom kept by each step, unless more is said with it. -/
def reachable : Rule where
  name := "reachable"
  phase := .closer
  suits goal := goal.isRoot
  turn _ := .now
  moves goal := do
    let env ← getEnv
    (← inductiveFacts).filterMapM fun (decl, info) => do
      let .app (.const _ _) state@(.fvar _) := decl.type.cleanupAnnotations | return none
      unless info.isRec && isOpen env info.name && (← variablesOf #[goal.target]) == #[state] do return none
      let some facts ← reachableInvariant? (← read).explorer.tester info state goal.target | return none
      if facts.size == 1 then return none
      let statement ← mkForallFVars #[state, decl.toExpr] (mkAndN facts.toList)
      let name := s!"{(privateToUserName info.name).getString!.decapitalize}_invariant"
      let some new ← lemmaFor? statement goal.within name | return none
      let use := s!"exact ({new.name} {← showTerm state} {decl.userName}).1"
      return some { call := citing new.name fun _ => use, promise := .planned }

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
