import Sidelemma.Footing
import Sidelemma.Search.Generalise
import Sidelemma.Search.Index
import Sidelemma.Test.Assumptions

/-!
The AND-OR graph of one search.

A node is a goal with no metavariable in it, so it is plain data: goals are solved independently,
and equal ones are one node. Effort is counted in heartbeats and not in seconds, so the same goal
gets the same proof on a slow machine as on a fast one.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- Ten thousand heartbeats, which is about a millisecond. -/
abbrev Ticks := Nat

def ticks : BaseIO Ticks := return (← IO.getNumHeartbeats) / 10000

structure Goal where
  lctx : LocalContext
  instances : LocalInstances
  type : Expr
  /-- The lemmas that this goal is part of the proof of, innermost first. -/
  within : List Nat := []
  deriving Inhabited

/-- Families of moves that are costly to list, and so are listed only when their turn comes. -/
inductive Stage where
  | structural | premises | conjectures (depth : Nat) | laws
  | instances | generalisation | witnesses
  deriving Repr

structure Try where
  call : Call
  limit : Ticks := 60
  /-- How much more than its share of effort the result must do without; 1 is the most favoured. -/
  weight : Float := 1
  /-- It counts only if it closes the goal. -/
  mustClose : Bool := false
  /-- It can turn a true goal into a false one, so what it leaves is tested. -/
  isRisky : Bool := false
  /-- It loses nothing, so once it works the goal's other moves can wait. -/
  supersedes : Bool := false
  isInduction : Bool := false
  /-- Tried instead, if this one fails. -/
  otherwise : List Call := []

inductive Action where
  | tactic (attempt : Try)
  /-- `grind` with these too, once they are known to suit it. -/
  | grindWith (names : Array String)
  | stage (stage : Stage)

/-- A move is made once its node, and each live expansion of it, has had about `due` effort. -/
structure Move where
  due : Float
  action : Action

structure Expansion where
  call : Call
  children : Array (Label × Nat)
  /-- The nodes of the conjectures that it assumes. -/
  assumes : Array Nat
  weight : Float
  spent : Ticks := 0
  deriving Inhabited

def Expansion.needs (expansion : Expansion) : Array Nat :=
  expansion.children.map (·.2) ++ expansion.assumes

structure Node where
  goal : Goal
  moves : List Move := []
  expansions : Array Expansion := #[]
  winner : Option Expansion := none
  isDead : Bool := false
  isStarted : Bool := false
  /-- `simp_all` made this goal, or would only undo the step that did. -/
  isSimplified : Bool := false
  inductions : Nat := 0
  spent : Ticks := 0
  /-- How many lemmas had been proved when closing tactics were last planned. -/
  lemmasSeen : Nat := 0
  tried : Array String := #[]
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
  deriving Inhabited

structure Context where
  policy : Policy
  /-- The project's own closing tactics. -/
  closers : Array String
  /-- Refuse whatever rests on a `sorry`. -/
  outright : Bool
  /-- Tactics that have brought the process down. -/
  banned : Array String
  walk : Walk
  index : Nat
  /-- The environment at the hole, and the scope in which new lemmas will stand. -/
  env : Environment
  outer : Command.Scope
  /-- Lines such as `open Foo in`, which each new lemma needs as the hole's own declaration does. -/
  prefixes : Array String
  /-- No new name may occur in this text. -/
  reserved : String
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
  vocabulary : Array Symbol := #[]
  laws : Std.HashMap Expr (Array (String × Expr)) := {}
  locals : Option (Array (Name × Array Name)) := none
  suitsGrind : Std.HashMap String Bool := {}
  needsIndex : Bool := false
  /-- Nanoseconds for each kind of move, for the outline. -/
  costs : Std.HashMap String Nat := {}

abbrev SearchM := ReaderT Context (StateRefT State TermElabM)

def effort : SearchM Ticks := return (← ticks) + (← get).waited

def node (id : Nat) : SearchM Node := return (← get).nodes[id]!

def modifyNode (id : Nat) (change : Node → Node) : SearchM Unit :=
  modify fun state => { state with nodes := state.nodes.modify id change }

def plan (id : Nat) (moves : Array Move) : SearchM Unit :=
  modifyNode id fun node =>
    { node with moves := (node.moves ++ moves.toList).mergeSort (·.due ≤ ·.due) }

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
  let ms := min ((← read).deadline - (← IO.monoMsNow)) (1000 + 10 * limit)
  fun context state =>
    return (← limited { ms, heartbeats := 10 * limit } (action context state)).toOption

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
  let { walk, index, env, outright, .. } ← read
  unless env.contains name && isUsersOwn env name do
    unless outright && env.contains name do return false
  (← walk.ofAll index env #[name]).sorries.anyM fun open_ => pure outright <||> isRefuted env open_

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
