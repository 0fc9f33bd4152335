import Sidelemma.Certify.Gate
import Sidelemma.Certify.OwnTerm
import Sidelemma.Certify.Reach
import Sidelemma.Certify.Suspects

/-! The evidence for one filled hole. Each check throws its reason; the driver judges the axioms. -/
open Lean Elab

namespace Sidelemma

/-- The parser reads the fill as more or less than one proof: another layout may still fit. -/
def misfit : String := "Lean does not read the text as exactly one proof in that place"

private def reject (reason : String) : IO α := throw (.userError reason)

/-- The errors of `new` that `old` does not account for. Positions move, so texts are compared. -/
def newErrors (old new : Array Message) : IO (Array Message) := do
  let headline (message : Message) : IO String :=
    return ((← message.data.toString).splitOn "\n").headD ""
  let mut known := (← old.mapM headline).toList
  let mut found := #[]
  for message in new do
    let line ← headline message
    unless known.contains line do found := found.push message
    known := known.erase line
  return found

private def requireNoNewError (old new : Array Message) : IO Unit := do
  if let some error := (← newErrors old new)[0]? then
    reject s!"line {error.pos.line}: {← error.data.toString}"

def requireSameConstants (before old new : Environment) (since : Environment) :
    IO Unit := do
  let originals := constantsAdded before old
  let table := tableOf originals
  let current := tableOf (constantsAdded since new)
  let sides : Sides :=
    { old := (table[·]?), new := new.toKernelEnv.find?, isWritten := isWritten old }
  for info in originals do
    if sides.isWritten info.name then
      if let some change ← change? old sides info current[info.name]? then
        reject s!"`{displayName info.name}` {change}"

/--
Elaborates the new lemmas, which end at `stop`, letting each through the gate first. The text
from their `parent` on is not all elaborated again, so it may not hold a name that they could
capture.
-/
partial def addLemmas (policy : Policy) (parent : Step) (document : Document) (stop : Nat) :
    IO Document := do
  if document.position.pos.byteIdx == stop then return document
  let parsed := document.parseNext
  if parsed.recovered || stop < parsed.span.stop then reject "the new lemmas do not parse"
  let stx := withoutPrefixes parent.stx parsed.stx
  unless isPlain policy.isBlueprint stx do reject (notPlain policy.isBlueprint)
  if let some (_, objection) := objectionIn? policy policy.isBlueprint stx then
    reject objection
  let (name, text) := (stx[1][1][0].getId, parent.input.source)
  let below := slice text ⟨parent.span.start, text.utf8ByteSize⟩
  if hasWord below name.getString! then reject s!"the name of the lemma `{name}` is in use below"
  let step ← parsed.run document.state (skipProofs := false) (keepTrees := true)
  requireNoNewError #[] step.errors
  discard step.inFull
  addLemmas policy parent (document.push step) stop

/-- The syntax at `fill`, if `parsed` is the command `old` with just that part changed. -/
def fittingNodes? (old : Step) (original : Parser.InputContext) (parsed : Parsed) (fill : Span) :
    Option (Array Syntax) := do
  let rest (input : Parser.InputContext) (stop : Nat) := input.source.utf8ByteSize - stop
  guard (parsed.syntaxErrors.size ≤ old.syntaxErrors.size)
  guard (rest parsed.input parsed.span.stop == rest original old.span.stop)
  nodesAt? parsed.stx fill

