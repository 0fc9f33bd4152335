import Sidelemma.Explain.Tree
import Sidelemma.Goal.Facts

/-! The definitions that Lean unfolds while it elaborates a command. -/
open Lean Elab Meta

namespace Sidelemma

private def counting (options : Options) : Options :=
  let switched := [`diagnostics, `pp.fullNames, `pp.privateNames].foldl (·.setBool · true) options
  [`diagnostics.threshold, `maxTraceChildren].foldl (·.insert · (.ofNat 0)) switched

/-- Lean's counters reach no further than its report, where each line ends in `name ↦ count`. -/
private def countedIn (report : String) : List Name :=
  (report.splitOn "\n").filterMap fun line => match (line.splitOn " ").reverse with
    | _ :: "↦" :: name :: _ => some name.toName
    | _ => none

private def isSemireducible (name : Name) : MetaM Bool :=
  isUnfoldable name <&&> return (← getReducibilityStatus name) matches .semireducible

/-- Those that are unfolded most often come first. Reducible ones and instances are left out. -/
def unfolded (request : Json) : SessionM Json := do
  let (_, _, step) ← stepAsked request
  let counted ← step.toParsed.run (changingOptions step.before counting) (skipProofs := false)
  let reports ← counted.messages.toList.mapM (·.data.toString)
  beforeCommand request do
    let names ← (reports.flatMap countedIn).eraseDups.filterM (isSemireducible ·)
    toJson <$> names.mapM (shortName ·)

end Sidelemma
