import Sidelemma.Certify.Audit
import Sidelemma.Explain.Named

/-! The evidence for a repair: a declaration that had an error, rewritten so that it has none. -/
open Lean Elab

namespace Sidelemma

structure Mended where
  assumptions : Assumptions
  /-- It means what the original did. Otherwise there was nothing to compare it with. -/
  isSame : Bool
  /-- The declaration itself has a `sorry`. -/
  hasHole : Bool
  /-- Other declarations with a `sorry` that it rests on, and that the original did not lead to. -/
  gainedSorries : Array String
  reach : Reach
  deriving ToJson

/-- The command as its author wrote it. -/
structure Written where
  input : Parser.InputContext
  span : Span
  isBroken : Bool
  /-- What now has the statements of the names that it uses and that are gone. -/
  successors : Array Name
  /-- How many things it has that the gate would refuse. -/
  excused : Nat

/-- Of the command itself, after any text that the parser skipped. -/
def Parsed.start (parsed : Parsed) : Nat :=
  max parsed.span.start ((parsed.stx.getPos?.map (·.byteIdx)).getD 0)

def Parsed.isAboutStray (parsed : Parsed) (error : Message) : Bool :=
  (parsed.input.fileMap.ofPosition error.pos).byteIdx < parsed.start

/-- To be parsed on from `offset`, whatever errors came before. -/
private def Document.resumedAt (document : Document) (offset : Nat) : Document :=
  if document.position.pos.byteIdx == offset && !document.position.recovering then document else
  let next := parserAt offset
  match document.steps.back? with
  | some last => { document with steps := document.steps.pop.push { last with next } }
  | none => { document with parser := next }

private def withoutTermination (stx : Syntax) : Syntax :=
  stx.replaceM (m := Id) fun node =>
    if node.isOfKind ``Parser.Termination.suffix then some .missing else none

private partial def objections (policy : Policy) (stx : Syntax) : Nat :=
  let inner := (stx.getArgs.map (objections policy)).sum
  if inner > 0 then inner else (objection? policy stx).isSome.toNat

private def declarationOf (stx : Syntax) : Syntax :=
  ((stx.find? (·.isOfKind ``Parser.Command.declaration)).map (·[1])).getD stx

