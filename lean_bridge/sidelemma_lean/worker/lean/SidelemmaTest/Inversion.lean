import SidelemmaTest.Harness

inductive Tm | zero | tt | succ (t : Tm) | test (t : Tm)

inductive Step : Tm → Tm → Prop
  | zero : Step (.test .zero) .tt
  | test : Step t u → Step (.test t) (.test u)
  | succ : Step t u → Step (.succ t) (.succ u)

inductive Sees : (Nat → Bool) → List Nat → Prop
  | nil : Sees known []
  | cons : known x → Sees (fun y => y == x + 1 || known y) xs → Sees known (x :: xs)

-- No rule fits.
/-- info: cases h -/
#guard_msgs in
#moves inversion (u : Tm) (h : Step .zero u) : False

-- One does.
/-- info: cases h -/
#guard_msgs in
#moves inversion (t u : Tm) (h : Step (.succ t) u) : u ≠ .tt

-- Two do, which is left to `cases_hypothesis`.
/-- info: (no moves) -/
#guard_msgs in
#moves inversion (t u : Tm) (h : Step (.test t) u) : u ≠ .zero

/-- info: cases h -/
#guard_msgs in
#moves inversion (u : Tm) (h : Step (.succ (.succ .tt)) u) : False

-- `g` changes along the derivation.
/-- info: induction h generalizing g -/
#guard_msgs in
#moves rule_induction (f g : Nat → Bool) (xs : List Nat) (h : Sees f xs) (k : ∀ n, f n → g n) :
  Sees g xs

-- `f` does not.
/-- info: induction xs -/
#guard_msgs in
#moves induction (f : Nat → Bool) (xs : List Nat) : (xs.filter f).length ≤ xs.length

inductive Switch | off | lit (isBright : Bool) | both (left right : Switch)

inductive Dims : Switch → Switch → Prop
  | bright : Dims (.lit true) (.lit false)
  | faint : Dims (.lit false) .off
  | left : Dims a b → Dims (.both a c) (.both b c)

inductive Shines : Switch → Prop
  | lit : Shines (.lit b)
  | left : Shines a → Shines (.both a c)

-- Which rule applies depends on a Boolean inside the term.
#guard_msgs (drop info) in
#prove with inversion without cases, grind (s : Switch) (h : Shines s) :
  ∃ t, Dims s t
