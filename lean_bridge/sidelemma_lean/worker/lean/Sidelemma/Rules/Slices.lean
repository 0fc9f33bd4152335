import Sidelemma.Rules.Ranking

/-!
`grind` with many known theorems at once. One that fits no term costs it next to nothing, but one
that fits too many can swamp it, so there are slices of several sizes.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def slices : Rule where
  name := "slices"
  listsAside := true
  phase := .closer
  suits goal := goal.hasPremises
  cost := .moderate
  wantsIndex _ := true
  moves goal := do
    let ranked ← ((← rankingOf goal).premises.map (·.1)).filterM (Premises.isNewToGrind ·)
    let kit ← kitInSight goal
    let own := ranked.filter (isUsersOwn (← getEnv))
    let slice (name : String) (size : Nat) (theorems : Array Name) : SearchM Move := do
      let lemmas ← (← best size theorems).mapM forGrind
      return { call := grind (union kit.facts lemmas), traits := [s!"{name} {size}"] }
    -- `grind` does not by itself take cases on the condition of a lemma that fits.
    let byConditions := { ← slice "conditions" 24 own with call.options := "+splitImp" }
    let ofOwn ← if own.isEmpty then pure #[] else #[8, 64].mapM (slice "own" · own)
    let ofAll ← #[32, 128].mapM (slice "ranked" · ranked)
    return #[byConditions] ++ ofOwn ++ ofAll.map ({ · with cost := some .slow })

end Sidelemma.Rules
