import Sidelemma.Recall.Analogy
import Sidelemma.Recall.Sources
import Sidelemma.Search.Rule

/-! The precedents that are nearest to a goal. Each is read once, when it is first wanted. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Recall

structure Neighbour extends Analogy where
  evidence : Premises.Evidence
  deriving Inhabited

private structure Read where
  precedent? : Option Precedent
  deriving TypeName

private structure Source where
  lines : Array String
  deriving TypeName

private def command? (number : Nat) (theorem? : Option Name) : SearchM (Option Precedent) :=
  Read.precedent? <$> once (.num .anonymous number) do
    return ⟨← (← read).commands[number]?.bindM (readCommand? · theorem?)⟩

private def precedent? (name : Name) : SearchM (Option Precedent) := do
  let some module := moduleOf? (← getEnv) name
    | (declaringStep? (← read).commands name).bindM (command? · name)
  Read.precedent? <$> once name do
    let source : Source ← once module (Source.mk <$> sourceLines module)
    return ⟨← readImported? source.lines name⟩

private def neighbour (goal : GoalInfo) (evidence : Premises.Evidence) (precedent : Precedent) :
    SearchM Neighbour := do
  let owner := (← Elab.Term.getDeclName?).getD .anonymous
  return { ← Analogy.of precedent goal.terms owner with evidence }

/-- The proofs of these theorems, as far as they can be read. -/
def neighboursAmong (goal : GoalInfo) (theorems : Array (Name × Premises.Evidence)) :
    SearchM (Array Neighbour) :=
  theorems.filterMapM fun (name, evidence) => do (← precedent? name).mapM (neighbour goal evidence)

/-- Examples, instances and definitions have proofs too, but no statement that could be ranked. -/
def otherNeighbours (goal : GoalInfo) (count : Nat) : SearchM (Array Neighbour) := do
  let latest := (← read).commands.zipIdx.reverse.take (3 * count)
  let others := latest.filter fun (command, _) =>
    (command.stx.find? fun part => part.isToken "theorem" || part.isToken "lemma").isNone
  let precedents ← others.filterMapM fun (_, number) => command? number none
  (precedents.take count).mapIdxM fun place =>
    neighbour goal { nearness := 1 / (place + 2).toFloat }

end Sidelemma.Recall
