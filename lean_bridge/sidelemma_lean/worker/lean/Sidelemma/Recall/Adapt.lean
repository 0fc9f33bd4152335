import Sidelemma.Recall.Analogy
import Sidelemma.Search.Script

/-! Writing a precedent's step for the goal at hand, with its constants and its variables. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Recall

/-- A variable or hypothesis of the goal. -/
structure Local where
  name : Name
  head : Name
  isProof : Bool

/-- The latest first. -/
def locals : MetaM (Array Local) := do
  (← hypotheses).reverse.filterMapM fun decl => do
    unless ← isAccessible decl do return none
    return some
      { name := decl.userName, head := headOf (← instantiateMVars decl.type), isProof := ← isProp decl.type }

/-- A variable that a step uses, and those of the goal that could take its place, the best first. -/
private structure Slot where
  name : Name
  choices : List Name
  /-- The goal has a variable of that name, or one that the statements pair with it. -/
  isFound : Bool

private def slotFor (analogy : Analogy) (ours : Array Local) (name : Name) : MetaM Slot := do
  let has (name : Name) := ours.any (·.name == name)
  if let some paired := (analogy.variables.find? name).filter has then
    return { name, choices := [paired], isFound := true }
  let head? := ((analogy.precedent.heads.find? name).filter (!·.isAnonymous)).map analogy.constant
  let isProof ← match head?.bind (← getEnv).find? with
    | some info => pure info.type.getForallBody.isProp
    | none => pure (["h", "ih", "this", "H"].any (name.toString.startsWith ·))
  let (alike, others) := ours.partition (some ·.head == head?)
  let namesake := ours.filter (·.name == name)
  let ordered := alike.filter (·.name == name) ++ alike ++ namesake ++
    others.filter (·.isProof == isProof)
  return { name, choices := (ordered.toList.map (·.name)).eraseDups.take 5, isFound := has name }

/-- These only give names. -/
private def binding : List String := ["intro", "intros", "rintro", "funext", "ext", "ext1"]

private def slotsIn (analogy : Analogy) (ours : Array Local) (step : ProofStep) (tokens : Array Token) :
    MetaM (List Slot) := do
  let isBinding := binding.contains step.word && tokens.size == step.tokens.size
  let used := tokens.toList.filterMap fun { name, .. } => do
    guard (!isBinding && step.known.contains name.getRoot)
    guard (!analogy.precedent.constants.contains name)
    return name.getRoot
  used.eraseDups.mapM (slotFor analogy ours)

/-- The best choice for each slot, no two the same, and then that with one choice changed. -/
private def fillings (slots : List Slot) : List (NameMap Name) :=
  let (found, missing) := slots.partition (·.isFound)
  let chosen := (found ++ missing).foldl (init := []) fun chosen slot =>
    let free? := slot.choices.find? fun name => !chosen.any (·.2 == name)
    (slot.name, free?.getD slot.name) :: chosen
  let first : NameMap Name := chosen.foldl (fun map (a, b) => map.insert a b) {}
  first :: (List.range 5).flatMap fun place => (missing ++ found).filterMap fun (slot : Slot) => do
    let other : Name ← slot.choices[place]?
    guard (first.find? slot.name != some other)
    return first.insert slot.name other

private def spelled (analogy : Analogy) (filling : NameMap Name) (token : Token) : MetaM Token := do
  if token.name.isAnonymous then return token
  let some (theirs, fields) := analogy.precedent.constants.find? token.name
    | let root := token.name.getRoot
      return (filling.find? root).elim token fun own =>
        { token with text := toString (token.name.replacePrefix root own) }
  let name := analogy.constant theirs
  let isAsWritten ← pure (name == theirs) <&&>
    (pure ((← getLCtx).usesUserName token.name) <||>
      (·.contains (name, fields)) <$> resolveQuietly token.name)
  if isAsWritten then return token
  return { token with text := ".".intercalate ((← shortName name) :: fields) }

private def written (analogy : Analogy) (filling : NameMap Name) (tokens : Array Token) :
    MetaM String := do
  let map := analogy.precedent.map
  return textOf map (← (inFull map.source tokens).mapM (spelled analogy filling))

