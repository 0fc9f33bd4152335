import SidelemmaTest.Harness

structure Point where
  x : Int
  y : Int

instance : Add Point := ⟨fun p q => ⟨p.x + q.x, p.y + q.y⟩⟩

/--
info: theorem add_def (x y : Point) : x + y = { x := x.x + y.x, y := x.y + y.y } := by
  rfl
simp only [add_def, Point.mk.injEq]
omega
-/
#guard_msgs in
#prove without premises (p q : Point) : p + q = q + p

/-- info: simp_all [add_def] -/
#guard_msgs in
#moves own_operators (p q : Point) : p + q = q + p

def countdown (n : Nat) : Nat := if n = 0 then 0 else countdown (n - 1)

/-- info: rw [countdown] -/
#guard_msgs in
#moves unfold (n : Nat) : countdown (n + 1) = countdown n

/--
info: simp_all [List.isEmpty]
simp_all [List.tail]
-/
#guard_msgs in
#moves unfold (xs : List Nat) : xs.isEmpty = xs.tail.isEmpty
