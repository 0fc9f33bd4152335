opaque P : Prop

axiom given : P

theorem assumed : P := given

theorem half (n : Nat) : n = n ∧ ¬P := by
  constructor
  · sorry
  · sorry