/-- It states nothing, but tells tactics of what has been declared. -/
def isRegistration (stx : Syntax) : Bool :=
  stx.isOfKind ``Parser.Command.attribute || stx.isOfKind `Lean.Parser.Command.grindPattern

/-- The names that `new` has in place of others, if that is all the difference. -/
private partial def replacedNames? : Syntax → Syntax → Option (Array Name)
  | .ident _ _ old _, .ident _ _ new _ => some (if old == new then #[] else #[new])
  | .node _ kind old, .node _ other new => do
    guard (kind == other && old.size == new.size)
    (old.zip new).flatMapM fun (a, b) => replacedNames? a b
  | old, new => if old.structEq new then some #[] else none

/-- Which theorems a tactic is told of changes the meaning of no statement. -/
private def registersOtherTheorems (old step : Step) : IO Bool := do
  let some names := replacedNames? old.stx step.stx | return false
  let result ← IO.mkRef false
  let check := Command.liftTermElabM do
    result.set <| ← names.allM fun name => do
      Meta.isProp (← getConstInfo (← resolveGlobalConstNoOverload (mkIdent name))).type
  discard <| runCommand step.input step.span.start check step.before (← requestToken)
  result.get

/-- As far as Lean could read it. With more to unfold, Lean might find another instance. -/
private def keepsType (step : Step) (old : ConstantInfo) : Bool :=
  old.type.hasSorry || ((step.after.env.toKernelEnv.find? old.name).all (·.type == old.type))

/-- A theorem is compared by its statement, and a definition up to its proofs and its measure. -/
private def meansTheSame (old step : Step) : IO Bool := do
  let isWhole := old.syntaxErrors.all old.isAboutStray
  if isWhole && (withoutTermination old.stx).structEq (withoutTermination step.stx) then return true
  if isWhole && isRegistration old.stx then return ← registersOtherTheorems old step
  let had := (old.constants old.before.env).filter fun info =>
    isWritten old.after.env info.name || isExampleName info.name
  let meaningful := if canSkipProof step.stx then withoutValues else withoutLeeway
  if isWhole && !old.errors.isEmpty && (meaningful old.stx).structEq (meaningful step.stx) then
    return had.all (keepsType step)
  if !isWhole || had.isEmpty || had.any (·.type.hasSyntheticSorry) then return false
  if old.examples.size != step.examples.size then return false
  let pairs := (old.examples.zip step.examples).map fun (a, b) => (a.2, b.2)
  (pairs.push (old.after.env, step.after.env)).allM fun (a, b) =>
    return (← (requireSameConstants old.before.env a b step.before.env).toBaseIO).toBool

/--
The sorries that a broken command leads to: those beneath the statements that it now makes, and
beneath what it names. `step` is its repair.
-/
private def intendedSorries (walk : Walk) (index : Nat) (original : Step) (written : Written)
    (step : Step) : IO (Array Name) := do
  let env := original.before.env
  let made := step.constants step.before.env
  let statements := made.filter (isWritten step.after.env ·.name)
  let cited := made.flatMap fun info => ((info.value? true).map (·.getUsedConstants)).getD #[]
  let stated := statements.flatMap (·.type.getUsedConstants)
  let named ← original.named written.span written.successors cited
  let known := (stated ++ named).filter fun name =>
    name != ``sorryAx && (env.toKernelEnv.find? name).isSome
  return (← walk.ofAll index env known).sorries

/--
In `edited`, step `index` of `reference` has become new lemmas and one command, which fill `region`.
The reference is the text as it was `written`, with `sorry` for a theorem's proof.
-/
def auditRepair (policy : Policy) (reference : Document) (index : Nat)
    (edited : Parser.InputContext) (region : Span) (written : Written) : IO Mended := do
  let stop := region.stop
  let some old := reference.steps[index]? | throw (.userError "no such command")
  let above := { reference with input := edited, steps := reference.steps.take index }
  let mut document := above.resumedAt region.start
  while document.parseNext.span.stop < stop && !document.isFinished do
    document ← addLemmas policy old document document.parseNext.span.stop
  let parsed := document.parseNext
  if parsed.recovered || parsed.span.stop != stop then throw (.userError "it does not parse")
  if written.excused < ((declarationOf parsed.stx).getArgs.map (objections policy)).sum then
    throw (.userError "it adds something that a proof may not have")
  let step ← parsed.run document.state (skipProofs := false) (keepTrees := true)
  if let some error := step.errors[0]? then throw (.userError (← error.data.toString))
  if (document.push step).parseNext.start != stop then
    throw (.userError "it leaves text behind that is no command")
  discard step.inFull
  let walk ← Walk.new (document.push step)
  let assumptions ← wholeAssumptions walk document.steps.size step
  let (others, own) := assumptions.sorries.partition fun name =>
    (old.before.env.toKernelEnv.find? name).isSome
  -- A broken proof can take long to fail, and matters only if the repair rests on another's sorry.
  let isSpared := written.isBroken && others.isEmpty
  let given := { above with input := written.input }.resumedAt region.start
  let original ← given.parseNext.run given.state (skipProofs := isSpared)
  let had ← wholeAssumptions (← Walk.new (given.push original)) index original
  let intended ← if written.isBroken && !isSpared then
      intendedSorries walk index original written step
    else pure #[]
  let gained := others.filter fun name => !had.sorries.contains name && !intended.contains name
  let lemmas := document.steps.extract index
  return {
    assumptions, isSame := ← meansTheSame old step, hasHole := !own.isEmpty
    gainedSorries := gained.map displayName
    reach := ← reachOf original lemmas step had assumptions (mendsError := written.isBroken) }

/-- How much of what the gate refuses is in these commands. -/
def refusedIn (policy : Policy) (steps : Array Step) : Nat :=
  (steps.flatMap fun step => (declarationOf step.stx).getArgs.map (objections policy)).sum

end Sidelemma
