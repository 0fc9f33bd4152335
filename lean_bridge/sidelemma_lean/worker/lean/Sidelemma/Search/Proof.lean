import Sidelemma.Goal.Printing
import Sidelemma.Search.Tidy

/-! A finished search as text: the script for the hole, and the lemmas that it needs. -/
open Lean

namespace Sidelemma.Search

structure WrittenLemma where
  «prefix» : String
  name : String
  signature : String
  script : String
  deriving ToJson, BEq

structure Proof where
  script : String
  /-- Each after the lemmas that it uses. -/
  lemmas : Array WrittenLemma
  /-- Those whose moves the search's proof was made of, and those that stated its lemmas. -/
  rules : Array String
  deriving ToJson, BEq

/--
The script of the root and of each lemma that it needs, by node; each after those that it uses.
-/
abbrev Scripts := Array (Nat × Script)

/-- The new lemmas that the script names. -/
def lemmasIn (script : Script) : SearchM (Array Lemma) :=
  return (← get).lemmas.filter fun one => one.signature.isSome && script.cites one.name

partial def scriptsBy (scriptOf : Nat → SearchM Script) : SearchM Scripts := gather [] #[] 0
where
  gather (path : List Nat) (found : Scripts) (id : Nat) : SearchM Scripts := do
    if path.contains id || found.any (·.1 == id) then return found
    let script ← scriptOf id
    return (← (← lemmasIn script).foldlM (gather (id :: path) · ·.node) found).push (id, script)

private def Proof.renaming (proof : Proof) (old new : String) : Proof :=
  let renamed (text : String) :=
    let runs := text.toList.splitBy fun a b => isIdRest a && isIdRest b
    let words := runs.map fun run => String.join (run.map toString)
    String.join (words.map fun word => if word == old then new else word)
  { proof with
    script := renamed proof.script
    lemmas := proof.lemmas.map fun one =>
      { one with name := renamed one.name, script := renamed one.script } }

/-- A lemma has a prime if another conjecture had its name. That one may not be in the proof. -/
def Proof.withPlainNames (proof : Proof) : SearchM Proof := do
  let conjectured := ((← get).lemmas.filter (·.signature.isSome)).map (·.name)
  let unused := conjectured.filter fun name => proof.lemmas.all (·.name != name)
  let freed := unused.filter fun name => proof.lemmas.any (·.name == name ++ "'")
  return freed.foldl (fun proof name => proof.renaming (name ++ "'") name) proof

def Scripts.written (scripts : Scripts) : SearchM Proof := do
  let lemmas ← scripts.pop.filterMapM fun (id, script) => do
    let some { name, constant, signature := some signature, .. } :=
      (← get).lemmas.find? (·.node == id) | return none
    let isClassical := usesClassicalInstance (← getConstInfo constant).type &&
      !(← read).outer.openDecls.any (· matches .simple `Classical _)
    let lines := (← read).prefixes ++ if isClassical then #["open Classical in\n"] else #[]
    return some { «prefix» := String.join lines.toList, name, signature, script := script.text }
  let stated := (← get).lemmas.filter fun one => scripts.any (·.1 == one.node)
  let moves ← scripts.flatMapM (winningMoves ·.1)
  let rules := (moves.map (·.rule) ++ stated.map (·.rule)).toList.eraseDups.toArray
  return { script := scripts.back!.2.text, lemmas, rules := rules.erase "" }

def proofBy (scriptOf : Nat → SearchM Script) : SearchM Proof := do (← scriptsBy scriptOf).written

def Proof.length (proof : Proof) : Nat :=
  proof.lemmas.foldl (init := proof.script.length) fun sum one =>
    sum + s!"private theorem {one.name}{one.signature} := by {one.script}".length

end Sidelemma.Search
