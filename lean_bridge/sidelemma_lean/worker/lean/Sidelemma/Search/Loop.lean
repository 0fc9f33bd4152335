import Sidelemma.Search.Aside
import Sidelemma.Search.Lemmas

/-!
Best-first search by price: the effort that an action takes for each proof that it leads to.

Each round walks down from the root and takes one action. At a goal it goes to the cheapest of the
next action on its agenda and the lines that its moves have opened. A line gets dearer as it is
worked on, so none can starve another, and the search can pause after any round.
-/
open Lean Elab Meta

namespace Sidelemma.Search

variable (rules : Array Rule)

def infoOf (id : Nat) : SearchM GoalInfo := do
  let current ← node id
  current.info.getDM (current.goal.enter (GoalInfo.of id))

/-- The rule's moves on the node, the cheapest first. -/
def movesOf (id : Nat) (rule : Rule) (cue : Option Cue := none) : SearchM (Array Try) := do
  let (info, lemmas) := (← infoOf id, (← get).lemmas)
  let moves? ← (← node id).goal.enter fun goal =>
    -- Listing can take theory exploration, which is far dearer than any of the moves.
    bounded Cost.huge.ticks (rule.moves { info with id := goal, cue })
  -- If listing fails, the axioms of its conjectures are undone, so they are forgotten too.
  if moves?.isNone then modify ({ · with lemmas })
  let moves ← (moves?.getD #[]).mapM fun move => priced info
    { move with
      rule := rule.name, inPhase := move.phase.getD rule.phase
      limit := (move.cost.getD rule.cost).ticks }
  -- Only the first of several plans is forced: the others are guesses for the case that it fails.
  let isForced (move : Try) := rule.isForced info && !(move.isPlanned && move.rank > 0)
  let moves := moves.map fun move =>
    if !isForced move then move
    else { move with price := 0, isSure := move.isSure || move.inPhase == .normalise }
  return moves.insertionSort (·.price < ·.price)

private def survivesNormalising (planned : Planned) : Bool :=
  match planned.action with
  | .ask index .. => rules[index]!.wantsOriginal
  | .make move => rules.any fun rule => rule.wantsOriginal && rule.name == move.rule

/-- Marks the node, and those above it that only steps with no choice have led to. -/
private partial def noteUndone (origin id : Nat) : SearchM Unit := do
  let current ← node id
  unless current.origin == some origin && !current.isUndone do return
  modifyNode id ({ · with isUndone := true })
  current.parents.forM (noteUndone origin)

/-- The line leads to what simplifying gave before the last choice was made. -/
private def isAsBefore (id origin : Nat) (line : Expansion) : SearchM Bool :=
  return (← node origin).expansions.any fun other =>
    other.move.kind == .simplify && other.needs == line.needs && !other.needs.contains id

private def make (id : Nat) (move : Try) : SearchM Unit := do
  -- Even a move that fails at once uses up a little of its line's share.
  charge 1
  -- To reach known goals again is of use only with a sequel.
  let needsOf (result : Attempted) :=
    if result.outcome == .nothingNew && move.sequel.isNone then none else result.needs?
  let result ← recorded id "move" move.rule move.allFeatures needsOf (attempt id move)
  unless (result.outcome == .progress || result.leadsBack) && move.inPhase == .normalise do return
  if let (.simplify, some origin) := (move.kind, (← node id).origin) then
    if ← pure result.leadsBack <||> result.line.toList.anyM (isAsBefore id origin) then
      noteUndone origin id
  let isKept (planned : Planned) :=
    if move.kind == .simplify && !result.leadsBack then
      !planned.action.rule?.any (rules[·]!.wantsSimplified)
    else survivesNormalising rules planned
  modifyNode id fun node => { node with agenda := node.agenda.filter isKept }

private def perform (id : Nat) (path : List Nat) : Action → SearchM Unit
  | .make move => do unless ← setAside id path move do make rules id move
  | .ask index history cue => do
    let (rule, start) := (rules[index]!, ← effort)
    let features := history ++ (← infoOf id).features
    let moves ← recorded id "ask" rule.name features (fun _ => none) <|
      traced id rule.name "" (fun _ => (.listed, #[])) (movesOf id rule cue)
    -- A good move was dear to find, and until it is made its line would only look the worse.
    let listing := (← effort) - start
    noteListing id rule.name moves.isEmpty listing
    let urgent? := moves[0]?.filter fun move =>
      listing > Cost.instant.ticks && move.price < Schedule.goingOn listing / 4
    let (forced, others) := (moves.extract urgent?.isSome.toNat).partition (·.price == 0)
    modifyNode id fun node =>
      { node with agenda := forced.toList.map (·.planned) ++ node.agenda }
    plan id (others.map (·.planned))
    urgent?.forM (make rules id)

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
  if winner.isSome then current.parents.forM (discard <| settleNode ·)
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

/-- Beside the other ways to go on from its parent. -/
private def Line.price (line : Line) : Float := line.effort / line.odds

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
    return {
      effort := pending.foldl (fun most child => max most nodes[child]!.price) goingOn
      odds := max expansion.odds (Schedule.leastOdds isPlanned expansion.move.spellsOut)
      goal := ← (pending.insertionSort (priceOf · < priceOf ·))[0]? }
  return (withSharedOdds lines).insertionSort (·.price < ·.price)

private def Node.agendaPrice (node : Node) : Float :=
  node.agenda.head?.elim (1 / 0) fun next =>
    if next.price == 0 then 0
    else Schedule.onAgenda next.price node.spentOnAgenda (node.info.any (·.isAsStated))

/-- What the node's next round will cost for each proof, as its parents see it. -/
private def nextPrice (id : Nat) (path : List Nat) : SearchM Float := do
  let own := (← node id).agendaPrice
  let some line := (← linesOf id path)[0]? | return own
  return min own (line.effort + line.price)

/-- Takes the node's next action. False if there is none. -/
private def act (id : Nat) (path : List Nat) : SearchM Bool := do
  let next :: later := (← node id).agenda | return false
  let info ← infoOf id
  if next.action.rule?.any (rules[·]!.wantsIndex info) && (← Premises.importsIndex.get).isNone then
    modify ({ · with needsIndex := true })
  else
    modifyNode id ({ · with agenda := later })
    let start ← effort
    perform rules id path next.action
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
  let (price, cost) := (← nextPrice id path, (← effort) - start)
  modifyNode id fun node => { node with spent := node.spent + cost, price }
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

inductive Stop where
  | solved | exhausted | outOfTime | needsIndex
  deriving ToJson

/-- Takes in the outcome of a move that was set aside. False if none is due. -/
private def collect (isIdle : Bool) : SearchM Bool := do
  let some aside ← dueAside? isIdle | return false
  if ← aside.succeeds then make rules aside.path.head! aside.move
  for id in aside.path, below in [1:aside.path.length + 1] do
    discard (settleNode id)
    let price ← nextPrice id (aside.path.drop below)
    modifyNode id ({ · with price })
  return true

/-- Searches from the root, node 0, until the monotonic clock reaches `pause`. -/
def run (pause : Nat) : SearchM Stop := withThreads do
  modify ({ · with needsIndex := false })
  while (← IO.monoMsNow) < pause do
    let moved ← collect rules (isIdle := false) <||> advanceLemmas rules <||>
      advance rules 0 [] <||> collect rules (isIdle := true)
    if (← node 0).winner.isSome then return .solved
    if !moved || (← node 0).isDead then return .exhausted
    if (← get).needsIndex then return .needsIndex
  return .outOfTime

/-- Tries the rules of the ladder on the root, in their order. The root is not charged for them. -/
def climbLadder : SearchM Stop := do
  let info ← infoOf 0
  for rule in rules do
    unless rule.isOnLadder && rule.suits info do continue
    for move in (← movesOf 0 rule).filter (!·.isLastResort) do
      let deadline := min (← read).deadline ((← IO.monoMsNow) + Schedule.ladderMs (← read).seconds)
      let move := { move with limit := Schedule.onLadder rule.cost }
      let result ← withReader ({ · with deadline }) (attempt 0 move)
      if ← pure (result.outcome == .closed) <&&> settleNode 0 then return .solved
  return .exhausted

/-- Gives up the root's proof, which did not hold in its place, so that search can go on. -/
def discardProof : SearchM Unit := modifyNode 0 fun root =>
  { root with
    winner := none,
    expansions := root.expansions.filter (some ·.move.text != root.winner.map (·.move.text)) }

end Sidelemma.Search
