import Sidelemma.Check.World

/-!
The part of the graph of constants that leads to a `sorry`, to an axiom that is not standard, or to
something that the kernel rejects. For a finished project it is empty.
-/
open Lean

namespace Sidelemma.Check

/-- A declaration, to which its generated constants are put down. -/
structure Place where
  name : String
  source : Option Nat := none
  /-- For a library's declaration: its module, as a path. -/
  library : Option String := none
  position : Option Position := none
  deriving ToJson

structure Flaw where
  place : Place
  hasSorry : Bool := false
  /-- Its name, if this constant is an axiom. -/
  «axiom» : Option String := none
  isNative : Bool := false
  rejection : Option String := none
  /-- Earlier flaws. -/
  uses : Array Nat := #[]
  deriving ToJson

structure Flaws where
  all : Array Flaw := #[]
  numbers : Std.HashMap Name (Option Nat) := {}
  /-- The same for the code that a constant runs. -/
  running : Std.HashMap Name (Option Nat) := {}

def Flaws.add (flaw : Flaw) : StateRefT Flaws IO Nat := do
  let number := (← get).all.size
  modify fun state => { state with all := state.all.push flaw }
  return number

structure Judged extends World where
  rejections : Std.HashMap Name String

/--
The declaration that answers for a constant. One of another file, as with an equation of an imported
definition, never answers for a fault that the constant brings itself.
-/
def Judged.ownerOf (world : Judged) (own : Own) : Name :=
  let isFaulty := world.rejections.contains own.info.name || own.info matches .axiomInfo _ ||
    (own.info.value? true).any (·.hasSorry) && !own.info.type.hasSorry
  let mayAnswer (name : Name) := !isFaulty || world.own[name]?.any (·.source == own.source)
  -- All that an example made is under its label, which is the first three parts of the name.
  let label (name : Name) := name.components.take 3
  if world.isDeclaration own then own.info.name
  else if own.original.getRoot == `_examples then
    world.constants[own.source]!.find? (world.own[·]?.any fun other =>
      other.ranges.isSome && label other.original == label own.original) |>.getD own.info.name
  else ((world.namesake? own).filter mayAnswer).getD own.info.name

def Judged.placeOf (world : Judged) (name : Name) : Place :=
  let owner := (world.own[name]?.map world.ownerOf).getD name
  match world.own[owner]? with
  | some own =>
    { name := if isExampleName own.original then "example"
        else toString (privateToUserName own.original.eraseMacroScopes)
      source := own.source, position := own.ranges.map (·.selectionRange.pos) }
  | none =>
    let env := world.libraries
    { name := displayName owner
      library := (moduleOf? env owner).map pathOf
      position := (recorded? declRangeExt env owner).map (·.selectionRange.pos) }

/-- The name alone would let any axiom pass for the record of a computation. -/
private def recordsComputation (name : Name) (type : Expr) (isOwn : Bool) : Bool :=
  isNativeAxiom name && (!isOwn || type.eq?.any fun (_, computation, result) =>
    result.isConstOf ``true && !computation.isConstOf ``false)

/-- The number of the constant's flaw, if it has or rests on one. -/
partial def Judged.flawOf (world : Judged) (name : Name) : StateRefT Flaws IO (Option Nat) := do
  if let some known := (← get).numbers[name]? then return known
  -- Among what the kernel accepted there is no cycle, and nothing is followed beneath the rest.
  modify fun state => { state with numbers := state.numbers.insert name none }
  let some info := world.find? name | return none
  let (own?, rejection) := (world.own[name]?, world.rejections[name]?)
  let used := if rejection.isSome then #[] else references world.find? info
  let hasSorry := used.contains ``sorryAx
  -- Up to 4.28 all native evaluation shares two axioms. A baseline must know each use apart.
  let isShared (name : Name) := own?.isSome && [`Lean.ofReduceBool, `Lean.ofReduceNat].contains name
  let computes := used.any isShared
  let uses ← (used.filter fun name => name != ``sorryAx && !isShared name).filterMapM world.flawOf
  let original := (own?.map (·.original)).getD name
  let isStandard := own?.isNone && [``propext, ``Classical.choice, ``Quot.sound].contains name
  let isAxiom := info matches .axiomInfo _ && !isStandard && !info.isUnsafe
  if uses.isEmpty && !hasSorry && !isAxiom && !computes && rejection.isNone then return none
  let number ← Flaws.add {
    place := world.placeOf name, hasSorry, rejection, uses
    «axiom» := if isAxiom then toString (privateToUserName original) else none
    isNative := computes || isAxiom && recordsComputation original info.type own?.isSome }
  modify fun state => { state with numbers := state.numbers.insert name number }
  return number

end Sidelemma.Check
