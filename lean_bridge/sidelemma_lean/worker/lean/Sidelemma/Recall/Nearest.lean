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
  commands : Std.HashMap Nat (Option Precedent) := {}
  imported : Std.HashMap Name (Option Precedent) := {}
  sources : Std.HashMap Name (Array String) := {}
  deriving TypeName

private def readSoFar : SearchM Read := return (← remembered? Read).getD {}

private def command? (number : Nat) (theorem? : Option Name) : SearchM (Option Precedent) := do
  let read ← readSoFar
  if let some known := read.commands[number]? then return known
  let some command := (← MonadReader.read).commands[number]? | return none
  let precedent? ← readCommand? command theorem?
  keep { read with commands := read.commands.insert number precedent? }
  return precedent?

private def precedent? (name : Name) : SearchM (Option Precedent) := do
  let some module := moduleOf? (← getEnv) name
    | (declaringStep? (← MonadReader.read).commands name).bindM (command? · name)
  let read ← readSoFar
  if let some known := read.imported[name]? then return known
  let lines ← read.sources[module]?.getDM (sourceLines module)
  let precedent? ← readImported? lines name
  keep { read with
    imported := read.imported.insert name precedent?, sources := read.sources.insert module lines }
  return precedent?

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
