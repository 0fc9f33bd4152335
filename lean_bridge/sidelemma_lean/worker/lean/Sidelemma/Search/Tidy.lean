import Sidelemma.Printing
import Sidelemma.Search.Attempt

/-!
From what search found to what a maintainer would accept: no step or argument that is not needed,
equal branches merged, and no bare `simp` in the middle. Every change is replayed before it is kept.
-/
open Lean Elab Meta

namespace Sidelemma.Search

private def limit : Ticks := 200

private def closes (goal : Goal) (script : Script) : SearchM Bool :=
  return (← runOn goal script.text (limit + 100 * (script.text.splitOn "\n").length)).any
    (·.children.isEmpty)

/-- The `simp only` call that does what this `simp` did, as `simp?` reports it. -/
private def squeezed? (goal : Goal) (call : Call) : SearchM (Option Call) := goal.enter fun main =>
  Option.join <$> bounded limit do
    let stx ←
      ofExcept (← parseWith Parser.Tactic.tacticSeq { call with head := call.head ++ "?" }.text)
    Core.resetMessageLog
    discard <| Tactic.run main (Tactic.withoutRecover (Tactic.evalTactic stx))
    let head := s!"{call.head} only"
    (← Core.getMessageLog).toList.findSomeM? fun message => do
      let [_, rest] := (← message.data.toString).splitOn head | return none
      let list := (rest.trimAscii.dropPrefix "[" |>.dropSuffix "]").copy
      let arguments := (list.splitOn ",").toArray.map (·.trimAscii.copy) |>.filter (!·.isEmpty)
      return some { head, arguments }

/-- The arguments that left a trace in the proof. -/
private def neededArguments (goal : Goal) (call : Call) : SearchM (Array String) := do
  if call.head == "simp" || call.head == "simp_all" then
    let some only ← squeezed? goal call | return call.arguments
    return call.arguments.filter fun name => name.startsWith "-" || only.arguments.any fun used =>
      used == name || used.endsWith s!".{name}" || name.endsWith s!".{used}" ||
        used.startsWith s!"{name}.eq_"
  let some result ← runOn goal call.text limit | return call.arguments
  let used := result.used.toList.map privateToUserName
  goal.enter fun _ => call.arguments.filterM fun argument => do
    if argument.contains ' ' || (← getLCtx).usesUserName argument.toName.getRoot then return true
    let names := (← resolveGlobalName argument.toName).map (privateToUserName ·.1)
    return used.any fun constant => names.any fun name =>
      constant == name || constant.getPrefix == name && constant.isInternalDetail

