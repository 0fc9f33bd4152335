import Sidelemma.Explain.Claims
import Sidelemma.Explain.Near
import Sidelemma.Explain.Repair
import Sidelemma.Explain.Said
import Sidelemma.Explain.Unfolded

/-! The requests about a file's errors. -/
open Lean Elab Meta

namespace Sidelemma

private def deprecationsIn (outcome : Outcome) : IO (Array Message) :=
  outcome.messages.filterM fun message => pure (message.severity matches .warning) <&&>
    return message.data.hasTag (· == ``Linter.deprecatedAttr) ||
      mentions (← message.data.toString) " deprecated"

private def withErrors (step : Step) (orDeprecations : Bool) : IO (Option Step) := do
  let isFine (outcome : Outcome) : IO Bool := pure outcome.errors.isEmpty <&&>
    (pure !orDeprecations <||> return (← deprecationsIn outcome).isEmpty)
  if let some known ← step.replayed.get then
    if ← isFine known then return none
  else if ← pure !step.proofSkipped <&&> isFine step.toOutcome then return none
  if step.stx.isMissing || !step.proofSkipped && !step.errors.isEmpty then return step
  let full ← step.toParsed.run step.before (skipProofs := false) (keepTrees := true)
  return if ← isFine full.toOutcome then none else some full

