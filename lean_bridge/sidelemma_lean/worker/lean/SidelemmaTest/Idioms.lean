import SidelemmaTest.Harness

inductive Heap where
  | empty
  | node (top : Nat) (left right : Heap)

def Heap.Above (bound : Nat) : Heap → Prop
  | empty => True
  | node top left right => bound ≤ top ∧ left.Above bound ∧ right.Above bound

def Heap.push (x : Nat) : Heap → Heap
  | empty => node x empty empty
  | node top left right =>
    if x ≤ top then node x (right.push top) left else node top (right.push x) left

inductive Heap.Ordered : Heap → Prop
  | empty : Ordered empty
  | node : left.Above top → right.Above top → Ordered left → Ordered right →
      Ordered (node top left right)

-- With no lemma above, the search is left to find its own way.
/-- info: (does not suit) -/
#guard_msgs in
#moves idioms (h : Heap) (x : Nat) (ordered : h.Ordered) : (h.push x).Ordered

theorem Heap.above_push (h : Heap) (x : Nat) (above : h.Above b) (le : b ≤ x) :
    (h.push x).Above b := by
  fun_induction push <;> grind [Above]

theorem Heap.above_of_le (h : Heap) (above : h.Above b) (le : a ≤ b) : h.Above a := by
  induction h <;> grind [Above]

/--
info: induction ordered <;>
  grind [Heap.push, Heap.Above, Heap.Ordered, Heap.above_push, → Heap.above_of_le]
-/
#guard_msgs in
#prove with idioms without induction, rule_induction, fun_induction (h : Heap) (x : Nat) (ordered : h.Ordered) : (h.push x).Ordered
