import SidelemmaTest.Harness

/--
info: have := @Nat.mod_mul 2 (2 ^ n) v
grind
-/
#guard_msgs in
#prove with powers without premises, exact
  (v n : Nat) : v % 2 + 2 * (v / 2 % 2 ^ n) = v % 2 ^ (n + 1)

-- The two exponents are one apart only because of the hypothesis.
/--
info: have := @Nat.pow_pos 2 (m - b)
have := @Nat.pow_sub_mul_pow 2 b m
have := @Nat.pow_pos 2 (m - (b + 1))
have := @Nat.pow_sub_mul_pow 2 (b + 1) m
have := @Nat.pow_le_pow_right 2 (by omega) (m - b) (m - (b + 1))
have := show m - b = (m - (b + 1)) + 1 by omega
grind
-/
#guard_msgs in
#moves powers (m b : Nat) (h : b < m) : 2 ^ (m - b) = 2 * 2 ^ (m - (b + 1))

/-- info: (no moves) -/
#guard_msgs in
#moves powers (n : Nat) : n ^ 2 ≤ n ^ 3

/--
info: have := @Nat.mul_le_mul_right (b + 1) a k
have := @Nat.mul_le_mul_right (a * k) (b * k) k
have := @Nat.mul_le_mul_right (0 + 1) k k
grind
have := @Nat.mul_le_mul_right (b + 1) a a
have := @Nat.mul_le_mul_right (a * k) (b * k) a
have := @Nat.mul_le_mul_right (0 + 1) k a
grind
have := @Nat.mul_le_mul_right (b + 1) a b
have := @Nat.mul_le_mul_right (a * k) (b * k) b
have := @Nat.mul_le_mul_right (0 + 1) k b
grind
-/
#guard_msgs in
#moves scaling (a b k : Nat) (hk : 0 < k) (h : a * k ≤ b * k) : a ≤ b
