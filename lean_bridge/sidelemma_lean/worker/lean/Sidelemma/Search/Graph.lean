import Sidelemma.Discover.Generalise
import Sidelemma.Premises.Rank
import Sidelemma.Search.Move
import Sidelemma.Search.Thread

/-!
The AND-OR graph of one search.

A node is a goal with no metavariable in it, so it is plain data: goals are solved independently,
and equal ones are one node.
-/
open Lean Elab Meta

namespace Sidelemma.Search

structure Goal where
  lctx : LocalContext
  instances : LocalInstances
  type : Expr
  /-- The lemmas that this goal is part of the proof of, innermost first. -/
  within : List Nat := []
  deriving Inhabited

/-- A move of some rule, with its price. -/
structure Try extends Move where
  rule : String
  inPhase : Phase
  limit : Ticks
  /-- Those of the move and of its goal. -/
  features : List Feature := []
  /-- What the search had learnt when the move got its price. -/
  history : List Feature := []
  price : Float := 0
  deriving Inhabited

def Try.allFeatures (move : Try) : List Feature := move.history ++ move.features

inductive Action where
  /-- Have the rule with this index list its moves. Listing can be costly, so it has a price too. -/
  | ask (rule : Nat) (history : List Feature) (cue : Option Cue)
  | make (move : Try)

def Action.rule? : Action → Option Nat
  | .ask rule .. => some rule
  | .make _ => none

structure Planned where
  price : Float
  action : Action
  /-- How many tactics had been tried on its goal when it got its price. -/
  pricedAt : Nat := 0

def Try.planned (move : Try) : Planned := { price := move.price, action := .make move }

structure Expansion where
  move : Try
  children : Array (Label × Nat) := #[]
  /-- The nodes of the conjectures that it assumes. -/
  assumes : Array Nat := #[]
  /-- That a proof of the parent goes this way. -/
  odds : Float := 1
  /-- What was known when the odds were given: how many of its goals are solved, and of a plan. -/
  solved : Nat := 0
  leadsToPlan : Bool := false
  isUndone : Bool := false
  /-- The other rules whose moves have left the same goals. -/
  seconders : List String := []
  deriving Inhabited

/-- For a goal that is taken as solved, since a lemma states it. -/
def Expansion.citing (call : Call) : Expansion :=
  { move := { call, rule := "", inPhase := .closer, limit := 0 } }

def Expansion.needs (expansion : Expansion) : Array Nat :=
  expansion.children.map (·.2) ++ expansion.assumes

/-- The definitions and proved lemmas that bear on a goal, for tactics that take a list. -/
structure Kit where
  /-- Those that can be used from left to right without looping. -/
  rewrites : Array String
  facts : Array String

inductive Outcome where
  | listed | closed | progress | failed | outOfEffort | leftFalseGoal | nothingNew
  deriving ToJson, BEq, Inhabited

/-- What came of an attempt. -/
structure Attempted where
  outcome : Outcome
  /-- If the tactic worked. -/
  line : Option Expansion := none
  /-- For each goal of the line, if it is that of an earlier move with other names. -/
  renamed : Array (List (Name × Name)) := #[]
  /-- It left a goal that the search had met on its way to this one. -/
  leadsBack : Bool := false
  deriving Inhabited

def Attempted.needs? (attempted : Attempted) : Option (Array Nat) := attempted.line.map (·.needs)

/-- How many distinct terms a goal has. -/
structure Size where
  target : Nat := 0
  whole : Nat := 0
  deriving Inhabited

structure Node where
  goal : Goal
  /-- The goal as one closed statement. -/
  claim : Expr := default
  size : Size := {}
  /-- How many moves first led to it. -/
  depth : Nat := 0
  /-- The rule of the last of those that was a choice. -/
  cameBy : String := ""
  /-- The node at which that choice was made. -/
  origin : Option Nat := none
  /-- Simplifying it has undone that choice. -/
  isUndone : Bool := false
  symbols : Array Name := #[]
  /-- Known once the node has had its first turn. -/
  info : Option GoalInfo := none
  kit : Option Kit := none
  /-- For a lemma that came with the first step of its proof. -/
  opening : Option Try := none
  /-- Those that have come since its last turn. -/
  cues : Array Cue := #[]
  /-- Cheapest first. -/
  agenda : List Planned := []
  expansions : Array Expansion := #[]
  /-- The nodes that have an expansion which needs it. -/
  parents : Array Nat := #[]
  winner : Option Expansion := none
  isDead : Bool := false
  isSimplified : Bool := false
  marks : List Mark := []
  inductions : Nat := 0
  spent : Ticks := 0
  /-- The part of that which went on its own agenda. -/
  spentOnAgenda : Ticks := 0
  /-- Of the cheapest action at or below it, as of its last turn. -/
  price : Float := 0
  /-- How many lemmas had been proved at its last turn. -/
  lemmasSeen : Nat := 0
  /-- By the text of the tactic. -/
  tried : Std.HashMap String (Try × Attempted) := {}
  /-- The rules that have been asked about it, and whether they had a move. -/
  asked : Std.HashMap String Bool := {}
  /-- The style of each tactic that has been begun on it. -/
  styles : Array Style := #[]
  deriving Inhabited