/-- A fill that ends its declaration may bring `termination_by`. This is the part before that. -/
private def proofPart (parsed : Parsed) (fill : Span) : Span × Array Syntax :=
  let isHinted (node : Syntax) := node.isOfKind ``Parser.Command.declValSimple &&
    (spanOf? node[2]).any fun hint => fill.start < hint.start && hint.stop == fill.stop
  match parsed.stx.find? isHinted with
  | some value => (⟨fill.start, ((spanOf? value[1]).getD fill).stop⟩, #[value[2]])
  | none => (fill, #[])

def wholeAssumptions (walk : Walk) (index : Nat) (step : Step) : IO Assumptions :=
  (#[step.after.env] ++ step.examples.map (·.2)).foldlM (init := {}) fun all env =>
    return all ++ (← walk.ofAll index env ((constantsAdded step.before.env env).map (·.name)))

/-- It expects some output of a command that may show a proof, or what that rests on. -/
private def mayPinAProof (text : String) : Bool :=
  mentions text "#guard_msgs" && ["sorry", "axiom", "#print", "#reduce"].any (mentions text)

/-- With Lean's own library, such a command can run any code on the environment. -/
private def mayRunCode (stx : Syntax) : Bool :=
  let has (word : String) := (stx.find? (·.isToken word)).isSome
  let isBuiltIn (command : Syntax) := (`Lean.Parser.Command).isPrefixOf command.getKind
  has "#eval" || !(isDeclaration stx || has "alias" || isBuiltIn (splitPrefixes stx).2)

/-- An end of a file in which no command can inspect a proof. Each later hole has a part of it. -/
initialize harmlessEnding : IO.Ref String ← IO.mkRef ""

/-- The rest is only parsed, so a command that it declares itself would go unseen. -/
private def isRestHarmless (document : Document) : IO Bool := do
  let (text, state) := (document.input.source, document.state)
  let rest := slice text ⟨document.position.pos.byteIdx, text.utf8ByteSize⟩
  if (← harmlessEnding.get).endsWith rest then return true
  if mayPinAProof rest then return false
  if state.env.contains ``Environment then
    let declaresCommand := ["command", "elab"].any (hasWord rest)
    let mut parsed := document.parseNext
    while !Parser.isTerminalCommand parsed.stx do
      if parsed.recovered && declaresCommand || !parsed.stx.isMissing && mayRunCode parsed.stx then
        return false
      parsed := parseCommand document.input parsed.next state
  harmlessEnding.set rest
  return true

/-- Each document ends with the command that has the hole, before and after it was filled. -/
private def requireRestUnharmed (original edited : Document) (skipProofs : Bool) : IO Unit := do
  let some old := original.steps.back? | return
  let env := old.after.env
  -- Any later command can look inside a definition.
  let isDefinition := (constantsAdded old.before.env env).any fun info =>
    isWritten env info.name && !(info matches .thmInfo _)
  if !isDefinition && skipProofs && (← isRestHarmless edited) then return
  let errorsAfter (whole start : Document) :=
    (whole.steps.extract start.steps.size).flatMap (·.errors)
  let after ← edited.finish skipProofs
  if !isDefinition && (errorsAfter after edited).isEmpty then return
  let before ← original.finish skipProofs
  if let some error :=
      (← newErrors (errorsAfter before original) (errorsAfter after edited))[0]? then
    reject s!"it would break line {error.pos.line}: {← error.data.toString}"
  requireSameConstants env before.state.env after.state.env edited.state.env

structure Evidence where
  /-- What the fill's own term and the new lemmas rest on. -/
  assumptions : Assumptions
  /-- Axioms that the rest of the declaration, or a lemma, gained. -/
  gained : Assumptions
  warnings : Array String
  /-- The sorried theorems beneath the fill's own term whose statements fail a test. -/
  refuted : Array String
  reach : Reach
  deriving ToJson

/--
Audits `edited`, in which `hole` of step `index` of `original` became the text at `fill`, and
`added` bytes of lemmas stand before that step. Also returns the edited document, for reuse.
-/
def audit (policy : Policy) (original : Document) (index : Nat) (hole : Hole)
    (edited : Parser.InputContext) (fill : Span) (added : Nat) : IO (Evidence × Document) := do
  let some old := original.steps[index]? | reject "no such command"
  let start := { original with input := edited, steps := original.steps.take index }
  if added > 0 then
    if let some previous := start.steps.back? then
      let reread := { start with steps := start.steps.pop }.parseNext
      unless reread.span == previous.span do reject "the new lemmas change the command before them"
  let prepared ← addLemmas policy old start (old.span.start + added)
  let parsed := prepared.parseNext
  let (proof, hints) := proofPart parsed fill
  let some nodes := fittingNodes? old original.input parsed proof | reject misfit
  if let some (_, objection) := (nodes ++ hints).findSome? (objectionAt? policy policy.isSkeleton)
    then reject objection
  if hole.isDefault && (added > 0 || nodes.any (·.find? (·.isToken "rename_i") |>.isSome)) then
    reject "a default runs where neither new lemmas nor the other fields can be named"

  let step ← parsed.run prepared.state (skipProofs := false) (keepTrees := true)
  requireNoNewError old.errors step.errors
  discard step.inFull
  requireSameConstants old.before.env old.after.env step.after.env step.before.env
  unless old.examples.size == step.examples.size do reject "an example is gone"
  for (_, a) in old.examples, (_, b) in step.examples do
    requireSameConstants old.before.env a b step.before.env

  let document := prepared.push step
  let walk ← Walk.new document
  let terms := ownTerms step.trees proof nodes
  if terms.size < hole.goals.size || terms.isEmpty then reject "the text does not close the goal"
  let owner := (hole.goals[0]?.bind (·.term.declName?)).getD .anonymous
  let mut assumptions : Assumptions := {}
  for term in terms do
    assumptions := assumptions ++
      (← term.assumptions walk prepared.steps.size step owner (hole.role != .invariant))
  for lemma in prepared.steps.extract index, place in [index:prepared.steps.size] do
    assumptions := assumptions ++ (← wholeAssumptions walk place lemma)
  let had ← wholeAssumptions (← Walk.new original) index old
  let has ← wholeAssumptions walk prepared.steps.size step
  let gained : Assumptions := {
    axioms := has.axioms.filter (!had.axioms.contains ·)
    sorries := has.sorries.filter fun name =>
      !(had ++ assumptions).sorries.any (displayName · == displayName name) }

  requireRestUnharmed { original with steps := original.steps.take (index + 1) } document
    (skipProofs := !hole.isDefault)

  let warningsOf (step : Step) := step.messages.filter fun message =>
    message.severity matches .warning && !message.data.hasTag (· == `hasSorry)
  let inside := (warningsOf step).filter fun message =>
    let offset := (edited.fileMap.ofPosition message.pos).byteIdx
    fill.covers ⟨offset, offset⟩
  let warnings ←
    (inside ++ (prepared.steps.extract index).flatMap warningsOf).mapM (·.data.toString)
  let older := assumptions.sorries.filter old.before.env.contains
  let refuted ← (← older.filterM ((← failsATest.get) old.before.env)).mapM (pure <| displayName ·)
  let reach ← reachOf old (prepared.steps.extract index) step had has
  return ({ assumptions, gained, warnings, refuted, reach }, document)

end Sidelemma
