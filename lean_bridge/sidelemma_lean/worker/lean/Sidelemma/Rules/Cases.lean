import Sidelemma.Rules.Subjects

/-! Case splits, wherever a computation waits to learn a constructor. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def branches (env : Environment) (term : Expr) : Bool :=
  (term.find? fun part =>
    part.isAppOf ``ite || part.isAppOf ``dite || isMatcherAppCore env part).isSome

def split : Rule where
  name := "split"
  phase := .normalise
  cost := .moderate
  moves goal := do
    let env ← getEnv
    let inFacts := (← namedFacts).filter fun decl => branches env decl.type && !decl.type.isForall
    let moves : Array Move := inFacts.map fun decl =>
      { call := s!"split at {decl.userName}", phase := some .safe }
    return if branches env goal.target then moves.push { call := "split", kind := .simplify }
      else moves

def casesOnVariable : Rule where
  name := "cases"
  phase := .safe
  opensIdioms := true
  moves goal := do
    let last ← lastBlockers goal.terms
    (← subjectsOf goal).mapIdxM fun rank { decl, info, blocks, isBystander } => do
      let name := decl.userName
      let plain : Call := { head := s!"cases {name}", hasAlternatives := ← takesAlternatives info }
      -- These wrap a list or an array, whose lemmas are the richer. It takes over the name.
      let unwrapped : List Call :=
        if info.name == ``Vector then [s!"rcases {name} with ⟨{name}, rfl⟩"]
        else if info.name == ``Array then [s!"rcases {name} with ⟨{name}⟩"] else []
      return {
        call := unwrapped.headD plain, otherwise := unwrapped.map fun _ => plain
        kind := .cases name, rank
        traits := flags [("last_blocker", last.contains decl.toExpr), ("bystander", isBystander),
          ("recursive", info.isRec), ("blocks", blocks)] }

/-- An index that is more than a variable rules out some constructors. -/
def casesOnHypothesis : Rule where
  name := "cases_hypothesis"
  phase := .safe
  moves _ := do
    (← inductiveFacts).mapM fun (decl, info) => do
      let isOwn := isUsersOwn (← getEnv) info.name
      let isSpecific :=
        (decl.type.cleanupAnnotations.getAppArgs.extract info.numParams).any (!·.isFVar)
      return {
        call := s!"cases {decl.userName}", kind := .cases decl.userName
        traits := flags [("specific", isSpecific), ("own", isOwn), ("recursive", info.isRec)] }

def casesOnDefinition : Rule where
  name := "fun_cases"
  phase := .safe
  cost := .heavy
  moves goal := do
    let env ← getEnv
    let uses := (← usesIn goal).filter fun use => !use.isRecursive && use.isOnVariables &&
      !use.subjects.isEmpty && (writtenValue? env use.name).any (branches env)
    uses.mapM fun use => return {
      call := s!"fun_cases {← use.text}"
      traits := flags [("own", use.isOwn), ("matches", !use.matched.isEmpty)] }

end Sidelemma.Rules
