import SidelemmaTest.Harness

opaque pages : List Nat → Nat
axiom pages_split (xs : List Nat) : ∃ k, pages xs = 2 * k

/--
info: have := pages_split xs.reverse
omega
grind [pages_split xs.reverse]
simp_all [pages_split xs.reverse]
have h := pages_split xs.reverse
-/
#guard_msgs in
#moves at_calls (xs : List Nat) : pages xs.reverse ≠ 7

structure Stack where
  items : List Nat
  room : Nat
  fits : items.length ≤ room

opaque grow : Stack → Stack := id

/--
info: have := (grow s).fits
omega
-/
#guard_msgs in
#prove with at_calls without premises, derive
  (s : Stack) : (grow s).items.length < (grow s).room + 1

structure Bag (α : Type) [BEq α] where
  items : List α
  distinct : ∀ {a b}, [a, b].Sublist items → a != b

-- The instance has no name, and the fact has no pattern for `grind`.
/--
info: have := @Bag.distinct α _ bag
omega
have := @Bag.distinct α _ bag
grind
simp_all [@Bag.distinct α _ bag]
have h₁ := @Bag.distinct α _ bag
-/
#guard_msgs in
#moves at_calls {α : Type} [BEq α] (bag : Bag α) (a : α) (h : bag.items = [a, a]) : a != a
