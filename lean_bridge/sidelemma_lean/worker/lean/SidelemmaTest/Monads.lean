import Std.Data.HashMap
import Std.Tactic.Do
import SidelemmaTest.Harness

open Std.Do
set_option mvcgen.warning false

def total (xs : Array Nat) : ExceptT String (StateM Nat) Unit := do
  for x in xs do
    if x = 0 then throw "zero"
    modify (· + x)

/--
info: mvcgen [total] invariants
  · post⟨fun ⟨⟨done, _, _⟩, _⟩ s => ⌜s = k + done.sum⌝, fun x x_1 => ⌜0 ∈ xs⌝⟩
· rcases xs with ⟨xs⟩
  simp_all
· grind
-/
#guard_msgs in
#prove with mvcgen (xs : Array Nat) (k : Nat) : ⦃fun s => ⌜s = k⌝⦄ total xs
  ⦃post⟨fun _ s => ⌜s = k + xs.toList.sum⌝, fun _ _ => ⌜0 ∈ xs⌝⟩⦄

def tick : StateM Nat Nat := modifyGet fun n => (n, n + 1)

-- Without a loop.
/-- info: mvcgen [tick] -/
#guard_msgs in
#moves mvcgen (k : Nat) : ⦃fun s => ⌜s = k⌝⦄ tick ⦃⇓ r s => ⌜r < s⌝⦄

def label (xs : List String) : StateM Nat (List Nat) := do
  let mut labels := []
  for _ in xs do
    labels := labels ++ [← tick]
  return labels

-- What is wanted at the end is not enough to go on.
/--
info: mvcgen [label, tick] invariants
  · ⇓ ⟨⟨done, _, _⟩, acc⟩ s => ⌜
    acc.Nodup ∧
    acc.length = done.length ∧
    (∀ (x : Nat), x ∈ acc → x < s)⌝
-/
#guard_msgs in
#moves mvcgen (xs : List String) : ⦃⌜True⌝⦄ label xs ⦃⇓ r => ⌜r.Nodup ∧ r.length = xs.length⌝⦄

def firstNegative (xs : List Int) : Option Int := Id.run do
  for x in xs do
    if x < 0 then return some x
  return none

-- An early return.
/--
info: generalize h : firstNegative xs = r
apply Id.of_wp_run_eq h
clear h
mvcgen invariants
  · ⇓ ⟨⟨done, rest, _⟩, acc, _⟩ => ⌜
    (∀ (a : Option Int), acc = some a → (a = none ↔ ∀ (x : Int), x ∈ done → 0 ≤ x)) ∧
    (acc = none → ∀ (x : Int), x ∈ done → 0 ≤ x) ∧
    (acc = none ∨ rest = [])⌝
-/
#guard_msgs in
#moves mvcgen (xs : List Int) : firstNegative xs = none ↔ ∀ x ∈ xs, 0 ≤ x
