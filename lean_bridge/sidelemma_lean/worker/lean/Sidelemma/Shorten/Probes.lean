import Sidelemma.Goal.Tactics

/-!
The proof state before each tactic of a finished proof, so that other tactics can be tried there
without elaborating what comes before.
-/
open Lean Elab

namespace Sidelemma

/-- Runs tactics on the goals that one step had, and then `finish` on those and what remains. -/
abbrev Resume := (text : String) → Limits → (finish : List MVarId → List MVarId → TermElabM Json) →
  IO (Except Failure Json)

/-- A step that ran several times, as under `all_goals`, is here once for each. -/
initialize probed : IO.Ref (Array (Nat × Nat × Resume)) ← IO.mkRef #[]

private def probeKind : SyntaxNodeKind := `Sidelemma.probe

/-- Its step is a term, which is read as the argument of a `refine`. -/
private def termProbeKind : SyntaxNodeKind := `Sidelemma.termProbe

private def exactly (term : Syntax) : Syntax :=
  mkNode ``Parser.Tactic.refine #[mkAtom "refine", term]

private def resumption (isTerm : Bool) : Tactic.TacticM Resume := do
  let goals ← Tactic.getUnsolvedGoals
  let (term, termState) := (← readThe Term.Context, ← getThe Term.State)
  let (inner, innerState) := (← readThe Meta.Context, ← getThe Meta.State)
  let (core, state) := (← readThe Core.Context, ← getThe Core.State)
  return fun text limits finish => do
    let action : TermElabM Json := do
      let stx ← if isTerm then exactly <$> ofExcept (← parseWith Parser.termParser text)
        else ofExcept (← parseWith Parser.Tactic.tacticSeq text)
      let first :: _ := goals | throwError "no goals"
      let remaining ← Tactic.run first do
        Tactic.setGoals goals
        Tactic.withoutRecover (Tactic.evalTactic stx)
      if remaining.isEmpty then
        let unknowns ← goals.toArray.flatMapM (Meta.getMVarsNoDelayed <| .mvar ·)
        unless unknowns.all innerState.mctx.decls.contains do throwError "a term is left open"
      finish goals remaining
    let run := (limited limits action).run' { term with errToSorry := false, tacSnap? := none }
      termState |>.run' inner innerState
    let core := { core with cancelTk? := none, maxHeartbeats := 0 }
    return (← IO.FS.withIsolatedStreams (run.toIO core { state with messages := {} })).2.1

def installProbe : IO Unit :=
  [(probeKind, false), (termProbeKind, true)].forM fun (kind, isTerm) =>
    Tactic.tacticElabAttribute.addBuiltin kind kind fun stx => do
      if let some span := spanOf? stx then
        let entry := (span.start, (← Tactic.getUnsolvedGoals).length, ← resumption isTerm)
        probed.modify (·.push entry)
      Tactic.evalTactic (if isTerm then exactly stx[0] else stx[0])

private def isBlock (stx : Syntax) : Bool := stx.isOfKind ``Parser.Tactic.tacticSeq1Indented

partial def withProbes (stx : Syntax) : Syntax :=
  if stx.isQuot then stx else
  let stx := stx.modifyArgs (·.map withProbes)
  if !isBlock stx then stx else stx.modifyArg 0 fun steps => steps.modifyArgs <|
    Array.mapIdx fun place step => if place % 2 == 0 then mkNode probeKind #[step] else step

/-- The proofs in a theorem's value that are terms: the whole, or one for each alternative. -/
def termsOf (value : Syntax) : Array Syntax :=
  let terms := if value.isOfKind ``Parser.Command.declValSimple then #[value[1]]
    else if value.isOfKind ``Parser.Command.declValEqns then value[0][0][0].getArgs.map (·[3])
    else #[]
  terms.filter fun term => !term.isOfKind ``Parser.Term.byTactic && (spanOf? term).isSome

def withTermProbes (stx : Syntax) (terms : Array Syntax) : Syntax :=
  stx.replaceM (m := Id) fun node => show Option Syntax from do
    guard (terms.any fun term => term.getKind == node.getKind && spanOf? term == spanOf? node)
    let steps := mkNode ``Parser.Tactic.tacticSeq1Indented
      #[mkNullNode #[mkNode termProbeKind #[node]]]
    return mkNode ``Parser.Term.byTactic #[mkAtom "by", mkNode ``Parser.Tactic.tacticSeq #[steps]]

/-- The steps of each block of tactics, the outer blocks first. -/
partial def blocksIn (stx : Syntax) : Array (Array Span) :=
  if stx.isQuot then #[] else
  (if isBlock stx then #[stx[0].getSepArgs.filterMap spanOf?] else #[]) ++
    stx.getArgs.flatMap blocksIn

end Sidelemma
