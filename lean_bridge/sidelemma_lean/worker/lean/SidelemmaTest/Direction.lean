import SidelemmaTest.Harness

opaque twice : List Nat → List Nat
opaque parse : List Nat → Option Nat
axiom twice_append (a b : List Nat) : twice (a ++ b) = twice a ++ twice b
axiom length_twice (a : List Nat) : (twice a).length = 2 * a.length
axiom parse_small (a : List Nat) (n : Nat) (h : parse a = some n) : n < 9

/--
info: grind [→ parse_small, length_twice, = twice_append]
simp_all [length_twice, twice_append]
-/
#guard_msgs in
#moves sparing (a : List Nat) : parse (twice a) ≠ some 9