private def problemJson (step : Step) (error : Message) (problem : Problem) : IO Json := do
  let offsetOf (place : Position) := (step.input.fileMap.ofPosition place).byteIdx
  let isSyntax := step.syntaxErrors.any (·.pos == error.pos)
  let inside := match problem.mend, error.data.hasTag (· == `Tactic.unsolvedGoals) with
    | some mend, true => offsetOf mend.span.start - 1
    | _, _ => offsetOf error.pos
  return (toJson { problem with isSyntax }).mergeObj (← saidJson step error) |>.mergeObj <| json% {
    claims: $(if isSyntax then #[] else claimsAround step.toParsed inside) }

/-- After a syntax error, Lean reads the rest of a declaration as commands of its own. -/
private def faultJson (policy : Policy) (steps : Array Step) (first : Step) : IO Json := do
  let last := steps.back?.getD first
  let stop := (parseCommand last.input last.next last.after).start
  let found ← steps.flatMapM fun step => do
    (step.errors.zip (← problemsOf step step.errors)).mapM fun (error, problem) =>
      return (problem.offset.before, ← problemJson step error problem)
  let problems := (found.insertionSort (·.1.lt ·.1)).map (·.2)
  let deprecations ← (← deprecationsIn first.toOutcome).mapM (saidJson first ·)
  let id? := first.stx.find? (·.isOfKind ``Parser.Command.declId)
  let scope := first.before.scopes.head!.currNamespace
  let has (word : String) := (first.stx.find? (·.isToken word)).isSome
  let value? := (first.stx.find? (valueKinds.contains ·.getKind)).bind (·.getPos?)
  return json% {
    span: $(Span.stretch ⟨first.start, max stop last.span.stop⟩ first.input),
    declaration: $((id?.map fun id => toString (scope ++ id[0].getId)).getD ""),
    isTheorem: $(["theorem", "lemma", "example"].any has && !has "mutual"),
    isRegistration: $(isRegistration first.stx), hidesBodies: $(hidesBodies first.before),
    value: $(value?.map (Offset.mk <| first.input.fileMap.toPosition ·)), problems: $problems,
    deprecations: $deprecations, refused: $(refusedIn policy steps),
    seconds: $(first.ms.toFloat / 1000) }

/--
Text that is no command is reported with the command after it. This sets the two apart: the stray
text becomes a step of its own, with no syntax.
-/
private def withStrayApart (step : Step) : IO (Array Step) := do
  let (early, own) := step.syntaxErrors.partition step.isAboutStray
  if early.isEmpty then return #[step]
  let stray : Step := { step with
    stx := .missing, span := ⟨step.span.start, step.start⟩, syntaxErrors := early, messages := early
    next := { pos := ⟨step.start⟩ }, after := step.before, trees := #[], proofSkipped := false
    replayed := ← IO.mkRef none }
  let rest := { step with
    span := ⟨step.start, step.span.stop⟩, syntaxErrors := own, recovered := !own.isEmpty
    messages := step.messages.filter (!step.isAboutStray ·), replayed := ← IO.mkRef none }
  return #[stray, rest]

private def faults (request : Json) : SessionM Json := do
  let (start, stop) := (← offsetIn request "from", ← offsetIn request "through")
  -- Every proof has to be run, so leaving them out at first would gain nothing.
  if start == 0 && stop == (← current).input.source.utf8ByteSize then discard finishInFull
  let mut groups : Array (Array Step) := #[]
  let mut isSpilling := false
  let mut above? : Option Step := none
  for step in ← (← stepsAsked request).flatMapM (withStrayApart ·) do
    let broken? ← withErrors step (← field request "orDeprecations")
    let isIndented := step.stx.isMissing && (step.input.fileMap.toPosition ⟨step.start⟩).column > 0
    let owner? := above?.filter fun above => isIndented && isDeclaration above.stx
    above? := step
    let last := groups.back?.getD #[]
    let columnOf (step : Step) := (step.input.fileMap.toPosition ⟨step.start⟩).column
    -- The parser is still recovering at the next real command too, such as an `end` at the margin.
    let isWithin := step.stx.isMissing || last[0]?.all (columnOf · < columnOf step)
    let isStray := step.recovered && isWithin || broken?.any (!·.errors.isEmpty) ||
      step.stx.isOfKind ``Parser.Command.end &&
      groups.back?.any (·.any fun part => mentions (slice part.input.source part.span) "begin")
    let isNext := !step.stx.isOfKind ``Parser.Command.eoi && !isDeclaration step.stx &&
      !isRegistration step.stx
    if isSpilling && isStray && isNext && !last.any (·.stx.isOfKind ``Parser.Command.end) then
      groups := groups.pop.push (last.push (broken?.getD step))
    else if let some broken := broken?.filter (·.span.start < stop) then
      groups := groups.push (owner?.toArray.push broken)
      isSpilling := true
    else isSpilling := false
    isSpilling := isSpilling && (step.recovered || !step.syntaxErrors.isEmpty || broken?.isSome)
  let asked := groups.filter (·.any (start < ·.span.stop))
  toJson <$> asked.filterMapM fun steps => steps[0]?.mapM fun first => do
    faultJson (← field request "policy") steps first

private def theorems (request : Json) : SessionM Json := do
  let asked := (← stepsAsked request).filter fun step => canSkipProof step.stx && !step.recovered
  toJson <$> asked.mapM fun step => do faultJson (← field request "policy") #[step] step

/-- The commands that declare a name with this last part. No proof is run. -/
private def declaring (request : Json) : SessionM Json := do
  let last := (← field request "name" : String).toName.components.getLast?
  let document ← elaborateThrough (← current).input.source.utf8ByteSize
  let found := document.steps.filter fun step =>
    (step.stx.find? (·.isOfKind ``Parser.Command.declId)).any
      (·[0].getId.components.getLast? == last)
  toJson <$> found.mapM fun step => do faultJson (← field request "policy") #[step] step

private def repair (request : Json) : SessionM Json := do
  let offset ← offsetIn request "at"
  let (reference, index, _) ← stepAsked request
  let edited := Parser.mkInputContext (← field request "text") reference.input.fileName
  let stop := (edited.fileMap.ofPosition (← field request "stop")).byteIdx
  let input := Parser.mkInputContext (← field request "written") reference.input.fileName
  let written : Written := {
    input, span := ⟨offset, (input.fileMap.ofPosition (← field request "writtenStop")).byteIdx⟩
    isBroken := ← field request "isBroken", successors := ← field request "successors"
    excused := ← field request "excused" }
  let audit := auditRepair (← field request "policy") reference index edited ⟨offset, stop⟩ written
  match ← audit.toBaseIO with
  | .ok mended => return toJson mended
  | .error error => return json% { rejected: $(toString error) }

/-- Each switch that Lean or a library keeps for an older behaviour, with its other value. -/
private def backward (request : Json) : SessionM Json := beforeCommand request do
  let options ← getOptions
  return toJson <| (← getOptionDeclsArray).filterMap fun (name, declared) => do
    let .ofBool usual := declared.defValue | none
    guard (name.getRoot == `backward)
    return s!"{name} {!options.getBool name usual}"

/--
What follows the imports in another file's text, and the first word of each command there, read with
the syntax that this file imports. The words end with an empty one where the text does not parse.
-/
private def contents (request : Json) : SessionM Json := do
  let (input, state) := (Parser.mkInputContext (← field request "text") "", (← current).initial)
  let mut parsed := parseCommand input (← parseHeader input).parser state
  let body := slice input.source ⟨parsed.span.start, input.source.utf8ByteSize⟩
  let mut found := #[]
  while !parsed.recovered && !parsed.stx.isOfKind ``Parser.Command.eoi do
    found := found.push ((parsed.stx.find? (·.isAtom)).getD .missing).getAtomVal
    parsed := parseCommand input parsed.next state
  return json% { body: $body, keywords: $(if parsed.recovered then found.push "" else found) }

def explainRequests : Requests :=
  [("faults", faults), ("theorems", theorems), ("repair", repair), ("near", near),
    ("backward", backward), ("contents", contents), ("declaring", declaring),
    ("tree", commandTree), ("parse", tacticsTree), ("unfolded", unfolded)]

end Sidelemma
