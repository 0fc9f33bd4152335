/-! Loans and the fines for returning them late. -/

structure Loan where
  start : Nat
  due : Nat
  inOrder : start ≤ due

def Loan.renew (loan : Loan) (days : Nat) : Loan where
  start := loan.start
  due := loan.due + days
  inOrder := Nat.le_trans loan.inOrder sorry

/-- Ten cents a day, and never more than five euros. -/
def Loan.fine (loan : Loan) (today : Nat) : Nat := min 500 (10 * (today - loan.due))

theorem Loan.fine_renew_le (loan : Loan) (days today : Nat) :
    (loan.renew days).fine today ≤ loan.fine today := by
  sorry
