import Sidelemma.Premises.Requests
import Sidelemma.Refute.Screening
import Sidelemma.Refute.Sorried
import Sidelemma.Search.Calibrate
import Sidelemma.Search.Shorten
import Sidelemma.Server.Driver
import Sidelemma.Sketch.Diagnosis
import Sidelemma.Sketch.Plan

/-! The requests that look for proofs. -/
open Lean Elab Meta

namespace Sidelemma
open Search

/-- All that the search is told of tactics. -/
structure RuleBook where
  /-- With a rule for each of the project's own tactics. -/
  rules : Array String → Array Rule
  /-- For shortening a proof: the tactics that close routine goals from a list of lemmas. -/
  finishers : Array Call
  /-- A claim, and tactics that fail on it. What they take shows what the imports cost. -/
  yardstick : String × List String

/-- A search between two requests. -/
private structure Paused where
  token : String
  rules : Array Rule
  context : Search.Context
  state : Search.State
  core : Core.State
  mctx : MetavarContext

/-- A stack overflow ends the process. The driver then knows what to ban from a new search. -/
private def announce (banned : Array String) (tactic : String) : IO Unit := do
  let line := " ".intercalate (tactic.splitOn "\n")
  if banned.contains line then throw (.userError "banned")
  tellDriver s!"trying {line}"

/-- Every search of a worker has the same prices, so they are read once. -/
initialize knownPrices : IO.Ref (Option Prices) ← IO.mkRef none

private def pricesFor (request : Json) : IO Prices := do
  let prices ← (← knownPrices.get).getDM do Prices.read (← field request "prices" : String)
  knownPrices.set prices
  return prices

/--
To know what a theorem rests on, its proof has to be elaborated, which can take longer than the
search. So at first only a theorem's own `sorry` counts, and certification finds out the rest.
-/
private def writtenSorries (commands : Array Step) (name : Name) : Array Name :=
  let command? := (declaringStep? commands name).bind (commands[·]?)
  if command?.any (·.stx.find? (·.isToken "sorry") |>.isSome) then #[name] else #[]

private def begin (book : RuleBook) (request : Json) (document : Document) (index : Nat)
    (capture : Capture) (goal : MVarId) : TermElabM Paused := do
  let some step := document.steps[index]? | throwError "no such command"
  -- The variables of a section can bind universes of their own.
  let levelNames ← IO.mkRef step.before.scopes.head!.levelNames
  let noteLevels := Command.runTermElabM fun _ => do levelNames.set (← Term.getLevelNames)
  discard <| runCommand step.input step.span.start noteLevels step.before (← requestToken)
  let prefixes := (inheritedPrefixes step.stx).toArray.filterMap fun command =>
    (spanOf? command).map (s!"{slice step.input.source ·} in\n")
  let (policy, walk, env) := (← field request "policy", ← Walk.new document, ← getEnv)
  let rules ← (book.rules (← field request "tactics")).filterM (·.isAvailable policy)
  let isTranslated := (step.stx.find? (["to_additive", "to_dual"].any ·.isToken)).isSome
  let banned : Array String ← field request "banned"
  let (commands, outright) := (document.steps.take index, ← field request "outright")
  let sorriesUnder (name : Name) : IO (Array Name) := do
    unless outright || env.isImportedConst name do return writtenSorries commands name
    if !outright && (← recordedAxioms? document.initial.env name).any (!·.contains ``sorryAx) then
      return #[]
    (·.sorries) <$> walk.ofAll index env #[name]
  let keepsRecords : Bool ← field request "keepsRecords"
  let isTested : Bool ← field request "isTested"
  let context : Search.Context := {
    policy, env, prefixes, isTranslated, seconds := ← field request "seconds"
    prices := ← pricesFor request, keepsRecords, isQuick := ← field request "isQuick"
    looksFalse := if isTested then some fun claim on => looksFalse claim on.ms on.count else none
    commands, outright, sorriesUnder
    finishers := book.finishers.filter (!isTranslated || ·.style != .saturating)
    heartbeatsPerTick := ← heartbeatsPerTick book.yardstick
    announce := announce banned, setsAside := banned.isEmpty && !keepsRecords
    isCoreSpare := isCoreSpare.get, isRefuted := isRefuted env, solve := askDriver
    outer := { step.before.scopes.head! with
      openDecls := capture.openDecls, levelNames := ← levelNames.get }
    reserved := " ".intercalate (document.input.source :: (← field request "reserved"))
    explorer := ← Explorer.new }
  let state ← start goal context
  return {
    token := ← field request "token", rules, context, state, core := ← getThe Core.State,
    mctx := ← getMCtx }

