theorem done : 1 < 2 := by decide

theorem swap (a b : Nat) : a + b = b + a := by
  sorry
