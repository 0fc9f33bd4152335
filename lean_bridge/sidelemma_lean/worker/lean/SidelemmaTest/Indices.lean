import SidelemmaTest.Harness

/-- info: grind [List.pairwise_iff_getElem] -/
#guard_msgs in
#prove with by_index (a : Array Int) (h : a.toList.Pairwise (· ≤ ·)) (m : Nat) (hm : m < a.size)
  (low : a[m]! < 0) : ∀ j, j ≤ m → a[j]! < 0

/--
info: have := up k m
have := up m k
grind (genLocal := 0) (splits := 40) only
have := up k m
have := up m k
grind (genLocal := 0) (splits := 40)
-/
#guard_msgs in
#moves by_index (a : Array Int) (up : ∀ i j : Nat, i < j → a[i]! ≤ a[j]!) (m k : Nat) :
  a[k]! ≤ a[m]!

/-- info: simp +zetaDelta only [getElem!_push, Array.size_push] at * -/
#guard_msgs in
#moves by_index (a : Array Int) (h : ∀ i, i < a.size → a[i]! = 0) (k : Nat) : (a.push 0)[k]! = 0

-- Nothing here looks at an element.
/-- info: (no moves) -/
#guard_msgs in
#moves by_index (xs : List Nat) (h : xs.Pairwise (· ≤ ·)) : xs.length = xs.length
