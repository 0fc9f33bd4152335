import Lean

/-! Strings and positions, whose API changes between releases. -/
open Lean

namespace Sidelemma

/-- Byte offsets into text whose line endings are normalised. -/
structure Span where
  start : Nat
  stop : Nat
  deriving BEq, Inhabited

def Span.covers (outer inner : Span) : Bool :=
  outer.start ≤ inner.start && inner.stop ≤ outer.stop

def spanOf? (stx : Syntax) : Option Span :=
  stx.getRange?.map fun range => ⟨range.start.byteIdx, range.stop.byteIdx⟩

/-- A span as the driver reads it: lines and columns are the same whatever the line endings. -/
structure Stretch where
  start : Position
  stop : Position
  deriving ToJson

/-- A position that the driver turns into an offset of its own text. -/
structure Offset where
  before : Position
  deriving ToJson

def Span.stretch (span : Span) (input : Parser.InputContext) : Stretch :=
  ⟨input.fileMap.toPosition ⟨span.start⟩, input.fileMap.toPosition ⟨span.stop⟩⟩

def firstDifference (a b : String) : Nat := (a.firstDiffPos b).byteIdx

def slice (text : String) (span : Span) : String :=
  String.Pos.Raw.extract text ⟨span.start⟩ ⟨span.stop⟩

def mentions (text part : String) : Bool := text.contains part

end Sidelemma
