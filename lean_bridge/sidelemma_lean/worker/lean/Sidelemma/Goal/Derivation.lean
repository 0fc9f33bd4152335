import Sidelemma.Goal.Resolution

/-!
A whole proof from constructors and facts, by resolution. Goals that share an unknown are solved
together, with backtracking, so a witness or a middle term is chosen as late as it can be.
-/
open Lean Meta

namespace Sidelemma

private structure Effort where
  /-- How many more facts may be tried. -/
  fuel : Nat
  /-- Some goal was given up for its depth, so a deeper search may do better. -/
  wasCut : Bool := false

private abbrev DeriveM := StateRefT Effort MetaM

private def byDeciding (goal : MVarId) (claim : Expr) : MetaM Bool := do
  if claim.hasFVar || claim.hasMVar then return false
  let some decision ← observing? (mkDecide claim) | return false
  unless (← whnfD decision).isConstOf ``true do return false
  goal.assign (← mkDecideProof claim)
  return true

private partial def solve (facts : Array Fact) : List (MVarId × Nat) → DeriveM Bool
  | [] => pure true
  | (goal, depth) :: rest => do
    if ← goal.isAssigned then return ← solve facts rest
    let claim := (← instantiateMVars (← goal.getType)).headBeta
    -- How a goal with no unknown is proved makes no difference to the others.
    let (joint, later) := if claim.hasExprMVar then (rest, []) else ([], rest)
    if claim.isForall then return ← goal.assumptionCore <&&> solve facts rest
    for fact in ← factsAbout facts claim do
      if (← get).fuel == 0 then return false
      modify fun effort => { effort with fuel := effort.fuel - 1 }
      let mctx ← getMCtx
      if let some new ← fact.apply? goal then
        if depth == 0 && !new.isEmpty then modify ({ · with wasCut := true })
        else if ← solve facts (new.map (·, depth - 1) ++ joint) then return ← solve facts later
      setMCtx mctx
    byDeciding goal claim <&&> solve facts rest

/-- A shallow proof, after at most `fuel` tries. It gives values to the unknowns of the claim. -/
def derivation? (claim : Expr) (facts : Array Fact) (fuel : Nat) : MetaM (Option Expr) := do
  let (goal, mctx) := ((← mkFreshExprMVar claim).mvarId!, ← getMCtx)
  let mut fuel := fuel
  for depth in [1, 2, 3, 5, 9, 30] do
    let (isSolved, effort) ← (solve facts [(goal, depth)]).run { fuel }
    if ← pure isSolved <&&> isDetermined goal [] then return ← instantiateMVars (.mvar goal)
    setMCtx mctx
    if !effort.wasCut || effort.fuel == 0 then break
    fuel := effort.fuel
  return none

end Sidelemma
