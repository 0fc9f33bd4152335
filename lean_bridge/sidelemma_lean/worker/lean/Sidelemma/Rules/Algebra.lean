import Sidelemma.Rules.Logic

/-! Algebraic structures that the user has defined. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The laws of the user's classes as instances, so that `grind` reasons modulo associativity. -/
private def algebraicInstances (goal : GoalInfo) : MetaM (Array String) := do
  let parts ← partsOf goal
  let laws ← classLaws
  if laws.isEmpty then return #[]
  let symbols :=
    (← parts.filterMapM fun part => return (← symbolOf? part).map (·.1)).toList.eraseDups.toArray
  let lawFor? (claim : Expr) : MetaM (Option String) := laws.findSomeM? fun law =>
    withoutModifyingMCtx do
    let (_, _, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels law))
    if ← withReducibleAndInstances (isDefEq conclusion claim) then some <$> shortName law
    else pure none
  let operators := symbols.filter fun symbol => symbol.inputs == #[symbol.output, symbol.output]
  operators.flatMapM fun symbol => do
    let names ← freshNames (.replicate 3 (symbol.output, .anonymous))
    withLocalDeclsDND (names.map (·, symbol.output)) fun xs => do
      let op (a b : Expr) := symbol.term.beta #[a, b]
      let (x, y, z) := (xs[0]!, xs[1]!, xs[2]!)
      let operation ← match (← termText (op x y)).splitOn " " with
        | [_, sign, last] =>
          if sign.all (!isIdRest ·) && last == names[1]!.toString then pure s!"· {sign} ·"
          else termText symbol.term.eta
        | _ => termText symbol.term.eta
      let type ← termText symbol.output
      let header (name : String) := s!"have : Std.{name} (α := {type}) ({operation})"
      let some associative ← lawFor? (← mkEq (op (op x y) z) (op x (op y z))) | return #[]
      let mut facts := #[s!"{header "Associative"} := ⟨{associative}⟩"]
      if let some commutative ← lawFor? (← mkEq (op x y) (op y x)) then
        facts := facts.push s!"{header "Commutative"} := ⟨{commutative}⟩"
      for unit in symbols.filter fun unit => unit.inputs.isEmpty && unit.output == symbol.output do
        if let (some left, some right) :=
            (← lawFor? (← mkEq (op unit.term x) x), ← lawFor? (← mkEq (op x unit.term) x)) then
          facts := facts.push s!"{header "LawfulIdentity"} {← argument unit.term} :=\n  \
            \{ left_id := {left}, right_id := {right} }"
      return facts

def ownAlgebra : Rule where
  name := "own_algebra"
  phase := .closer
  cost := .slow
  wantsSimplified := true
  moves goal := do
    let instances ← algebraicInstances goal
    if instances.isEmpty then return #[]
    let laws ← (← classLaws).mapM (shortName ·)
    let others := (← kitFor goal).facts.filter (!laws.contains ·)
    return #[{ call := after instances (grind (others ++ (← hypothesisInstances goal))) }]

end Sidelemma.Rules
