import Lean

/-!
The fitted model that orders the search. It is linear: each feature has a weight in general, and
another for the rule at hand. `scripts/fit_prices.py` writes the weights to `prices.json`.
-/
open Lean

namespace Sidelemma.Search

/-- Something that is known of a goal, a move or its result. -/
structure Feature where
  name : String
  value : Float := 1
  deriving Inhabited

instance : Coe String Feature := ⟨({ name := · })⟩

instance : ToJson Feature := ⟨fun feature => toJson (feature.name, feature.value)⟩

/-- Those of the features that hold. -/
def flags (candidates : List (String × Bool)) : List Feature :=
  candidates.filterMap fun (name, holds) => if holds then some { name } else none

/-- For a count, where each further one says less. -/
def counted (name : String) (count : Nat) : Feature := { name, value := (1 + count).toFloat.log }

/-- By rule and feature. The rule `""` has the general weights. -/
abbrev Weights := Std.HashMap String (Std.HashMap String Float)

private def Weights.sum (weights : Weights) (rule : String) (features : List Feature) : Float :=
  let within (scope : String) := weights[scope]?.elim 0 fun table =>
    features.foldl (init := table.getD "" 0) fun sum one => sum + table.getD one.name 0 * one.value
  within "" + within rule

/-- What an action is expected to give and to take. -/
structure Estimate where
  /-- The logarithm of the odds that it leads to a proof, if the goal has one. -/
  chance : Weights := {}
  /-- The logarithm of its milliseconds. -/
  cost : Weights := {}

def Estimate.expectedMs (estimate : Estimate) (rule : String) (features : List Feature) : Float :=
  (estimate.cost.sum rule features).exp

/-- The milliseconds that such actions take for each proof that they lead to. -/
def Estimate.price (estimate : Estimate) (rule : String) (features : List Feature) : Float :=
  estimate.expectedMs rule features * (1 + (-estimate.chance.sum rule features).exp)

structure Prices where
  /-- For asking a rule for its moves. -/
  ask : Estimate := {}
  /-- For making one. -/
  move : Estimate := {}
  /-- The logarithm of the odds that a proof goes through the goals which a move has left. -/
  line : Weights := {}

/-- No line is so sure that it starves the others, or so poor that it never has a turn. -/
def Prices.odds (prices : Prices) (rule : String) (features : List Feature) : Float :=
  max 0.008 (min 5 (prices.line.sum rule features).exp)

private def tableOf (json : Json) (read : Json → Except String α) :
    Except String (Std.HashMap String α) := do
  (← json.getObj?).toArray.foldlM (init := {}) fun table ⟨key, value⟩ =>
    return table.insert key (← read value)

def Prices.read (path : System.FilePath) : IO Prices := do
  let json ← IO.ofExcept (Json.parse (← IO.FS.readFile path))
  let weights (name : String) : IO Weights :=
    IO.ofExcept (tableOf (json.getObjValD name) (tableOf · fromJson?))
  return {
    ask := { chance := ← weights "ask_chance", cost := ← weights "ask_cost" }
    move := { chance := ← weights "move_chance", cost := ← weights "move_cost" }
    line := ← weights "line_chance" }

end Sidelemma.Search
