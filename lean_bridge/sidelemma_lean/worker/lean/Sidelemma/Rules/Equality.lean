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
    if let .forallE _ domain _ _ ← (if type.isAppOf `Set then pure type else whnfD type) then
      return #[{ call := s!"funext {spaced (← freshNames #[(domain, .anonymous)])}" }]
    if type.isConstOf ``Bool && !right.isConst then
      return #[{ call := "rw [Bool.eq_iff_iff]", turn := .later, promise := .doubtful }]
    if [``Nat, ``Int, ``Bool].any type.isConstOf then return #[]
    -- A bit vector has no structure to do induction on, so its bits come first.
    let turn : Turn :=
      if type.isAppOf ``BitVec then .early
      else if goal.definitions.isEmpty then .later else .eventually
    -- A library says by its `ext` lemma how its structures are to be compared.
    if type.getAppFn.constName?.any (isBehindInterface (← getEnv)) && !goal.isCalculation then
      return #[{ call := "ext", turn := .early, promise := .hopeful }]
    return #[{ call := "ext", turn, promise := .doubtful }]

def congruence : Rule where
  name := "congruence"
  phase := .risky
  suits goal := goal.target.eq?.any fun (_, left, right) =>
    left.isApp && left.getAppFn == right.getAppFn
  turn _ := .later
  moves _ := return #[{ call := "congr 1", promise := .remote }]

/-- `simp_all` has used each equation from left to right, so the other direction comes first. -/
def rewriteWithHypothesis : Rule where
  name := "rewrite_hypothesis"
  phase := .risky
  turn _ := .early
  moves goal := do
    (← namedFacts).flatMapM fun decl => do
      let conclusion := decl.type.cleanupAnnotations.getForallBody
      let some (left, right) := conclusion.eq?.map (·.2) <|> conclusion.iff? | return #[]
      let forward : Move :=
        { call := s!"rw [{decl.userName}]", turn := .late, promise := .doubtful }
      let backward : Move :=
        { call := s!"rw [← {decl.userName}]", turn := .midway, promise := .hopeful
          isSimplified := true }
      -- Once an invariant has been used, what is left is a fact about one round.
      if goal.isInInvariant && decl.type.isForall then
        let call : Call := s!"rw [← {decl.userName}]\nclear {decl.userName}"
        return #[{ backward with call, turn := .soon, promise := .planned }]
      return (if left.isBVar then #[] else #[forward]) ++
        if right.isApp && !right.occurs left then #[backward] else #[]

end Sidelemma.Rules
