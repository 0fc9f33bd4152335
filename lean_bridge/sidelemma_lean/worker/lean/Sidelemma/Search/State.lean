import Sidelemma.Discover.Generalise
import Sidelemma.Premises.Rank
import Sidelemma.Search.Graph
import Sidelemma.Search.Thread

/-! What one search is given and what it keeps, and the monad that rules are written in. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- How often a rule or a tactic has had each outcome. -/
structure Fared where
  closed : Nat := 0
  failed : Nat := 0
  ranOut : Nat := 0
  /-- What a rule has spent on finding no move, since it last found one. -/
  idle : Ticks := 0

/-- What the actions of one sort have taken in this search. -/
structure Pace where
  count : Nat := 0
  spent : Ticks := 0

/-- One action, or one look at a line, as `scripts/fit_prices.py` reads it. -/
structure Record where
  goal : Nat
  /-- `ask`, `move` or `line`. -/
  kind : String
  rule : String
  features : List Feature
  ms : Float
  /-- The goals that it left, if it was a move that worked or a line. -/
  needs : Option (Array Nat)
  deriving ToJson

/-- One line of the trace. -/
structure Event where
  goal : Nat
  rule : String
  /-- Empty where the rule only listed its moves. -/
  tactic : String
  seconds : Float
  outcome : Outcome
  subgoals : Array Nat := #[]
  deriving ToJson

/-- What an action gave, and what it took. -/
structure Done (α : Type) where
  value : α
  cost : Ticks
  seconds : Float

inductive Yield where
  /-- With what was worked out `once` on the way. -/
  | moves (moves : Array Move) (memory : NameMap Dynamic)
  | result (result? : Option Result)

/-- An action whose outcome is taken in later, so that another core can work on it meanwhile. -/
structure Aside where
  node : Nat
  /-- The nodes above that. -/
  path : List Nat
  action : Action
  /-- The effort of the search at which its outcome is taken in. -/
  due : Ticks
  /-- What the search was charged for it when it began. -/
  charged : Ticks
  /-- Its goal takes no other action meanwhile. -/
  holdsGoal : Bool
  job : Job (Done Yield)
  /-- None while no core is spare, or if a pause has cut it off. -/
  thread : Option (Thread (Done Yield)) := none

structure Context where
  policy : Policy
  prices : Prices
  keepsRecords : Bool := false
  /-- Tactics that close routine goals from a list of lemmas, the lightest first. -/
  finishers : Array Call
  /-- The time for the whole search. -/
  seconds : Float
  heartbeatsPerTick : Nat
  /-- When the request began. What Lean did before must not shift the ticks. -/
  firstHeartbeat : Nat := 0
  /-- Nothing but the ladder and the first test. -/
  isQuick : Bool := false
  /-- Whether a claim fails on some values. None if the goal is not to be tested. -/
  looksFalse : Option (Expr → Trials → TermElabM Bool) := none
  /-- Refuse whatever rests on a `sorry`. -/
  outright : Bool := false
  /-- An attribute such as `to_additive` will translate the proof to another theory. -/
  isTranslated : Bool := false
  /-- It is told of each tactic before that runs, and may refuse it by throwing. -/
  announce : String → IO Unit := fun _ => pure ()
  /-- The cause of a crash, and the time for a record, are known only if a tactic runs alone. -/
  setsAside : Bool := true
  isCoreSpare : BaseIO Bool := pure true
  /-- Answers a question about polynomials, as `algebra/questions.py` defines it, or gives null. -/
  solve : Json → CoreM Json := fun _ => pure .null
  /-- The sorried declarations beneath a constant. -/
  sorriesUnder : Name → IO (Array Name) := fun _ => pure #[]
  isRefuted : Name → IO Bool := fun _ => pure false
  /-- The environment at the hole, and the scope in which new lemmas will stand. -/
  env : Environment
  outer : Command.Scope
  /-- The file's commands, up to the one that has the hole. -/
  commands : Array Step := #[]
  /-- Lines such as `open Foo in`, which each new lemma needs as the hole's own declaration does. -/
  prefixes : Array String := #[]
  /-- No new name may occur in this text. -/
  reserved : String := ""
  explorer : Explorer
  /-- On the monotonic clock. No tactic runs past it. -/
  deadline : Nat := 0

