import Sidelemma.Search.Prices
import Sidelemma.Search.Schedule
import Sidelemma.Search.Script

/-! What a rule sees of a goal, and what it proposes. -/
open Lean Meta

namespace Sidelemma.Search

/-- What a move does to the provability of its goal, and so to the goal's other moves. -/
inductive Phase where
  /-- The result is as good as the goal, so the other moves are dropped. -/
  | normalise
  /-- The result is true if the goal is, but another move may lead to an easier one. -/
  | safe
  /-- The result may be false, so it is tested. -/
  | risky
  /-- It counts only if it closes the goal. -/
  | closer
  deriving Inhabited, BEq

inductive Kind where
  | step
  /-- It may hide a pattern that some lemma needs, so the goal as it was is not given up. -/
  | simplify
  /-- On the variable or hypothesis of this name, if it has one. -/
  | cases (subject : Name := .anonymous)
  | induction (subject : Name := .anonymous)
  deriving Inhabited, BEq

def Kind.isInduction (kind : Kind) : Bool := kind matches .induction _

def Kind.subject : Kind → Name
  | .cases subject | .induction subject => subject
  | _ => .anonymous

/-- What a move says of the goals that it leaves, for the rules that go on from there. -/
structure Mark where
  name : String
  /-- It holds of their subgoals too. -/
  isInherited : Bool := true
  deriving BEq

/-- A rule that is to be asked about each goal that a move leaves, and what it will need to know. -/
structure Sequel where
  rule : String
  note : Dynamic

/-- A sequel, at one of those goals. -/
structure Cue extends Sequel where
  label : Label
  /-- The goal's place among them, from 0. -/
  place : Nat
  /-- The goal's names for those variables that the move would have called otherwise. -/
  renamed : List (Name × Name) := []

structure Move where
  call : Call
  /-- Tactics that come first, each followed by `<;>`. -/
  before : Array Call := #[]
  kind : Kind := .step
  /-- What tells it from the rule's other moves. The prices say what that is worth. -/
  traits : List Feature := []
  /-- Its place among the rule's candidates of the same sort, from 0. -/
  rank : Nat := 0
  /-- Where these differ from those of its rule. -/
  phase : Option Phase := none
  cost : Option Cost := none
  /-- Tried instead, if this one fails. -/
  otherwise : List Call := []
  /-- Simplifying its result would do nothing, or would undo it. -/
  isSimplified : Bool := false
  /-- For the goals that it leaves. -/
  marks : List Mark := []
  sequel : Option Sequel := none
  /-- It is a step of a plan that has passed tests as a whole. -/
  isPlanned : Bool := false
  /-- It loses nothing, and is nearly always the way on. -/
  isSure : Bool := false
  /-- It only spells out what the goal means. -/
  spellsOut : Bool := false
  /-- It is to be written as it is, even if the proof would hold without it. -/
  isKept : Bool := false
  /-- It may run for long, and cannot be stopped. -/
  isLastResort : Bool := false
  deriving Inhabited

def Move.calls (move : Move) : Array Call := move.before.push move.call

def Move.text (move : Move) : String := (Script.chain move.calls).text

structure GoalInfo where
  id : MVarId
  /-- Its number in the graph; the root is 0. -/
  node : Nat
  /-- The target, then the types of the hypotheses. -/
  terms : Array Expr
  constants : Array Name
  /-- The user's own definitions that it leads to, but for those that are known by their lemmas. -/
  definitions : Array Name
  /-- Those of them that the proofs above mostly leave folded. -/
  doubtful : Array Name
  /-- Unfolding has brought a recursive function into sight that the user has a theorem about. -/
  hasDescribedHelper : Bool
  /-- Some of the user's own constants in it come from another file. -/
  hasOwnImports : Bool
  /-- It leads to something of the user's own that their theorems so far speak of too. -/
  hasLemmasAbove : Bool
  /-- It has no such definition, and the theorems above are an interface to something in it. -/
  hasInterface : Bool
  /-- The file has theorems, or a library function occurs. -/
  hasPremises : Bool
  /-- It is arithmetic on particular numbers, which no library states. -/
  isCalculation : Bool
  /-- A hypothesis says that one of the user's inductive relations holds. -/
  hasDerivation : Bool
  /-- The target speaks of such a relation. -/
  wantsDerivation : Bool
  /-- How many inductions lead to it. -/
  inductions : Nat
  /-- The conjectures that it is part of the proof of, innermost first. -/
  within : List Nat
  isSimplified : Bool
  marks : List Mark
  /-- The search has only just begun. -/
  isOpening : Bool
  /-- It is the hole's goal, with at most its variables introduced and its hypotheses unpacked. -/
  isAsStated : Bool
  features : List Feature := []
  /-- For a rule that is asked as a move's sequel. -/
  cue : Option Cue := none
  deriving Inhabited

namespace GoalInfo

def target (goal : GoalInfo) : Expr := goal.terms[0]!

def isRoot (goal : GoalInfo) : Bool := goal.node == 0

/-- For what a rule works out `once` for each goal. -/
def key (goal : GoalInfo) : Name := .num .anonymous goal.node

def inInduction (goal : GoalInfo) : Bool := goal.inductions > 0

/-- It is the hole's goal, perhaps reshaped or split, but with no induction or conjecture yet. -/
def isMain (goal : GoalInfo) : Bool := goal.inductions == 0 && goal.within.isEmpty

def mentions (goal : GoalInfo) (names : List Name) : Bool := goal.constants.any names.contains

end GoalInfo
end Sidelemma.Search
