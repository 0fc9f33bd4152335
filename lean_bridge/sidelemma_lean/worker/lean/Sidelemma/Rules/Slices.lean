import Sidelemma.Rules.Idioms

/-!
`grind` with many known theorems at once. One that fits no term costs it next to nothing, but one
that fits too many can swamp it, so there are slices of several sizes.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def slices : Rule where
  name := "slices"
  phase := .closer
  suits goal := goal.hasPremises
  cost := .slow
  wantsIndex _ := true
  moves goal := do
    let ranked := (← rankingOf goal).premises.map (·.1)
    let ownNames ← best 64 (ranked.filter (isUsersOwn (← getEnv)))
    let own ← ownNames.mapM forGrind
    let (all, kit) := (← ranked.mapM forGrind, (← kitInSight goal).facts)
    let slice (name : String) (size : Nat) (fixed lemmas : Array String) (options := "") :
        SearchM Move := return {
      call := { grind (union fixed (← best size lemmas)) with options }
      traits := [s!"{name} {size}"] }
    let ofAll ← #[32, 128].mapM (slice "ranked" · kit all)
    let varied := #[← slice "conditions" 24 kit own "+splitImp",
      ← slice "deep" 8 kit own "(splits := 24) (ematch := 8)"]
    if own.isEmpty then return ofAll ++ varied
    let ofOwn ← #[8, 24, 64].mapM (slice "own" · kit own)
    let inductions ← if goal.inInduction then pure #[] else likelyInductions goal
    let byInduction ← inductions.mapIdxM fun rank induction => do
      let move ← slice "induction own" 24 (← kitFor goal).facts own
      let call ← afterInduction goal induction move.call
      return { move with call, before := #[induction], rank }
    return ofOwn ++ ofAll ++ varied ++
      byInduction.push (← slice "bare own" 16 kit (← ownNames.mapM (shortName ·)))

end Sidelemma.Rules
