import SidelemmaTest.Harness

opaque Balanced : List Nat → Prop
opaque depth : List Nat → Nat
axiom depth_le {xs : List Nat} (h : Balanced xs) : ∃ k, depth xs + k * k = xs.length
axiom exists_gap {xs ys : List Nat} (h : xs ≠ ys) : ∃ n, depth (n :: xs) ≠ depth (n :: ys)

/--
info: grind [depth_le balanced]
have h := depth_le balanced
-/
#guard_msgs in
#moves forward (xs : List Nat) (balanced : Balanced xs) : depth xs ≤ xs.length

/--
info: refine Classical.byContradiction fun h => ?_
grind [exists_gap h]
-/
#guard_msgs in
#prove with forward (xs ys : List Nat) (same : ∀ n, depth (n :: xs) = depth (n :: ys)) : xs = ys

opaque Next : Nat → Nat → Prop
opaque Small : Nat → Prop
axiom Small.has_twin {n : Nat} (h : Small n) : ∃ m, Next n m ∧ m = n
axiom Small.has_bound {n : Nat} (h : Small n) : ∃ k, depth [k] = n + 1

-- Goals that differ only in what a `have` states are two goals.
/-- info: 2 -/
#guard_msgs in
#lines ["have k := h.has_twin", "have k := h.has_bound", "have same := h.has_bound"]
  (n : Nat) (h : Small n) : False