private def styleOf? (step : ProofStep) : Option Style := do
  guard (step.opening.isEmpty && (outermost? step.tokens "<;>").isNone &&
    step.tokens.all (·.block.isNone))
  if ["simp", "simp_all"].contains step.word then some .rewriting
  else if step.word == "grind" && (outermost? step.tokens "=>").isNone then some .saturating else none

/-- Its list is kept as one, so that tidying can thin it out. What the goal lacks is left out. -/
private def listCall (analogy : Analogy) (step : ProofStep) (slots : List Slot) (style : Style) :
    MetaM Call := do
  let { options, items, location } := listingOf step.tokens
  let isLacking (token : Token) := slots.any fun slot => slot.name == token.name.getRoot &&
    !slot.isFound && !analogy.precedent.heads.contains slot.name
  let write := written analogy (fillings slots).head!
  return {
    head := step.word, style, options := ← write options, location := ← write location
    arguments := ← (items.filter (!·.any isLacking)).toArray.mapM write }

/-- One way to write a step, and how many of its variables had to be guessed. -/
structure Adapted where
  calls : List Call
  guessed : Nat
  deriving Inhabited

private def adapted (analogy : Analogy) (ours : Array Local) (step : ProofStep) (tokens : Array Token)
    (count : Nat) : MetaM Adapted := do
  let slots ← slotsIn analogy ours step (inFull analogy.precedent.map.source tokens)
  let versions := ((fillings slots).take count).map (analogy, ·) ++
    if analogy.constants.isEmpty then [] else [({ analogy with constants := {} }, (fillings slots).head!)]
  let texts ← versions.mapM fun (analogy, filling) => written analogy filling tokens
  let calls := texts.eraseDups.map fun text =>
    let text := if step.opening.isEmpty then text else text.replace "\n" "\n  "
    ({ head := step.opening ++ text ++ step.closing } : Call)
  return { calls, guessed := slots.countP (!·.isFound) }

/-- The step with all that follows it in its block. -/
def Analogy.toTheEnd (analogy : Analogy) (ours : Array Local) (step : ProofStep) : MetaM Adapted :=
  let tokens := step.later.foldl (fun found tactic =>
    tokensOf analogy.precedent.map.source tactic found) step.tokens
  adapted analogy ours step tokens 1

/-- The step without the proofs in it, whose goals it then leaves to the search. -/
private def opened (analogy : Analogy) (ours : Array Local) (step : ProofStep) : MetaM (List Call) := do
  let tokens := withoutProofs step.tokens
  if tokens.countP (·.block.isSome) == step.tokens.countP (·.block.isSome) then return []
  let refining := tokens.modify 0 fun token =>
    if token.text == "exact" then { token with text := "refine" } else token
  let step := if step.opening == "exact " then { step with opening := "refine " } else step
  let endsInProof := step.word == "have" && tokens.back!.text == "?_" && tokens.pop.back!.text == ":="
  return (← adapted analogy ours step refining 2).calls.map ({ · with endsInProof })

/-- The ways to make the step, each to be tried if those before it fail. -/
def Analogy.step (analogy : Analogy) (ours : Array Local) (step : ProofStep) : MetaM Adapted := do
  if let some style := styleOf? step then
    let slots ← slotsIn analogy ours step step.tokens
    let calls ← [analogy, { analogy with constants := {} }].mapM (listCall · step slots style)
    return { calls := calls.eraseDups, guessed := slots.countP (!·.isFound) }
  let hasProofs := step.tokens.any (·.block.isSome)
  let whole ← adapted analogy ours step step.tokens (if hasProofs then 1 else 6)
  -- A step that leaves an unknown is no move, but the next step often determines it.
  let withNext ← match ["apply", "refine"].contains step.word, step.later with
    | true, next :: _ => (·.calls) <$> analogy.toTheEnd ours { step with later := [next] }
    | _, _ => pure []
  let byAssumption := if step.word != "apply" then []
    else (whole.calls.take 1).map fun call => { head := s!"{call.head} <;> try assumption" : Call }
  return { whole with
    calls := whole.calls ++ (← opened analogy ours step) ++ withNext ++ byAssumption }

end Sidelemma.Recall
