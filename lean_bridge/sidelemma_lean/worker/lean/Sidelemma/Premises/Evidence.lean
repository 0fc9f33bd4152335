import Sidelemma.Premises.Weights

/-! What speaks for a theorem as a premise of some goal, and the score that it adds up to. -/

namespace Sidelemma.Premises

inductive Origin where
  | file | project | library
  deriving Inhabited, BEq

structure Evidence where
  origin : Origin := .library
  /-- The cosine between its features and the goal's, and between the words of the two names. -/
  likeness : Float := 0
  nameLikeness : Float := 0
  /-- The share of its features that the goal has, and of its words that the goal suggests. -/
  covered : Float := 0
  wordsCovered : Float := 0
  /-- The greatest likeness of a theorem whose proof names it, and the number of all such proofs. -/
  vote : Float := 0
  citations : Float := 0
  /-- 1 if it stands just above the goal, and less further up; the same for its users there. -/
  nearness : Float := 0
  usedNearby : Float := 0
  /-- How many symbols of its conclusion or of a side match, at most. -/
  concludes : Float := 0
  rewrites : Float := 0
  rewritesBack : Float := 0
  /--
  How many of the user's definitions in it are in the goal, in the bodies of those, further behind
  them, and in none of these places.
  -/
  inGoal : Nat := 0
  inBodies : Nat := 0
  behind : Nat := 0
  elsewhere : Nat := 0
  isPrivate : Bool := false
  deriving Inhabited

def Evidence.inProject (e : Evidence) : Float := if e.origin == .library then 0 else 1

private def damped (count : Float) : Float := (1 + count).log

/-- The weights are those of a logistic regression on 1,078 theorems of Mathlib. -/
def Evidence.libraryScore (e : Evidence) : Float :=
  0.4 * e.likeness + 0.3 * e.nameLikeness + 1.7 * e.covered + 1.7 * e.wordsCovered +
  1.3 * e.vote + 0.45 * damped e.citations + 2.3 * damped e.usedNearby +
  1.2 * damped e.concludes + 0.55 * damped e.rewrites + 0.35 * damped e.rewritesBack

/-- What one of the user's own theorems is weighed by. `Weights` has the same order. -/
def Evidence.signs (e : Evidence) : List (String × Float) :=
  let flag (holds : Bool) : Float := if holds then 1 else 0
  let isUnused := flag (e.citations == 0)
  let functions := (e.inGoal + e.inBodies + e.behind + e.elsewhere).toFloat
  [("always", 1), ("likeness", e.likeness), ("name_likeness", e.nameLikeness),
    ("covered", e.covered), ("words_covered", e.wordsCovered), ("vote", e.vote),
    ("citations", damped e.citations), ("unused", isUnused), ("nearness", e.nearness.sqrt),
    ("unused_nearness", isUnused * e.nearness.sqrt), ("used_nearby", damped e.usedNearby),
    ("concludes", damped e.concludes), ("rewrites", damped e.rewrites),
    ("rewrites_back", damped e.rewritesBack), ("private", flag e.isPrivate),
    ("in_goal", damped e.inGoal.toFloat), ("in_bodies", damped e.inBodies.toFloat),
    ("behind", damped e.behind.toFloat), ("elsewhere", damped e.elsewhere.toFloat),
    ("some_elsewhere", flag (e.elsewhere > 0)), ("no_functions", flag (functions == 0)),
    ("all_in_reach", flag (functions > 0 && e.elsewhere == 0 && e.inBodies > 0)),
    ("unused_in_reach", isUnused * flag (e.elsewhere == 0))]

def Evidence.score (e : Evidence) : Float :=
  if e.origin == .library then e.libraryScore
  else (e.signs.zip ownWeights).foldl (init := 0) fun sum ((_, value), _, inFile, imported) =>
    sum + value * if e.origin == .file then inFile else imported

end Sidelemma.Premises
