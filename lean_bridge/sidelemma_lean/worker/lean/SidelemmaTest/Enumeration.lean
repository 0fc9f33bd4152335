import SidelemmaTest.Harness

def lengths : Array Nat := #[31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]

/--
info: revert i
decide
-/
#guard_msgs in
#moves enumeration (i : Nat) (h : i < 12) : 28 ≤ lengths[i]!

/--
info: obtain ⟨⟨x⟩⟩ := x
revert x
decide +kernel
-/
#guard_msgs in
#prove with enumeration without simplify, bits, grind (x : UInt8) : (x * x) % 4 ≠ 3

/-- info: (no moves) -/
#guard_msgs in
#moves enumeration (i j : Nat) (h : i < 12) : lengths[i]! ≤ 31 + j

/-- info: (no moves) -/
#guard_msgs in
#moves enumeration (i : Nat) (h : i < 1000000) : lengths[i]! ≤ 31
