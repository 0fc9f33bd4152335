import SidelemmaTest.Harness

/--
info: have := List.sizeOf_lt_of_mem h
omega
have := List.sizeOf_lt_of_mem h
simp <;> omega
have := List.sizeOf_lt_of_mem h
grind
-/
#guard_msgs in
#moves sizes (xs : List Nat) (x : Nat) (h : x ∈ xs) : sizeOf x < 1 + sizeOf xs

/--
info: have := Array.sizeOf_lt_of_mem h
omega
-/
#guard_msgs in
#prove with sizes without forward, premises, recall_imported
  {α : Type} [SizeOf α] (xs : Array α) (x : α) (h : x ∈ xs) :
  sizeOf x < 1 + sizeOf xs
