import Sidelemma.Document
import Sidelemma.Names

/-! The holes of a command, and the goals that each one stands for. -/
open Lean Elab Meta

namespace Sidelemma

inductive Role where
  | proof | data | statement | unreached
  /-- An error in the command keeps the goal from being known. -/
  | broken
  deriving BEq, ToJson

structure Hole where
  span : Span
  isTactic : Bool
  role : Role
  declaration : String
  /-- The enclosing declaration as written, which differs inside `where` and `let rec`. -/
  parent : String
  goals : Array Capture

private structure Token where
  span : Span
  isTactic : Bool := false
  inStatement : Bool := false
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
    else found.push { outer with span, isTactic := !stx.isOfKind ``Parser.Term.sorry }
  else
    let inner := { outer with
      inStatement := outer.inStatement || statementKinds.contains stx.getKind
      owner := (declaredName? stx).getD outer.owner }
    stx.getArgs.foldl (fun found child => tokensIn child inner found) found

/-- After a syntax error there is no tree, but Lean's tokeniser still knows comments and strings. -/
private def skippedTokens (step : Step) : Array Span := Id.run do
  let mut found := #[]
  let mut offset := step.span.start
  while offset < step.span.stop do
    let state := (Parser.andthenFn Parser.whitespace (Parser.tokenFn [])).run step.input
      (parserContext step.before) (Parser.getTokenTable step.before.env)
      ((Parser.mkParserState step.input.inputString).setPos ⟨offset⟩)
    if state.hasError then
      offset := (step.input.next ⟨offset⟩).byteIdx
      continue
    if let some span := spanOf? state.stxStack.back then
      if step.span.covers span &&
          ["sorry", "admit"].contains (slice step.input.inputString span) then
        found := found.push span
    offset := max state.pos.byteIdx (offset + 1)
  return found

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

private def roleOf (goals : Array Capture) (hasErrors statementHasHole : Bool) : IO Role := do
  if goals.isEmpty then return if hasErrors then .broken else .unreached
  if goals.any fun goal => goal.closedType.hasSyntheticSorry && hasErrors then return .broken
  if statementHasHole && goals.any (·.type.hasSorry) then return .statement
  if hasErrors && goals.any (·.type.hasExprMVar) then return .broken
  let areProofs ← goals.allM (·.run fun goal => do isProp (← goal.getType))
  return if areProofs then .proof else .data

def Step.holes (step : Step) : IO (Array Hole) := do
  let mut tokens := tokensIn step.stx { span := default } #[]
  let parsed := tokens.size
  if step.recovered then
    for span in skippedTokens step do
      unless tokens.any (·.span == span) do tokens := tokens.push { span }
  if tokens.isEmpty then return #[]
  let tags ← sorryTags (step.constants step.before.env)
  let captured (info : Info) := match info with
    | .ofCustomInfo custom => custom.value.get? Capture
    | _ => none
  let captures := findInfos step.trees (captured · |>.isSome)
  let hasErrors := !step.errors.isEmpty
  let holes ← tokens.mapIdxM fun index token => do
    let attempts := captures.filterMap fun (info, around) =>
      if spanOf? info.stx == some token.span then (captured info).map (·, around) else none
    let goals := liveGoals attempts tags hasErrors
    let role ← if parsed ≤ index then pure .broken else if token.inStatement then pure .statement
      else roleOf goals hasErrors (tokens.any (·.inStatement))
    let written :=
      if token.owner.getRoot == `_root_ then token.owner.replacePrefix `_root_ .anonymous
      else if token.owner.isAnonymous then token.owner
        else step.before.scopes.head!.currNamespace ++ token.owner
    let declaration := match goals[0]?.bind (·.term.declName?) with
      | some name => if name matches .str _ "_check" | .str _ "_eval" then "" else displayName name
      | none => if !written.isAnonymous then toString written
        else if step.examples.isEmpty then "" else "example"
    return { span := token.span, isTactic := token.isTactic, role, declaration, goals,
             parent := toString written : Hole }
  return holes.qsort (·.span.start < ·.span.start)

end Sidelemma
