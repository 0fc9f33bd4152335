import Sidelemma.Compat.Frontend

/-! The axioms that Lean recorded for a constant when its module was compiled. -/
open Lean

namespace Sidelemma

/-- A release that records none would walk the whole library again for each constant. -/
def recordedAxioms? (imported : Environment) (name : Name) : IO (Option (Array Name)) := do
  unless (← persistentEnvExtensionsRef.get).any (·.name matches .str _ "exportedAxiomsExt") do
    return none
  runCore imported (some <$> collectAxioms name)

end Sidelemma
