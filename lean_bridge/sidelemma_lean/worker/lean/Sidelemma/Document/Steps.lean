import Sidelemma.Document.Defaults
import Sidelemma.Document.Limits

/-!
A file as a sequence of elaborated commands.

Only as much of the file as a request needs is elaborated, an unchanged prefix is reused, and the
proofs of finished theorems are left out until a verdict depends on them (`Step.inFull`).
-/
open Lean Elab

namespace Sidelemma

/-- The ways in which a declaration's value, or proof, is written. -/
def valueKinds : List SyntaxNodeKind :=
  [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst]

def isDeclaration (stx : Syntax) : Bool :=
  (stx.find? fun node => node.isOfKind ``Parser.Command.declId || node.isToken "example" ||
    node.isToken "instance").isSome

/-- One command, parsed. -/
structure Parsed where
  input : Parser.InputContext
  stx : Syntax
  /-- From the end of the previous command, so it includes text that error recovery skipped. -/
  span : Span
  next : Parser.ModuleParserState
  syntaxErrors : Array Message
  /-- A syntax error made the parser skip text here. -/
  recovered : Bool
  /-- At the end of the file: all of its commands. -/
  earlier : Array Syntax := #[]

def parseCommand (input : Parser.InputContext) (parser : Parser.ModuleParserState)
    (state : Command.State) : Parsed :=
  let (stx, next, messages) := Parser.parseCommand input (parserContext state) parser {}
  { input, stx, next, span := ⟨parser.pos.byteIdx, next.pos.byteIdx⟩,
    syntaxErrors := messages.toArray
    recovered := parser.recovering || messages.hasErrors }

/-- What elaborating a command gave. -/
structure Outcome where
  after : Command.State
  messages : Array Message
  trees : Array InfoTree

def Outcome.errors (outcome : Outcome) : Array Message :=
  outcome.messages.filter (·.severity matches .error)

structure Step extends Parsed, Outcome where
  before : Command.State
  proofSkipped : Bool
  /-- That elaborating it took. -/
  ms : Nat
  /-- The outcome with the proof, once the kernel has accepted its constants a second time. -/
  replayed : IO.Ref (Option Outcome)

/-- A theorem, or a macro such as `lemma`, whose proof has no hole and declares nothing. -/
def canSkipProof (stx : Syntax) (keywords := ["theorem", "lemma"]) : Bool :=
  let has (test : Syntax → Bool) := (stx.find? test).isSome
  has (fun node => keywords.any node.isToken) && !has fun node =>
    isHoleSyntax node || isAdmission node || node.isMissing || node.isQuot ||
      node.isToken "#guard_msgs" || node.isOfKind ``Parser.Term.letRecDecl ||
      node.isOfKind ``Parser.Command.mutual

def changingOptions (state : Command.State) (change : Options → Options) : Command.State :=
  { state with
    scopes := state.scopes.modifyHead fun scope => { scope with opts := change scope.opts } }

