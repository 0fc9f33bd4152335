import Sidelemma.Certify.Audit
import Sidelemma.Explain.Said
import Sidelemma.Explain.Tree
import Sidelemma.Goal.Facts
import Sidelemma.Shorten.Probes

/-! The requests about a finished proof: what it is made of, and what would do in its place. -/
open Lean Elab Meta

namespace Sidelemma

private structure Probed where
  source : String
  index : Nat
  walk : Walk
  heartbeats : Nat
  steps : Array (Nat × Nat × Resume)

private def valueOf (step : Step) : Syntax :=
  (step.stx.find? (valueKinds.contains ·.getKind)).getD .missing

private def termSteps (step : Step) : Array Syntax :=
  if canSkipProof step.stx then termsOf (valueOf step) else #[]

/-- On one thread and with no linter, so that the heartbeats are those of the proof. -/
private def probe (document : Document) (index : Nat) (step : Step) : IO Probed := do
  let before := { changingOptions step.before (Elab.async.set · false) with
    infoState := { enabled := false } }
  probed.set #[]
  let start ← IO.getNumHeartbeats
  discard <| withoutLinters <| runCommand step.input step.span.start
    (elabCommand (withTermProbes (withProbes step.stx) (termSteps step)) #[]) before
    (← requestToken)
  return { source := document.input.source, index, heartbeats := (← IO.getNumHeartbeats) - start
           walk := ← Walk.new document, steps := ← probed.swap #[] }

private def Probed.blocks (found : Probed) (step : Step) : Array (Array Json) :=
  let describe (isTerm : Bool) (span : Span) :=
    let runs := found.steps.filter (·.1 == span.start)
    json% { span: $(span.stretch step.input), goals: $(runs.foldl (max · ·.2.1) 0),
      isTerm: $isTerm }
  ((termSteps step).filterMap spanOf?).map (#[describe true ·]) ++
    (blocksIn (valueOf step)).map (·.map (describe false))

/-- The places of the terms that are proofs. -/
private def proofsIn (trees : Array InfoTree) : IO (Array Span) :=
  trees.flatMapM fun tree => do
    let terms := tree.foldInfo (init := #[]) fun context info found => match info with
      | .ofTermInfo term =>
        if term.stx.getRange? (canonicalOnly := true) |>.isSome then found.push (context, term)
        else found
      | _ => found
    terms.filterMapM fun (context, term) => do
      if term.isBinder || term.stx.isIdent then return none
      let holds ← (context.runMetaM term.lctx (isProof term.expr)).toBaseIO
      return (spanOf? term.stx).filter fun _ => holds matches .ok true

/-- The theorems and definitions that the text names. -/
private def citations (step : Step) (own : Array Name) : IO (Array Json) := do
  let isCitation : Info → Bool
    | .ofTermInfo term => term.expr.isConst && !term.isBinder &&
        term.stx.isIdent && (term.stx.getHeadInfo matches .original ..)
    | _ => false
  (findInfos step.trees isCitation).filterMapM fun
    | (.ofTermInfo term, context :: _) => ({ context with } : ContextInfo).runMetaM term.lctx do
      let (name, some span) := (term.expr.constName!, spanOf? term.stx) | return none
      let isTheorem := (← getConstInfo name) matches .thmInfo _ | .axiomInfo _
      if own.contains name || !(isTheorem || (← isUnfoldable name)) then return none
      return json% { span: $(span.stretch step.input), name: $(← shortName name),
        isTheorem: $isTheorem }
    | _ => pure none

/-- The named hypotheses that occur neither in the proof nor in the rest of the statement. -/
private def unusedIn (info : ConstantInfo) : MetaM (Array String) :=
  forallTelescope info.type fun binders conclusion => do
    let some value := info.value? true | return #[]
    let parts := (← binders.mapM inferType).push conclusion |>.push (value.beta binders)
    binders.filterMapM fun binder => do
      let declared ← binder.fvarId!.getDecl
      let isNamed := !declared.userName.isInternal && !declared.userName.hasMacroScopes
      let isUsed := parts.any declared.toExpr.occurs
      if isUsed || !isNamed || declared.binderInfo.isInstImplicit then return none
      return if ← isProof binder then some (toString declared.userName) else none

private def anatomy (latest : IO.Ref (Option Probed)) (request : Json) : SessionM Json := do
  let (document, index, skipped) ← stepAsked request
  wantsPlainTrees.set true
  let step ← try skipped.toParsed.run skipped.before (skipProofs := false) (keepTrees := true)
    finally wantsPlainTrees.set false
  unless step.errors.isEmpty do return .null
  let found ← probe document index step
  latest.set found
  let added := constantsAdded step.before.env step.after.env
  let written := added.filter fun info => !isGenerated step.after.env info.name
  let unused ← (written.take 1).flatMapM fun info =>
    runCore (step.after.env.setExporting false) (unusedIn info).run'
  let warnings ← (step.messages.filter (·.severity matches .warning)).mapM (saidJson step ·)
  return json% {
    blocks: $(found.blocks step), heartbeats: $(found.heartbeats / 1000), unused: $unused,
    citations: $(← citations step (added.map (·.name))),
    nodes: $(nodesIn step.input (valueOf step) (← proofsIn step.trees)), warnings: $warnings,
    assumptions: $(← wholeAssumptions found.walk index step) }

private def probedAt (latest : IO.Ref (Option Probed)) (request : Json) :
    SessionM (Probed × Step) := do
  let (document, index, step) ← stepAsked request
  let isCurrent (known : Probed) := known.index == index && known.source == document.input.source
  let found ← ((← latest.get).filter isCurrent).getDM (probe document index step)
  latest.set found
  return (found, step)

private def blocks (latest : IO.Ref (Option Probed)) (request : Json) : SessionM Json := do
  let (found, step) ← probedAt latest request
  return toJson (found.blocks step)

/-- Equal for goals that no later tactic can tell apart. -/
private def fingerprint (goal : MVarId) : MetaM UInt64 := goal.withContext do
  let context := withHavesAsHypotheses (← getLCtx)
  let names := context.foldl (fun names decl => decl.userName.eraseMacroScopes :: names) []
  let claim ← instantiateMVars (context.mkForall context.getFVars (← goal.getType))
  return hash (claim, names, (← goal.getTag).eraseMacroScopes)

/-- What tactics do in place of a step. -/
private def instead (latest : IO.Ref (Option Probed)) (request : Json) : SessionM Json := do
  let (found, _) ← probedAt latest request
  let offset ← offsetIn request "at"
  let mut outcomes := #[]
  for (_, _, resume) in found.steps.filter (·.1 == offset) do
    let start ← IO.getNumHeartbeats
    let outcome ← resume (← field request "text") (← field request "limits") fun goals left => do
      let heartbeats := ((← IO.getNumHeartbeats) - start) / 1000
      let messages := (← Core.getMessageLog).toArray
      if messages.any (·.severity matches .error) then throwError "Lean objects"
      let said ← (messages.mapM fun message => message.data.toString : IO _)
      let proofs ← goals.mapM (instantiateMVars <| .mvar ·)
      let used := if left.isEmpty then proofs.toArray.flatMap (·.getUsedConstants) else #[]
      return json% { goals: $left.length, heartbeats: $heartbeats,
        state: $(toString (hash (← left.mapM (fingerprint ·)))),
        said: $said, isWarned: $(messages.any (·.severity matches .warning)),
        assumptions: $(← found.walk.ofAll found.index ((← getEnv).setExporting false) used) }
    let .ok value := outcome | return json% []
    outcomes := outcomes.push value
  return toJson outcomes

def shortenRequests : IO Requests := do
  installProbe
  let latest ← IO.mkRef none
  return [("anatomy", anatomy latest), ("blocks", blocks latest), ("instead", instead latest)]

end Sidelemma
