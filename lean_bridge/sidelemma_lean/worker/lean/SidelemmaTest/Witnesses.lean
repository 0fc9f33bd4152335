import SidelemmaTest.Harness

/--
info: refine ⟨11, ?_⟩
decide +kernel
-/
#guard_msgs in
#prove with witness : ∃ n : Nat, n * n + n = 132

/--
info: refine ⟨xs ++ xs, ?_⟩
grind
-/
#guard_msgs in
#prove with witness without premises (xs : List Nat) : ∃ ys : List Nat, ys.length = 2 * xs.length

/-- info: refine ⟨?_, ?_⟩ -/
#guard_msgs in
#moves witness (xs : List Nat) : ∃ h : 0 < (1 :: xs).length, (1 :: xs)[0] = 1
