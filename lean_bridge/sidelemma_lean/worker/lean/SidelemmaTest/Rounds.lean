import SidelemmaTest.Harness

def odds (n : Nat) : Nat := Id.run do
  let mut total := 0
  for i in [0:n] do
    total := total + (2 * i + 1)
  return total

/--
info: theorem loop_spec (n left i acc : Nat) (h : left + i = n) (h₁ : acc = i * i) : List.foldl (fun b a => b + (2 * a + 1)) acc (List.range' i left) = n * n := by
  induction left generalizing i acc with
  | zero => grind
  | succ left ih =>
    simp only [List.range'_succ, List.foldl_cons]
    grind
simp [odds, loop_spec]
-/
#guard_msgs in
#prove with next_round (n : Nat) : odds n = n * n

def triple (n : Nat) : Nat := Id.run do
  let mut left := n
  let mut total := 0
  while left > 0 do
    left := left - 1
    total := total + 3
  return total

/--
info: theorem loop_spec (n fuel acc m : Nat) (h : acc < fuel) (h₁ : m + 3 * acc = 3 * n) : (Id.run (forIn Lean.Loop.mk (acc, m) fun x s => pure (if 0 < s.fst then ForInStep.yield (s.fst - 1, s.snd + 3) else ForInStep.done (s.fst, s.snd)))).snd = 3 * n := by
  induction fuel generalizing acc m with
  | zero => grind
  | succ fuel ih =>
    rw [show forIn Lean.Loop.mk _ _ = _ from Lean.Loop.forIn_eq_of_monadTail]
    by_cases h₂ : 0 < acc <;> simp only [h₂, ↓reduceIte]
    · apply ih <;> clear ih
      · grind
      · grind
    · grind
refine loop_spec n (n + 1) n 0 ?_ ?_ <;> simp
-/
#guard_msgs in
#prove with next_round (n : Nat) : triple n = 3 * n

def firstZero (xs : List Nat) (place : Nat) : Option Nat :=
  match xs with
  | [] => none
  | x :: rest => if x = 0 then some place else firstZero rest (place + 1)

/--
info: theorem firstZero_spec (xs done ys : List Nat) (place : Nat) (h₁ : xs = done ++ ys) (h₂ : place ≤ done.length) (k : Nat) (h : firstZero ys place = some k) : k < xs.length := by
  revert h
  fun_induction firstZero ys place generalizing done
  case case1 => grind
  case case2 => grind
  case case3 place n ys h ih => apply ih (done ++ [n]) <;> clear ih <;> simp_all
refine firstZero_spec xs [] xs 0 ?_ ?_ k h <;> simp
-/
#guard_msgs in
#prove with next_round (xs : List Nat) (k : Nat) (h : firstZero xs 0 = some k) : k < xs.length
