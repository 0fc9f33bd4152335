import SidelemmaTest.Harness

/--
info: have h₁ : n % 3 = 0 ∨ n % 3 = 1 ∨ n % 3 = 2 := by omega
grind [Nat.mul_mod n n 3]
-/
#guard_msgs in
#prove with residues (n : Nat) : (n * n + 1) % 3 ≠ 0

/--
info: have := Int.sq_nonneg (x - y)
grind
-/
#guard_msgs in
#prove with nonlinear (x y : Int) : 2 * x * y ≤ x ^ 2 + y ^ 2

-- Too many residues to write out.
/-- info: (no moves) -/
#guard_msgs in
#moves residues (n : Nat) : n * n % 1000 ≠ 2

-- It needs Mathlib.
/-- info: (not available) -/
#guard_msgs in
#moves products (x y : Int) : 2 * x * y ≤ x ^ 2 + y ^ 2

/--
info: have := Nat.div_add_mod i n
have := @Nat.mod_lt i n
grind
-/
#guard_msgs in
#moves nonlinear (i n : Nat) (h : 0 < n) : i / n * n + i % n = i

-- Linear arithmetic knows a quotient by a numeral.
/-- info: (no moves) -/
#guard_msgs in
#moves nonlinear (i : Nat) : i / 2 ≤ i

def opposed (a b : Int) : Prop := a * b < 0

/--
info: unfold opposed at h
have := @Int.mul_pos a b
have := @Int.mul_pos_of_neg_of_neg a b
grind
-/
#guard_msgs in
#prove with nonlinear (a b : Int) (h : opposed a b) : (a < 0 ∧ 0 < b) ∨ (0 < a ∧ b < 0)