private def trimmed (goal : Goal) (call : Call) : SearchM Call := do
  if call.arguments.isEmpty && call.head != "simp_all" then return call
  let works (call : Call) := closes goal (.step call #[])
  let mut call := call
  let fewer := { call with arguments := ← neededArguments goal call }
  if fewer == call || (← works fewer) then call := fewer
  else
    for argument in call.arguments.reverse do
      let fewer := { call with arguments := call.arguments.erase argument }
      if !fewer.arguments.contains argument && (← works fewer) then call := fewer
  -- A lemma costs whole lines, so each must be needed and not only used. Terms leave no trace by
  -- name.
  for argument in (← get).lemmas.reverse.map (·.name) ++ call.arguments.filter (·.contains ' ') do
    let fewer := { call with arguments := call.arguments.erase argument }
    if fewer != call && (← works fewer) then call := fewer
  if call.head == "simp_all" then
    let plain := { call with head := "simp" }
    if ← works plain then return { plain with arguments := ← neededArguments goal plain }
  return call

/-- `call <;> closer`, if one closer does for every branch. -/
private def merged? (goal : Goal) (call : Call) (branches : Array (Label × Script)) :
    SearchM (Option Script) := do
  let some closers := branches.mapM (·.2.closer?) | return none
  let namesUsed := branches.any fun (label, script) =>
    label.names.any (wordsOf script.text).contains
  if branches.size < 2 || namesUsed || mentions call.head "\n" then return none
  let arguments := (closers.flatMap (·.arguments)).toList.eraseDups.toArray
  let options ← (closers.toList.map (·.head)).eraseDups.filterM fun head =>
    pure (head != "simp" || closers.all (·.head != "simp_all"))
  options.findSomeM? fun head => do
    let own :=
      (closers.filter fun closer => closer.head.take 4 == head.take 4).flatMap (·.arguments)
    let given :=
      if ["simp", "simp_all", "grind"].contains head then
        [own.toList.eraseDups.toArray, arguments].eraseDups
      else [own]
    let closers := given.map fun arguments => ({ head, arguments } : Call)
    let alone :=
      if call.head.startsWith "cases" || call.head.startsWith "split" then closers.take 1 else []
    (alone.map (Script.step · #[]) ++ closers.map (Script.everywhere call)).findM? fun script =>
      pure (script.text.length < 90) <&&> closes goal script

private def withoutGeneralizing (goal : Goal) (script : Script) : SearchM Script := do
  let (call, rebuild) := match script with
    | .step call branches => (call, (Script.step · branches))
    | .everywhere call closer => (call, (Script.everywhere · closer))
  if call.generalized.isEmpty then return script
  if ← closes goal (rebuild { call with generalized := #[] }) then
    return rebuild { call with generalized := #[] }
  if call.generalized.size == 1 then return script
  rebuild <$> call.generalized.foldlM (init := call) fun call name => do
    let fewer := { call with generalized := call.generalized.erase name }
    return if !fewer.generalized.isEmpty && (← closes goal (rebuild fewer)) then fewer else call

/-- The proof just as search found it. -/
partial def rawScript (id : Nat) : SearchM Script := do
  let some winner := (← node id).winner | return .step "sorry" #[]
  return .step winner.call (← winner.children.mapM fun (label, child) =>
    return (label, ← rawScript child))

partial def tidyScript (id : Nat) : SearchM Script := do
  let { goal, winner := some winner, .. } ← node id | rawScript id
  let call := winner.call
  if winner.children.isEmpty then return .step (← trimmed goal call) #[]
  let branches ← winner.children.mapM fun (label, child) => return (label, ← tidyScript child)
  if let #[(_, rest)] := branches then
    if ← closes goal rest then return rest
    if call.head == "simp" || call.head == "simp_all" then
      if let some next := rest.closer?.filter fun next =>
          next.head == "grind" || next.head.startsWith "simp" then
        let both :=
          { next with arguments := (call.arguments ++ next.arguments).toList.eraseDups.toArray }
        if both != next && (← closes goal (.step both #[])) then
          return .step (← trimmed goal both) #[]
  if call.head == "simp" || call.head == "simp_all" then
    let options ← ["simp", call.head].eraseDups.filterMapM fun head =>
      squeezed? goal { call with head }
    return (← (options.map (Script.step · branches)).findM? (closes goal)).getD
      (.step call branches)
  withoutGeneralizing goal ((← merged? goal call branches).getD (.step call branches))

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
  deriving ToJson, BEq

/-- The root's script, with the lemmas that it and they mention. -/
partial def proofBy (scriptOf : Nat → SearchM Script) : SearchM Proof := do
  let rec gather (text : String) (found : Array WrittenLemma)
      (open_ : List String) : SearchM _ := do
    let words := wordsOf text
    (← get).lemmas.foldlM (init := found) fun found one => do
      let some signature := one.signature | return found
      if !words.contains one.name || found.any (·.name == one.name) || open_.contains one.name then
        return found
      let script := (← scriptOf one.node).text
      let isClassical := usesClassicalInstance (← getConstInfo one.constant).type &&
        !(← read).outer.openDecls.any (· matches .simple `Classical _)
      let lines := (← read).prefixes ++ if isClassical then #["open Classical in\n"] else #[]
      return (← gather script found (one.name :: open_)).push
        { «prefix» := String.join lines.toList, name := one.name, signature, script }
  let script := (← scriptOf 0).text
  return { script, lemmas := ← gather script #[] [] }

end Sidelemma.Search
