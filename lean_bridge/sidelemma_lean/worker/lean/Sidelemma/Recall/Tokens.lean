import Sidelemma.Compat.Text

/-! A piece of a proof as its tokens, which can be changed and then written out without comments. -/
open Lean

namespace Sidelemma.Recall

structure Token where
  text : String
  span : Span
  /-- Of an identifier that can stand for a constant or a variable. -/
  name : Name := .anonymous
  /-- It stands for this whole block of tactics. -/
  block : Option Syntax := none
  deriving Inhabited

def isBlock (stx : Syntax) : Bool := stx.isOfKind ``Parser.Tactic.tacticSeq

/-- Each block of tactics in it is one token. -/
partial def tokensOf (source : String) (stx : Syntax) (found : Array Token := #[]) : Array Token :=
  if stx.isOfKind choiceKind then tokensOf source stx[0] found
  else if stx.isAtom || stx.isIdent || isBlock stx then
    match spanOf? stx with
    | none => found
    | some span =>
      if isBlock stx then found.push { text := "?_", span, block := stx }
      else if span.start == span.stop then found
      else
        let isField := found.back?.any fun last => last.text == "." && last.span.stop == span.start
        found.push
          { text := slice source span, span, name := if isField then .anonymous else stx.getId }
  else stx.getArgs.foldl (fun found child => tokensOf source child found) found

/-- With the tokens of each block in its place. -/
partial def inFull (source : String) (tokens : Array Token) : Array Token :=
  tokens.flatMap fun token =>
    token.block.elim #[token] fun block => inFull source (tokensOf source block[0])

/-- The lines keep their indentation, counted from the first token. -/
def textOf (map : FileMap) (tokens : Array Token) : String := Id.run do
  let some first := tokens[0]? | return ""
  let columnOf (token : Token) := (map.toPosition ⟨token.span.start⟩).column
  let gaps :=
    tokens.zipWith (fun a b => slice map.source ⟨a.span.stop, b.span.start⟩) (tokens.extract 1)
  let columns := (gaps.zip (tokens.extract 1)).map fun (gap, token) =>
    if gap.contains '\n' then some (columnOf token) else none
  -- A tactic that begins late in its line may go on further left.
  let leftmost := (columns.filterMap id).foldl min (columnOf first)
  let margin := if leftmost < columnOf first then 2 else 0
  let mut text := first.text
  for gap in gaps, column? in columns, token in tokens.extract 1 do
    text := match column? with
      | some column => (text.push '\n').pushn ' ' (column - leftmost + margin)
      | none => if gap.isEmpty then text else text.push ' '
    text := text ++ token.text
  return text

private def depthChange (token : Token) : Int :=
  if ["(", "[", "⟨", "{", "#["].contains token.text then 1
  else if [")", "]", "⟩", "}"].contains token.text then -1 else 0

/-- The place of the first token outside all brackets that has this text. -/
def outermost? (tokens : Array Token) (text : String) : Option Nat := Id.run do
  let mut depth : Int := 0
  for token in tokens, place in [0:tokens.size] do
    if depth == 0 && token.text == text then return some place
    depth := depth + depthChange token
  return none

partial def splitAtCommas (tokens : Array Token) : List (Array Token) :=
  match outermost? tokens "," with
  | some place => tokens.take place :: splitAtCommas (tokens.extract (place + 1))
  | none => if tokens.isEmpty then [] else [tokens]

/-- A tactic such as `simp only [a, b] at h`. -/
structure Listing where
  options : Array Token
  items : List (Array Token)
  location : Array Token

def listingOf (tokens : Array Token) : Listing :=
  let place := (outermost? tokens "at").getD tokens.size
  let (front, location) := (tokens.extract 1 place, tokens.extract (place + 1))
  match outermost? front "[", front.back?.any (·.text == "]") with
  | some start, true =>
    { options := front.take start, items := splitAtCommas (front.pop.extract (start + 1)),
      location }
  | _, _ => { options := front, items := [], location }

/-- The tactic without the proofs that it has for its goals, so that it leaves those open. -/
def withoutProofs (tokens : Array Token) : Array Token := Id.run do
  let isAlternatives (place : Nat) :=
    tokens[place]!.text == "with" && tokens[place + 1]?.any (·.text == "|")
  if let some place := (outermost? tokens "with").filter isAlternatives then
    if tokens[0]!.text != "match" then return tokens.take place
  let mut kept := #[]
  for token in tokens do
    let before := kept.back?.getD default
    if token.block.isSome && before.text == "by" then
      kept := kept.pop.push { text := "?_", span := ⟨before.span.start, token.span.stop⟩ }
    else if token.block.isSome && before.text == "=>" then
      kept := kept.push { text := "?_", span := ⟨before.span.stop + 1, token.span.stop⟩ }
    else if token.text == ")" && before.text == "?_" && kept.pop.back?.any (·.text == "(") then
      kept := kept.pop.pop.push { before with span := ⟨kept.pop.back!.span.start, token.span.stop⟩ }
    else kept := kept.push token
  return kept

end Sidelemma.Recall
