import Sidelemma.Compat.Messages
import Sidelemma.Document.Holes
import Sidelemma.Goal.Facts

/-! What Lean knows of one of its messages beside the words, which change between releases. -/
open Lean Elab

namespace Sidelemma

private def spanOfMessage (step : Step) (message : Message) : Span :=
  let offsetOf (place : Position) := (step.input.fileMap.ofPosition place).byteIdx
  ⟨offsetOf message.pos, offsetOf (message.endPos.getD message.pos)⟩

/-- The information about the syntax around `span`, from the outside in. -/
private def infosAround (step : Step) (span : Span) : Array (ContextInfo × Info) :=
  step.trees.flatMap fun tree => tree.foldInfo (init := #[]) fun context info found =>
    if (spanOf? info.stx).any (·.covers span) then found.push (context, info) else found

/-- The goals that the innermost tactic has met. -/
private def goalsIn (infos : Array Info) : List MetavarDecl :=
  let found := infos.findSomeRev? fun
    | .ofTacticInfo tactic => some (tactic.goalsBefore.filterMap tactic.mctxBefore.findDecl?)
    | _ => none
  found.getD []

/-- The user's own that the goal has, or that those lead to and the message shows. -/
private def definitionsIn (around : Array (ContextInfo × Info)) (said : String) :
    IO (Array String) := do
  let last? := around.findSomeRev? fun
    | (context, .ofTacticInfo tactic) =>
      tactic.goalsBefore.head?.map ({ context with mctx := tactic.mctxBefore }, ·)
    | _ => none
  let some (context, goal) := last? | return #[]
  context.runMetaM {} <| goal.withContext do
    let own (names : Array Name) := names.filterM fun name =>
      return isUsersOwn (← getEnv) name && (← isUnfoldable name)
    let target ← instantiateMVars (← goal.getType)
    let context := withHavesAsHypotheses (← getLCtx)
    let claim ← instantiateMVars (context.mkForall context.getFVars target)
    let stated ← own (target.getUsedConstants ++ claim.getUsedConstants)
    let behind ← own (← stated.flatMapM bodyConstants)
    let shown := behind.filter fun name => mentions said name.getString!
    (stated ++ shown).toList.eraseDups.toArray.mapM shortName

/-- The names that can be written there. -/
private def localNames (infos : Array Info) : Array String :=
  let ofTerms := infos.filterMap fun
    | .ofTermInfo term => some term.lctx
    | .ofPartialTermInfo term => some term.lctx
    | _ => none
  let contexts := ofTerms.back?.toList ++ ((goalsIn infos).take 1).map (·.lctx)
  let names := contexts.flatMap fun context => context.decls.toList.filterMap fun local? =>
    (local?.filter (!·.isImplementationDetail)).map (·.userName)
  (names.filter (!·.hasMacroScopes)).eraseDups.toArray.map toString

/-- The constant there that is deprecated, with the one that takes its place. -/
private def deprecation? (step : Step) (infos : Array Info) : Option (Name × Name) :=
  infos.findSomeRev? fun
    | .ofTermInfo term => do
      let name ← term.expr.getAppFn.constName?
      return (name, ← Linter.getDeprecatedNewName step.before.env name)
    | _ => none

/-- The edits that Lean itself offers on the lines of the message. -/
private def hintsFor (step : Step) (message : Message) : Array Json :=
  let offsetOf (place : Lsp.Position) := (step.input.fileMap.lspPosToUtf8Pos place).byteIdx
  let edits := (findInfos step.trees (hintedEdit? · |>.isSome)).filterMap (hintedEdit? ·.1)
  let near := edits.filter fun edit => message.pos.line ≤ edit.range.end.line + 1 &&
    edit.range.start.line < (message.endPos.getD message.pos).line
  near.map fun edit =>
    let span : Span := ⟨offsetOf edit.range.start, offsetOf edit.range.end⟩
    json% { span: $(span.stretch step.input), text: $edit.newText }

def saidJson (step : Step) (message : Message) : IO Json := do
  let around := infosAround step (spanOfMessage step message)
  let (infos, text) := (around.map (·.2), ← message.data.toString)
  let isDeprecation := message.data.hasTag (· == ``Linter.deprecatedAttr)
  let successor? := if isDeprecation then deprecation? step infos else none
  return json% {
    offset: $(Offset.mk message.pos), stop: $(Offset.mk (message.endPos.getD message.pos)),
    text: $text, tag: $(toString message.kind), localNames: $(localNames infos),
    hints: $(hintsFor step message),
    definitions: $(← (definitionsIn around text).catchExceptions fun _ => pure #[]),
    cases: $((goalsIn infos).map (toString ·.userName.eraseMacroScopes)),
    deprecation: $(successor?.map fun (old, new) => [toString old, toString new]) }

end Sidelemma
