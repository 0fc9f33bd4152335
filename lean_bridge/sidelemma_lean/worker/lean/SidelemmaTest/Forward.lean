import SidelemmaTest.Harness

opaque Balanced : List Nat → Prop
opaque depth : List Nat → Nat
axiom depth_le {xs : List Nat} (h : Balanced xs) : ∃ k, depth xs + k * k = xs.length
axiom exists_gap {xs ys : List Nat} (h : xs ≠ ys) : ∃ n, depth (n :: xs) ≠ depth (n :: ys)

/--
info: grind [depth_le balanced]
refine Classical.byContradiction fun h => ?_
grind [Nat.le_of_not_le h, Nat.le_of_not_ge h]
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
