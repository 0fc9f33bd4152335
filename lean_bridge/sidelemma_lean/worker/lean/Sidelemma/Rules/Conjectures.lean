import Sidelemma.Rules.Kit

/-! New lemmas for a goal that is stuck. Each is tested, and then becomes a goal of the graph. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private structure Explored where
  vocabulary : Array Symbol := #[]
  /-- The laws that each relation was found to have, by name. -/
  laws : Std.HashMap Expr (Array (String × Expr)) := {}
  deriving TypeName

private def explored : SearchM Explored := return (← remembered? Explored).getD {}

/-- A conjecture that needs a chain of more conjectures than this is a wrong turn. -/
private def deepestLemma : Nat := 6

def vocabularyAt (goal : GoalInfo) : SearchM (Array Symbol) := do
  -- Functions that are not in sight any more may still be what a right-hand side needs.
  let before ← explored
  let known ← before.vocabulary.filterM (mentionsOnlyParameters ·.term)
  let own ← vocabularyOf goal.terms
  keep { before with vocabulary := before.vocabulary ++ own.filter (!before.vocabulary.contains ·) }
  return known ++ own.filter (!known.contains ·)

private def conjecturing (name : String) (moves : GoalInfo → SearchM (Array Move)) : Rule where
  name := name
  phase := .safe
  suits goal := !goal.definitions.isEmpty && goal.within.length < deepestLemma
  moves := moves
  wantsSimplified := true
  -- A conjecture about imported definitions may be a theorem of their project already.
  wantsIndex goal := goal.hasOwnImports

def laws : Rule := conjecturing "laws" fun goal => do
  let relations := (← vocabularyAt goal).filter (goal.definitions.contains ·.name)
  let lemmas ← relations.flatMapM fun relation => do
    let laws ← (← explored).laws[relation.term]?.getDM ((← read).explorer.laws relation)
    keep { ← explored with laws := (← explored).laws.insert relation.term laws }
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
  -- Later ones are mostly special cases of the first.
  let lemmas ← (conjectures.take 8).filterMapM (lemmaFor? · goal.within)
  if lemmas.isEmpty then return #[]
  let names := union #[] (lemmas.map (·.name))
  let singly ← names.mapIdxM fun rank name =>
    return { call := ← simpAllOn goal #[name], otherwise := [citing name (s!"rw [{·}]")]
             traits := ["single"], rank : Move }
  return #[{ call := ← simpAllOn goal names, cost := some .moderate },
    { call := ← grindOn goal names, phase := some .closer }] ++ singly

def equations : Rule := conjecturing "equations" (equationMoves 1)

def longerEquations : Rule := conjecturing "longer_equations" (equationMoves 2)

private def generalisationMoves (goal : GoalInfo) : SearchM (Array Move) := do
  let some found ← (← read).explorer.generalise goal.id | return #[]
  let some new ← lemmaFor? found.statement goal.within | return #[]
  let use := mkAppN (← mkConstWithLevelParams new.constant)
    ((← parametersOf found.statement) ++ found.arguments)
  let text ← termText use
  let head := if found.isAbsurdity then s!"exact ({text}).elim"
    else if found.isFlipped then s!"exact ({text}).symm" else s!"exact {text}"
  return #[{
    call := { head, cites := #[new.name] }, traits := flags [("wider", found.isWider)]
    otherwise := [citing new.name (s!"apply {·} <;> assumption"), ← grindOn goal #[new.name]] }]

def generalise : Rule := { conjecturing "generalise" generalisationMoves with
  phase := .closer
  suits := fun goal => goal.inInduction && goal.within.length < deepestLemma }

end Sidelemma.Rules
