import Sidelemma.Rules.Kit

/-! Finite sets and multisets, which have principles of induction and no constructors to speak of. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def finiteInduction : Rule where
  name := "finite_induction"
  phase := .safe
  needs := [.constant `Multiset.induction]
  suits goal := goal.isMain && goal.mentions [`Finset, `Multiset]
  turn _ := .midway
  cost := .moderate
  moves goal := do
    let candidates ← (← variablesOf #[goal.target]).filterMapM fun x => do
      let decl ← x.fvarId!.getDecl
      let principle? := [(`Finset, `Finset.cons_induction), (`Multiset, `Multiset.induction)].lookup
        (decl.type.getAppFn.constName?.getD .anonymous)
      return if ← isAccessible decl then principle?.map (decl.userName, ·) else none
    (← best .few candidates).mapIdxM fun rank (name, principle) => return {
      call := { head := s!"induction {name} using {← shortName principle}", hasAlternatives := true }
      kind := .induction name, promise := .hopeful, rank }

end Sidelemma.Rules
