import Sidelemma.Rules.Mathlib.Functions

/-! Suprema and infima, by their universal property. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def boundNotions : List Name :=
  [`IsLUB, `IsGLB, `IsLeast, `IsGreatest, `upperBounds, `lowerBounds]

/-- The notions of a bound have been written out. -/
private def spelt : Mark := { name := "spelt" }

def leastBounds : Rule where
  name := "least_bounds"
  phase := .safe
  needs := [.constant `IsLUB]
  suits goal := goal.mentions boundNotions
  cost := .moderate
  moves _ := do
    let arguments ← lawNames (boundNotions ++ [`Set.mem_setOf_eq, `Set.forall_mem_image])
    return #[{ call := { head := "simp only", arguments, location := "*" }, marks := [spelt]
               isPlanned := true }]

/-- The terms of a sum, each with whether it is added. -/
private partial def summands (term : Expr) (isAdded := true) : List (Expr × Bool) :=
  match term.getAppFnArgs with
  | (``HAdd.hAdd, #[_, _, _, _, a, b]) => summands a isAdded ++ summands b isAdded
  | (``HSub.hSub, #[_, _, _, _, a, b]) => summands a isAdded ++ summands b !isAdded
  | (``Neg.neg, #[_, _, a]) => summands a !isAdded
  | _ => [(term, isAdded)]

private def cancelled (terms : List (Expr × Bool)) : List (Expr × Bool) :=
  terms.foldl (init := []) fun kept (term, isAdded) =>
    if kept.contains (term, !isAdded) then kept.erase (term, !isAdded)
    else kept ++ [(term, isAdded)]

private def sumText (terms : List (Expr × Bool)) : MetaM String := do
  let (added, taken) := terms.partition (·.2)
  let plus := " + ".intercalate (← added.mapM (termText ·.1))
  let minus := String.join (← taken.mapM fun (term, _) => return s!" - {← termText term}")
  return if added.isEmpty then s!"0{minus}" else plus ++ minus

/--
The value of the claim's first variable at which its conclusion has the same slack as `wanted`, as a
sum; and how many conditions the claim has.
-/
private def solved? (claim : Expr) (wanted : Constraint) :
    MetaM (Option (List (Expr × Bool) × Nat)) :=
  forallTelescope claim fun binders conclusion => do
    let (some x, some given) := (binders[0]?, constraint? conclusion) | return none
    unless given.isOrder && (← inferType x) == wanted.type do return none
    let excess := cancelled (summands given.right ++ summands given.left false ++
      summands wanted.right false ++ summands wanted.left)
    let ([(unknown, isAdded)], rest) := excess.partition (x.occurs ·.1) | return none
    unless unknown == x && (← (binders.extract 1).allM (isProof ·)) do return none
    return (rest.map fun (term, sign) => (term, sign != isAdded), binders.size - 1)

/-- A bound that holds for all values is used at the value at which it says what the goal does. -/
def atSlack : Rule where
  name := "at_slack"
  phase := .risky
  needs := [.tactic "linarith"]
  suits goal :=
    (constraint? goal.target).any (fun one => one.isOrder && one.type.isConstOf `Real) &&
      (goal.terms.extract 1).any (·.isForall)
  cost := .moderate
  moves goal := do
    let some wanted := constraint? goal.target | return #[]
    (← namedFacts).filterMapM fun decl => do
      let some (value, conditions) ← solved? (← instantiateMVars decl.type) wanted | return none
      let head := s!"@{decl.userName} ({← sumText value})"
      let use := Analysis.applied head (.replicate conditions "?_")
      return some { call := after #[s!"have := {use}"] "linarith"
                    isPlanned := goal.marks.contains spelt }

end Sidelemma.Rules
