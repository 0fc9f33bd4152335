import SidelemmaTest.Harness

/--
info: intro claim
exact absurd (@claim [0] [1]) (by decide)
-/
#guard_msgs in
#moves counterexample : ¬ ∀ xs ys : List Nat, xs ++ ys = ys ++ xs

/-- info: (no moves) -/
#guard_msgs in
#moves counterexample : ¬ ∀ n : Nat, n ≤ n + 1
