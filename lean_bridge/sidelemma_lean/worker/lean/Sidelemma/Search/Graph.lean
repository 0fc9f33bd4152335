import Sidelemma.Discover.Generalise
import Sidelemma.Premises.Rank
import Sidelemma.Search.Move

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

/-- A move, with the numbers that the schedule gave it. -/
structure Try extends Move where
  rule : String
  inPhase : Phase
  limit : Ticks
  weight : Float
  deriving Inhabited

inductive Action where
  /-- Have the rule with this index list its moves. Listing can be costly, so it waits its turn. -/
  | ask (rule : Nat)
  | make (move : Try)

def Action.rule? : Action → Option Nat
  | .ask rule => some rule
  | .make _ => none

/-- An action is taken once its node, and each live expansion of it, has had about `due` effort. -/
structure Planned where
  due : Float
  action : Action

structure Expansion where
  move : Try
  children : Array (Label × Nat) := #[]
  /-- The nodes of the conjectures that it assumes. -/
  assumes : Array Nat := #[]
  spent : Ticks := 0
  deriving Inhabited

/-- For a goal that is taken as solved, since a lemma states it. -/
def Expansion.citing (call : Call) : Expansion :=
  { move := { call, rule := "", inPhase := .closer, limit := 0, weight := 1 } }

def Expansion.needs (expansion : Expansion) : Array Nat :=
  expansion.children.map (·.2) ++ expansion.assumes

/-- The definitions and proved lemmas that bear on a goal, for tactics that take a list. -/
structure Kit where
  /-- Those that can be used from left to right without looping. -/
  rewrites : Array String
  facts : Array String

structure Node where
  goal : Goal
  /-- Known once the node has had its first turn. -/
  info : Option GoalInfo := none
  kit : Option Kit := none
  /-- The likeliest first. -/
  premises : Option (Array Name) := none
  /-- Soonest first. -/
  agenda : List Planned := []
  expansions : Array Expansion := #[]
  winner : Option Expansion := none
  isDead : Bool := false
  isSimplified : Bool := false
  marks : List Mark := []
  inductions : Nat := 0
  spent : Ticks := 0
  /-- How many lemmas had been proved at its last turn. -/
  lemmasSeen : Nat := 0
  tried : Array Try := #[]
  deriving Inhabited

inductive Lemma.Kind where
  /-- It says what a loop does from any state that meets an invariant. -/
  | invariant
  /-- It says what a function's result is like. Later lemmas may assume it before it is proved. -/
  | property
  | other
  deriving Inhabited, BEq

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
  kind : Lemma.Kind := .other
  deriving Inhabited

inductive Outcome where
  | listed | closed | progress | failed | outOfEffort | leftFalseGoal | nothingNew
  deriving ToJson, BEq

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

structure Context where
  policy : Policy
  /-- Tactics that close routine goals from a list of lemmas, the lightest first. -/
  finishers : Array Call
  /-- The time for the whole search. -/
  seconds : Float
  heartbeatsPerTick : Nat
  /-- Refuse whatever rests on a `sorry`. -/
  outright : Bool := false
  /-- An attribute such as `to_additive` will translate the proof to another theory. -/
  isTranslated : Bool := false
  /-- It is told of each tactic before that runs, and may refuse it by throwing. -/
  announce : String → IO Unit := fun _ => pure ()
  /-- Answers a question about polynomials, as `algebra/questions.py` defines it, or gives null. -/
  solve : Json → CoreM Json := fun _ => pure .null
  /-- The sorried declarations beneath a constant. -/
  sorriesUnder : Name → IO (Array Name) := fun _ => pure #[]
  isRefuted : Name → IO Bool := fun _ => pure false
  /-- The environment at the hole, and the scope in which new lemmas will stand. -/
  env : Environment
  outer : Command.Scope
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
  /-- Effort that nodes have been charged while they waited for a move to fall due. -/
  waited : Ticks := 0
  /-- The goal itself is no lemma. -/
  rootKey : Expr := default
  restatements : Std.HashSet Expr := {}
  vocabulary : Array Symbol := #[]
  laws : Std.HashMap Expr (Array (String × Expr)) := {}
  /-- The targets for which an invariant has been looked for, by the loop's call. -/
  loops : Std.HashMap Expr (Array Expr) := {}
  /-- The properties of the goal's functions have been conjectured. -/
  hasProperties : Bool := false
  /-- The file's theorems above the hole. -/
  above : Option Premises.Part := none
  /-- Whether a tactic takes a lemma, by their names. -/
  accepted : Std.HashMap (String × String) Bool := {}
  /-- How often each rewriting tactic has used up its effort. -/
  looped : Std.HashMap String Nat := {}
  needsIndex : Bool := false
  /-- The tick at which tidying stops looking for shorter proofs. -/
  shortenUntil : Ticks := 0
  /-- Since the driver last asked. -/
  trace : Array Event := #[]

abbrev SearchM := ReaderT Context (StateRefT State TermElabM)

def ticks : SearchM Ticks := return (← IO.getNumHeartbeats) / (← read).heartbeatsPerTick

def effort : SearchM Ticks := return (← ticks) + (← get).waited

def node (id : Nat) : SearchM Node := return (← get).nodes[id]!

def modifyNode (id : Nat) (change : Node → Node) : SearchM Unit :=
  modify fun state => { state with nodes := state.nodes.modify id change }

def plan (id : Nat) (actions : Array Planned) : SearchM Unit :=
  modifyNode id fun node =>
    { node with agenda := (node.agenda ++ actions.toList).mergeSort (·.due ≤ ·.due) }

/-- The first few of these candidates, and more of them in a search that has more time. -/
def best (breadth : Breadth) (candidates : Array α) : SearchM (Array α) :=
  return candidates.take (Schedule.count breadth (← read).seconds)

/-- Adds `action` to the trace. It gives its outcome and the subgoals that it made. -/
def traced (goal : Nat) (rule tactic : String) (action : SearchM (Outcome × Array Nat)) :
    SearchM Outcome := do
  let start ← IO.monoNanosNow
  let (outcome, subgoals) ← action
  let seconds := ((← IO.monoNanosNow) - start).toFloat / 1e9
  modify fun state =>
    { state with trace := state.trace.push { goal, rule, tactic, seconds, outcome, subgoals } }
  return outcome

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
    lctx := decl.lctx, instances := decl.localInstances, type := decl.type.cleanupAnnotations,
    within }

def Goal.closed (goal : Goal) : Expr :=
  let decls := goal.lctx.foldl (init := #[]) fun all decl =>
    if decl.isImplementationDetail then all else all.push decl
  goal.lctx.mkForall (decls.map (·.toExpr)) goal.type

def addNode (fresh : Node) : SearchM Nat := do
  let names := fresh.goal.lctx.foldl (fun names decl => decl.userName :: names) []
  let key := (fresh.goal.closed, names, fresh.goal.within.take 1)
  if let some known := (← get).merged[key]? then return known
  modifyGet fun state => (state.nodes.size,
    { state with
      nodes := state.nodes.push fresh, merged := state.merged.insert key state.nodes.size })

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
