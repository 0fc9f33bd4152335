import SidelemmaTest.Harness

def inner (n : Nat) : Nat := n + 1
def outer (n : Nat) : Nat := 2 * inner n

/--
info: grind
grind [outer]
simp_all
simp_all [outer]
-/
#guard_msgs in
#moves sparing (n : Nat) : n < outer n

/--
info: unfold outer
unfold inner at h
-/
#guard_msgs in
#moves unfold_once (n : Nat) (h : inner n < 4) : n < outer n
