import SidelemmaTest.Harness

opaque cost : Nat → Nat
axiom cost_double (n : Nat) : cost (2 * n) = cost n + 1
axiom cost_one : cost 1 = 0

/-- info: simp [cost_double] -/
#guard_msgs in
#prove with premises (n : Nat) : cost (2 * (2 * n)) = cost n + 2

/-- info: apply Nat.Coprime.dvd_of_dvd_mul_left <;> assumption -/
#guard_msgs in
#prove with premises (a b c : Nat) (h : Nat.Coprime a b) (divides : a ∣ b * c) : a ∣ c
