import Sidelemma.Refute.Inputs

/-! Counterexamples on machine words that no test would hit, from the SAT solver of `bv_decide`. -/
open Lean Elab Meta

namespace Sidelemma.Test

/-- The tactic gives them only in its error, on lines such as `x0 = 255#32`. -/
private def assignmentIn (error : String) (count : Nat) : Array Nat :=
  (Array.range count).map fun place => Id.run do
    let some line := (error.splitOn "\n").find? (·.startsWith s!"x{place} = ") | return 0
    return (editChars ((line.splitOn " = ").getLast!) (·.takeWhile Char.isDigit)).toNat?.getD 0

/-- Only if the file imports the tactic. What it says is tested like any other guess. -/
def Tester.bySolver? (tester : Tester) (claim : Claim) (ms : Nat) :
    TermElabM (Option (Array Value)) := do
  let isWord (type : Expr) : MetaM Bool :=
    return !type.hasLooseBVars && (← tester.shape type) matches .number (_ + 1) (_ + 2)
  unless (← getEnv).contains `Std.Tactic.BVDecide.BVExpr && (← claim.types.allM (isWord ·)) do
    return none
  let (names, _) := claim.slots.foldl (init := (#[], 0)) fun (names, count) slot =>
    if slot matches .value then (names.push s!"x{count}", count + 1) else (names.push "_", count)
  let text := s!"intro {" ".intercalate names.toList}\nbv_decide"
  let attempt := do
    let goal ← mkFreshExprSyntheticOpaqueMVar claim.statement
    runTactic { allowNative := true } goal.mvarId! text
  let .error (.error message) ← withoutModifyingEnv (limited { ms } attempt) | return none
  let planned := assignmentIn (← message.toString) claim.types.size
  let (.admitted values, _) ← tester.input claim { planned } | return none
  return if (← claim.decide tester values claim.conclusion) == some false then values else none

end Sidelemma.Test
