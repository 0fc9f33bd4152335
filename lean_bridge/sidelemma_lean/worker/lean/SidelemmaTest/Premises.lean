import SidelemmaTest.Harness

opaque cost : Nat → Nat
axiom cost_double (n : Nat) : cost (2 * n) = cost n + 1
axiom cost_one : cost 1 = 0

/-- info: simp [cost_double] -/
#guard_msgs in
#prove with premises without at_calls (n : Nat) : cost (2 * (2 * n)) = cost n + 2
