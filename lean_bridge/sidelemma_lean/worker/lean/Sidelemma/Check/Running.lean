import Sidelemma.Check.Flaws

/-!
What a definition runs. To the kernel, a `partial` definition is only some value of its type, and
`implemented_by` is not there at all, so a `sorry` in such code is beneath no constant that uses it.

No proof can depend on that code, so only definitions answer for it.
-/
open Lean

namespace Sidelemma.Check

/-- Lean's own library has no `sorry`, and a great deal of such code. -/
private def Judged.code? (world : Judged) (name : Name) : Option ConstantInfo := do
  let library := (moduleOf? world.libraries name).map (·.getRoot)
  guard (world.own.contains name || !library.any [`Init, `Std, `Lean, `Lake].contains)
  (world.find? name).filter (· matches .defnInfo _ | .opaqueInfo _)

private def Judged.implementation? (world : Judged) (info : ConstantInfo) : Option Name :=
  world.implementations[info.name]? <|> do
    guard (info matches .opaqueInfo _)
    return match world.own[info.name]? with
      | some own => world.resolve own.source (Compiler.mkUnsafeRecName own.original)
      | none => Compiler.mkUnsafeRecName info.name

private def calls (info : ConstantInfo) : Array Name :=
  ((info.value? true).map (·.getUsedConstants)).getD #[]

/-- With the unchecked code that it leads to. That can be cyclic, so it is taken as one piece. -/
private partial def Judged.piece (world : Judged) (found : Array ConstantInfo)
    (info : ConstantInfo) : Array ConstantInfo :=
  if found.any (·.name == info.name) then found else
  let unchecked := ((calls info).filterMap world.code?).filter fun used =>
    used.isUnsafe || used.isPartial
  (((world.implementation? info).bind world.code?).toArray ++ unchecked).foldl world.piece
    (found.push info)

/-- The number of the flaw in the code that the constant runs, if there is one. -/
partial def Judged.runningFlawOf (world : Judged) (name : Name) :
    StateRefT Flaws IO (Option Nat) := do
  if let some known := (← get).running[name]? then return known
  modify fun state => { state with running := state.running.insert name none }
  let some info := world.code? name | return none
  let piece := world.piece #[] info
  let called := (piece.flatMap calls).filter fun used => !piece.any (·.name == used)
  let uses := (← (piece.extract 1).filterMapM (world.flawOf ·.name)) ++
    (← called.filterMapM world.runningFlawOf)
  if uses.isEmpty then return none
  let number ← Flaws.add { place := world.placeOf name, uses }
  modify fun state => { state with running := state.running.insert name number }
  return number

end Sidelemma.Check
