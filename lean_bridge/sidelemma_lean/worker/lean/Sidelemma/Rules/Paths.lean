import Sidelemma.Rules.Kit

/-! A hypothesis that says how a program has ended, and so which way it can have taken. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- If the claim gives the outcome of an `if` or a `match`: whether some branch has another one. -/
private def hasOtherOutcome? (env : Environment) (claim : Expr) : Option Bool := do
  let (_, program, outcome) ← claim.cleanupAnnotations.eq?
  let .ctorInfo ending ← env.find? (← outcome.getAppFn.constName?) | none
  guard (program.isAppOf ``ite || program.isAppOf ``dite || isMatcherAppCore env program)
  return program.getUsedConstants.any fun name => name != ending.name &&
    match env.find? name with
    | some (.ctorInfo other) => other.induct == ending.induct
    | _ => false

/-- One step for all the branches: of those of a long `do` block, most end in an error. -/
def paths : Rule where
  name := "paths"
  phase := .normalise
  isForced _ := true
  suits goal := !goal.isInInvariant && !goal.isCalculation
  cost := .slow
  moves _ := do
    let env ← getEnv
    let found? := (← namedFacts).findSome? fun decl =>
      (hasOtherOutcome? env decl.type).map (decl.userName, ·)
    return found?.toArray.map fun (name, hasOther) =>
      let splitting := s!"repeat' split at {name}"
      { call := if hasOther then s!"({splitting}) <;> try contradiction" else splitting
        kind := .simplify }

end Sidelemma.Rules
