import SidelemmaTest.Harness

/-- info: x -/
#guard_msgs in
#moves counterexample : ¬ ∀ xs ys : List Nat, xs ++ ys = ys ++ xs

/-- info: x -/
#guard_msgs in
#moves counterexample : ¬ ∀ n : Nat, n ≤ n + 1
