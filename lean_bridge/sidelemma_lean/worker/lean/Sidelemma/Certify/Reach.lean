import Sidelemma.Certify.Assumptions
import Sidelemma.Certify.Compare

/-!
What later commands, and other files, can observe of a change to one command.

Anything but a new proof of the same theorems counts as a change of the interface. That includes a
proof inside a definition, since a tactic that unfolds the definition meets it.
-/
open Lean

namespace Sidelemma

structure Reach where
  altersInterface : Bool
  /-- The last part of each name that importers now see, and did not before. -/
  newNames : Array String
  /-- The last part of the name of each theorem whose proof has changed. -/
  theorems : Array String
  altersAxioms : Bool
  mendsError : Bool
  deriving ToJson

private def loosensOption (command : Syntax) : Bool :=
  command.isOfKind ``Parser.Command.set_option &&
    [`backward, `maxRecDepth, `maxHeartbeats].contains command[1].getId.getRoot

private def unfoldsMore (command : Syntax) : Bool :=
  command.isOfKind ``Parser.Command.attribute && command[2].getSepArgs.all fun given =>
    (given.find? (·.isToken "local")).isSome &&
      [`implicit_reducible, `instance_reducible].contains given[1][0].getId

/-- Without what stands in front only to let Lean do more, or do as an older release did. -/
partial def withoutLeeway (stx : Syntax) : Syntax :=
  if stx.isOfKind ``Parser.Command.in && (loosensOption stx[0] || unfoldsMore stx[0]) then
    withoutLeeway stx[2]
  else stx

def withoutValues (stx : Syntax) : Syntax :=
  (withoutLeeway stx).replaceM (m := Id) fun node =>
    if valueKinds.contains node.getKind then some .missing else none

private def Step.written (step : Step) : Array ConstantInfo :=
  (constantsAdded step.before.env step.after.env).filter (isWritten step.after.env ·.name)

/-- Where the kernel unfolds theorems, recursion computes with a proof of well-foundedness. -/
private def isInert (info : ConstantInfo) : Bool :=
  info matches .thmInfo _ && ![``Acc, ``WellFounded].any info.type.getForallBody.isAppOf

/-- `dsimp` uses a theorem whose proof is written as `rfl`, and no other. -/
private def isForDsimp (step : Step) (name : Name) : IO Bool :=
  runCore step.after.env (Meta.isRflTheorem name)

private def hasSameTheorems (old new : Step) : IO Bool := do
  let (had, has) := (old.written, new.written)
  let isKept (info : ConstantInfo) := has.any (·.name == info.name)
  unless had.size == has.size && had.all isKept && (had ++ has).all isInert do return false
  had.allM fun info => return (← isForDsimp old info.name) == (← isForDsimp new info.name)

private def ownName (info : ConstantInfo) : String :=
  match info.name.eraseMacroScopes with
  | .str _ last => last
  | name => toString name

/-- `old` became the `lemmas` and `new`. What the two rest on is `had` and `has`. -/
def reachOf (old : Step) (lemmas : Array Step) (new : Step) (had has : Assumptions)
    (mendsError := false) : IO Reach := do
  let isAlike := (withoutValues old.stx).structEq (withoutValues new.stx)
  let hasSameAxioms := had.axioms.all has.axioms.contains && has.axioms.all had.axioms.contains
  let visible := (lemmas.flatMap Step.written).filter (!isPrivateName ·.name)
  return {
    altersInterface := !(isAlike && (← hasSameTheorems old new))
    newNames := visible.map ownName
    theorems := new.written.map ownName
    altersAxioms := !new.written.isEmpty &&
      !(hasSameAxioms && had.sorries.isEmpty == has.sorries.isEmpty)
    mendsError }

end Sidelemma
