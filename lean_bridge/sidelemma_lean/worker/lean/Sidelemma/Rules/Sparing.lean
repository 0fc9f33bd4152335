import Sidelemma.Rules.Ranking
import Sidelemma.Rules.Subjects

/-!
Most rules unfold every definition that the goal leads to. In a large development that buries the
calls which its lemmas speak of, so these moves unfold only what is in sight, or nothing.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def sparing : Rule where
  name := "sparing"
  phase := .safe
  suits goal := !goal.definitions.isEmpty || goal.hasLemmasAbove
  cost := .moderate
  moves goal := do
    let (all, near) := (← kitFor goal, ← kitInSight goal)
    let above ← if goal.hasLemmasAbove then lemmasAbove goal else pure #[]
    let lemmas : Kit := { rewrites := ← equationsAmong above, facts := ← above.mapM forGrind }
    let both : Kit := ⟨union near.rewrites lemmas.rewrites, union near.facts lemmas.facts⟩
    let kits :=
      [("nothing", (⟨#[], #[]⟩ : Kit)), ("in_sight", near), ("lemmas", lemmas), ("both", both)]
    let saturating := (kits.filter (·.2.facts != all.facts)).eraseDupsBy (·.2.facts == ·.2.facts)
    let closing := saturating.map fun (name, kit) =>
      { call := grind kit.facts, phase := some .closer, traits := [s!"grind {name}"] }
    let rewriting :=
      (kits.filter (·.2.rewrites != all.rewrites)).eraseDupsBy (·.2.rewrites == ·.2.rewrites)
    return closing.toArray ++ rewriting.toArray.map fun (name, kit) =>
      { call := simpAll kit.rewrites, isSimplified := true, traits := [s!"simp_all {name}"] }

/-- One definition, in the target or in one hypothesis, with nothing simplified. -/
def unfoldOnce : Rule where
  name := "unfold_once"
  phase := .safe
  moves goal := do
    let env ← getEnv
    let places := #[("", goal.target)] ++ (← namedFacts).reverse.filterMap fun decl =>
      if decl.type.isForall then none else some (s!" at {decl.userName}", decl.type)
    let calls ← places.flatMapM fun (place, claim) => do
      let own ← claim.getUsedConstants.filterM fun name =>
        pure (isUsersOwn env name) <&&> isUnfoldable name <&&>
          notM (isReducible name <||> namesAType name)
      return (own.take 3).map (place, ·)
    (← best 8 calls).mapIdxM fun rank (place, name) => do
      let hasCases := (writtenValue? env name).any fun value =>
        value.getUsedConstants.any fun part =>
          [``ite, ``dite].contains part || isMatcherCore env part
      return {
        call := citing (← shortName name) (s!"unfold {·}{place}"), rank, isSimplified := true
        traits := flags [("hypothesis", !place.isEmpty), ("recursive", isRecursive env name),
          ("has_cases", hasCases)] }

end Sidelemma.Rules
