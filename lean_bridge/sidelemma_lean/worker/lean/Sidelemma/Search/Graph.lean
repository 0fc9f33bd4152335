import Sidelemma.Goal.Facts
import Sidelemma.Search.Move

/-!
The AND-OR graph of one search.

A node is a goal with no metavariable in it, so it is plain data: goals are solved independently,
and equal ones are one node.
-/
open Lean Elab Meta

namespace Sidelemma.Search

private def closedOver (lctx : LocalContext) (type : Expr) : Expr :=
  let decls := lctx.foldl (init := #[]) fun all decl =>
    if decl.isImplementationDetail then all else all.push decl
  lctx.mkForall (decls.map (·.toExpr)) type

structure Goal where
  lctx : LocalContext
  instances : LocalInstances
  type : Expr
  /-- The lemmas that this goal is part of the proof of, innermost first. -/
  within : List Nat := []
  /-- The goal as one statement. -/
  closed : Expr := closedOver lctx type
  deriving Inhabited

def Goal.of (goal : MVarId) (within : List Nat) : MetaM Goal := do
  instantiateMVarDeclMVars goal
  let decl ← goal.getDecl
  return {
    lctx := withHavesAsHypotheses decl.lctx, instances := decl.localInstances
    type := decl.type.cleanupAnnotations, within }

def Goal.names (goal : Goal) : List Name := goal.lctx.foldr (·.userName :: ·) []

/-- Equal for goals on which any script does the same. -/
def Goal.key (goal : Goal) : Expr × List Name × List Nat :=
  (goal.closed, goal.names, goal.within.take 1)

/-- What a tactic has made of a goal. -/
structure Result where
  children : Array (Label × Goal)
  used : NameSet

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
  /-- The price of the action that it waits for, if that is too likely to go on without. -/
  heldAt : Option Float := none
  /-- Its next round could only wait for another thread, as of its last turn. -/
  isBlocked : Bool := false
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
  /-- The rule that stated it, though another may be the one to use it. -/
  rule : String := ""
  /-- It may be of use anywhere, and not only to the move that it was made for. -/
  isGeneral : Bool := true
  marks : List Mark := []
  deriving Inhabited

end Sidelemma.Search
