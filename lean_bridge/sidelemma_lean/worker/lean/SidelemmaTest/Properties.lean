import SidelemmaTest.Harness

def place (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if y ≤ x then x :: y :: ys else y :: place x ys

def ranked : List Nat → List Nat
  | [] => []
  | x :: xs => place x (ranked xs)

/--
info: grind [ranked, place, List.pairwise_cons, List.Pairwise.nil, place_perm, mem_place, pairwise_place, ranked_perm, mem_ranked, pairwise_ranked]
simp_all [ranked, place, mem_place, mem_ranked]
-/
#guard_msgs in
#moves properties (xs : List Nat) : (ranked xs).Pairwise (· ≥ ·) ∧ (ranked xs).Perm xs

def sums : List Nat → List Nat → List Nat
  | x :: xs, y :: ys => (x + y) :: sums xs ys
  | _, _ => []

-- The members of `sums` are not those of its arguments, though few tests would show it.
/-- info: (no moves) -/
#guard_msgs in
#moves properties (xs ys : List Nat) : ∀ z ∈ sums xs ys, 0 ≤ z

inductive Threes : Nat → Prop
  | zero : Threes 0
  | more : Threes n → Threes (n + 3)

/--
info: grind [Threes, threes_iff]
simp_all [threes_iff]
-/
#guard_msgs in
#moves properties (m n : Nat) (h : Threes (m + n)) (hm : Threes m) : Threes n

inductive Tree | leaf | node (l : Tree) (k : Nat) (r : Tree)

def Tree.sum : Tree → Nat
  | .leaf => 0
  | .node l k r => l.sum + k + r.sum

def rotate : Tree → Tree
  | .node (.node a x b) y c => .node a x (.node b y c)
  | t => t

def halvings : Nat → Nat → Option Nat
  | 0, _ => none
  | _ + 1, 0 => some 0
  | fuel + 1, n + 1 => (halvings fuel (n / 2)).map (· + 1)

-- `rotate` is left closed.
/--
info: grind [Tree.sum, sum_rotate]
simp_all [Tree.sum, sum_rotate]
-/
#guard_msgs in
#moves properties (t : Tree) : (rotate (rotate t)).sum = t.sum

/--
info: grind [halvings, halvings_mono]
simp_all [halvings, halvings_mono]
-/
#guard_msgs in
#moves properties (n : Nat) : ∃ fuel, (halvings fuel n).isSome
