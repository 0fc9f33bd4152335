import SidelemmaTest.Harness

instance parity : Setoid Nat := ⟨(· % 2 = · % 2), fun _ => rfl, Eq.symm, Eq.trans⟩

def twice : Quotient parity → Quotient parity :=
  Quotient.lift (fun n => .mk parity (2 * n)) fun _ _ _ =>
    Quotient.sound (show _ % 2 = _ % 2 by omega)

/-- info: x -/
#guard_msgs in
#moves representatives (x y : Quotient parity) : twice x = twice y

/-- info: x -/
#guard_msgs in
#prove with representatives (x y : Quotient parity) : twice x = twice y