private def elaborate (parsed : Parsed) (before : Command.State) (skipProof lint : Bool) :
    IO Outcome := do
  let start :=
    if skipProof then changingOptions before (·.setBool skipProofsOption true) else before
  let run (action : Command.CommandElabM Unit) (start : Command.State) : IO Command.State := do
    runCommand parsed.input parsed.span.start action start (← requestToken)
  let command := elabCommand parsed.stx parsed.earlier
  let state ←
    if lint then run command start
    else withoutLinters (run command { start with infoState := { enabled := false } })
  let after := { state with messages := {}, infoState := { enabled := true } }
  let defaults ← (if lint then defaultsIn parsed.stx else #[]).flatMapM fun given => do
    let constants := constantsAdded before.env after.env
    return (← run (given.run constants) after).infoState.trees.toArray
  let restored (options : Options) :=
    if before.scopes.head!.opts.getBool skipProofsOption then options
    else options.erase skipProofsOption
  return {
    after := if skipProof then changingOptions after restored else after
    messages := parsed.syntaxErrors ++ state.messages.toArray,
    trees := state.infoState.trees.toArray ++ defaults }

/-- A linter's warning is an error here, so linters have a say in the verdict. -/
private def isStrict (parsed : Parsed) (before : Command.State) : Bool :=
  warningAsError.get before.scopes.head!.opts ||
    (parsed.stx.find? (·.getId == `warningAsError)).isSome

/-- An `example` leaves no constant behind, but the info tree keeps the environment that had it. -/
partial def Outcome.examples (outcome : Outcome) : Array (Name × Environment) :=
  outcome.trees.foldl visit #[]
where
  visit (found : Array (Name × Environment)) : InfoTree → _
    | .context (.commandCtx context) tree =>
      let name := context.currNamespace ++ `_example
      let contains := (context.env.setExporting false).contains
      match [name, mkPrivateName context.env name].find? contains with
      | some name =>
        -- Each tree of one example has a context of its own.
        let valueIn (env : Environment) := (env.toKernelEnv.find? name).bind (·.value? true)
        if found.any (valueIn ·.2 == valueIn context.env) then found
        else found.push (name, context.env)
      | none => visit found tree
    | .context _ tree => visit found tree
    | .node (.ofTermInfo _) _ | .node (.ofTacticInfo _) _ => found
    | .node _ children => children.foldl visit found
    | _ => found

/-- Info trees are most of a step's memory, so they are kept only where they are read. -/
def Parsed.run (parsed : Parsed) (before : Command.State) (skipProofs : Bool)
    (keepTrees := false) : IO Step := do
  let (proofSkipped, start) := (skipProofs && canSkipProof parsed.stx, ← IO.monoMsNow)
  let outcome ← elaborate parsed before proofSkipped (keepTrees || !proofSkipped)
  let keep := keepTrees || !outcome.examples.isEmpty || (parsed.stx.find? isHoleSyntax).isSome ||
    !proofSkipped && !outcome.errors.isEmpty
  return { parsed, outcome with
    before, proofSkipped, trees := if keep then outcome.trees else #[],
    ms := (← IO.monoMsNow) - start, replayed := ← IO.mkRef none }

/-- The step's outcome with nothing left out; throws unless the kernel accepts it again. -/
def Step.inFull (step : Step) : IO Outcome := do
  if let some outcome ← step.replayed.get then return outcome
  let outcome ← if step.proofSkipped then
      pure { ← elaborate step.toParsed step.before false (isStrict step.toParsed step.before) with
        trees := #[] }
    else pure step.toOutcome
  for env in #[outcome.after.env] ++ outcome.examples.map (·.2) do
    discard <| replay step.before.env (constantsAdded step.before.env env)
  step.replayed.set outcome
  return outcome

structure Document where
  input : Parser.InputContext
  parser : Parser.ModuleParserState
  initial : Command.State
  steps : Array Step := #[]

namespace Document

def state (document : Document) : Command.State :=
  (document.steps.back?.map (·.after)).getD document.initial

def position (document : Document) : Parser.ModuleParserState :=
  (document.steps.back?.map (·.next)).getD document.parser

def isFinished (document : Document) : Bool :=
  document.steps.back?.any (Parser.isTerminalCommand ·.stx)

def parseNext (document : Document) : Parsed :=
  let parsed := parseCommand document.input document.position document.state
  if Parser.isTerminalCommand parsed.stx then { parsed with earlier := document.steps.map (·.stx) }
  else parsed

def push (document : Document) (step : Step) : Document :=
  { document with steps := document.steps.push step }

def hasSkipped (document : Document) : Bool := document.steps.any (·.proofSkipped)

/-- Its outcome may be due to the proofs that were left out above it, which read as `sorry`. -/
private def seesProofs (step : Step) : IO Bool := do
  let has (test : Syntax → Bool) := (step.stx.find? test).isSome
  if has (·.isToken "#guard_msgs") || has (·.isOfKind ``Parser.Command.printAxioms) then return true
  if step.recovered || step.errors.isEmpty then return false
  pure (!isDeclaration step.stx) <||>
    step.errors.anyM fun error => return mentions (← error.data.toString) "sorryAx"

/-- Elaborates the next command, if it starts at or before `offset`. -/
partial def advance? (document : Document) (offset : Nat) (skipProofs := true) :
    IO (Option Document) := do
  if document.isFinished || offset < document.position.pos.byteIdx then return none
  let step ← document.parseNext.run document.state skipProofs
  unless ← seesProofs step <&&> pure document.hasSkipped do return document.push step
  let mut whole : Document := { document with steps := document.steps.takeWhile (!·.proofSkipped) }
  while let some further ← whole.advance? step.span.start (skipProofs := false) do
    whole := further
  return whole

partial def finish (document : Document) (skipProofs := true) : IO Document := do
  match ← document.advance? document.input.source.utf8ByteSize skipProofs with
  | some further => further.finish skipProofs
  | none => return document

/-- Starts `document` with the commands that it shares with `old`, a version of the same file. -/
def reusing (document old : Document) : Document := Id.run do
  if document.parser.pos != old.parser.pos then return document
  if document.input.source == old.input.source then return old
  let same := firstDifference document.input.source old.input.source
  let mut document := document
  for step in old.steps, index in [0:old.steps.size] do
    if same < step.span.stop then break
    -- A parser looks ahead, so an edit can change how the commands just before it are read.
    unless old.steps[index + 2]?.any (·.span.stop < same) do
      let parsed := document.parseNext
      if parsed.recovered || parsed.span != step.span || !parsed.stx.structEq step.stx then break
    document := document.push { step with input := document.input }
  return document

def indexAt? (document : Document) (offset : Nat) : Option Nat :=
  document.steps.findIdx? fun step => step.span.start ≤ offset && offset < step.span.stop

end Document

/-- The step that declared `name`: the first after which the kernel knows it. -/
def declaringStep? (steps : Array Step) (name : Name) : Option Nat := Id.run do
  let mut (low, high) := (0, steps.size)
  while low < high do
    let middle := (low + high) / 2
    if steps[middle]?.any fun step => (step.after.env.toKernelEnv.find? name).isSome then
      high := middle
    else low := middle + 1
  return if low < steps.size then some low else none

end Sidelemma
