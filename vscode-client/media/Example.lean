def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

-- Put the cursor on `sorry` and open the quick fixes.
theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  sorry

-- Lean says nothing about this one, although it rests on the sorry above.
theorem total_twice (xs : List Nat) : total (xs ++ xs) = 2 * total xs := by
  rw [total_append]
  omega
