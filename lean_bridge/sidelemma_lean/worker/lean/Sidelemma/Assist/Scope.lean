import Sidelemma.Server.Requests

/-! Where a name that someone has typed is resolved. -/
open Lean Elab Meta

namespace Sidelemma

/-- The namespace at a place, and what is open there. -/
private structure Opened where
  space : Name
  decls : List OpenDecl

private def Opened.of (state : Command.State) : Opened :=
  ⟨state.scopes.head!.currNamespace, state.scopes.head!.openDecls⟩

/-- Only its info trees show what `open ... in`, or a dotted name, opens for one command. -/
private def Opened.within (step : Step) : Opened :=
  match (findInfos step.trees (· matches .ofTermInfo _))[0]? with
  | some (_, context :: _) => ⟨context.currNamespace, context.openDecls⟩
  | _ => .of step.after

private def Opened.run (opened : Opened) (action : TermElabM α) : TermElabM α :=
  withTheReader Core.Context
      ({ · with currNamespace := opened.space, openDecls := opened.decls }) do
    let mut space := Name.anonymous
    for part in opened.space.components do
      space := space ++ part
      activateScoped space
    for decl in opened.decls do
      if let .simple name _ := decl then activateScoped name
    action

def Step.hasHole (step : Step) : Bool := (step.stx.find? isHoleSyntax).isSome

/-- Each once: those of the holes, since a goal shows its names so, and the rest from the end. -/
private def scopesOf (document : Document) : Array Opened :=
  let all := (document.steps.filter (·.hasHole)).map Opened.within ++
    #[Opened.of document.state] ++ document.steps.reverse.map (Opened.of ·.after)
  all.foldl (init := #[]) fun found next =>
    let isSame (other : Opened) :=
      other.space == next.space && toString other.decls == toString next.decls
    if found.any isSame then found else found.push next

/-- The first success, or else the first failure. -/
private def inFirstOf (scopes : Array Opened) (env : Environment) (limits : Limits)
    (action : TermElabM Json) : IO Json := do
  let mut failure? := none
  for opened in scopes do
    let answer : TermElabM Json := opened.run do
      answerOf (← limited limits action) (explain := true)
    let reply ← runCore (env.setExporting false) answer.run'.run'
    unless (reply.getObjVal? "failed").isOk do return reply
    failure? := failure? <|> some reply
  return failure?.getD .null

/--
Runs `action` at the request's hole or place. With neither, it has all that the file declares, and
the first scope of the file in which it succeeds.
-/
def inScope (request : Json) (action : TermElabM Json) : SessionM Json := do
  if (request.getObjVal? "hole").isOk then return ← onGoal request fun _ _ => action
  let limits : Limits ← field request "limits"
  let hasPlace := (request.getObjVal? "at").isOk
  let offset ←
    if hasPlace then offsetIn request "at" else pure (← current).input.source.utf8ByteSize
  let document ← elaborateThrough offset
  match (document.indexAt? offset).bind (document.steps[·]?) with
  | some step =>
    let step ← step.toParsed.run step.before (skipProofs := true) (keepTrees := true)
    inFirstOf #[.within step] step.after.env limits action
  | none => inFirstOf (scopesOf document) document.state.env limits action

end Sidelemma