/-- A conjecture. It is an axiom in the search's environment, and a node to be proved. -/
structure Lemma where
  name : String
  constant : Name
  /--
  Its universe parameters, binders and claim, as they will be written; none if it exists already.
  -/
  signature : Option String
  key : Expr
  node : Nat
  /-- It is an equation or equivalence that `simp` can use from left to right. -/
  rewrites : Bool
  symbols : Array Name
  /-- How many functions and hypotheses it has. -/
  size : Nat
  /-- How much has come to depend on it; closing a goal counts more than changing one. -/
  demand : Nat := 0
  /-- It may be of use anywhere, and not only to the move that it was made for. -/
  isGeneral : Bool := true
  marks : List Mark := []
  deriving Inhabited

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

/-- A closer that runs on another thread, while the search goes on. -/
structure Aside where
  /-- Its node, and the nodes above that. -/
  path : List Nat
  move : Try
  /-- The effort of the search when it began. -/
  since : Ticks
  /-- What the search was charged for it then. -/
  charged : Ticks
  start : BaseIO Thread
  thread : Thread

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
  /-- Refuse whatever rests on a `sorry`. -/
  outright : Bool := false
  /-- An attribute such as `to_additive` will translate the proof to another theory. -/
  isTranslated : Bool := false
  /-- It is told of each tactic before that runs, and may refuse it by throwing. -/
  announce : String → IO Unit := fun _ => pure ()
  /-- False after a crash, whose cause can be told only if one tactic runs at a time. -/
  usesThreads : Bool := true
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
  /-- The tick at which tidying stops looking for shorter proofs. -/
  shortenUntil : Ticks := 0
  /-- Since the driver last asked. -/
  trace : Array Event := #[]
  records : Array Record := #[]

abbrev SearchM := ReaderT Context (StateRefT State TermElabM)

def ticks : SearchM Ticks :=
  return ((← IO.getNumHeartbeats) - (← read).firstHeartbeat) / (← read).heartbeatsPerTick

def effort : SearchM Ticks := return (← ticks) + (← get).charged

def charge (cost : Ticks) : SearchM Unit :=
  modify fun state => { state with charged := state.charged + cost }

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

def addEvent (event : Event) : SearchM Unit :=
  modify fun state => { state with trace := state.trace.push event }

/-- Adds `action` to the trace, with its outcome and the subgoals that it made. -/
def traced (goal : Nat) (rule tactic : String) (outcomeOf : α → Outcome × Array Nat)
    (action : SearchM α) : SearchM α := do
  let start ← IO.monoNanosNow
  let result ← action
  let (outcome, subgoals) := outcomeOf result
  let seconds := ((← IO.monoNanosNow) - start).toFloat / 1e9
  addEvent { goal, rule, tactic, seconds, outcome, subgoals }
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

def Goal.of (goal : MVarId) (within : List Nat) : MetaM Goal := do
  instantiateMVarDeclMVars goal
  let decl ← goal.getDecl
  return {
    lctx := withHavesAsHypotheses decl.lctx, instances := decl.localInstances
    type := decl.type.cleanupAnnotations, within }

def Goal.closed (goal : Goal) : Expr :=
  let decls := goal.lctx.foldl (init := #[]) fun all decl =>
    if decl.isImplementationDetail then all else all.push decl
  goal.lctx.mkForall (decls.map (·.toExpr)) goal.type

def Goal.names (goal : Goal) : List Name := goal.lctx.foldr (·.userName :: ·) []

/-- Equal for goals on which any script does the same. -/
def Goal.key (goal : Goal) : Expr × List Name × List Nat :=
  (goal.closed, goal.names, goal.within.take 1)

def addNode (fresh : Node) : SearchM Nat := do
  let key := fresh.goal.key
  if let some known := (← get).merged[key]? then return known
  let size : Size := { target := ← fresh.goal.type.numObjs, whole := ← key.1.numObjs }
  let symbols := Premises.symbolsOf (← getEnv) key.1
  modifyGet fun state => (state.nodes.size,
    { state with
      nodes := state.nodes.push { fresh with size, symbols, claim := key.1 }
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
