import Sidelemma.Rules.Kit

/-! Proving an equation by its shape, and rewriting with the equations among the hypotheses. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def extensionality : Rule where
  name := "extensionality"
  phase := .safe
  suits goal := goal.target.isEq
  moves goal := do
    let some (type, _, right) := goal.target.eq? | return #[]
    let function ← if type.isAppOf `Set then pure type else whnfD type
    if function.isForall then
      let names ← forallTelescope function fun binders _ => do
        let domains ← binders.mapM fun x => return (← inferType x, Name.anonymous)
        -- The binders' own names must not count as taken.
        withLCtx' (binders.foldl (·.setUserName ·.fvarId! `_) (← getLCtx)) (freshNames domains)
      let tactic := if function.getForallBody.isProp then "ext" else "funext"
      let call : Call := s!"{tactic} {spaced names}"
      return #[{ call, traits := ["function"], spellsOut := true }]
    if type.isConstOf ``Bool && !right.isConst then
      return #[{ call := "rw [Bool.eq_iff_iff]", traits := ["boolean"] }]
    if type.isConstOf ``Nat && goal.mentions [``Nat.testBit, ``HOr.hOr, ``HXor.hXor] then
      return #[{ call := "apply Nat.eq_of_testBit_eq", traits := ["bits"] }]
    if [``Nat, ``Int, ``Bool, ``Option].any type.isAppOf then return #[]
    -- A library says by its `ext` lemma how its structures are to be compared.
    let isOpaque := type.getAppFn.constName?.any (isBehindInterface (← getEnv))
    return #[
      { call := "ext", traits := flags [("bits", type.isAppOf ``BitVec), ("opaque", isOpaque)] }]

/-- Two lists are permutations of each other if they have each element equally often. -/
def byCounting : Rule where
  name := "counting"
  phase := .safe
  suits goal := goal.target.isAppOfArity ``List.Perm 3
  isForced goal := goal.isAsStated
  moves goal := do
    let element := goal.target.getArg! 0
    let isDecidable := (← synthInstance? (← mkAppM ``DecidableEq #[element])).isSome
    let classically := s!"have := Classical.typeDecidableEq {← argument element}"
    let lines := if isDecidable then #[] else #[classically]
    return #[{ call := after lines "simp only [List.perm_iff_count] at *", spellsOut := true
               otherwise := [after lines "rw [List.perm_iff_count]"] }]

def congruence : Rule where
  name := "congruence"
  phase := .risky
  suits goal := goal.target.eq?.any fun (_, left, right) =>
    left.isApp && left.getAppFn == right.getAppFn
  moves _ := return #[{ call := "congr 1" }]

def rewriteWithHypothesis : Rule where
  name := "rewrite_hypothesis"
  phase := .risky
  moves goal := do
    (← namedFacts).flatMapM fun decl => do
      let isDefined := decl.type.getAppFn.constName?.any (isUsersOwn (← getEnv))
      let claim ← if isDefined then whnfD decl.type else pure decl.type
      let conclusion := claim.cleanupAnnotations.getForallBody
      let some (left, right) := conclusion.eq?.map (·.2) <|> conclusion.iff? | return #[]
      let forward : Move := { call := s!"rw [{decl.userName}]" }
      let backward : Move :=
        { call := s!"rw [← {decl.userName}]", traits := ["backward"], isSimplified := true }
      -- Once an invariant has been used, what is left is a fact about one round.
      if goal.isInInvariant && decl.type.isForall then
        let call : Call := s!"rw [← {decl.userName}]\nclear {decl.userName}"
        return #[{ backward with call, isPlanned := true }]
      return (if left.isBVar then #[] else #[forward]) ++
        if right.isApp && !right.occurs left then #[backward] else #[]

end Sidelemma.Rules
