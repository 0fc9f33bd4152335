import SidelemmaTest.Harness

opaque Near : Nat → Nat → Prop
opaque cost : Nat → Nat
axiom near_trans {a b c : Nat} : Near a b → Near b c → Near a c
axiom near_iff (a : Nat) : Near a 0 ↔ cost a = 1
axiom cost_double (n : Nat) : cost (2 * n) = cost n + 1

/-- info: exact near_trans first second -/
#guard_msgs in
#prove with exact without induction, at_calls, derive, derive_further, premises, backchain
  (a b c : Nat) (first : Near a b) (second : Near b c) : Near a c

-- Whichever rule is first, a longer proof gives way to the theorem that says it all.
/-- info: exact near_trans first second -/
#guard_msgs in
#prove (a b c : Nat) (first : Near a b) (second : Near b c) : Near a c

/-- info: exact (near_iff a).mp h -/
#guard_msgs in
#prove with exact without premises, idioms, induction, lemmas_above, sparing, forward, at_calls,
  backchain, slices
  (a : Nat) (h : Near a 0) : cost a = 1

/-- info: exact Eq.symm (cost_double n) -/
#guard_msgs in
#prove with exact without premises, sparing, lemmas_above, idioms, at_calls
  (n : Nat) : cost n + 1 = cost (2 * n)

/-- info: exact Nat.Coprime.dvd_of_dvd_mul_left h divides -/
#guard_msgs in
#prove with exact without recall_imported, premises, backchain
  (a b c : Nat) (h : Nat.Coprime a b) (divides : a ∣ b * c) : a ∣ c

-- A theorem that is the goal is cited, and its proof is not copied.
/-- info: exact Nat.Coprime.dvd_of_dvd_mul_left h divides -/
#guard_msgs in
#moves recall_imported (a b c : Nat) (h : Nat.Coprime a b) (divides : a ∣ b * c) : a ∣ c
