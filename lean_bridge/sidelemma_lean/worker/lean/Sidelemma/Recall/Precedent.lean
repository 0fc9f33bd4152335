import Sidelemma.Goal.Facts
import Sidelemma.Recall.Tokens

/-!
A proof that stands somewhere above the goal, as a tree of steps.

It is read from its syntax and never run: running the proofs above would take as long as compiling
the file. So nothing is known of its goals, and a step is judged by trying it.
-/
open Lean Meta

namespace Sidelemma.Recall

/-- How a proof goes on with one of the goals that a step has left. -/
structure Branch where
  /-- The number of its first step. -/
  first : Nat
  tag : String := ""
  /-- What it calls the goal's new variables. -/
  names : Array Name := #[]
  /-- Those are a constructor's explicit fields, and not just the last that have no name. -/
  areFields : Bool := false
  deriving Inhabited

structure ProofStep where
  tokens : Array Token
  /-- For a term: the tactic that it is written into. -/
  opening : String := ""
  closing : String := ""
  /-- The tactics after it in its block. -/
  later : List Syntax := []
  /-- The variables and hypotheses that were named before it. -/
  known : NameSet := {}
  /-- The steps after it, and then those in it. -/
  branches : Array Branch := #[]
  /-- It comes from outside Lean's own library. -/
  isOwnTactic : Bool := false
  /-- It is made of a part of one of the author's steps. -/
  isPart : Bool := false
  deriving Inhabited

def ProofStep.word (step : ProofStep) : String :=
  if step.opening.isEmpty then step.tokens[0]!.text else step.opening.splitOn.head!

structure Precedent where
  map : FileMap
  /-- None for an example, a definition or an instance. -/
  theorem? : Option Name
  steps : Array ProofStep := #[]
  /-- Where the proof begins, unless it is by pattern matching or is inside a definition. -/
  start : Option Nat := none
  /-- The identifiers that stand for a constant, each with the fields that follow it. -/
  constants : NameMap (Name × List String) := {}
  /-- The head of each variable's type, where the statement or a use of the variable shows it. -/
  heads : NameMap Name := {}
  deriving Inhabited

/--
What two variables of similar types have in common. A type that is a variable goes by its name, and
`bound` has those of the binders around it.
-/
partial def headOf (type : Expr) (lctx : LocalContext := {}) (bound : List Name := []) : Name :=
  match type.cleanupAnnotations.getAppFn with
  | .const name _ => name
  | .fvar id => (lctx.find? id).elim .anonymous (·.userName)
  | .bvar index => bound.getD index .anonymous
  | .forallE name _ body _ => (headOf body lctx (name :: bound)).str "→"
  | .sort _ => `Sort
  | _ => .anonymous

private abbrev ReadM := StateRefT Precedent MetaM

private def addStep (step : ProofStep) : ReadM Nat :=
  modifyGet fun proof => (proof.steps.size, { proof with steps := proof.steps.push step })

private def tacticsIn (block : Syntax) : List Syntax :=
  let tactics :=
    if block[0].isOfKind ``Parser.Tactic.tacticSeqBracketed then block[0][1] else block[0][0]
  tactics.getSepArgs.toList

private def naming (known : NameSet) (tokens : Array Token) : NameSet :=
  tokens.foldl (fun known token => if token.name.isAnonymous then known
    else known.insert token.name.getRoot) known

/-- What stands before the block at `place`, as in `| cons x xs ih =>` or `next h =>`. -/
private def labelled (tokens : Array Token) (place : Nat) (branch : Branch) : Branch :=
  if place == 0 || tokens[place - 1]!.text != "=>" then branch else
  let backwards := (tokens.take (place - 1)).reverse
  let label := (backwards.takeWhile fun token => !["|", "case", "next"].contains token.text).reverse
  let words := label.filter fun token => token.text != "@" && token.text != "."
  if tokens[0]!.text == "next" then { branch with names := words.map (·.name) } else
  { branch with
    tag := (words[0]?.map (·.text.splitOn "." |>.getLast!)).getD ""
    names := (words.extract 1).map (·.name)
    areFields := tokens[0]!.text != "case" && words.size == label.size }

/-- Each rule of an `rw` alone, and the theorem at the head of a term, with nothing after it. -/
private def addParts (step : ProofStep) : ReadM Unit := do
  let part (opening closing : String) (tokens : Array Token) :=
    discard <| addStep { tokens, opening, closing, known := step.known, isPart := true }
  let items := (listingOf step.tokens).items
  if ["rw", "rewrite", "simp_rw", "rwa"].contains step.word && items.length > 1 then
    items.forM (part "rw [" "]")
  let term := if step.opening.isEmpty then step.tokens.extract 1 else step.tokens
  if ["exact", "refine", "apply"].contains step.word && term.size > 1 then
    if (← get).constants.contains term[0]!.name then
      part "apply " "" (term.take (if term[1]!.span.start == term[0]!.span.stop then 3 else 1))

mutual

private partial def readInside (tokens : Array Token) (known : NameSet) : ReadM (Array Branch) :=
  tokens.zipIdx.flatMapM fun (token, place) => do
    let some block := token.block | return #[]
    let branches ← readBlock (tacticsIn block) (naming known (tokens.take place))
    return (branches.take 1).map (labelled tokens place) ++ branches.extract 1

private partial def readStep (step : ProofStep) : ReadM (Array Branch) := do
  let first ← addStep step
  addParts step
  let branches := (← readBlock step.later (naming step.known step.tokens)) ++
    (← readInside step.tokens step.known)
  modify fun proof => { proof with steps := proof.steps.modify first ({ · with branches }) }
  return #[{ first }]

/-- One branch, or one for each goal that it addresses by a bullet or a name. -/
private partial def readBlock (tactics : List Syntax) (known : NameSet) : ReadM (Array Branch) := do
  let tactic :: later := tactics | return #[]
  let tokens := tokensOf (← get).map.source tactic
  let some word := (tokens[0]?).map Token.text | readBlock later known
  if ["·", ".", "case", "next"].contains word then
    return (← readInside tokens known) ++ (← readBlock later known)
  if word == "rename_i" then
    let names := (tokens.extract 1).map (·.name)
    return (← readBlock later (naming known tokens)).map ({ · with names })
  -- The statement's `∀` may have named these too.
  let isBinding := ["intro", "intros", "rintro", "funext", "ext", "ext1"].contains word
  let known := if isBinding then tokens.foldl (·.erase ·.name) known else known
  let library := libraryOf (← getEnv) tactic.getKind
  readStep { tokens, later, known, isOwnTactic := ![`Init, `Std, `Lean].contains library }

