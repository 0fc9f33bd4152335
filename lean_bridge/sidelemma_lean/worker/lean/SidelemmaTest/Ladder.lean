import SidelemmaTest.Harness

/-- info: omega -/
#guard_msgs in
#prove with omega (a b : Nat) (h : a < b) : a + 1 ≤ b + 3

/-- info: decide -/
#guard_msgs in
#prove with decide : ∀ b : Fin 8, b * b ≠ 2

/-- info: omega -/
#guard_msgs in
#moves omega (a : Nat) : a ≤ a

-- `omega` would not come back from so many quotients, so it comes last.
#guard_msgs (drop info) in
#prove (y : Nat) (h : (y + 1) % 4 ≠ 0) :
  (y + 1) / 4 - (y + 1) / 100 + (y + 1) / 400 = y / 4 - y / 100 + y / 400

-- Mathlib's tactics are rules only where they can be parsed.
/-- info: (not available) -/
#guard_msgs in
#moves ring (a b : Int) : a * b = b * a

macro "ring" : tactic => `(tactic| grind)

/-- info: ring -/
#guard_msgs in
#moves ring (a b : Int) : a * b = b * a

/-- info: (does not suit) -/
#guard_msgs in
#moves ring (p : Prop) : p → p
