import SidelemmaTest.Harness

def digit (text : List Nat) : Except String (Nat × List Nat) :=
  match text with
  | [] => .error "the end"
  | d :: rest => if d < 10 then .ok (d, rest) else .error "no digit"

theorem digit_ok {text d rest} (h : digit text = .ok (d, rest)) :
    d < 10 ∧ rest.length + 1 = text.length := by
  unfold digit at h
  grind

def month (text : List Nat) : Except String (Nat × List Nat) := do
  let (tens, text) ← digit text
  let (ones, text) ← digit text
  if 12 < 10 * tens + ones then throw "no month"
  return (10 * tens + ones, text)

/-- info: (repeat' split at h) <;> try contradiction -/
#guard_msgs in
#moves paths (xs ys : List Nat) (h : (if xs = [] then none else some xs.tail) = some ys) : ys ⊆ xs

/-- info: repeat' split at h -/
#guard_msgs in
#moves paths (xs ys : List Nat) (h : (if xs = [] then some xs else some []) = some ys) : ys = []

-- A value that is not known tells nothing of the way to it.
/-- info: (no moves) -/
#guard_msgs in
#moves paths (xs ys : List Nat) (h : (if xs = [] then xs else []) = ys) : ys = []

-- `digit` has a lemma, so it stays closed, and the `do` block is opened.
/-- info: simp_all [month, bind, Except.bind, pure, Except.pure, throw, throwThe, MonadExceptOf.throw] -/
#guard_msgs in
#moves simplify (text rest m) (h : month text = .ok (m, rest)) : rest.length + 2 = text.length

/-- info: grind [month, → digit_ok] -/
#guard_msgs in
#moves grind (text rest m) (h : month text = .ok (m, rest)) : rest.length + 2 = text.length

#guard_msgs (drop info) in
#prove (text rest m) (h : month text = .ok (m, rest)) : m ≤ 12 ∧ rest.length + 2 = text.length
