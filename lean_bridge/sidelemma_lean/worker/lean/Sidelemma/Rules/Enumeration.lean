import Sidelemma.Rules.Kit

/-! A claim about a few small numbers, such as the indices of a table, by trying them all. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The kernel takes about a millisecond for each. -/
private def mostCombinations : Nat := 2048

/-- With more, plain `decide` runs into the limit on recursion. -/
private def mostForDecide : Nat := 32

private def valueOf? (term : Expr) : MetaM (Option Nat) := do
  if term.hasFVar then return none
  return (← whnfD term).rawNatLit? <|> term.nat?

/-- How many values the variable can take, and the tactics that put it back into the target. -/
private def rangeOf? (decl : LocalDecl) : MetaM (Option (Nat × Array String)) := do
  let name := decl.userName
  let reverted (count? : Option Nat) := count?.map (·, #[s!"revert {name}"])
  match (← instantiateMVars decl.type).getAppFnArgs with
  | (``Bool, _) => return reverted (some 2)
  | (``Fin, #[bound]) => return reverted (← valueOf? bound)
  | (``BitVec, #[width]) => return reverted (((← valueOf? width).filter (· ≤ 16)).map (2 ^ ·))
  | (``UInt8, _) => return some (256, #[s!"obtain ⟨⟨{name}⟩⟩ := {name}", s!"revert {name}"])
  | (``Nat, _) => (← namedFacts).findSomeM? fun fact => do
    let claim := (← instantiateMVars fact.type).cleanupAnnotations
    unless [``LT.lt, ``LE.le].any (claim.isAppOfArity · 4) && claim.getArg! 2 == decl.toExpr do
      return none
    let others := (← namedFacts).filter fun other =>
      other.fvarId != fact.fvarId && decl.toExpr.occurs other.type &&
        !other.toExpr.occurs fact.type
    -- The bound has to follow its variable directly, for the claim to be decidable.
    let groups := #[others.map (·.userName), #[name]].filter (!·.isEmpty)
    let lines := groups.map (s!"revert {spaced ·}")
    return (← valueOf? claim.appArg!).map (· + 1, lines)
  | _ => return none

def enumeration : Rule where
  name := "enumeration"
  phase := .closer
  suits goal := goal.target.hasFVar && goal.mentions [``Fin, ``BitVec, ``UInt8, ``LT.lt, ``LE.le]
  cost := .heavy
  wantsOriginal := true
  moves goal := do
    let variables ← (← variablesOf #[goal.target]).filterM (notM <| isProof ·)
    let ranges? ← OptionT.run <| variables.mapM fun x => do
      OptionT.mk (rangeOf? (← x.fvarId!.getDecl))
    let some ranges := ranges? | return #[]
    let (count, lines) := (ranges.foldl (· * ·.1) 1, ranges.reverse.flatMap (·.2))
    if count > mostCombinations then return #[]
    let byKernel := after lines "decide +kernel"
    if count > mostForDecide then return #[{ call := byKernel }]
    return #[{ call := after lines "decide", otherwise := [byKernel] }]

end Sidelemma.Rules