structure State where
  nodes : Array Node := #[]
  merged : Std.HashMap (Expr × List Name × List Nat) Nat := {}
  lemmas : Array Lemma := #[]
  proved : Array Nat := #[]
  /-- Spent on lemmas directly, and not by way of the root. -/
  lemmaEffort : Ticks := 0
  /-- Effort that took no heartbeats. -/
  charged : Ticks := 0
  /-- The goal itself is no lemma. -/
  rootKey : Expr := default
  restatements : Std.HashSet Expr := {}
  /-- What the rules keep for themselves, by the name of its type. -/
  memory : NameMap Dynamic := {}
  /-- The file's theorems above the hole. -/
  above : Option Premises.Part := none
  /-- Those with the imports', once there is an index of the imports. -/
  index : Option Premises.Index := none
  /-- Whether a tactic takes a lemma, by their names. -/
  accepted : Std.HashMap (String × String) Bool := {}
  /-- By the name of a rule, or the text of a tactic. -/
  fared : Std.HashMap String Fared := {}
  /-- By the name of a rule for asking it, and of a style for the moves of that style. -/
  paces : Std.HashMap String Pace := {}
  needsIndex : Bool := false
  /-- The oldest first. -/
  asides : List Aside := []
  /-- Threads that have been cancelled, and may not have ended yet. -/
  stopping : List (Task Unit) := []
  /-- How many rules of the ladder have been tried. -/
  rungs : Nat := 0
  /-- The number of the test that is under way, or that comes next. -/
  testNumber : Nat := 0
  testing : Option (Thread Bool) := none
  /-- The tick at which tidying stops looking for shorter proofs. -/
  shortenUntil : Ticks := 0
  /-- Since the driver last asked. -/
  trace : Array Event := #[]
  records : Array Record := #[]

abbrev SearchM := ReaderT Context (StateRefT State TermElabM)

def ticks : SearchM Ticks :=
  return ((← IO.getNumHeartbeats) - (← read).firstHeartbeat) / (← read).heartbeatsPerTick

def effort : SearchM Ticks := return (← ticks) + (← get).charged

/-- All that the search has spent on the root and on lemmas. -/
def effortSoFar : SearchM Ticks := return (← get).nodes[0]!.spent + (← get).lemmaEffort

def charge (cost : Ticks) : SearchM Unit :=
  modify fun state => { state with charged := state.charged + cost }

def measured (action : SearchM α) : SearchM (Done α) := do
  let (first, start) := (← ticks, ← IO.monoNanosNow)
  let value ← action
  let seconds := ((← IO.monoNanosNow) - start).toFloat / 1e9
  return { value, cost := (← ticks) - first, seconds }

/-- What a rule has kept in this search. Each rule keeps a type of its own. -/
def remembered? (α : Type) [TypeName α] : SearchM (Option α) :=
  return ((← get).memory.find? (TypeName.typeName α)).bind (·.get? α)

def keep [TypeName α] (value : α) : SearchM Unit :=
  modify fun state => { state with memory := state.memory.insert (TypeName.typeName α) (.mk value) }

/-- It is worked out once in a search, for each type and each key. -/
def once [TypeName α] (key : Name) (compute : SearchM α) : SearchM α := do
  let place := (TypeName.typeName α).appendCore key.eraseMacroScopes
  if let some known := ((← get).memory.find? place).bind (·.get? α) then return known
  let value ← compute
  modify fun state => { state with memory := state.memory.insert place (.mk value) }
  return value

def node (id : Nat) : SearchM Node := return (← get).nodes[id]!

def modifyNode (id : Nat) (change : Node → Node) : SearchM Unit :=
  modify fun state => { state with nodes := state.nodes.modify id change }

