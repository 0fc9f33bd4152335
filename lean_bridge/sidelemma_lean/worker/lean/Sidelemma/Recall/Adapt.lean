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
    let head := headOf (← instantiateMVars decl.type) (← getLCtx)
    return some { name := decl.userName, head, isProof := ← isProp decl.type }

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
  let head? := (analogy.precedent.heads.find? name).map fun head =>
    (analogy.variables.find? head).getD (analogy.constant head)
  let isProof ← match head?.bind (← getEnv).find? with
    | some info => pure info.type.getForallBody.isProp
    | none => pure (["h", "ih", "this", "H"].any (name.toString.startsWith ·))
  let (alike, others) := ours.partition (some ·.head == head?)
  let isPlain (own : Local) := own.head != `Sort && !(own.head matches .str _ "→")
  let guesses := if !alike.isEmpty then #[]
    else if isProof then others.filter (·.isProof)
    else others.filter fun own => !own.isProof && isPlain own
  let ordered := alike.filter (·.name == name) ++ alike ++ ours.filter (·.name == name) ++ guesses
  return { name, choices := (ordered.toList.map (·.name)).eraseDups.take 4, isFound := has name }

private def variablesIn (analogy : Analogy) (tokens : Array Token) : List Name :=
  let names := tokens.toList.map (·.name) |>.filter fun name =>
    !name.isAnonymous && !analogy.precedent.constants.contains name
  (names.map (·.getRoot)).eraseDups

private def slotsIn (analogy : Analogy) (ours : Array Local) (step : ProofStep)
    (tokens : Array Token) : MetaM (List Slot) :=
  ((variablesIn analogy tokens).filter step.known.contains).mapM (slotFor analogy ours)

/-- Names for what these tokens bind, which hide none of the goal's. -/
private def newNames (analogy : Analogy) (ours : Array Local) (step : ProofStep)
    (tokens : Array Token) : List (Name × Name) :=
  let isArgument (name : Name) := tokens.zipIdx.any fun (token, place) =>
    token.name == name && tokens[place - 1]!.text == "(" && tokens[place + 1]?.any (·.text == ":=")
  let all := variablesIn analogy tokens
  -- Without a statement, a variable of the section cannot be told from a new one.
  let bound := all.filter fun name =>
    analogy.precedent.theorem?.isSome && !step.known.contains name && name != `this
  bound.map fun name =>
    let isFree (new : Name) := !ours.any (·.name == new) && (new == name || !all.contains new)
    let options := ["", "'", "''", "₃"].map name.appendAfter
    (name, if isArgument name then name else (options.find? isFree).getD name)

/-- The analogy for the goals that the step leaves. -/
def Analogy.after (analogy : Analogy) (ours : Array Local) (step : ProofStep) : Analogy :=
  let names := newNames analogy ours step (withoutProofs step.tokens)
  { analogy with variables := names.foldl (fun map (a, b) => map.insert a b) analogy.variables }

/-- The best choice for each slot, no two the same, and then that with one choice changed. -/
private def fillings (slots : List Slot) (bound : List (Name × Name) := []) :
    List (NameMap Name) :=
  let (found, missing) := slots.partition (·.isFound)
  let chosen := (found ++ missing).foldl (init := bound) fun chosen slot =>
    let free? := slot.choices.find? fun name => !chosen.any (·.2 == name)
    (slot.name, free?.getD slot.name) :: chosen
  let first : NameMap Name := chosen.foldl (fun map (a, b) => map.insert a b) {}
  first :: (List.range 4).flatMap fun place => (missing ++ found).filterMap fun (slot : Slot) => do
    let other : Name ← slot.choices[place]?
    guard (!chosen.any (·.2 == other))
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
  else if step.word == "grind" && (outermost? step.tokens "=>").isNone then
    some .saturating
  else none

/-- Its list is kept as one, so that tidying can thin it out. What the goal lacks is left out. -/
private def listCall (analogy : Analogy) (step : ProofStep) (slots : List Slot) (style : Style) :
    MetaM Call := do
  let { options, items, location } := listingOf step.tokens
  let isLacking (token : Token) := slots.any fun slot => slot.name == token.name.getRoot &&
    !slot.isFound && (slot.choices.isEmpty || !analogy.precedent.heads.contains slot.name)
  let write := written analogy (fillings slots).head!
  return {
    head := step.word, style, options := ← write options, location := ← write location
    arguments := ← (items.filter (!·.any isLacking)).toArray.mapM write }

/-- One way to write a step, and how many of its variables had to be guessed. -/
structure Adapted where
  calls : List Call
  guessed : Nat
  deriving Inhabited

private def adapted (analogy : Analogy) (ours : Array Local) (step : ProofStep)
    (tokens : Array Token) (count : Nat) : MetaM Adapted := do
  let all := inFull analogy.precedent.map.source tokens
  let slots ← slotsIn analogy ours step all
  -- A long text may bind such a name again before it uses it.
  if all.size == step.tokens.size && slots.any (·.choices.isEmpty) then return default
  let choices := fillings slots (newNames analogy ours step all)
  let versions := (choices.take count).map (analogy, ·) ++
    if analogy.constants.isEmpty then [] else [({ analogy with constants := {} }, choices.head!)]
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
private def opened (analogy : Analogy) (ours : Array Local) (step : ProofStep) :
    MetaM (List Call) := do
  let tokens := withoutProofs step.tokens
  if tokens.countP (·.block.isSome) == step.tokens.countP (·.block.isSome) then return []
  let refining := tokens.modify 0 fun token =>
    if token.text == "exact" then { token with text := "refine" } else token
  let step := if step.opening == "exact " then { step with opening := "refine " } else step
  let endsInProof :=
    step.word == "have" && tokens.back!.text == "?_" && tokens.pop.back!.text == ":="
  return (← adapted analogy ours step refining 2).calls.map ({ · with endsInProof })

/-- The ways to make the step, each to be tried if those before it fail. -/
def Analogy.step (analogy : Analogy) (ours : Array Local) (step : ProofStep) : MetaM Adapted := do
  if let some style := styleOf? step then
    let slots ← slotsIn analogy ours step step.tokens
    let calls ← [analogy, { analogy with constants := {} }].mapM (listCall · step slots style)
    return { calls := calls.eraseDups, guessed := slots.countP (!·.isFound) }
  let hasProofs := step.tokens.any (·.block.isSome)
  let whole ← adapted analogy ours step step.tokens (if hasProofs then 1 else 4)
  -- A step that leaves an unknown is no move, but the next step often determines it.
  let withNext ← match ["apply", "refine"].contains step.word, step.later with
    | true, next :: _ => (·.calls) <$> analogy.toTheEnd ours { step with later := [next] }
    | _, _ => pure []
  let byAssumption := if step.word != "apply" then []
    else (whole.calls.take 1).map fun call => { head := s!"{call.head} <;> try assumption" : Call }
  return { whole with
    calls := whole.calls ++ (← opened analogy ours step) ++ withNext ++ byAssumption }

end Sidelemma.Recall
