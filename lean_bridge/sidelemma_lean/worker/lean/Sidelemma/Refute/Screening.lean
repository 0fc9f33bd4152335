import Sidelemma.Refute.Stock

/-! Whether a claim is worth the search for a counterexample that Lean can confirm. -/
open Lean Elab

namespace Sidelemma

def looksFalse (claim : Expr) (ms trials : Nat) : TermElabM Bool := do
  let carriers ← carriersFor claim
  carriers.anyM (Option.isSome <$> findFailure? claim (ms / carriers.length) trials ·) <||>
    return !(← Analysis.failingPoints claim (min ms 1000 / 2)).isEmpty

end Sidelemma
