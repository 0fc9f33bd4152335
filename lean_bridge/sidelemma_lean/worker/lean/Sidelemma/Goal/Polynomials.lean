import Sidelemma.Goal.Printing

/-! Reading claims as constraints, and their sides as polynomials in whatever else they contain. -/
open Lean Elab Meta

namespace Sidelemma

inductive Relation where
  | lt | le | eq | ne
  deriving BEq, Inhabited

structure Constraint where
  relation : Relation
  type : Expr
  left : Expr
  right : Expr
  deriving Inhabited

def constraint? (claim : Expr) : Option Constraint :=
  match_expr claim.cleanupAnnotations with
  | LT.lt type _ a b => some ⟨.lt, type, a, b⟩
  | GT.gt type _ a b => some ⟨.lt, type, b, a⟩
  | LE.le type _ a b => some ⟨.le, type, a, b⟩
  | GE.ge type _ a b => some ⟨.le, type, b, a⟩
  | Eq type a b => some ⟨.eq, type, a, b⟩
  | Ne type a b => some ⟨.ne, type, a, b⟩
  | Not inner => inner.eq?.map fun (type, a, b) => ⟨.ne, type, a, b⟩
  | _ => none

def Constraint.isOrder (constraint : Constraint) : Bool := constraint.relation matches .lt | .le

/-- A power of something variable, or a product of two such things. -/
def isProduct (term : Expr) : Bool :=
  term.isAppOfArity ``HPow.hPow 6 && term.appFn!.appArg!.hasFVar ||
    term.isAppOfArity ``HMul.hMul 6 && term.appArg!.hasFVar && term.appFn!.appArg!.hasFVar

def hasProduct (term : Expr) : Bool := (term.find? isProduct).isSome

def isWholeNumberType (type : Expr) : Bool := type.isConstOf ``Nat || type.isConstOf ``Int

/-- What a term divides by, if that is division as in a field. -/
def denominator? (term : Expr) : Option Expr :=
  match_expr term with
  | HDiv.hDiv type _ _ _ _ b => if isWholeNumberType type then none else some b
  | Inv.inv _ _ a => some a
  | _ => none

/-- The state is the atoms so far. -/
abbrev ReadM := StateM (Array Expr)

/-- In the form that `algebra/polynomials.py` reads. -/
partial def polynomialOf (term : Expr) : ReadM Json := do
  let term := term.consumeMData
  let operation (sign : String) (a b : Json) := Json.arr #[sign, a, b]
  let binary (sign : String) (a b : Expr) := operation sign <$> polynomialOf a <*> polynomialOf b
  let isConstant (part : Expr) := (polynomialOf part #[]).2.isEmpty
  let atom : ReadM Json := do
    unless (← get).contains term do modify (·.push term)
    return .arr #["atom", toJson ((← get).idxOf term)]
  if let some n := term.nat? then return toJson n
  if (denominator? term).any (!isConstant ·) then return ← atom
  match_expr (meta := false) term with
  | HAdd.hAdd _ _ _ _ a b => binary "+" a b
  | HMul.hMul _ _ _ _ a b => binary "*" a b
  | HSub.hSub type _ _ _ a b => if type.isConstOf ``Nat then atom else binary "-" a b
  | HDiv.hDiv type _ _ _ a b => if isWholeNumberType type then atom else binary "/" a b
  | Neg.neg _ _ a => operation "-" (0 : Nat) <$> polynomialOf a
  | Inv.inv _ _ a => operation "/" (1 : Nat) <$> polynomialOf a
  | HPow.hPow _ type _ _ a n =>
    let (true, some n) := (type.isConstOf ``Nat, n.nat?) | atom
    return operation "^" (← polynomialOf a) n
  | OfScientific.ofScientific _ _ digits isFraction places =>
    let (some digits, some places) := (digits.rawNatLit?, places.rawNatLit?) | atom
    return operation (if isFraction.isConstOf ``true then "/" else "*") digits (10 ^ places : Nat)
  | _ => atom

/-- Its right side less its left. -/
def Constraint.difference (constraint : Constraint) : ReadM Json :=
  return .arr #["-", ← polynomialOf constraint.right, ← polynomialOf constraint.left]

/-- As it can stand in a product, with its type where nothing around it would give that. -/
def atomText (atom : Expr) : TermElabM String := do
  if atom.isFVar then return ← showTerm atom
  let (text, type) := ((← faithfulText? atom).getD (← showTerm atom), ← showTerm (← inferType atom))
  if text.startsWith "↑" then return s!"({text} : {type})"
  let isCall := atom.getAppFn.isFVar || !text.contains ' ' || text.startsWith "|"
  return if isCall then text else s!"({text} : {type})"

end Sidelemma
