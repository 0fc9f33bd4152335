import Sidelemma.Document.Steps

/-!
What a proposed proof may contain. Elaboration runs code, so this is decided on the parsed text,
before it runs. It is a gate and not a sandbox: the file's own macros and tactics are trusted.
-/
open Lean

namespace Sidelemma

structure Policy where
  allowNative : Bool := false
  /-- Tactics that the project does not want in its proofs. -/
  avoidTactics : Array String := #[]
  /-- Rules of the search that are switched off. -/
  avoidRules : Array String := #[]
  /-- New declarations may be definitions, and theorems whose proofs have holes. -/
  isBlueprint : Bool := false
  /-- The proof itself may have holes, and then rests on its own declaration. -/
  isSkeleton : Bool := false
  deriving FromJson

private def codeKeywords : List String :=
  ["run_tac", "by_elab", "run_conv", "unsafe", "include_str", "eval%", "eval_expr%"]

private def nativeKeywords : List String := ["native_decide", "bv_decide", "bv_check"]

private def harmlessOptions : List Name :=
  [`maxHeartbeats, `maxRecDepth, `synthInstance, `exponentiation, `linter]

private def objectionTo (policy : Policy) (node : Syntax) : Option String :=
  let word := trimmed node.getAtomVal
  let isNative := nativeKeywords.contains word || node.isOfKind ``Parser.Tactic.optConfig &&
    (node.find? fun part => part.isIdent && part.getId == `native).isSome
  if isHoleSyntax node || ["sorry", "stop"].contains word || node.getId == ``sorryAx then
    some "it leaves a hole"
  else if codeKeywords.contains word then some s!"`{word}` runs arbitrary code"
  else if node.isQuot || (`Lean.Parser.Command.declaration).isPrefixOf node.getKind then
    some "it contains a command or a quotation"
  else if isNative && !policy.allowNative then
    some "it uses native evaluation, which `--allow-native` admits"
  else if word.front.isAlpha && word.contains '?' then some s!"`{word}` is a search tactic"
  else if policy.avoidTactics.contains word then some s!"the setting `avoid_tactics` names `{word}`"
  else if node[0].isToken "set_option" && !harmlessOptions.contains node[1].getId.getRoot then
    some s!"it sets the option `{node[1].getId}`"
  else none

/-- The first part of this syntax that may not be elaborated, and why. -/
partial def objectionAt? (policy : Policy) (allowHoles : Bool) (stx : Syntax) :
    Option (Syntax × String) :=
  if allowHoles && isHoleSyntax stx then none
  else (objectionTo policy stx).map (stx, ·) <|>
    stx.getArgs.findSome? (objectionAt? policy allowHoles)

def objection? (policy : Policy) (stx : Syntax) : Option String :=
  (objectionAt? policy false stx).map (·.2)

/-- The single node, or the run of tactics, that covers exactly `span` in a command. -/
partial def nodesAt? (stx : Syntax) (span : Span) (inSequence := false) :
    Option (Array Syntax) := do
  let whole ← spanOf? stx
  guard (whole.covers span)
  if whole == span then return #[stx]
  let isSequence :=
    [``Parser.Tactic.tacticSeq1Indented, ``Parser.Tactic.tacticSeqBracketed].contains stx.getKind
  stx.getArgs.findSome? (nodesAt? · span isSequence) <|> do
    let run := stx.getArgs.filter fun child => (spanOf? child).any span.covers
    guard (inSequence && spanOf? (mkNullNode run) == some span)
    return run

def notPlain (isBlueprint : Bool) : String :=
  s!"only plain theorems{if isBlueprint then " and definitions" else ""} may be added: " ++
    "no attribute, no `where`, no `deriving`, no modifier but `private`"

/-- The commands before each `in`, and the one that they apply to. -/
partial def splitPrefixes (stx : Syntax) : List Syntax × Syntax :=
  if stx.isOfKind ``Parser.Command.in then (splitPrefixes stx[2]).map (stx[0] :: ·) id
  else ([], stx)

/-- Those of a command's prefixes that a lemma for it needs too. It binds its own variables. -/
def inheritedPrefixes (stx : Syntax) : List Syntax :=
  (splitPrefixes stx).1.filter fun command =>
    [``Parser.Command.open, ``Parser.Command.set_option, ``Parser.Command.attribute].contains
      command.getKind

/-- A lemma for the command `parent`, without the prefixes that it may have. -/
def withoutPrefixes (parent stx : Syntax) : Syntax :=
  let (prefixes, declaration) := splitPrefixes stx
  let isAllowed (command : Syntax) := command.isOfKind ``Parser.Command.open ||
    (inheritedPrefixes parent).any (·.structEq command)
  if prefixes.all isAllowed then declaration else stx

def isPlain (isBlueprint : Bool) (stx : Syntax) : Bool :=
  let modifiers := stx[0].getArgs.filter (·.getNumArgs != 0) |>.map (·[0].getKind)
  let kinds := ``Parser.Command.theorem :: if isBlueprint then [``Parser.Command.definition] else []
  stx.isOfKind ``Parser.Command.declaration && kinds.contains stx[1].getKind &&
    modifiers.all
      [``Parser.Command.docComment, ``Parser.Command.private,
        ``Parser.Command.noncomputable].contains &&
    (stx.find? fun node => node.isOfKind ``Parser.Term.letRecDecl || node.isToken "deriving").isNone

/-- What may not be elaborated in a plain declaration. Only a theorem's proof can have holes. -/
def objectionIn? (policy : Policy) (allowHoles : Bool) (stx : Syntax) : Option (Syntax × String) :=
  stx[1].getArgs.findSome? fun part =>
    let isProof := stx[1].isOfKind ``Parser.Command.theorem && valueKinds.contains part.getKind
    objectionAt? policy (allowHoles && isProof) part

def hasWord (text word : String) : Bool :=
  let pieces := text.splitOn word
  (pieces.zip pieces.tail).any fun (before, after) =>
    (before.isEmpty || !isIdRest before.back) && (after.isEmpty || !isIdRest after.front)

end Sidelemma