def plan (id : Nat) (actions : Array Planned) : SearchM Unit :=
  modifyNode id fun node =>
    let new := actions.toList.map ({ · with pricedAt := node.styles.size })
    { node with agenda := (node.agenda ++ new).mergeSort (·.price ≤ ·.price) }

/-- The first `count` of these candidates, and more of them in a search that has more time. -/
def best (count : Nat) (candidates : Array α) : SearchM (Array α) :=
  return candidates.take (Schedule.widened count (← read).seconds)

/-- Adds `action` to the trace, with its outcome and the subgoals that it made. -/
def traced (goal : Nat) (rule tactic : String) (outcomeOf : α → Outcome × Array Nat)
    (secondsAside : Float) (action : SearchM α) : SearchM α := do
  let { value := result, seconds, .. } ← measured action
  let ((outcome, subgoals), seconds) := (outcomeOf result, seconds + secondsAside)
  modify fun state =>
    { state with trace := state.trace.push { goal, rule, tactic, seconds, outcome, subgoals } }
  return result

/-- Tidying has effort left for a shorter proof, and time to finish the one that it has. -/
def mayShorten : SearchM Bool :=
  return (← ticks) < (← get).shortenUntil &&
    (← IO.monoMsNow) + Schedule.finishingMs < (← read).deadline

def inOuterScope (action : SearchM α) : SearchM α := do
  let outer := (← read).outer
  withTheReader Core.Context
    ({ · with currNamespace := outer.currNamespace, openDecls := outer.openDecls }) action

/-- Runs `action` on a fresh copy of the goal, and forgets its metavariables afterwards. -/
def Goal.enter (goal : Goal) (action : MVarId → SearchM α) : SearchM α := do
  let mctx ← getMCtx
  let run : SearchM α := withLCtx goal.lctx goal.instances do
    action (← mkFreshExprSyntheticOpaqueMVar goal.type).mvarId!
  try if goal.within.isEmpty then run else inOuterScope run finally setMCtx mctx

/-- Runs `action` for at most `limit`; on failure, nothing that it did in Lean remains. -/
def bounded (limit : Ticks) (action : SearchM α) : SearchM (Option α) := do
  let heartbeats := limit * (← read).heartbeatsPerTick
  let ms := min ((← read).deadline - (← IO.monoMsNow)) (Schedule.msFor heartbeats)
  fun context state =>
    return (← limited { ms, heartbeats := heartbeats / 1000 } (action context state)).toOption

def addNode (fresh : Node) : SearchM Nat := do
  let key := fresh.goal.key
  if let some known := (← get).merged[key]? then return known
  let size : Size := { target := ← fresh.goal.type.numObjs, whole := ← key.1.numObjs }
  let symbols := Premises.symbolsOf (← getEnv) key.1
  modifyGet fun state => (state.nodes.size,
    { state with
      nodes := state.nodes.push { fresh with size, symbols }
      merged := state.merged.insert key state.nodes.size })

/-- It rests on a sorry that may not be used: one that is false, or any if a proof is known. -/
def isOffLimits (name : Name) : SearchM Bool := do
  let { env, outright, sorriesUnder, isRefuted, .. } ← read
  unless env.contains name && isUsersOwn env name do
    unless outright && env.contains name do return false
  (← sorriesUnder name).anyM fun open_ => pure outright <||> isRefuted open_

/-- The constants of a proof, finished or not, looking inside the auxiliary lemmas that it made. -/
partial def constantsUsed (proof : Expr) : SearchM NameSet := do
  let (atHole, env) := ((← read).env, ← getEnv)
  let rec visit (term : Expr) (found : NameSet) : MetaM NameSet := do
    let term ← instantiateMVars term
    let mut found := found
    for name in term.getUsedConstants do
      if found.contains name then continue
      found := found.insert name
      if let (false, some (.thmInfo info)) :=
          (atHole.contains name || isReservedName env name, env.find? name) then
        found ← visit info.value found
    for unknown in (term.collectMVars {}).result do
      if let some delayed ← getDelayedMVarAssignment? unknown then
        found ← visit (.mvar delayed.mvarIdPending) found
    return found
  visit proof {}

end Sidelemma.Search