/-- The trace since it was last asked for, and if wanted the goals that it mentions. -/
private def takeTrace (showsGoals : Bool) : SearchM (Array Event × Array (Nat × String)) := do
  let trace ← modifyGet fun state => (state.trace, { state with trace := #[] })
  let ids := if showsGoals then (trace.toList.map (·.goal)).eraseDups.toArray else #[]
  return (trace, ← ids.mapM fun id => do
    return (id, ← (← node id).goal.enter fun goal => do showTerm (← goal.getType)))

/--
The records since they were last asked for, the goals that have been solved so far, and those of
them whose first step was needless.
-/
private def takeRecords : SearchM Json := do
  unless (← read).keepsRecords do return .null
  let records ← modifyGet fun state => (state.records, { state with records := #[] })
  let solved := ((← get).nodes.zipIdx.filter (·.1.winner.isSome)).map (·.2)
  let deadline := (← IO.monoMsNow) + 700
  let needless ← withReader ({ · with deadline }) <|
    solved.filterM beginsNeedlessly
  return json% { actions: $records, solved: $solved, needless: $needless }

instance : ToJson Stop where
  toJson
    | .solved => json% { stop: "solved" }
    | .exhausted => json% { stop: "exhausted" }
    | .outOfTime => json% { stop: "outOfTime" }
    | .needsIndex => json% { stop: "needsIndex" }
    | .wantsTest { ms, count } => json% { stop: "wantsTest", test: { ms: $ms, count: $count } }

private def continueSearch (rules : Array Rule) (request : Json) : SearchM Json := do
  if (← node 0).winner.isSome then discardProof
  let finish := (← IO.monoMsNow) + (← field request "finishMs")
  let stop ← run rules ((← IO.monoMsNow) + (← field request "ms"))
  let deadline := min finish ((← IO.monoMsNow) + (← field request "tidyMs"))
  let proofs ← if stop matches .solved then withReader ({ · with deadline }) (finishedProofs rules)
    else pure []
  let (trace, goals) ← takeTrace (← field request "showsGoals")
  return (toJson stop).mergeObj
    (json% { proofs: $proofs, trace: $trace, goals: $goals, records: $(← takeRecords) })

/-- The search's best line. It leaves the search as it was, so that it can be asked for again. -/
private def progress (_ : Array Rule) (_ : Json) : SearchM Json := do
  if (← node 0).winner.isSome then discardProof
  let some (proof, goals) ← partialProof? | return .null
  return json% { proof: $proof, goals: $(← goals.mapM (·.enter (showGoal ·))) }

private def planned (rules : Array Rule) (request : Json) : SearchM Json := do
  if (← node 0).winner.isSome then discardProof
  toJson <$> withReader ({ · with looksFalse := none }) (blueprint? rules (← field request "ms"))

private def lifted (_ : Array Rule) (request : Json) : SearchM Json := do
  toJson <$> extractedProof? (← field request "stem")

/-- The cheapest moves of the request's rules on the goal, each with whether it runs there. -/
private def suggestions (rules : Array Rule) (request : Json) : SearchM Json := do
  let (wanted, goal) := ((← field request "rules" : Array String), (← node 0).goal)
  let moves ← (rules.filter (wanted.contains ·.name)).flatMapM (movesOf 0 ·)
  let cheapest := (moves.insertionSort (·.price < ·.price)).take (← field request "count")
  toJson <$> cheapest.mapM fun move => do
    let texts := (move.call :: move.otherwise).map fun call => { move with call }.text
    let running? ← texts.findM? fun text => Option.isSome <$> runOn goal text Cost.quick.ticks
    return json% { tactic: $(running?.getD move.text), runs: $running?.isSome }

/-- Runs `action` in the search that the request's token names, which is begun if need be. -/
private def inSearch (book : RuleBook) (paused : IO.Ref (Option Paused)) (keepsChanges : Bool)
    (action : Array Rule → Json → SearchM Json) (request : Json) : SessionM Json := do
  let (index, _) ← holeAt (← field request "hole")
  let document ← current
  let names := (book.rules (← field request "tactics")).map (·.name)
  if let some name := (← field request "policy" : Policy).avoidRules.find? (!names.contains ·) then
    throw (.userError s!"`avoid_rules` names `{name}`, which is no rule. \
      The rules are: {", ".intercalate names.toList}")
  onGoal request fun capture goal => do
    let token : String ← field request "token"
    let resumed ← ((← paused.swap none).filter (·.token == token)).getDM
      (begin book request document index capture goal)
    set resumed.core
    setMCtx resumed.mctx
    let context := { resumed.context with
      deadline := (← IO.monoMsNow) + (← field request "totalMs")
      firstHeartbeat := ← IO.getNumHeartbeats }
    -- Certification checks whatever is found, so the kernel need not check each candidate.
    let (reply, state) ← withTheReader Core.Context ({ · with maxHeartbeats := 0 }) <|
      withOptions (·.setBool `debug.skipKernelTC true |>.set `sidelemma.search token) do
        if !keepsChanges then paused.set resumed
        (action resumed.rules request).run context |>.run resumed.state
    if !keepsChanges then return reply
    paused.set (some { resumed with state, core := ← getThe Core.State, mctx := ← getMCtx })
    return reply

/-- Equal for statements that differ only in the names or the order of their variables. -/
private def fingerprints (request : Json) : SessionM Json := do
  let (_, step) ← stepAtHole request
  onGoal request fun capture goal => do
    let env ← getEnv
    let named ← (← field request "names" : Array String).mapM fun text => do
      let (name, _) :: _ ← resolveGlobalName text.toName | return none
      return (env.find? name).map (·.type)
    toJson <$> (#[some (← closedGoal goal), ← statementAround step capture] ++ named).mapM
      (·.mapM fun statement => return toString (← statementKey statement).hash)

/-- The paused search is no global: what threads can share, Lean copies on every update. -/
def searchRequests (book : RuleBook) : IO Requests := do
  let paused ← IO.mkRef none
  let diagnose (_ : Array Rule) (_ : Json) := toJson <$> diagnosis (book.rules #[])
  return premiseRequests ++ [("search", inSearch book paused true continueSearch),
    ("progress", inSearch book paused false progress),
    ("plan", inSearch book paused false planned), ("lift", inSearch book paused false lifted),
    ("diagnosis", inSearch book paused false diagnose),
    ("suggestions", inSearch book paused false suggestions), ("fingerprints", fingerprints)]

end Sidelemma
