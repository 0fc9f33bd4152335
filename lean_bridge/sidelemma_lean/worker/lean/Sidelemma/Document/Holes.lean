import Sidelemma.Document.Names
import Sidelemma.Document.Steps

/-! The holes of a command, and the goals that each one stands for. -/
open Lean Elab Meta

namespace Sidelemma

inductive Role where
  | proof | data | statement | unreached
  /-- It is data that `mvcgen` asks for, and so part of a proof. -/
  | invariant
  /-- An error in the command keeps the goal from being known. -/
  | broken
  /-- The goal is given up by `stop`, `sorryAx` or a macro, which no proof can simply replace. -/
  | admitted
  deriving BEq, ToJson

structure Hole where
  span : Span
  isTactic : Bool
  role : Role
  declaration : String
  /-- The enclosing declaration as written, which differs inside `where` and `let rec`. -/
  parent : String
  goals : Array Capture
  /-- It stands among the steps of `grind =>`. -/
  isInGrind : Bool := false
  /-- It is in the default of a field or an argument. -/
  isDefault : Bool := false

private structure Token where
  span : Span
  isTactic : Bool := false
  inStatement : Bool := false
  isInGrind : Bool := false
  isDefault : Bool := false
  /-- Known from the text alone. -/
  role : Option Role := none
  /-- The name written in the nearest enclosing declaration. -/
  owner : Name := .anonymous

private def statementKinds : List Name :=
  [``Parser.Command.declSig, ``Parser.Command.optDeclSig, ``Parser.Command.variable]

private def declaredName? (stx : Syntax) : Option Name :=
  stx.getArgs.findSome? fun child =>
    let child := if child.getKind == nullKind && child.getNumArgs == 1 then child[0] else child
    if child.isOfKind ``Parser.Command.declId then some child[0].getId else none

