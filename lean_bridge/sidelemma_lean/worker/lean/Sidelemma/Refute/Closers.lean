import Sidelemma.Goal.Derivation
import Sidelemma.Goal.ProofText
import Sidelemma.Refute.Claims

/-! Tactics for the claims about particular values that a refutation is made of. -/
open Lean Elab Meta

namespace Sidelemma
open Test

def unrollWhile := "show forIn Lean.Loop.mk _ _ = _ from Lean.Loop.forIn_eq_of_monadTail"

private def listed (names : Array Name) : MetaM String := do
  let words ← names.mapM (shortName ·)
  return if words.isEmpty then "" else s!" [{", ".intercalate words.toList}]"

private def evaluatingTactics (claim : Expr) (definitions : Array Name) : MetaM (List String) := do
  let (env, given) := (← getEnv, ← listed definitions)
  let predicates ← claim.getUsedConstants.filterM fun name =>
    pure (!isUsersOwn env name && ![``Not, ``Ne].contains name) <&&> isUnfoldable name <&&>
      return (← getConstInfo name).type.getForallBody.isProp
  let laws := #[`Set.ext_iff, `Set.subset_def, `Complex.ext_iff].filter env.contains
  let all ← listed (definitions ++ predicates ++ laws)
  return ["decide", "rfl", "nofun", s!"norm_num{given}", "decide +kernel", s!"simp{given}",
    s!"simp +decide{given}", "omega", s!"grind{given}", s!"simp{given} <;> omega", "rintro ⟨⟩",
    "repeat constructor", s!"norm_num{all}", s!"simp +decide{all}", s!"grind{all}"] ++
    -- The kernel cannot run a `while` loop, but a lemma unrolls it.
    if (← withDefinitions claim).any (·.getUsedConstants.contains ``Lean.Loop) then
      [s!"simp{given}; rw [{unrollWhile}]; simp; \
        repeat (rw [Lean.Loop.forIn_eq_of_monadTail]; simp)"]
    else []

/-- For `¬ f = g`: an argument at which the two differ. -/
private def byArgument (tester : Tester) (claim : Expr) (definitions : Array Name) :
    MetaM (List String) := do
  let some (type, left, right) := claim.not?.bind (·.eq?) | return []
  let .forallE _ domain _ _ ← whnfD type | return []
  let some argument ← (← tester.probesFor type).findM? fun value => do
      let at_ (side : Expr) := do tester.machine.apply (← tester.evaluate side) #[value]
      return (← at_ left).equal? (← at_ right) == some false
    | return []
  let text ← showTerm (← tester.reify domain argument)
  return ["decide", s!"simp{← listed definitions}"].map
    (s!"exact fun h => absurd (congrFun h ({text})) (by {·})")

/-- For `¬ R a b` and `¬ ∃ b, R a b`: a derivation would have to go on for ever. -/
private def byInduction (claim : Expr) (definitions : Array Name) : MetaM (List String) := do
  let some denied := claim.not? | return []
  let opening (pattern : String) (relation : Expr) : MetaM (List String) := do
    let some (info, relation) := (← relationOf? relation).filter (·.1.isRec) | return []
    let fixed := (relation.getAppArgs.extract info.numParams).filter (!·.isFVar)
    let lines ← fixed.mapIdxM fun place index =>
      return s!"generalize e{place} : ({← showTerm index} : {← showTerm (← inferType index)}) = \
        x{place} at h; "
    -- A later index is mostly a state, which the derivation may change.
    let forgotten := String.join ((List.range fixed.size).tail.map (s!"clear e{·}; "))
    let endings := [s!"{forgotten}induction h <;> grind{← listed definitions}",
      s!"induction h <;> grind{← listed (definitions.push info.name)}"]
    return endings.map (s!"rintro {pattern}; {String.join lines.toList}{·}")
  let some (type, predicate) := denied.app2? ``Exists | opening "h" denied
  withLocalDeclD `x type fun x => opening "⟨_, h⟩" (predicate.beta #[x])

/-- The user's inductive predicates that the claim speaks of, also through definitions. -/
private def relationsIn (claim : Expr) : MetaM (Array Name) := do
  let env ← getEnv
  ((← withDefinitions claim).flatMap (·.getUsedConstants)).toList.eraseDups.toArray.filterM
    fun name => pure (isUsersOwn env name && !isClass env name) <&&> isInductivePredicate name

/-- No tactic needs to unfold a type, and `grind` refuses one that is an abbreviation. -/
private def unfoldableIn (claim : Expr) : MetaM (Array Name) := do
  (← ownDefinitions #[claim] (limit := 60)).filterM fun name =>
    return !(← getConstInfo name).type.getForallBody.isType

/-- The likeliest first. A derivation also gives values to the unknowns of the claim. -/
def closersFor (tester : Tester) (claim : Expr) : TermElabM (List String) := do
  let (definitions, relations) := (← unfoldableIn claim, ← relationsIn claim)
  let derived ← if relations.isEmpty && !claim.hasMVar then pure [] else do
    let found ← limited { ms := 1000 } do
      (← derivation? claim #[] 2000).elim (pure []) (tacticsFor ·)
    pure (found.toOption.getD [])
  let claim ← instantiateMVars claim
  let byCases ← if relations.isEmpty then pure [] else
    pure ["nofun", s!"grind{← listed (definitions ++ relations)}"]
  return (derived ++ (← byArgument tester claim definitions) ++ byCases ++
    (← byInduction claim definitions) ++ (← evaluatingTactics claim definitions)).eraseDups

end Sidelemma
