import Sidelemma.Search.Acting
import Sidelemma.Search.Testing

/-!
Best-first search by price: the effort that an action takes for each proof that it leads to.

The search begins with the ladder of quick tactics, and has the root tested on values meanwhile.
Then each round walks down from the root and takes one action. At a goal it goes to the cheapest of
the next action on its agenda and the lines that its moves have opened. A line gets dearer as it is
worked on, so none can starve another, and the search can pause after any round.
-/
open Lean Elab Meta

namespace Sidelemma.Search

variable (rules : Array Rule)

/--
Marks the node solved or dead if it now is, and says whether it is either. A lemma or a shared goal
may finish a line that the search has left, so all its parents are told.
-/
private partial def settleNode (id : Nat) : SearchM Bool := do
  let { nodes, lemmas, .. } ← get
  let current := nodes[id]!
  if current.winner.isSome || current.isDead then return true
  let winner := current.expansions.find? (·.needs.all (nodes[·]!.winner.isSome))
  let isDead := winner.isNone && current.info.isSome && current.agenda.isEmpty &&
    current.cues.isEmpty && current.expansions.all (·.needs.any (nodes[·]!.isDead)) &&
    !(← isWaiting id)
  modifyNode id ({ · with winner, isDead })
  if let (true, some number) := (winner.isSome, lemmas.findIdx? (·.node == id)) then
    modify fun state => { state with proved := state.proved.push number }
  if winner.isSome then
    dropAsides id
    current.parents.forM (discard <| settleNode ·)
  return winner.isSome || isDead

/-- A rule is not planned again while it still waits, or once the goal has been normalised. -/
private def mayRepeat (current : Node) (rule : Rule) (index : Nat) : Bool :=
  rule.isRepeated && !current.agenda.any (·.action.rule? == some index) &&
    !current.expansions.any fun { move, .. } =>
      if move.kind == .simplify then rule.wantsSimplified else move.inPhase == .normalise

private def asking (info : GoalInfo) (index : Nat) (cue : Option Cue := none) :
    SearchM Planned := do
  let name := rules[index]!.name
  let history ← askHistory info.node name
  let (features, prices) := (history ++ info.features, (← read).prices)
  let isForced := rules[index]!.isForced info && !(← isIdle name)
  let fitted := prices.ask.price name features
  let price := if !info.isAsStated then fitted
    else min fitted (Schedule.onStatedGoal (prices.ask.expectedMs name features))
  return { price := if isForced then 0 else price, action := .ask index history cue }

