import SidelemmaTest.Harness

def highest (a : Array Int) (i : Nat) (best : Int) : Int :=
  if i < a.size then highest a (i + 1) (if best < a[i]! then a[i]! else best) else best

def peak (a : Array Int) : Int := highest a 0 0

/-- info: simp only [peak] -/
#guard_msgs in
#moves open_program (a : Array Int) : ∀ j, j < a.size → a[j]! ≤ peak a

/--
info: theorem highest_spec (a : Array Int) (i : Nat) (best : Int) (h : i ≤ a.size) (h₁ : ∀ (j : Nat), j < i → a[j]! ≤ best) (j : Nat) (h₂ : j < a.size) : a[j]! ≤ highest a i best := by
  fun_induction highest a i best <;> grind
refine highest_spec a 0 0 ?_ ?_ <;> simp
-/
#guard_msgs in
#prove with invariant (a : Array Int) : ∀ j, j < a.size → a[j]! ≤ highest a 0 0

-- A helper that starts from variables needs only induction, and a false claim has no invariant.
/-- info: (no moves) -/
#guard_msgs in
#moves invariant (a : Array Int) (i : Nat) (best : Int) : best ≤ highest a i best

/-- info: (no moves) -/
#guard_msgs in
#moves invariant (a : Array Int) : highest a 0 0 ∈ a

def span (x : Int) (xs : List Int) : Int × Int :=
  xs.foldl (fun (low, high) y => (min low y, max high y)) (x, x)

/--
info: theorem loop_spec (x : Int) (xs done rest : List Int) (acc y : Int) (h : xs = done ++ rest) (h₁ : acc ≤ y) : (List.foldl
      (fun x y =>
        match x with
        | (low, high) => (min low y, max high y))
      (acc, y) rest).fst ≤
  (List.foldl
      (fun x y =>
        match x with
        | (low, high) => (min low y, max high y))
      (acc, y) rest).snd := by
  induction rest generalizing done acc y with
  | nil => grind
  | cons z ys ih => apply ih (done ++ [z]) <;> clear ih <;> grind
refine loop_spec x xs [] xs x x ?_ ?_ <;> simp
-/
#guard_msgs in
#prove with invariant without open_program, unfold_once (x : Int) (xs : List Int) :
  (span x xs).1 ≤ (span x xs).2