private partial def tokensIn (stx : Syntax) (outer : Token) (found : Array Token) : Array Token :=
  if stx.isQuot then found
  else if let (true, some span) := (isHoleSyntax stx, spanOf? stx) then
    if found.any (·.span == span) then found
    else found.push { outer with
      span, isTactic := !stx.isOfKind ``Parser.Term.sorry
      isInGrind := (`Lean.Parser.Tactic.Grind).isPrefixOf stx.getKind }
  else
    let word? := if isAdmission stx then spanOf? (if stx.isIdent then stx else stx[0]) else none
    let found := found ++ word?.toArray.map ({ outer with span := ·, role := some .admitted })
    let isDefault := stx.isOfKind ``Parser.Term.binderTactic
    let inner := { outer with
      inStatement := !isDefault && (outer.inStatement || statementKinds.contains stx.getKind)
      isDefault := outer.isDefault || isDefault
      owner := (declaredName? stx).getD outer.owner }
    stx.getArgs.foldl (fun found child => tokensIn child inner found) found

/-- Where text has no tree, Lean's tokeniser still knows comments and strings. -/
def Step.tokensWithin (step : Step) (within : Span) : Array Syntax := Id.run do
  let mut found := #[]
  let mut offset := within.start
  while offset < within.stop do
    let state := (Parser.andthenFn Parser.whitespace (Parser.tokenFn [])).run step.input
      (parserContext step.before) (Parser.getTokenTable step.before.env)
      ((Parser.mkParserState step.input.source).setPos ⟨offset⟩)
    if state.hasError then
      let { line, column } := step.input.fileMap.toPosition ⟨offset⟩
      offset := max (offset + 1) (step.input.fileMap.ofPosition ⟨line, column + 1⟩).byteIdx
      continue
    if (spanOf? state.stxStack.back).any within.covers then found := found.push state.stxStack.back
    offset := max state.pos.byteIdx (offset + 1)
  return found

private def skippedTokens (step : Step) (within : Span) : Array Span :=
  ((step.tokensWithin within).filterMap spanOf?).filter fun span =>
    ["sorry", "admit"].contains (slice step.input.source span)

/-- A default's names are looked up wherever it is used, so its proof must give them in full. -/
private def Capture.outsideNamespaces (capture : Capture) : Capture :=
  { capture with
    core := { capture.core with currNamespace := .anonymous, openDecls := [] }, openDecls := [] }

/-- The constants that the command made, those of its examples included. -/
def Outcome.constants (outcome : Outcome) (before : Environment) : Array ConstantInfo :=
  (#[outcome.after.env] ++ outcome.examples.map (·.2)).flatMap (constantsAdded before)

private def sorryTags (constants : Array ConstantInfo) : IO NameSet := do
  let tags ← IO.mkRef ({} : NameSet)
  for info in constants do
    for term in info.type :: (info.value? true).toList do
      term.forEach fun part => do
        if let some tag := sorryTag? part then tags.modify (·.insert tag)
  tags.get

private def Capture.closedType (capture : Capture) : Expr :=
  capture.lctx.foldr (init := capture.type) fun decl body =>
    .forallE .anonymous decl.type (body.abstract #[decl.toExpr]) .default

/-- Lean also elaborates a `sorry` in attempts that it then abandons; those are not goals. -/
private def liveGoals (attempts : Array (Capture × Surroundings)) (tags : NameSet)
    (hasErrors : Bool) : Array Capture :=
  let inResult := attempts.filter fun (capture, _) => tags.contains capture.tag
  let kept := attempts.filter fun (capture, around) =>
    (around.final.findDecl? capture.marker).isSome
  let live :=
    if !inResult.isEmpty then inResult
    else if hasErrors && kept.isEmpty then attempts
    else kept
  live.foldl (init := #[]) fun distinct (capture, around) =>
    let goal := capture.settled around
    if distinct.any (·.closedType == goal.closedType) then distinct else distinct.push goal

private def roleOf (goals : Array Capture) (hasErrors isMisparsed statementHasHole : Bool) :
    IO Role := do
  if goals.isEmpty then return if hasErrors then .broken else .unreached
  if goals.any fun goal => goal.closedType.hasSyntheticSorry && hasErrors then return .broken
  if statementHasHole && goals.any (·.type.hasSorry) then return .statement
  if hasErrors && goals.any (·.type.hasExprMVar) then return .broken
  if goals.size == 1 && goals.all (·.type.cleanupAnnotations.isAppOf `Std.Do.Invariant) then
    return .invariant
  let areProofs ← goals.allM (·.run fun goal => do isProp (← goal.getType))
  -- After a half-typed `have h :`, the parser takes the proof's sorry for the type of `h`.
  return if areProofs then .proof else if isMisparsed then .broken else .data

/-- Lean reports a fault of a theorem as a whole above its proof, and no fill can mend that. -/
private def Step.isRejectedWhole (step : Step) : Bool :=
  let proofStart? := (step.stx.find? (·.isOfKind ``Parser.Command.theorem)).bind (·[3].getPos?)
  (step.stx.find? (·.isOfKind ``Parser.Command.mutual)).isNone && proofStart?.any fun start =>
    step.errors.any fun error => !error.data.hasTag (· == `hasSorry) &&
      step.input.fileMap.ofPosition error.pos < start &&
      error.endPos.all (step.input.fileMap.ofPosition · > start)

/-- `withMacros` adds a declaration that Lean warns of, though its own text has no hole. -/
def Step.holes (step : Step) (withMacros := false) : IO (Array Hole) := do
  let mut tokens := tokensIn step.stx { span := default } #[]
  if step.recovered then
    for span in skippedTokens step step.span do
      unless tokens.any (·.span == span) do tokens := tokens.push { span, role := some .broken }
  if Parser.isTerminalCommand step.stx then
    let unread := skippedTokens step ⟨step.span.stop, step.input.source.utf8ByteSize⟩
    tokens := tokens ++ unread.map ({ span := ·, role := some .unreached })
  if tokens.isEmpty then
    let warning? := step.messages.find? (·.data.hasTag (· == `hasSorry))
    let some warning := warning?.filter fun _ => withMacros | return #[]
    let start := (step.input.fileMap.ofPosition warning.pos).byteIdx
    let owner := ((step.stx.find? (·.isOfKind ``Parser.Command.declId)).getD .missing)[0].getId
    tokens := #[{ span := ⟨start, start⟩, role := some .admitted, owner }]
  let tags ← sorryTags (step.constants step.before.env)
  let captured (info : Info) := match info with
    | .ofCustomInfo custom => custom.value.get? Capture
    | _ => none
  let captures := findInfos step.trees (captured · |>.isSome)
  let hasErrors := !step.errors.isEmpty
  let holes ← tokens.mapM fun token => do
    let attempts := captures.filterMap fun (info, around) =>
      if spanOf? info.stx == some token.span then (captured info).map (·, around) else none
    let live := liveGoals attempts tags hasErrors
    let goals := if token.isDefault then live.map (·.outsideNamespaces) else live
    let role ← token.role.getDM <| if token.inStatement then pure .statement
      else if step.isRejectedWhole then pure .broken
      else roleOf goals hasErrors step.recovered (tokens.any (·.inStatement))
    let written :=
      if token.owner.getRoot == `_root_ then token.owner.replacePrefix `_root_ .anonymous
      else if token.owner.isAnonymous then token.owner
        else step.before.scopes.head!.currNamespace ++ token.owner
    let declaration := match goals[0]?.bind (·.term.declName?) with
      | some name => if name matches .str _ "_check" | .str _ "_eval" then "" else displayName name
      | none => if !written.isAnonymous then toString written
        else if step.examples.isEmpty then "" else "example"
    return { token with role, declaration, goals, parent := toString written : Hole }
  return holes.qsort (·.span.start < ·.span.start)

end Sidelemma
