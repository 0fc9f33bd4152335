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

opaque mix : Nat → Nat → Nat

-- A step whose goal has millions of terms opens no line.
/-- info: 0 -/
#guard_msgs in
#lines ["dsimp only"] (a0 : Nat) :
  let a1 := mix a0 a0; let a2 := mix a1 a1; let a3 := mix a2 a2; let a4 := mix a3 a3;
  let a5 := mix a4 a4; let a6 := mix a5 a5; let a7 := mix a6 a6; let a8 := mix a7 a7;
  let a9 := mix a8 a8; let a10 := mix a9 a9; let a11 := mix a10 a10; let a12 := mix a11 a11;
  let a13 := mix a12 a12; let a14 := mix a13 a13; let a15 := mix a14 a14; let a16 := mix a15 a15;
  let a17 := mix a16 a16; let a18 := mix a17 a17; let a19 := mix a18 a18; let a20 := mix a19 a19;
  let a21 := mix a20 a20; let a22 := mix a21 a21; a22 < 9
