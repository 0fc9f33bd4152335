import SidelemmaTest.Harness

/--
info: have h : n % 3 = 0 ∨ n % 3 = 1 ∨ n % 3 = 2 := by omega
grind [Nat.mul_mod n n 3]
-/
#guard_msgs in
#prove with residues (n : Nat) : (n * n + 1) % 3 ≠ 0

/-- info: grind [Int.sq_nonneg (x - y)] -/
#guard_msgs in
#prove with integer_squares (x y : Int) : 2 * x * y ≤ x ^ 2 + y ^ 2

-- Too many residues to write out.
/-- info: (no moves) -/
#guard_msgs in
#moves residues (n : Nat) : n * n % 1000 ≠ 2

-- It needs Mathlib.
/-- info: (not available) -/
#guard_msgs in
#moves products (x y : Int) : 2 * x * y ≤ x ^ 2 + y ^ 2

def parity : Nat → Bool
  | 0 => true
  | 1 => false
  | n + 2 => parity n

/-- info: simp only [Nat.mul_add, Nat.add_mul, Nat.mul_one, Nat.one_mul] -/
#guard_msgs in
#moves distribute (n : Nat) : parity (2 * (n + 1)) = parity (2 * n)
