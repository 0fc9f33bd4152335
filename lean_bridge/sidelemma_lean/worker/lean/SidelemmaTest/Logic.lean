import SidelemmaTest.Harness

opaque p : Nat → Prop

/-- info: intro n h -/
#guard_msgs in
#moves reshape : ∀ n : Nat, p n → p n

/-- info: obtain ⟨n, h⟩ := h -/
#guard_msgs in
#moves reshape (h : ∃ n, p n) : p 0

/-- info: subst h -/
#guard_msgs in
#moves reshape (n : Nat) (h : n = 2) : p n

/-- info: rcases h with h | h -/
#guard_msgs in
#moves invert (h : p 0 ∨ p 1) : p 2

/-- info: intro h -/
#guard_msgs in
#moves negation : ¬ p 0

/--
info: left
right
-/
#guard_msgs in
#moves constructor : p 0 ∨ p 1

/-- info: apply h -/
#guard_msgs in
#moves apply_hypothesis (h : ∀ n, p (n + 1) → p n) : p 0

/--
info: have h₁ := h k
have h₁ := h 3
grind [h k, h 3]
-/
#guard_msgs in
#moves instantiate (f : Nat → Nat) (h : ∀ n, f n < n + 2) (k : Nat) : k < 3

structure Begins (xs ys : List Nat) : Prop where
  shorter : xs.length ≤ ys.length
  agrees : ∀ i (h : i < xs.length), ys[i] = xs[i]

-- The second field mentions the proof of the first.
/-- info: 1 -/
#guard_msgs in
#lines ["constructor"] (xs ys : List Nat) : Begins xs ys

/--
info: constructor
case shorter => omega
simp
-/
#guard_msgs in
open Sidelemma.Search in
#eval IO.println <| Script.text <| .step "constructor" #[
  ({ tag := "agrees", names := #[] }, .chain #["simp"]),
  ({ tag := "shorter", names := #[], isFirst := true }, .chain #["omega"])]
