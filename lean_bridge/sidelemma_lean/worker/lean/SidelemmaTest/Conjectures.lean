import SidelemmaTest.Harness

inductive Tree where
  | tip
  | fork (left : Tree) (label : Nat) (right : Tree)

def Tree.labels : Tree → List Nat
  | .tip => []
  | .fork l v r => l.labels ++ v :: r.labels

def Tree.collect : Tree → List Nat → List Nat
  | .tip, found => found
  | .fork l v r, found => l.collect (v :: r.collect found)

/--
info: theorem collect_eq_append (x : Tree) (xs : List Nat) : x.collect xs = x.labels ++ xs := by
  induction x generalizing xs <;> simp_all [Tree.collect, Tree.labels]
simp [collect_eq_append]
-/
#guard_msgs in
#prove (t : Tree) : t.collect [] = t.labels

-- A lemma that only restates the theorem is never written.
/-- info: induction t generalizing found <;> grind [Tree.labels, Tree.collect] -/
#guard_msgs in
#prove without fun_induction (t : Tree) (found : List Nat) : t.labels ++ found = t.collect found

inductive Tally where
  | none
  | more (rest : Tally)

def Tally.join : Tally → Tally → Tally
  | .none, b => b
  | .more a, b => .more (a.join b)

/-- info: induction a generalizing b <;> induction b <;> grind [Tally.join] -/
#guard_msgs in
#prove (a b : Tally) : a.join b = b.join a

def weave : List Nat → List Nat → List Nat
  | [], ys => ys
  | x :: xs, ys => weave xs (x :: ys ++ [x])

/--
info: simp_all [weave, mem_weave_iff]
grind [weave, mem_weave_iff]
simp_all [weave, mem_weave_iff]
-/
#guard_msgs in
#moves equations (xs ys : List Nat) (h : 7 ∈ weave xs ys) : 7 ∈ xs ∨ 7 ∈ ys ∨ xs = ys

/--
info: theorem mem_weave_iff (xs ys : List Nat) (n : Nat) : n ∈ weave xs ys ↔ n ∈ xs ∨ n ∈ ys := by
  fun_induction weave <;> grind
fun_induction weave <;> grind [mem_weave_iff]
-/
#guard_msgs in
#prove (xs ys : List Nat) (h : 7 ∈ weave (weave xs ys) xs) : 7 ∈ xs ∨ 7 ∈ ys