end

private partial def noteNames (binders : NameSet) (stx : Syntax) : ReadM Unit := do
  if stx.isIdent then
    let name := stx.getId
    unless name.isAnonymous || binders.contains name.getRoot || (← get).constants.contains name do
      if let meaning :: _ ← resolveQuietly name then
        modify fun proof => { proof with constants := proof.constants.insert name meaning }
    return
  stx.getArgs.forM (noteNames binders)
  let (true, some (function, [])) :=
    (stx.isOfKind ``Parser.Term.app, (← get).constants.find? stx[0].getId) | return
  let rec parameters (bound : List Name) : Expr → List Name
    | .forallE name type rest info =>
      let later := parameters (name :: bound) rest
      if info.isExplicit then headOf type {} bound :: later else later
    | _ => []
  let some info := (← getEnv).find? function | return
  for argument in stx[1].getArgs, head in parameters [] info.type do
    if argument.getId.isAtomic && !head.isAnonymous && !(← get).heads.contains argument.getId then
      modify fun proof => { proof with heads := proof.heads.insert argument.getId head }

private def binderHeads (bound : List Name) : Expr → NameMap Name
  | .forallE name type rest _ =>
    (binderHeads (name :: bound) rest).insert name (headOf type {} bound)
  | _ => {}

/-- The proof in a command. Names are resolved in the current scope, which should be its own. -/
def Precedent.read? (map : FileMap) (command : Syntax) (theorem? : Option Name) :
    MetaM (Option Precedent) := do
  let some value := command.find? (valueKinds.contains ·.getKind) | return none
  let heads := ((theorem?.bind (← getEnv).find?).map (binderHeads [] ·.type)).getD {}
  let signature := (command.find? (·.isOfKind ``Parser.Command.optDeclSig)).getD .missing
  let binders := heads.foldl (fun (names : NameSet) name _ => names.insert name) {}
  let read : ReadM Unit := do
    noteNames binders value
    let known := naming binders (tokensOf map.source signature)
    let isSimple := value.isOfKind ``Parser.Command.declValSimple
    let tokens := tokensOf map.source (if isSimple then value[1] else value)
    let isByTactics := isSimple && value[1].isOfKind ``Parser.Term.byTactic
    let isTerm := isSimple && !isByTactics && theorem?.isSome
    let branches ←
      if isTerm then readStep { tokens, known, opening := "exact " } else readInside tokens known
    if isTerm || isByTactics then modify ({ · with start := branches[0]?.map (·.first) })
  let (_, precedent) ← read.run { map, theorem?, heads }
  return if precedent.steps.isEmpty then none else some precedent

/-- The constants that these tokens name. -/
def Precedent.citedBy (precedent : Precedent) (tokens : Array Token) : Array Name :=
  tokens.filterMap fun token => (precedent.constants.find? token.name).map (·.1)

end Sidelemma.Recall
