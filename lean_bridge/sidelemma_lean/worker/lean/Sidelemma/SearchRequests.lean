import Sidelemma.Refute
import Sidelemma.Requests
import Sidelemma.Search.Loop
import Sidelemma.Search.Partial

/-! The requests that look for proofs and counterexamples. -/
open Lean Elab Meta

namespace Sidelemma
open Search

/-- A search between two requests. -/
private structure Paused where
  token : String
  context : Search.Context
  state : Search.State
  core : Core.State
  mctx : MetavarContext

private def begin (request : Json) (document : Document) (index : Nat) (capture : Capture)
    (goal : MVarId) : TermElabM Paused := do
  let some step := document.steps[index]? | throwError "no such command"
  -- The variables of a section can bind universes of their own.
  let levelNames ← IO.mkRef step.before.scopes.head!.levelNames
  let noteLevels := Command.runTermElabM fun _ => do levelNames.set (← Term.getLevelNames)
  discard <| runCommand step.input step.span.start noteLevels step.before (← requestToken)
  let prefixes := (inheritedPrefixes step.stx).toArray.filterMap fun command =>
    (spanOf? command).map (s!"{slice step.input.inputString ·} in\n")
  let context : Search.Context := {
    policy := ← field request "policy", closers := ← field request "closers",
    outright := ← field request "outright", banned := ← field request "banned"
    walk := ← Walk.new document, index, env := ← getEnv, prefixes
    outer := { step.before.scopes.head! with
      openDecls := capture.openDecls, levelNames := ← levelNames.get }
    reserved := document.input.inputString ++ (← field request "reserved" : String),
    explorer := ← Explorer.new }
  let root ← Goal.of goal []
  let (_, state) ←
    (addNode { goal := root }).run context |>.run { rootKey := ← statementKey root.closed }
  return {
    token := ← field request "token", context, state, core := ← getThe Core.State,
    mctx := ← getMCtx }

