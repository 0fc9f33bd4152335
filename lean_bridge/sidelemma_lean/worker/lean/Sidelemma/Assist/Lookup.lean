import Sidelemma.Assist.Declarations
import Sidelemma.Assist.Scope
import Sidelemma.Compat.Axioms
import Sidelemma.Premises.Requests

/-! The requests that look things up: what surrounds a goal, and declarations by name or type. -/
open Lean Elab Meta

namespace Sidelemma

private def scopeWords : List String :=
  ["namespace", "section", "end", "open", "variable", "universe", "include", "notation", "infix",
    "infixl", "infixr", "prefix", "postfix"]

/-- How much a command above the hole matters to its goal. -/
private def bearing (step : Step) (isMentioned : Bool) : String :=
  let has (test : Syntax → Bool) := (step.stx.find? test).isSome
  if isMentioned then "definition"
  else if has (·.isOfKind ``Parser.Command.declId) then "other"
  else if has fun node => scopeWords.any node.isToken then "scope"
  else "other"

/-- The elaborator is called directly, since Lean drops the warnings of a tactic that fails. -/
private def isDeprecated (tactic : String) : TermElabM Bool := do
  let .ok stx ← parseWith Parser.tacticParser tactic | return false
  Core.resetMessageLog
  for entry in Tactic.tacticElabAttribute.getEntries (← getEnv) stx.getKind do
    let goal ← withLCtx {} #[] (mkFreshExprSyntheticOpaqueMVar (mkConst ``True))
    try discard (Tactic.run goal.mvarId! (entry.value stx)) catch _ => pure ()
  (← Core.getMessageLog).toList.anyM fun message =>
    return mentions (← message.data.toString) "deprecated"

/-- The proofs of this file are left out, so only a `sorry` in its own text is known of one. -/
private def showFound (document : Document) (name : Name) : MetaM String := do
  let signature ← showSignature name
  if (← getEnv).isImportedConst name then
    let axioms := (← recordedAxioms? document.initial.env name).getD #[]
    let hasSorry := ((← getConstInfo name).value? true).any (·.hasSorry)
    return if hasSorry then s!"{signature} -- has a sorry"
      else if axioms.contains ``sorryAx then s!"{signature} -- rests on a sorry" else signature
  let step? := (declaringStep? document.steps name).bind (document.steps[·]?)
  return if step?.any (·.hasHole) then s!"{signature} -- has a sorry" else signature

private def setting (request : Json) : SessionM Json := do
  let (index, _) ← stepAtHole request
  let document ← current
  let steps := document.steps.take index
  onGoal request fun _ goal => do
    let env ← getEnv
    let terms ← goalTerms goal
    let own ← ownConstants terms 60
    let mentioned := (own.filter (!env.isImportedConst ·)).filterMap (declaringStep? steps)
    let commands := steps.mapIdx fun number step => json% {
      span: $(step.span.stretch document.input),
      bearing: $(bearing step (mentioned.contains number)) }
    -- Everyone knows what the standard libraries define.
    let isNews (name : Name) := env.isImportedConst name &&
      (isUsersOwn env name || ![`Init, `Std, `Batteries, `Mathlib].contains (libraryOf env name))
    let used := (terms.flatMap (·.getUsedConstants) ++ own).toList.eraseDups
    let imported ← (used.filter isNews).filterM fun name =>
      isUnfoldable name <||> return !isClass env name && (← isInductive name)
    let index ← Premises.Index.withFile (← Premises.filePart)
    let ranked := (index.rank env (← Premises.Query.of terms .anonymous)).take 24
    -- No library knows the user's own functions, so what it has on such a goal is mostly noise.
    let (users, library) := ranked.partition (isUsersOwn env)
    let premises := users ++ library.take (if (← ownDefinitions terms).isEmpty then 12 else 4)
    return json% {
      version: $Lean.versionString, commands: $commands,
      imported: $(← imported.mapM (showDeclaration ·)),
      premises: $(← premises.mapM (showFound document ·)),
      deprecated: $(← (← field request "tactics" : Array String).filterM isDeprecated) }

private def relevant (request : Json) : SessionM Json := do
  let session ← read
  onGoal request fun capture goal => do
    let document ← current session
    toJson <$> (← premisesOf capture goal (← field request "count")).mapM (showFound document ·)

private def lookup (request : Json) : SessionM Json := do
  let session ← read
  inScope request do
    let (query, count) := (← field request "query", ← field request "count")
    let byType : Bool ← field request "byType"
    let names ← if byType then findByType (← field request "policy") query count
      else findByName (query.splitOn.toArray) count
    let document ← current session
    toJson <$> names.mapM (showFound document ·)

private def «show» (request : Json) : SessionM Json := do
  let session ← read
  inScope request do
    let document ← current session
    let stx ← ofExcept (← parseWith Parser.ident (← field request "name"))
    toJson <$> (← realizeGlobalConst stx).mapM fun name => do
      let env ← getEnv
      let step? := if env.isImportedConst name then none
        else (declaringStep? document.steps name).bind (document.steps[·]?)
      if let some span := (step?.filter (!canSkipProof ·.stx)).bind (spanOf? ·.stx) then
        return slice document.input.source span
      let docstring := ((← findSimpleDocString? env name).map (s!"/-- {·}-/\n")).getD ""
      let isTheorem := (← getConstInfo name) matches .thmInfo _ | .axiomInfo _
      return docstring ++ (← if isTheorem then showFound document name else showDeclaration name)

def lookupRequests : Requests :=
  premiseRequests ++ [("setting", setting), ("relevant", relevant), ("lookup", lookup),
    ("show", «show»)]

end Sidelemma
