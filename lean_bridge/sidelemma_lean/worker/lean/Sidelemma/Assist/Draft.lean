import Sidelemma.Certify.Audit

/-!
What is wrong with a proposed proof that may still have holes, and which edit would turn each
fault into a hole. The text passes the gate first. Nothing here is evidence: `Audit` gives that.
-/
open Lean Elab

namespace Sidelemma

structure Mend where
  span : Stretch
  text : String
  deriving ToJson

structure Problem where
  offset : Offset
  text : String
  isSyntax : Bool := false
  /-- The proof state at the step that failed. -/
  goals : String := ""
  mend : Option Mend := none
  deriving ToJson

private def isSequence (stx : Syntax) : Bool :=
  [``Parser.Tactic.tacticSeq1Indented, ``Parser.Tactic.tacticSeqBracketed].contains stx.getKind

private def stepsIn (list : Syntax) : Array Span := list.getSepArgs.filterMap spanOf?

private inductive Broken where
  /-- The tactics of a block, and the first of them that failed. -/
  | tactic (steps : Array Span) (index : Nat)
  /-- The proof of a claim that is stated, as in `have` and `calc`. -/
  | value (span : Span)

/-- The smallest part around `offset` for which a hole can stand. -/
private partial def broken? (stx : Syntax) (offset : Nat) (inSequence := false) :
    Option Broken := do
  let holds (span : Span) := span.start ≤ offset && offset < span.stop
  let index ← stx.getArgs.findIdx? fun child => (spanOf? child).any holds
  let child := stx[index]
  broken? child offset (isSequence stx) <|> do
    if inSequence then return .tactic (stepsIn stx) (← (stepsIn stx).findIdx? holds)
    let isStated := index == 1 || (spanOf? stx[index - 2]).isSome
    guard (index > 0 && stx[index - 1].isToken ":=" && isStated && !isHoleSyntax child)
    guard !(stx.isOfKind ``Parser.Term.namedArgument)
    return .value (← spanOf? child)

/-- Lean reports unsolved goals at what opens their block, or at its closing brace. -/
private def unfinishedBlock? (stx : Syntax) (offset : Nat) : Option (Array Span) := do
  let block ← stx.find? fun node => isSequence node && (spanOf? node).any fun span =>
    offset < span.start || node[2].isToken "}" && span.stop == offset + 1
  return stepsIn block[if block.isOfKind ``Parser.Tactic.tacticSeqBracketed then 1 else 0]

private def tacticAt? (trees : Array InfoTree) (span : Span) : Option (TacticInfo × ContextInfo) :=
  let found := findInfos trees fun info => info matches .ofTacticInfo _ && spanOf? info.stx == span
  match found.back? with
  | some (.ofTacticInfo tactic, context :: _) => some (tactic, { context with })
  | _ => none

private def holesFor (count column : Nat) : String :=
  if count ≤ 1 then "sorry"
  else ("\n".pushn ' ' column).intercalate (List.replicate count "· sorry")

private def diagnose (parsed : Parsed) (trees : Array InfoTree) (offset : Nat) (text : String)
    (isUnfinished := false) : IO Problem := do
  let position (offset : Nat) := parsed.input.fileMap.toPosition ⟨offset⟩
  let problem : Problem := { offset := ⟨position offset⟩, text }
  let mended (start stop : Nat) (text : String) : Problem :=
    { problem with mend := some ⟨⟨position start, position stop⟩, text⟩ }
  if isUnfinished then
    let some steps := unfinishedBlock? parsed.stx offset | return problem
    let (some first, some last) := (steps[0]?, steps.back?) | return problem
    let column := (position first.start).column
    let count := ((tacticAt? trees last).map (·.1.goalsAfter.length)).getD 1
    return mended last.stop last.stop ("\n".pushn ' ' column ++ holesFor count column)
  match broken? parsed.stx offset with
  | none => return problem
  | some (.value span) => return mended span.start span.stop "sorry"
  | some (.tactic steps index) =>
    let (step, stop) := (steps[index]!, steps.back!.stop)
    let some (tactic, context) := tacticAt? trees step | return mended step.start stop "sorry"
    if tactic.goalsBefore.isEmpty && index > 0 then return mended steps[index - 1]!.stop stop ""
    let holes := holesFor tactic.goalsBefore.length (position steps[0]!.start).column
    let goals ← { context with mctx := tactic.mctxBefore }.ppGoals (tactic.goalsBefore.take 1)
    return { mended step.start stop holes with goals := goals.pretty 100 }

def problemsOf (step : Step) (errors : Array Message) : IO (Array Problem) :=
  errors.mapM fun error => do
    diagnose step.toParsed step.trees (step.input.fileMap.ofPosition error.pos).byteIdx
      (← error.data.toString) (error.data.hasTag (· == `Tactic.unsolvedGoals))

private def unreadable (parsed : Parsed) (errors : Array Message) (text : String) : IO Problem := do
  let some error := errors[0]?
    | return { offset := ⟨parsed.input.fileMap.toPosition ⟨parsed.span.start⟩⟩, text }
  return { offset := ⟨error.pos⟩, text := ← error.data.toString, isSyntax := true }

private def refused? (parsed : Parsed) (objection? : Option (Syntax × String)) :
    IO (Option Problem) := do
  let some (node, reason) := objection? | return none
  diagnose parsed #[] ((spanOf? node).getD parsed.span).start s!"refused: {reason}"

/--
The arguments are those of `audit`. The document comes back only if all the new text passed the
gate; otherwise the last problem says why it did not.
-/
def examine (policy : Policy) (original : Document) (index : Nat)
    (edited : Parser.InputContext) (fill : Span) (added : Nat) :
    IO (Array Problem × Option Document) := do
  let some old := original.steps[index]? | throw (.userError "no such command")
  let mut document := { original with input := edited, steps := original.steps.take index }
  let mut problems := #[]
  let stop := old.span.start + added
  while document.position.pos.byteIdx < stop do
    let parsed := document.parseNext
    let stx := withoutPrefixes old.stx parsed.stx
    if parsed.recovered || stop < parsed.span.stop || !isPlain policy.isBlueprint stx then
      let problem ← unreadable parsed parsed.syntaxErrors (notPlain policy.isBlueprint)
      return (problems.push problem, none)
    if let some problem ← refused? parsed (objectionIn? policy true stx) then
      return (problems.push problem, none)
    let step ← parsed.run document.state (skipProofs := false) (keepTrees := true)
    problems := problems ++ (← problemsOf step step.errors)
    document := document.push step
  let parsed := document.parseNext
  let some nodes := fittingNodes? old original.input parsed fill
    | let errors ← newErrors old.syntaxErrors parsed.syntaxErrors
      return (problems.push (← unreadable parsed errors misfit), none)
  if let some problem ← refused? parsed (nodes.findSome? (objectionAt? policy true)) then
    return (problems.push problem, none)
  let step ← parsed.run document.state (skipProofs := false) (keepTrees := true)
  let inside (error : Message) :=
    let offset := (edited.fileMap.ofPosition error.pos).byteIdx
    fill.covers ⟨offset, offset⟩
  let (own, others) := step.errors.partition inside
  let errors := own ++ (← newErrors old.errors others)
  return (problems ++ (← problemsOf step errors), document.push step)

end Sidelemma