/-- The graph, for people who tune the search. -/
private partial def outline (id : Nat) (depth : Nat) (indent := "") : SearchM String := do
  let current ← node id
  let mark := if current.winner.isSome then "solved" else if current.isDead then "dead" else "open"
  let target ← current.goal.enter fun goal => do showTerm (← goal.getType)
  let mut text := s!"{indent}#{id} {mark} {current.spent}: {target}\n"
  for expansion in (if depth == 0 || current.winner.isSome then #[] else current.expansions) do
    text := text ++ s!"{indent}  {expansion.call.text} ({expansion.spent}) {expansion.assumes}\n"
    for (_, child) in expansion.children do
      text := text ++ (← outline child (depth - 1) (indent ++ "    "))
  return text

private def continueSearch (request : Json) : SearchM Json := do
  if (← node 0).winner.isSome then discardProof
  let stop ← run ((← IO.monoMsNow) + (← field request "ms"))
  if let some path ← IO.getEnv "SIDELEMMA_SEARCH_OUTLINE" then
    let lemmas ← (← get).lemmas.mapM fun one =>
      return s!"{one.name}{one.signature.getD ""}\n{← outline one.node 2}"
    let costs := ((← get).costs.toList.mergeSort (·.2 ≥ ·.2)).map fun (kind, cost) =>
      s!"{kind} {cost / 1000000} ms"
    IO.FS.writeFile path
      ((← outline 0 4) ++ String.join lemmas.toList ++ ", ".intercalate costs ++ "\n")
  if stop matches .solved then
    let deadline := (← IO.monoMsNow) + (← field request "tidyMs")
    let tidy ← withReader ({ · with deadline }) (proofBy tidyScript)
    return json% { stop: $stop, proofs: $([tidy, ← proofBy rawScript].eraseDups) }
  return json% { stop: $stop, proofs: [] }

/-- The search's best line. It leaves the search as it was, so that it can be asked for again. -/
private def progress (request : Json) : SearchM Json := do
  if (← node 0).winner.isSome then discardProof
  if let .ok (stem : String) := request.getObjValAs? _ "stem" then
    let isWhole : Bool ← field request "isWhole"
    let some (proof, ends) ← (if isWhole then extractedProof? else liftedProof?) stem | return .null
    let cases := ends.map fun one => json% { name: $one.name, tags: $one.tags, owner: $one.owner }
    return json% { proof: $proof, cases: $cases }
  let some (proof, goals) ← partialProof? | return .null
  return json% { proof: $proof, goals: $(← goals.mapM (·.enter (showGoal ·))) }

/-- Runs `action` in the search that the request's token names, which is begun if need be. -/
private def inSearch (paused : IO.Ref (Option Paused)) (keepsChanges : Bool)
    (action : Json → SearchM Json) (request : Json) : SessionM Json := do
  let (index, _) ← holeAt (← field request "hole")
  let document ← current
  onGoal request fun capture goal => do
    let token : String ← field request "token"
    let resumed ← ((← paused.swap none).filter (·.token == token)).getDM
      (begin request document index capture goal)
    set resumed.core
    setMCtx resumed.mctx
    let context :=
      { resumed.context with deadline := (← IO.monoMsNow) + (← field request "totalMs") }
    -- Certification checks whatever is found, so the kernel need not check each candidate.
    let (reply, state) ← withTheReader Core.Context ({ · with maxHeartbeats := 0 }) <|
      withOptions (·.setBool `debug.skipKernelTC true) do
        if !keepsChanges then paused.set resumed
        (action request).run context |>.run resumed.state
    if !keepsChanges then return reply
    paused.set (some { resumed with state, core := ← getThe Core.State, mctx := ← getMCtx })
    return reply

private def index (request : Json) : SessionM Json := do
  loadIndex (← current).initial.env (← field request "path" : String)
  return .null

/-- Runs `action` on the claims that a hole can refute: its goal, and its theorem's statement. -/
private def onClaims (request : Json)
    (action : Document → Nat → Expr → Option Expr → TermElabM Json) : SessionM Json := do
  let (index, hole) ← holeAt (← field request "hole")
  let document ← current
  let some step := document.steps[index]? | throw (.userError "no such command")
  onGoal request fun capture goal => do
    if hole.isDefault then throwError "a default need not hold for all values, only where it is used"
    action document index (← closedGoal goal) (← statementAround step capture)

/--
A refutation is text for the end of the file, so it is written and checked there. A claim about
something that only its own command has, as an `example` can, stays in the scope of that command.
-/
private def atEnd (session : IO.Ref Session) (index : Nat) (claim : Expr)
    (action : Document → Nat → TermElabM α) : TermElabM α := do
  let document ← elaborateThrough (← current session).input.inputString.utf8ByteSize true session
  let (env, scope) := (document.state.env.setExporting false, document.state.scopes.head!)
  unless claim.getUsedConstants.all env.contains do return ← action document index
  let there (context : Core.Context) := { context with
    currNamespace := scope.currNamespace, openDecls := scope.openDecls
    options := Elab.async.set scope.opts false }
  withEnv env <| withTheReader Core.Context there <| withLCtx {} #[] do
    modifyThe Meta.State ({ · with cache := {} })
    action document (document.steps.size - 1)

private def counterexample (request : Json) : SessionM Json := do
  let session ← read
  onClaims request fun _ index goal statement? => do
    let find? (claim : Expr) (ms trials : Nat) := do
      (← findFailure? claim ms trials).mapM fun failure =>
        atEnd session index claim fun document index => failure.explain document index
    let (ms, trials) := (← field request "ms", ← field request "trials")
    let some found ← find? goal ms trials | return .null
    if let some statement := statement? then
      if statement == goal then return json% { scope: "statement", found: $found }
      if let some whole := (← find? statement (min ms 500) (max trials 3000)).filter (·.script.isSome) then
        return json% { scope: "statement", found: $whole }
    return json% { scope: "step", found: $found }

private def auditRefutation (request : Json) : SessionM Json := do
  let session ← read
  onClaims request fun _ index goal statement? => do
    let some claim := if (← field request "scope" : String) == "step" then some goal else statement?
      | throwError "the hole is in no theorem"
    if claim.hasMVar then throwError "the goal is not fully known"
    -- A claim that fails in one universe is false.
    let negation := mkNot (Test.atSmallestUniverses claim)
    atEnd session index claim fun document index => withInstancesOf claim do
      let footing ←
        checkedFooting document index (← field request "policy") negation (← field request "script")
      if footing.sorries.isEmpty then noteRefuted claim
      let text ← (← faithfulText? negation).getDM (showTerm negation)
      return json% { footing: $footing, negation: $text, isClassical: $(usesClassicalInstance claim) }

private def vacuous (request : Json) : SessionM Json :=
  onClaims request fun document index _ statement? =>
    toJson <$> statement?.toList.anyM (isVacuous document index)

/-- Equal for statements that differ only in the names or the order of their variables. -/
private def fingerprints (request : Json) : SessionM Json := do
  let (index, _) ← holeAt (← field request "hole")
  let some step := (← current).steps[index]? | throw (.userError "no such command")
  onGoal request fun capture goal => do
    let env ← getEnv
    let named ← (← field request "names" : Array String).mapM fun text => do
      let (name, _) :: _ ← resolveGlobalName text.toName | return none
      return (env.find? name).map (·.type)
    toJson <$> (#[some (← closedGoal goal), ← statementAround step capture] ++ named).mapM
      (·.mapM fun statement => return toString (← statementKey statement).hash)

/-- The paused search is no global: what threads can share, Lean copies on every update. -/
def searchRequests : IO (List (String × (Json → SessionM Json))) := do
  let paused ← IO.mkRef none
  return [("search", inSearch paused true continueSearch), ("index", index),
    ("progress", inSearch paused false progress), ("fingerprints", fingerprints),
    ("counterexample", counterexample), ("refutation", auditRefutation), ("vacuous", vacuous)]

end Sidelemma
