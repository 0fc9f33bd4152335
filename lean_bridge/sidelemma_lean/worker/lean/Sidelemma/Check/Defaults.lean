import Sidelemma.Check.Flaws

/-!
A `sorry` in the default of a field or an argument, as in `(h : 0 < n := by sorry)`.

Lean stores such tactics as syntax, and no constant has the `sorry` until the default is used.
-/
open Lean

namespace Sidelemma.Check

private partial def holesIn (quoted : Expr) : Nat :=
  let givesUp (stx : Syntax) := isHoleSyntax stx || isAdmission stx
  let arguments := quoted.getAppArgs
  let named (index : Nat) := arguments[index]?.bind (·.name?)
  let isHole :=
    quoted.isAppOf ``Syntax.node && (named 1).any (givesUp <| .node .none · #[]) ||
    quoted.isAppOf ``Syntax.ident && (named 2).any (givesUp <| mkIdent ·)
  if isHole then 1 else arguments.foldl (· + holesIn ·) 0

/-- How many goals it gives up, if the constant holds the tactics of a default. -/
def holesInDefault (own : Own) : Nat :=
  match own.original.eraseMacroScopes, own.info.value? with
  | .str _ last, some quoted =>
    if last.startsWith "_auto" && own.info.type.isConstOf ``Syntax then holesIn quoted else 0
  | _, _ => 0

/-- Not every default is named after its declaration: that of a `variable` has none. -/
def Judged.ownerOfDefault (world : Judged) (own : Own) : Name :=
  let user? := (world.constants[own.source]!.filterMap (world.own[·]?)).find? fun other =>
    world.isDeclaration other && (references world.find? other.info).contains own.info.name
  if world.ownerOf own != own.info.name then world.ownerOf own
  else (user?.getD own).info.name

end Sidelemma.Check
