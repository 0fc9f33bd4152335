import Lean

/-! Elaborators that stand in front of Lean's own, to see what its info trees leave out. -/
open Lean Elab

namespace Sidelemma

/-- Puts an elaborator for the term `sorry`, which the tactic expands to, before Lean's own. -/
def interceptSorry (observe : Syntax → Expr → TermElabM Unit) : IO Unit :=
  Term.termElabAttribute.addBuiltin ``Parser.Term.sorry `Sidelemma.sorry fun stx expected? => do
    let term ← Term.elabSorry stx expected?
    observe stx term
    return term

/-- A term that some releases cannot parse. There it fails only when it is elaborated. -/
local elab "parsed% " text:str : term <= expected => do
  Term.elabTerm (← ofExcept (Parser.runParserCategory (← getEnv) `term text.getString)) expected

/-- Inside `grind =>`, a `sorry` admits its goal directly. This sends it by way of the term. -/
def interceptGrindSorry : IO Unit := by first
  | exact macroAttribute.addBuiltin `Lean.Parser.Tactic.Grind.sorry `Sidelemma.grindSorry fun _ =>
      parsed% "`(grind| tactic => sorry)"
  | exact pure ()

/-- Lean would try its own elaborator after each failure of ours, so that one is taken away. -/
def replaceTactic (kind name : Name) (elaborator : Tactic.Tactic) : IO Unit := do
  Tactic.tacticElabAttribute.tableRef.modify (·.insert kind [])
  Tactic.tacticElabAttribute.addBuiltin kind name elaborator

/-- Set while info trees must have just the shape that Lean gives them, which some linters read. -/
initialize wantsPlainTrees : IO.Ref Bool ← IO.mkRef false

/--
Keeps two things that info trees would lose: the environment at the end of a tactic block, whose
auxiliary lemmas `decreasing_by` discards, and the side proofs of `simp (disch := ...)`.
-/
def keepTacticInfo : IO Unit :=
  replaceTactic ``Parser.Tactic.tacticSeq `Sidelemma.block fun stx => do
    if !(← getInfoState).enabled || (← wantsPlainTrees.get) then return ← Tactic.evalTactic stx[0]
    let known := (← getInfoState).assignment
    withSaveInfoContext (Tactic.evalTactic stx[0])
    if (stx.find? (·.isOfKind ``Parser.Tactic.discharger)).isNone then return
    for (goal, tree) in (← getInfoState).assignment do
      unless known.contains goal || (← goal.findDecl?).isSome do
        pushInfoTree tree
        modifyInfoState fun state => { state with assignment := state.assignment.erase goal }

/-- The name that tells one elaboration of a `sorry` from every other. -/
def sorryTag? (term : Expr) : Option Name :=
  if term.isAppOfArity ``sorryAx 3 then term.appArg!.name? else none

end Sidelemma
