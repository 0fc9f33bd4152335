import SidelemmaTest.Harness

inductive Light where
  | red | amber | green

def Light.next : Light → Light
  | .red => .green
  | .green => .amber
  | .amber => .red

/--
info: simp only [Light.next]
grind
-/
#guard_msgs in
#prove with split without fun_cases, cases, unfold_once, grind
  (light : Light) : light.next.next.next = light

/--
info: split at h
split
-/
#guard_msgs in
#moves split (a b : Nat) (h : (if a < b then a else b) = 0) : (if a = 0 then b else a) < 9

/-- info: rcases xs with ⟨xs⟩ -/
#guard_msgs in
#moves cases (xs : Array Nat) : xs.size = xs.toList.length

/-- info: fun_cases Light.next light -/
#guard_msgs in
#moves fun_cases (light : Light) : light.next ≠ light

inductive Even : Nat → Prop
  | zero : Even 0
  | step {n : Nat} : Even n → Even (n + 2)

/-- info: cases h -/
#guard_msgs in
#moves cases_hypothesis (h : Even 1) : False
