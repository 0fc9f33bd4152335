import Sidelemma.Premises.Own
import Sidelemma.Search.State

/-!
Whether a proof should look inside one of the user's definitions. The first theorems about a
definition unfold it, and later ones use those. The proofs above show which stage the file is at.
-/
open Lean Meta

namespace Sidelemma.Search

private def lastPart (name : Name) : String :=
  ((privateToUserName name).componentsRev.headD name).toString

/-- Its proof is `rfl`, or names the definition. -/
private def looksInside (command : Syntax) (definition : Name) : Bool :=
  let isProof (part : Syntax) :=
    [``Parser.Command.declValSimple, ``Parser.Command.declValEqns].contains part.getKind
  let namesIt (part : Syntax) := part.isIdent && lastPart part.getId == lastPart definition
  (command.find? isProof).any fun proof => proof[1].getId == `rfl || (proof.find? namesIt).isSome

/-- What the user's theorems so far have done with a definition. -/
structure Habit where
  theorems : Nat
  inFile : Nat
  /-- The share of the file's latest proofs about it that look inside; a half if there is none. -/
  share : Float
  deriving TypeName

def habitOf (above : Premises.Part) (definition : Name) : SearchM Habit := once definition do
  let { env, commands, .. } ← read
  let theorems := Premises.ownAbout env above definition
  let inFile := theorems.filter (!env.isImportedConst ·)
  let latest := (inFile.take 4).filterMap fun name =>
    (declaringStep? commands name).bind (commands[·]?)
  let weighed := latest.mapIdx fun age command => ((0.7 : Float) ^ age.toFloat, command.stx)
  let inside := weighed.filter (looksInside ·.2 definition)
  return {
    theorems := theorems.size, inFile := inFile.size
    share := ((inside.map (·.1)).sum + 0.3) / ((weighed.map (·.1)).sum + 0.6) }

/--
The chance that the author's proof would name the definition. The weights are those of a logistic
regression on 3,100 definitions in the statements of the projects that the prices were fitted on.
Where the statement only leads to it, the proofs that unfolded it had another subject.
-/
def chanceOfUnfolding (above : Premises.Part) (definition : Name) (isInStatement : Bool) :
    SearchM Float := do
  let { theorems, inFile, share } ← habitOf above definition
  if theorems == 0 then return 1
  let owner := lastPart ((← Elab.Term.getDeclName?).getD .anonymous)
  let isNamed := isInStatement && mentions owner.toLower (lastPart definition).toLower
  let logOdds := 3 * (if isInStatement then share else min share 0.5) +
    (if isNamed then 0.7 else 0) - 0.2 * (theorems + 1).toFloat.log -
    0.4 * (inFile + 1).toFloat.log - 1.9
  return 1 / (1 + (-logOdds).exp)

end Sidelemma.Search
