import SidelemmaTest.Harness

def double (n : Nat) : Nat := n + n

def countdown (n : Nat) : Nat := if n = 0 then 0 else countdown (n - 1)

inductive Reach : Nat → Nat → Prop
  | here (n : Nat) : Reach n n
  | next {a b : Nat} : Reach a b → Reach a (b + 1)

/-- info: simp_all [double] -/
#guard_msgs in
#moves simplify (n : Nat) : double n = 2 * n

-- `simp` would unfold this definition for ever.
/-- info: simp_all -/
#guard_msgs in
#moves simplify (n : Nat) : countdown n = 0

/-- info: grind [double, Reach] -/
#guard_msgs in
#moves grind (n : Nat) : Reach n (double n)

/-- info: grind [double] -/
#guard_msgs in
#prove with simplify without unfold_once (n : Nat) : double n % 2 = 0

/-- info: exact .next (.next h) -/
#guard_msgs in
#prove (a b : Nat) (h : Reach a b) : Reach a (b + 1 + 1)

/-- info: simp [double] -/
#guard_msgs in
#moves simplify_target (n : Nat) (h : n = 2) : double n = 4

def shout (s : String) : String := String.ofList (s.toList.map Char.toUpper)

/-- info: simp_all [shout, ← String.length_toList] -/
#guard_msgs in
#moves simplify (s : String) : (shout s).length = s.length

-- As a rewrite rule, `h` would be tried on every term.
/-- info: simp_all [-h] -/
#guard_msgs in
#moves simplify (f : Nat → Nat) (h : ∀ a b, f a = f b → a = b) (k : f 0 = f n) : n < 1
