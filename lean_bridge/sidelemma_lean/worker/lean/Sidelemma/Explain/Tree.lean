import Sidelemma.Goal.Tactics
import Sidelemma.Server.Requests

/-! Syntax trees for the driver, whose edits are functions of them. -/
open Lean Elab

namespace Sidelemma

/-- In preorder, without what takes up no text. `proofs` are the places of the terms that are. -/
partial def nodesIn (input : Parser.InputContext) (stx : Syntax) (proofs : Array Span := #[])
    (depth : Nat := 0) : Array Json := Id.run do
  let some span := spanOf? stx | return #[]
  if stx.isOfKind hygieneInfoKind then return #[]
  if stx.isOfKind choiceKind then return nodesIn input stx[0] proofs depth
  let kind := match stx with
    | .node _ (.str _ last) _ => last
    | .ident .. => "ident"
    | _ => "atom"
  let own := json% { span: $(span.stretch input), kind: $kind, depth: $depth,
    isProof: $(proofs.contains span) }
  if stx.isQuot then return #[own]
  return #[own] ++ stx.getArgs.flatMap (nodesIn input · proofs (depth + 1))

/-- Runs `action` in the scope of the command at the request's place. -/
def beforeCommand (request : Json) (action : TermElabM Json) : SessionM Json := do
  let offset ← offsetIn request "at"
  let document ← elaborateThrough offset
  let some step := (document.indexAt? offset).bind (document.steps[·]?) | return json% []
  let result ← IO.mkRef (json% [])
  let command := Command.liftTermElabM do result.set (← action)
  discard <| runCommand step.input step.span.start command step.before (← requestToken)
  result.get

/-- Of the command at the request's place, as far as it parses. -/
def commandTree (request : Json) : SessionM Json := do
  let (_, _, step) ← stepAsked request
  return toJson (nodesIn step.input step.stx)

/-- Of tactics that are not in the file, read with the syntax of that command. -/
def tacticsTree (request : Json) : SessionM Json := beforeCommand request do
  let text : String ← field request "tactics"
  let .ok stx ← parseWith Parser.Tactic.tacticSeq text | return json% []
  return toJson (nodesIn (Parser.mkInputContext text "") stx)

end Sidelemma
