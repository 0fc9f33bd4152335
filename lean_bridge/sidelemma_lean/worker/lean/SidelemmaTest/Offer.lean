import SidelemmaTest.Harness

def rev : List Nat → List Nat
  | [] => []
  | x :: xs => rev xs ++ [x]

opaque hidden : Nat → Prop

/-- info: true -/
#guard_msgs in
#offer (∀ xs ys, rev (xs ++ ys) = rev ys ++ rev xs) for (xs : List Nat) : rev (rev xs) = xs

/-- info: true -/
#guard_msgs in
#offer (∀ xs, xs ≠ [] → (rev xs).length ≠ 0) for (xs : List Nat) : rev (rev xs) = xs

-- It is false.
/-- info: false -/
#guard_msgs in
#offer (∀ xs ys, rev (xs ++ ys) = rev xs ++ rev ys) for (xs : List Nat) : rev (rev xs) = xs

-- It cannot be tested.
/-- info: false -/
#guard_msgs in
#offer (∀ xs, hidden (rev xs).length) for (xs : List Nat) : rev (rev xs) = xs

-- Its hypothesis is needless.
/-- info: false -/
#guard_msgs in
#offer (∀ xs, xs ≠ [] → (rev xs).length = xs.length) for (xs : List Nat) : rev (rev xs) = xs

-- Its hypotheses contradict each other.
/-- info: false -/
#guard_msgs in
#offer (∀ xs j, xs.length ≤ j → j < (rev xs).length → rev xs = xs) for (n : Nat) : hidden n

-- It is trivial.
/-- info: false -/
#guard_msgs in
#offer (∀ x, rev [x] = [x]) for (xs : List Nat) : rev (rev xs) = xs

-- It is about the library.
/-- info: false -/
#guard_msgs in
#offer (∀ n : Nat, n * (n + 1) * (n + 2) % 6 = 0) for (xs : List Nat) : rev (rev xs) = xs

-- It is the theorem again.
/-- info: false -/
#guard_msgs in
#offer (∀ ys, rev (rev ys) = ys) for (n : Nat) (xs : List Nat) (h : hidden n) : rev (rev xs) = xs
