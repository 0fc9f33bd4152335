import SidelemmaTest.Harness

def carried : List Nat → Nat → List Nat
  | [], carry => [carry]
  | d :: ds, carry => (d + carry) % 10 :: carried ds ((d + carry) / 10)

def value : List Nat → Nat
  | [] => 0
  | d :: ds => d + 10 * value ds

def normal (ds : List Nat) : List Nat := carried ds 0

/--
info: carried_value (xs : List Nat) (n : Nat) : value (carried xs n) = value xs + n
carried_ne (xs : List Nat) (n : Nat) : carried xs n ≠ []
length_carried (xs : List Nat) (n : Nat) : (carried xs n).length = xs.length + 1
refine ⟨?_, ?_⟩
-/
#guard_msgs in
#plan (ds : List Nat) : value (normal ds) = value ds ∧ normal ds ≠ []

/-- info: (no plan) -/
#guard_msgs in
#plan (ds : List Nat) : value (carried ds 0) = value ds
