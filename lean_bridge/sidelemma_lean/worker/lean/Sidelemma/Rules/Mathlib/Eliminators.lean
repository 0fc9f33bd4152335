import Sidelemma.Rules.Kit

/-! Types that are taken apart by a principle which their library gives, and not by constructors. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def finiteInduction : Rule where
  name := "finite_induction"
  phase := .safe
  needs := [.constant `Multiset.induction]
  suits goal := goal.mentions [`Finset, `Multiset]
  cost := .moderate
  moves goal := do
    let candidates ← (← variablesOf #[goal.target]).filterMapM fun x => do
      let decl ← x.fvarId!.getDecl
      let principle? := [(`Finset, `Finset.cons_induction), (`Multiset, `Multiset.induction)].lookup
        (decl.type.getAppFn.constName?.getD .anonymous)
      return if ← isAccessible decl then principle?.map (decl.userName, ·) else none
    (← best 4 candidates).mapIdxM fun rank (name, principle) => return {
      call := { head := s!"induction {name} using {← shortName principle}"
                hasAlternatives := true }
      kind := .induction name, rank }

/-- `cases` knows the principle by its attribute, as for `WithTop` and `ℕ∞`. -/
def libraryCases : Rule where
  name := "library_cases"
  phase := .safe
  moves goal := do
    let subjects ← (← variablesOf #[goal.target]).filterM fun x => do
      isAccessible (← x.fvarId!.getDecl) <&&> return (← inductiveOf? (← inferType x)).isNone &&
        (← getCustomEliminator? #[x] (induction := false)).isSome
    (← best 4 subjects).mapIdxM fun rank x => do
      let name ← x.fvarId!.getUserName
      return { call := s!"cases {name}", kind := .cases name, rank }

end Sidelemma.Rules
