import SidelemmaTest.Harness

/--
info: have := Nat.div_add_mod i n
have := @Nat.mod_lt i n
grind
-/
#guard_msgs in
#moves quotients (i n : Nat) (h : 0 < n) : i / n * n + i % n = i

-- Linear arithmetic knows a quotient by a numeral.
/-- info: (no moves) -/
#guard_msgs in
#moves quotients (i : Nat) : i / 2 ≤ i

def opposed (a b : Int) : Prop := a * b < 0

/--
info: unfold opposed at h
have := @Int.mul_pos a b
have := @Int.mul_pos_of_neg_of_neg a b
grind
-/
#guard_msgs in
#prove with signs (a b : Int) (h : opposed a b) : (a < 0 ∧ 0 < b) ∨ (0 < a ∧ b < 0)

def shout (s : String) : String := String.ofList (s.toList.map Char.toUpper)

/-- info: simp_all [shout, ← String.length_toList] -/
#guard_msgs in
#moves simplify (s : String) : (shout s).length = s.length
