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

private def begin (request : Json) (document : Document) (index : Nat) (goal : MVarId) :
    TermElabM Paused := do
  let some step := document.steps[index]? | throwError "no such command"
  let context : Search.Context := {
    policy := ← field request "policy", closers := ← field request "closers",
    outright := ← field request "outright", banned := ← field request "banned"
    walk := ← Walk.new document, index, env := ← getEnv, outer := step.before.scopes.head!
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
  onGoal request fun _ goal => do
    let token : String ← field request "token"
    let resumed ← ((← paused.swap none).filter (·.token == token)).getDM
      (begin request document index goal)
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
  let (index, _) ← holeAt (← field request "hole")
  let document ← current
  let some step := document.steps[index]? | throw (.userError "no such command")
  onGoal request fun capture goal => do
    action document index (← closedGoal goal) (← statementAround step capture)

private def counterexample (request : Json) :
    SessionM Json := onClaims request fun _ _ goal statement? => do
  let (ms, trials) := (← field request "ms", ← field request "trials")
  let some found ← findCounterexample goal ms trials | return .null
  if let some statement := statement? then
    if statement == goal then return json% { scope: "statement", found: $found }
    let whole? ← findCounterexample statement (min ms 500) (max trials 3000)
    if let some whole := whole?.filter (·.script.isSome) then
      return json% { scope: "statement", found: $whole }
  return json% { scope: "step", found: $found }

private def auditRefutation (request : Json) :
    SessionM Json := onClaims request fun document index goal statement? => do
  let some claim := if (← field request "scope" : String) == "step" then some goal else statement?
    | throwError "the hole is in no theorem"
  if claim.hasMVar then throwError "the goal is not fully known"
  -- A claim that fails in one universe is false.
  let negation := mkNot (Test.atSmallestUniverses claim)
  let typed (options : Options) := pp.coercions.types.set (pp.funBinderTypes.set options true) true
  let footing ←
    checkedFooting document index (← field request "policy") negation (← field request "script")
  return json% {
    footing: $footing,
    negation: $(← withLCtx {} #[] (withOptions typed (showTerm negation))) }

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
