import Sidelemma.Search.Listing

/-!
Costly actions are set aside, to run on other cores while the search goes on. If no core is spare,
an action runs here when its outcome is due.

The search is charged what such an action is expected to take. It learns the outcome and the true
cost at a point that depends only on the effort so far, so neither the number of cores nor which
thread ends first makes a difference.
-/
open Lean

namespace Sidelemma.Search

def isWaiting (id : Nat) : SearchM Bool := return (← get).asides.any (·.node == id)

def stopThread (thread : Thread α) : SearchM Unit := do
  thread.cancel
  let ended := thread.task.map (sync := true) fun _ => ()
  modify fun state => { state with stopping := ended :: state.stopping }

/--
What a rule reads of the search. Lean copies on every update whatever another thread can reach, so
the rest is kept from it.
-/
private def State.forRules (state : State) : State where
  nodes := state.nodes.map ({ · with agenda := [], expansions := #[], tried := {}, asked := {} })
  lemmas := state.lemmas
  proved := state.proved
  memory := state.memory
  above := state.above
  index := state.index

/-- The job is given its deadline when it runs, since a pause can move that. -/
private def jobFor (work : SearchM Yield) (state : State) : SearchM (Job (Done Yield)) := do
  let context := { ← read with
    deadline := 10 ^ 15, firstHeartbeat := 0, announce := fun _ => pure ()
    explorer := ← Explorer.new }
  Job.of (((measured work).run context).run' state)

/-- Gives a thread to each action that has none, if a core is spare. -/
def startAsides : SearchM Unit := do
  let { isCoreSpare, deadline, .. } ← read
  unless (← get).asides.any (·.thread.isNone) && (← isCoreSpare) do return
  let asides ← (← get).asides.mapM fun aside => do
    let priority := if aside.holdsGoal then .max else .default
    let thread : Thread _ ← aside.thread.getDM (aside.job.start priority deadline)
    return { aside with thread }
  modify ({ · with asides })

/-- None if it has failed in such a way that the action has to be taken here. -/
def Aside.outcome (aside : Aside) : SearchM (Option (Done Yield)) := do
  let some thread := aside.thread | aside.job (← IO.CancelToken.new) (← read).deadline
  thread.wait

/-- Fails if a goal mentions a lemma that the tactic made, which only this thread has. -/
private def running (goal : Goal) (move : Try) (limit : Ticks) : SearchM Yield := do
  let env ← getEnv
  let isKnown (term : Expr) := term.getUsedConstants.all env.contains
  let result? ← runOn goal move.text limit move.kind
  guard <| result?.all fun result => result.children.all fun (_, child) =>
    isKnown child.closed && child.lctx.all (·.value?.all isKnown)
  return .result result?

/-- The action as it will be taken in, and the work for a thread. None if it has to be done here. -/
private def workFor? (rules : Array Rule) (info : GoalInfo) :
    Action → SearchM (Option (Action × SearchM Yield))
  | action@(.ask index _ cue) => do
    -- To know what a theorem rests on, its proof may have to be elaborated.
    unless rules[index]!.listsAside && !(← read).outright do return none
    if rules[index]!.wantsIndex info then discard premiseIndex
    return some (action, do
      return .moves (← listed { info with cue } rules[index]!) (← get).memory)
  | .make move => do
    let { goal, tried, .. } ← node info.node
    let move := { move with call := ← withUsableArguments goal move.call }
    if tried[move.text]?.any (·.1.covers move) then return none
    (← read).announce move.text
    noteBegun info.node move
    return some (.make move, running goal move (← limitOf move))

private def expectedMs (rules : Array Rule) (info : GoalInfo) : Action → SearchM Float
  | .ask index history _ =>
    return (← read).prices.ask.expectedMs rules[index]!.name (history ++ info.features)
  | .make move =>
    return min move.limit.toFloat ((← read).prices.move.expectedMs move.rule move.allFeatures)

private def Action.isRepeatOf : Action → Action → Bool
  | .make move, .make earlier => move.text == earlier.text && earlier.covers move
  | _, _ => false

/-- What comes of it decides how its goal goes on. -/
private def Action.isDecisive : Action → Bool
  | .make move => move.inPhase == .normalise || move.isPlanned
  | .ask .. => false

/-- False if the action is to be taken at once. `path` leads from the goal up to the root. -/
def setAside (rules : Array Rule) (info : GoalInfo) (path : List Nat) (planned : Planned) :
    SearchM Bool := do
  let (id, expected, effort) := (info.node, ← expectedMs rules info planned.action, ← effortSoFar)
  unless (← read).setsAside && Schedule.isWorthAThread expected effort do return false
  if (← node id).goal.closed.hasMVar then return false
  if (← get).asides.any fun one => one.node == id && planned.action.isRepeatOf one.action then
    return true
  let some (action, work) ← workFor? rules info planned.action | return false
  let holdsGoal := action.isDecisive || Schedule.isLikely expected planned.price
  let state ← if action.rule?.isSome then State.forRules <$> get else pure {}
  let (job, charged) := (← jobFor work state, expected.toUInt64.toNat)
  let aside : Aside := {
    node := id, path, action, charged, holdsGoal, job
    due := effort + charged + Schedule.patience charged effort }
  charge charged
  if holdsGoal then modifyNode id ({ · with heldAt := planned.price })
  modify fun state => { state with asides := state.asides ++ [aside] }
  return true

/-- The search has come back to the goal, so the action that holds it is due. -/
def hurry (id : Nat) : SearchM Unit :=
  modify fun state => { state with asides := state.asides.map fun aside =>
    if aside.node == id && aside.holdsGoal then { aside with due := 0 } else aside }

private def Aside.release (aside : Aside) : SearchM Unit := do
  if aside.holdsGoal then modifyNode aside.node ({ · with heldAt := none })

/-- Cancels those of the goal's actions that are of no use any more. -/
def dropAsides (id : Nat) (isKept : Action → Bool := fun _ => false) : SearchM Unit := do
  let (asides, dropped) := (← get).asides.partition fun one => one.node != id || isKept one.action
  modify ({ · with asides })
  for aside in dropped do
    aside.release
    aside.thread.forM stopThread

/-- The first to be due, if it is, if too many are under way, or if nothing else is left to do. -/
def dueAside? (isIdle : Bool) : SearchM (Option Aside) := do
  let first :: later := (← get).asides.mergeSort (·.due ≤ ·.due) | return none
  unless isIdle || first.due ≤ (← effortSoFar) || later.length ≥ Schedule.mostAsides do
    return none
  modify ({ · with asides := later })
  first.release
  return first

/-- The goals on its path pay the difference between what it took and what was expected. -/
def Aside.settle (aside : Aside) (cost : Ticks) : SearchM Unit := do
  let settled (spent : Ticks) := spent + cost - aside.charged
  for id in aside.node :: aside.path do
    modifyNode id fun node => { node with spent := settled node.spent }
  modifyNode aside.node fun node => { node with spentOnAgenda := settled node.spentOnAgenda }

/-- No thread outlives `action`. Those that it leaves unfinished begin anew the next time. -/
def withThreads (action : SearchM α) : SearchM α := do
  try action finally
    let asides ← (← get).asides.mapM fun aside => do
      let some thread := aside.thread | return aside
      if ← thread.hasEnded <&&> Option.isSome <$> thread.wait then return aside
      stopThread thread
      return { aside with thread := none }
    (← get).testing.forM stopThread
    for task in (← get).stopping do IO.wait task
    modify ({ · with asides, testing := none, stopping := [] })

end Sidelemma.Search