/-- Plans the rules that suit the goal: all at its first turn, and some after each proved lemma. -/
private def refresh (id : Nat) : SearchM Unit := do
  let (current, proved) := (← node id, (← get).proved.size)
  let isNew := current.info.isNone
  if !isNew && current.lemmasSeen == proved && current.cues.isEmpty then return
  let info ← infoOf id
  modifyNode id ({ · with info, lemmasSeen := proved, cues := #[] })
  plan id <| ← current.cues.filterMapM fun (cue : Cue) =>
    (rules.findIdx? (·.name == cue.rule)).mapM (asking rules info · cue)
  if !isNew && current.lemmasSeen == proved then return
  modifyNode id ({ · with kit := none })
  if isNew then plan id (current.opening.toArray.map ({ · with price := 0 : Try }.planned))
  let nodes := (← get).nodes
  let onLines := current.expansions.toList.map fun line =>
    (line.children.map (nodes[·.2]!.spent)).sum
  let least := if isNew then 0 else Schedule.askingAgain (onLines.max?.getD current.spent)
  plan id <| ← rules.zipIdx.filterMapM fun (rule, index) => do
    unless (isNew || mayRepeat current rule index) && rule.suits info do return none
    let planned ← asking rules info index
    return some { planned with price := max least planned.price }

/-- An expansion that can still succeed. -/
private structure Line where
  /-- The price of finishing its goals, if they can be finished. -/
  effort : Float
  odds : Float
  /-- The one of them to work on. -/
  goal : Nat
  /-- All of them wait for other threads. -/
  isBlocked : Bool

/-- Beside the other ways to go on from its parent. -/
private def Line.price (line : Line) : Float :=
  line.effort / line.odds * if line.isBlocked then Schedule.whileWaiting else 1

/-- The best line keeps its odds, and so does one that is as good as a plan. The others share. -/
private def withSharedOdds (lines : Array Line) : Array Line :=
  let odds := (lines.map (·.odds)).filter (· < Schedule.oddsOfPlan)
  let best := odds.foldl max 0
  let share := Schedule.shareOfOthers (odds.sum - best)
  lines.map fun line => if line.odds ≥ best then line else { line with odds := share * line.odds }

/-- The cheapest first. -/
private def linesOf (id : Nat) (path : List Nat) : SearchM (Array Line) := do
  reviseOdds id
  let nodes := (← get).nodes
  let lines := nodes[id]!.expansions.filterMap fun expansion => do
    let pending := expansion.needs.filter (nodes[·]!.winner.isNone)
    guard (path.length < Schedule.mostCases &&
      !pending.any fun child => nodes[child]!.isDead || child == id || path.contains child)
    let goingOn := Schedule.goingOn (pending.map (nodes[·]!.spent)).sum
    let priceOf (child : Nat) := max nodes[child]!.price (Schedule.goingOn nodes[child]!.spent)
    let isPlanned := expansion.move.isPlanned || expansion.leadsToPlan || expansion.move.isSure
    let cheapestFirst := pending.insertionSort (priceOf · < priceOf ·)
    let goal ← cheapestFirst.find? (!nodes[·]!.isBlocked) <|> cheapestFirst[0]?
    return {
      goal, isBlocked := nodes[goal]!.isBlocked
      effort := pending.foldl (fun most child => max most nodes[child]!.price) goingOn
      odds := max expansion.odds (Schedule.leastOdds isPlanned expansion.move.spellsOut) }
  return (withSharedOdds lines).insertionSort (·.price < ·.price)

private def Node.agendaPrice (node : Node) : Float :=
  let next? := node.heldAt <|> node.agenda.head?.map (·.price)
  next?.elim (1 / 0) fun price =>
    if price == 0 then 0
    else Schedule.onAgenda price node.spentOnAgenda (node.info.any (·.isAsStated))

/-- Notes what the node's next round will cost for each proof, as its parents see it. -/
private def reprice (id : Nat) (path : List Nat) : SearchM Unit := do
  let line? := (← linesOf id path)[0]?
  modifyNode id fun node =>
    let (own, isHeld) := (node.agendaPrice, node.heldAt.isSome)
    { node with
      price := line?.elim own fun line => min own (line.effort + line.effort / line.odds)
      isBlocked := (line?.filter (·.price ≤ own)).elim isHeld (·.isBlocked) }

/-- Takes the node's next action. False if there is none. -/
private def act (id : Nat) (path : List Nat) : SearchM Bool := do
  if (← node id).heldAt.isSome then
    hurry id
    return true
  let next :: later := (← node id).agenda | return false
  let info ← infoOf id
  if next.action.rule?.any (rules[·]!.wantsIndex info) && (← Premises.importsIndex.get).isNone then
    modify ({ · with needsIndex := true })
  else
    modifyNode id ({ · with agenda := later })
    let start ← effort
    unless ← setAside rules info path next do perform rules info next.action
    let cost := (← effort) - start
    modifyNode id fun node => { node with spentOnAgenda := node.spentOnAgenda + cost }
    reviseAgenda (rules[·]!.name) info
  return true

/-- Takes one action at or below the node. False if there is none to take, on this path. -/
private partial def advance (id : Nat) (path : List Nat) : SearchM Bool := do
  if ← settleNode id then return true
  let start ← effort
  refresh rules id
  let mut moved := false
  for line in ← linesOf id path do
    if moved || (← node id).agendaPrice < line.price then break
    moved ← advance line.goal (id :: path)
  unless moved do moved ← act rules id path
  reprice id path
  let cost := (← effort) - start
  modifyNode id fun node => { node with spent := node.spent + cost }
  return (← settleNode id) || moved

/--
Conjectures are worked on for their own sake too, the small and wanted ones most. A proved lemma
helps everywhere, and one that is needed deep in the graph would get too little by way of its users.
-/
private def advanceLemmas : SearchM Bool := do
  let { nodes, lemmas, lemmaEffort, .. } ← get
  unless Schedule.mayWorkOnLemmas lemmaEffort nodes[0]!.spent do return false
  let pending := lemmas.filter fun one =>
    one.isGeneral && nodes[one.node]!.winner.isNone && !nodes[one.node]!.isDead
  let overdraft (one : Lemma) := Schedule.lemmaOverdraft nodes[one.node]!.spent one.size one.demand
  let some next := (pending.insertionSort (overdraft · < overdraft ·))[0]? | return false
  let start ← effort
  let moved ← advance rules next.node []
  let cost := (← effort) - start
  modify fun state => { state with lemmaEffort := state.lemmaEffort + cost }
  return moved

/-- The state of a search that has only its root. -/
def start (goal : MVarId) (context : Context) : TermElabM State := do
  let root ← Goal.of goal []
  (·.2) <$> ((addNode { goal := root }).run context).run { rootKey := ← statementKey root.closed }

/-- Takes in the outcome of an action that was set aside. False if none is due. -/
private def collect (isIdle : Bool) : SearchM Bool := do
  let some aside ← dueAside? isIdle | return false
  let done? ← aside.outcome
  let (info, start) := (← infoOf aside.node, ← effort)
  perform rules info aside.action done?
  aside.settle ((← effort) - start + done?.elim 0 (·.cost))
  reviseAgenda (rules[·]!.name) info
  for id in aside.node :: aside.path, above in [0:aside.path.length + 1] do
    discard (settleNode id)
    reprice id (aside.path.drop above)
  return true

/-- Tries the next rule of the ladder on the root, which is not charged. False if none is left. -/
private def climb : SearchM Bool := do
  let some rule := (rules.filter (·.isOnLadder))[(← get).rungs]? | return false
  modify fun state => { state with rungs := state.rungs + 1 }
  refresh rules 0
  unless rule.suits (← infoOf 0) do return true
  for move in (← movesOf 0 rule).filter (!·.isLastResort) do
    let deadline := min (← read).deadline ((← IO.monoMsNow) + Schedule.ladderMs (← read).seconds)
    let move := { move with limit := Schedule.onLadder rule.cost }
    let result ← withReader ({ · with deadline }) (attempt 0 move)
    if ← pure (result.outcome == .closed) <&&> settleNode 0 then break
  return true

/-- False if there is nothing to do but to wait for a test. -/
private def round : SearchM Bool := do
  if ← climb rules <||> startTest (isIdle := false) then return true
  startAsides
  let isOpen := !(← read).isQuick && !(← node 0).isDead
  pure isOpen <&&> (collect rules (isIdle := false) <||> advanceLemmas rules <||>
    advance rules 0 [] <||> collect rules (isIdle := true))

inductive Stop where
  | solved | exhausted | outOfTime | needsIndex
  /-- The goal looked false in this test, which the driver is to repeat and have certified. -/
  | wantsTest (test : Trials)

/-- Searches from the root, node 0, until the monotonic clock reaches `pause`. -/
def run (pause : Nat) : SearchM Stop := withThreads do
  modify ({ · with needsIndex := false })
  while (← IO.monoMsNow) < pause do
    let moved ← round rules <||> startTest (isIdle := true)
    if (← node 0).winner.isSome then return .solved
    let { needsIndex, testing, .. } ← get
    if let some test ← failedTest? (waits := needsIndex || !moved) then return .wantsTest test
    if needsIndex then return .needsIndex
    if !moved && testing.isNone then return .exhausted
  return .outOfTime

/-- Gives up the root's proof, which did not hold in its place, so that search can go on. -/
def discardProof : SearchM Unit := modifyNode 0 fun root =>
  { root with
    winner := none,
    expansions := root.expansions.filter (some ·.move.text != root.winner.map (·.move.text)) }

end Sidelemma.Search
