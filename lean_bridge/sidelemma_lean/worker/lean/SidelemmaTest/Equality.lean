import SidelemmaTest.Harness

def shift (k : Nat) (f : Nat → Nat) : Nat → Nat := fun n => f (n + k)

/-- info: funext n -/
#guard_msgs in
#moves extensionality (f : Nat → Nat) (j k : Nat) : shift j (shift k f) = shift k (shift j f)

/-- info: (no moves) -/
#guard_msgs in
#moves extensionality (a b : Nat) : a = b

/-- info: congr 1 -/
#guard_msgs in
#moves congruence (f : Nat → Nat) (a b : Nat) : f a = f b

/--
info: rw [h]
rw [← h]
-/
#guard_msgs in
#moves rewrite_hypothesis (f g : Nat → Nat) (a : Nat) (h : f a = g a) : g a < 3

/--
info: have := Classical.typeDecidableEq α
simp only [List.perm_iff_count] at *
-/
#guard_msgs in
#moves counting {α : Type} (xs ys : List α) : (xs ++ ys).Perm (ys.reverse ++ xs)

def Agree (f g : Nat → Nat) (a : Nat) : Prop := f a = g a

/--
info: rw [h]
rw [← h]
-/
#guard_msgs in
#moves rewrite_hypothesis (f g : Nat → Nat) (a : Nat) (h : Agree f g a) : g a < 3

/-- info: ext n m -/
#guard_msgs in
#moves extensionality (r s : Nat → Nat → Prop) : r = s
