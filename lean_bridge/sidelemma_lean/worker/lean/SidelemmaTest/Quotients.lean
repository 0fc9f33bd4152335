import SidelemmaTest.Harness

instance parity : Setoid Nat := ⟨(· % 2 = · % 2), fun _ => rfl, Eq.symm, Eq.trans⟩

def twice : Quotient parity → Quotient parity :=
  Quotient.lift (fun n => .mk parity (2 * n)) fun _ _ _ =>
    Quotient.sound (show _ % 2 = _ % 2 by omega)

/--
info: induction x using Quotient.ind
induction y using Quotient.ind
-/
#guard_msgs in
#moves representatives (x y : Quotient parity) : twice x = twice y

/--
info: induction x using Quotient.ind
induction y using Quotient.ind
rename_i n m
apply Quotient.sound
show 2 * n % 2 = 2 * m % 2
simp
-/
#guard_msgs in
#prove with representatives without own_operators (x y : Quotient parity) : twice x = twice y
