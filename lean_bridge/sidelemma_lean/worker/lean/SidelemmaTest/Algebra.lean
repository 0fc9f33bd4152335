import SidelemmaTest.Harness

class Semi (M : Type) extends Mul M where
  assoc : ∀ a b c : M, a * b * c = a * (b * c)

/--
info: have : Std.Associative (α := M) (· * ·) := ⟨Semi.assoc⟩
grind
-/
#guard_msgs in
#moves own_algebra {M : Type} [Semi M] (a b : M) : a * b = b * a

/-- info: grind [Semi.assoc, h (a * b)] -/
#guard_msgs in
#prove with own_algebra {M : Type} [Semi M] (h : ∀ a : M, a * a = a) (a b : M) :
  a * (b * a) * b = a * b
