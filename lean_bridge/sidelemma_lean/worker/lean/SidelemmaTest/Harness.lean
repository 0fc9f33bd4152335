import Sidelemma.Rules.All
import Sidelemma.Search.Invariants
import Sidelemma.Search.Shorten

/-!
Commands for testing rules, each followed by a theorem's signature.

`#moves rule` lists what one rule proposes. `#prove` runs the whole search, checks the graph's
invariants, has Lean elaborate the text that it wrote, and shows that text. `with rule` requires
that the rule had a part in it, and `without a, b` switches some off. `#plan` shows the lemmas
and the step that a blueprint for a program could have, and `#offer (lemma) for` says whether a
blueprint may offer that lemma. `#lines ["a", "b"]` says how many lines these tactics open.
-/
open Lean Elab Meta Sidelemma Sidelemma.Search

namespace SidelemmaTest

/-- Only a search that has gone wrong gets near it. -/
private def patienceMs := 120000

/-- What a file with no imports sees. The tests themselves import all of Lean. -/
def coreLean : IO Environment := unsafe do
  enableInitializersExecution
  importModules #[{ module := `Init }] {} (loadExts := true)

/-- As the product has it at a hole: the signature's variables are in the context already. -/
private def goalOf (signature : Syntax) : TermElabM MVarId := do
  let (count, statement) ← Term.withSynthesize <| Term.elabBinders signature[0].getArgs fun xs =>
    return (xs.size, ← mkForallFVars xs (← Term.elabType signature[1][1]))
  let goal ← mkFreshExprSyntheticOpaqueMVar (← instantiateMVars statement)
  return (← goal.mvarId!.introNP count).2

private def inSearch (signature : Syntax) (action : SearchM α) : Command.CommandElabM α := do
  let outer ← Command.getScope
  withoutModifyingEnv <| withEnableInfoTree false <| Command.liftTermElabM do
    let goal ← goalOf signature
    let context : Search.Context := {
      prices := ← Prices.read "prices.json"
      policy := {}, finishers := Rules.book.finishers, seconds := 10, outer, env := ← getEnv
      heartbeatsPerTick := Schedule.heartbeatsPerTick, explorer := ← goal.withContext Explorer.new
      deadline := (← IO.monoMsNow) + patienceMs }
    goal.withContext <| withTheReader Core.Context ({ · with maxHeartbeats := 0 }) <|
      withOptions (Elab.async.set · false) do
        let result ← (action.run context).run' (← start goal context)
        Core.resetMessageLog
        return result

/-- The index is kept beside this module's build, so that the test files share it. -/
private def loadCoreIndex : IO Unit := do
  if (← Premises.importsIndex.get).isSome then return
  let built ← findOLean `SidelemmaTest.Harness
  let folder := built.withFileName s!"index-{hash (← IO.FS.readBinFile built)}"
  IO.FS.createDirAll (folder / "library")
  Premises.loadIndex (← coreLean) folder

/-- Ticks count from here, as from a request. Else what came before would change their rounding. -/
private def afresh (action : SearchM α) : SearchM α := do
  let firstHeartbeat ← IO.getNumHeartbeats
  withReader ({ · with firstHeartbeat }) action

private def searchToEnd (rules : Array Rule) : SearchM Proof := do
  let mut stop ← afresh (run rules (← read).deadline)
  if stop matches .needsIndex then
    loadCoreIndex
    stop ← afresh (run rules (← read).deadline)
  checkInvariants
  unless stop matches .solved do throwError "no proof: {toJson stop}"
  (← afresh (finishedProofs rules)).head?.getM

private def declaration (opening script : String) : String :=
  s!"{opening} := by\n  {script.replace "\n" "\n  "}"

syntax withRule := " with " ident
syntax withoutRule := " without " ident,+

elab "#prove" on:(withRule)? off:(withoutRule)? signature:Parser.Command.declSig : command => do
  let avoidRules := off.elim #[] (·.raw[1].getSepArgs.map (·.getId.toString))
  let proof ← inSearch signature do
    searchToEnd (← (Rules.all #[]).filterM (·.isAvailable { avoidRules }))
  if on.any (!proof.rules.contains ·.raw[1].getId.toString) then
    throwError "the proof came from {proof.rules}"
  let lemmas := proof.lemmas.map fun one =>
    declaration s!"{one.prefix}theorem {one.name}{one.signature}" one.script
  let written := (signature.raw.getSubstring? (withLeading := false) (withTrailing := false)).get!
  withoutModifyingEnv do
    for text in lemmas.push (declaration s!"example {written}" proof.script) do
      Command.elabCommand (← ofExcept (Parser.runParserCategory (← getEnv) `command text))
  logInfo ("\n".intercalate (lemmas.toList ++ [proof.script]))

elab "#moves" name:ident signature:Parser.Command.declSig : command => do
  let some rule := (Rules.all #[]).find? (·.name == name.getId.toString)
    | throwError "there is no such rule"
  let moves ← inSearch signature do
    let info ← infoOf 0
    if rule.wantsIndex info then loadCoreIndex
    unless ← rule.isAvailable {} do return #["(not available)"]
    unless rule.suits info do return #["(does not suit)"]
    return (← (← node 0).goal.enter fun id => rule.moves { info with id }).map (·.text)
  logInfo (if moves.isEmpty then "(no moves)" else "\n".intercalate moves.toList)

elab "#lines" "[" tactics:str,* "]" signature:Parser.Command.declSig : command => do
  let count ← inSearch signature do
    for tactic in tactics.getElems do
      let call : Call := tactic.getString
      discard <| attempt 0 { call, rule := "", inPhase := .safe, limit := Cost.slow.ticks }
    return (← node 0).expansions.size
  logInfo (toString count)

elab "#plan" signature:Parser.Command.declSig : command => do
  let lines ← inSearch signature do
    let moves ← movesOf 0 Rules.programPlan
    return (← get).lemmas.map (fun one => one.name ++ one.signature.getD "") ++ moves.map (·.text)
  logInfo (if lines.isEmpty then "(no plan)" else "\n".intercalate lines.toList)

elab "#offer" claim:term:max " for " signature:Parser.Command.declSig : command => do
  let isOffered ← inSearch signature do
    let statement ← Term.withSynthesize (Term.elabType claim)
    (← lemmaFor? statement []).elim (pure false) isWorthOffering
  logInfo (toString isOffered)

end SidelemmaTest
