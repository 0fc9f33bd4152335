import Sidelemma.Search.Attempt

/-! Taking out of a line of tactics whatever it does not need. Every change is replayed. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- What it took to close the goal, and the constants of the proof. -/
def replayed? (goal : Goal) (script : Script) (limit : Option Ticks := none) :
    SearchM (Option (Ticks × NameSet)) := do
  let limit := limit.getD (Schedule.replay (script.text.splitOn "\n").length)
  let { value := result?, cost, .. } ← measured (runOn goal script.text limit)
  return (result?.filter (·.children.isEmpty)).map (cost, ·.used)

def closes (goal : Goal) (script : Script) (limit : Option Ticks := none) : SearchM Bool :=
  return (← replayed? goal script limit).isSome

/-- The lemmas that the call at `place` rewrote with on any goal, as its form with `?` reports. -/
def rewritesUsed? (goal : Goal) (calls : Array Call) (place : Nat) :
    SearchM (Option (Array String)) := goal.enter fun main =>
  bounded (Schedule.replay calls.size) do
    let head := calls[place]!.head
    let asking := (calls.take (place + 1)).modify place ({ · with head := head ++ "?" })
    let stx ← ofExcept (← parseWith Parser.Tactic.tacticSeq (Script.chain asking).text)
    Core.resetMessageLog
    discard <| Tactic.run main (Tactic.withoutRecover (Tactic.evalTactic stx))
    let lists ← (← Core.getMessageLog).toArray.flatMapM fun message => do
      let [_, rest] := (← message.data.toString).splitOn " only" | return #[]
      let list := editChars rest fun chars =>
        (((chars.dropWhile (· != '[')).tail.reverse.dropWhile (· != ']')).tail).reverse
      return (list.splitOn ",").toArray.map trimmed |>.filter (!·.isEmpty)
    return lists.toList.eraseDups.toArray

/-- The arguments that left a trace in the proof. A term leaves none by name, so it stays. -/
private def tracedArguments (goal : Goal) (calls : Array Call) (place : Nat) (used : NameSet) :
    SearchM (Array String) := do
  let { arguments, style, .. } := calls[place]!
  if arguments.isEmpty then return #[]
  if style == .rewriting then
    let some rewrites ← rewritesUsed? goal calls place | return arguments
    return arguments.filter fun name => name.startsWith "-" || rewrites.any fun used =>
      used == name || used.endsWith s!".{name}" || name.endsWith s!".{used}" ||
        used.startsWith s!"{name}.eq_"
  let used := used.toList.map privateToUserName
  goal.enter fun _ => arguments.filterM fun argument => do
    let argument := withoutDirection argument
    if argument.contains ' ' || (← getLCtx).usesUserName argument.toName.getRoot then return true
    let names := (← resolveGlobalName argument.toName).map (privateToUserName ·.1)
    return used.any fun constant => names.any fun name =>
      constant == name || constant.getPrefix == name && constant.isInternalDetail

/-- The call with fewer variables after `generalizing`, if `works` allows. -/
def withoutGeneralizing (call : Call) (works : Call → SearchM Bool) : SearchM Call := do
  if call.generalized.isEmpty then return call
  if ← works { call with generalized := #[] } then return { call with generalized := #[] }
  call.generalized.foldlM (init := call) fun call name => do
    let fewer := { call with generalized := call.generalized.erase name }
    return if ← pure !fewer.generalized.isEmpty <&&> works fewer then fewer else call

/-- The call with fewer facts before it, by halves, since most of them are not needed. -/
private partial def withoutFacts (call : Call) (doubted : Array String)
    (works : Call → SearchM Bool) : SearchM Call := do
  let fewer := { call with facts := call.facts.filter (!doubted.contains ·) }
  if doubted.isEmpty || (← works fewer) then return fewer
  if doubted.size == 1 then return call
  let half := doubted.size / 2
  withoutFacts (← withoutFacts call (doubted.extract half) works) (doubted.take half) works

/-- `calls`, joined by `<;>`, with only what they need; none if they do not close the goal. -/
def trimmed? (goal : Goal) (calls : Array Call) (limit : Option Ticks := none) :
    SearchM (Option (Array Call)) := do
  let some (cost, used) ← replayed? goal (.chain calls) limit | return none
  let lemmas := (← get).lemmas.reverse.map (·.name)
  let mut calls := calls
  for place in (List.range calls.size).reverse do
    let known := calls
    let works (call : Call) := closes goal (.chain (known.set! place call)) (Schedule.variant cost)
    let without (call : Call) (argument : String) : SearchM Call := do
      let fewer := { call with arguments := call.arguments.erase argument }
      return if ← pure (fewer != call) <&&> works fewer then fewer else call
    let mut call ← withoutFacts calls[place]! calls[place]!.facts works
    if let some head := call.lighter then
      if ← works { call with head } then call := { call with head, lighter := none }
    let fewer :=
      { call with arguments := ← tracedArguments goal (known.set! place call) place used }
    let isTraced ← pure (fewer == call) <||> works fewer
    if isTraced then call := fewer
    -- A lemma costs whole lines, so each must be needed and not only used.
    let isThorough := call.style == .saturating && (← mayShorten)
    let doubted := call.arguments.reverse.filter fun argument =>
      !lemmas.contains argument &&
        (!isTraced || (withoutDirection argument).contains ' ' || isThorough)
    call ← (lemmas ++ doubted).foldlM without call
    if ← pure !call.options.isEmpty <&&> mayShorten <&&> works { call with options := "" } then
      call := { call with options := "" }
    calls := calls.set! place (← withoutGeneralizing call works)
  return calls

end Sidelemma.Search
