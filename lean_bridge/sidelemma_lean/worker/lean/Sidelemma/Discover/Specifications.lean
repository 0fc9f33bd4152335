import Sidelemma.Discover.Symbols

/-! Reading a specification: its parts, and what it says of only some of its input. -/
open Lean Meta

namespace Sidelemma.Search

def isOwnRecursive (env : Environment) (name : Name) : Bool :=
  isOpen env name && (writtenValue? env name).isSome && isRecursive env name

def replaced (term old new : Expr) : Expr :=
  term.replace fun part => if part == old then some new else none

def isAccess (term : Expr) : Bool :=
  term.isAppOfArity ``getElem! 8 || term.isAppOfArity ``getElem? 7 || term.isAppOfArity ``getElem 8

/-- The container and the index of `a[i]`, `a[i]?` or `a[i]!`. -/
def accessed (term : Expr) : Expr × Expr :=
  let first := if term.isAppOf ``getElem! then 6 else 5
  (term.getArg! first, term.getArg! (first + 1))

def elementType? (sequence : Expr) : MetaM (Option Expr) := do
  let type ← instantiateMVars (← inferType sequence)
  return type.app1? ``List <|> type.app1? ``Array

def lengthOf (sequence : Expr) : MetaM Expr := do
  if sequence.isAppOfArity ``List.nil 1 || sequence.isAppOfArity ``List.toArray 2 &&
      sequence.appArg!.isAppOfArity ``List.nil 1 then return mkNatLit 0
  mkAppM (if (← inferType sequence).isAppOf ``List then ``List.length else ``Array.size) #[sequence]

def elementAt (sequence index : Expr) : MetaM Expr := mkAppM ``getElem! #[sequence, index]

/--
The claim with the user's named conditions written out, as far as they do not recurse, and with no
`let`, no `match` on a known value and no proof that an index is in bounds.
-/
def spelledOut (claim : Expr) : MetaM Expr := do
  let env ← getEnv
  transform claim (skipConstInApp := true)
    (pre := fun term => do
      if let .letE _ _ value body _ := term then return .visit (body.instantiate1 value)
      if term.isHeadBetaTarget then return .visit term.headBeta
      if term.isMData then return .visit term.consumeMData
      let .const name _ := term.getAppFn | return .continue
      if isOpen env name && !isRecursive env name then
        if ← isUnfoldable name <&&> isProp term then
          if let some unfolded ← withTransparency .all (unfoldDefinition? term) then
            return .visit unfolded
      if [``Prod.fst, ``Prod.snd].any (term.isAppOfArity · 3) then
        if term.appArg!.isAppOfArity ``Prod.mk 4 then
          return .visit (term.appArg!.getArg! (if name == ``Prod.fst then 2 else 3))
      if let .reduced reduced ← withReducible (reduceMatcher? term) then return .visit reduced
      if term.isAppOfArity ``getElem 8 then
        if let some total ← observing? (Function.uncurry elementAt (accessed term)) then
          return .visit total
      return .continue)

partial def conjunctsOf (claim : Expr) : Array Expr :=
  claim.and?.elim #[claim] fun (left, right) => conjunctsOf left ++ conjunctsOf right

/-- `p` for `decide p = true`. -/
def asProposition (value : Expr) : MetaM Expr := do
  if value.isAppOfArity ``decide 2 then return value.appFn!.appArg! else mkEq value (toExpr true)

/-- The claim and the claims that it is put together from, down to the quantifiers. -/
partial def claimsIn (claim : Expr) : Array Expr :=
  let inner := match claim.getAppFnArgs with
    | (``And, parts) | (``Or, parts) | (``Iff, parts) | (``Not, parts) => parts
    | (``ite, #[_, _, _, yes, no]) => #[yes, no]
    | _ => if claim.isArrow then #[claim.bindingDomain!, claim.bindingBody!] else #[]
  #[claim] ++ inner.flatMap claimsIn

/-- What a quantifier says of its variable, as a function, without the variable's bounds. -/
def propertyOf? (claim : Expr) : MetaM (Option Expr) := do
  let isBound (x condition : Expr) := condition.getAppNumArgs > 3 &&
    [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Membership.mem].any condition.isAppOf &&
      (condition.appArg! == x || condition.appFn!.appArg! == x)
  let rec unguarded (x : Expr) : Expr → Expr
    | claim@(.forallE _ condition rest _) =>
      if isBound x condition && !rest.hasLooseBVars then unguarded x rest else claim
    | claim => claim
  let over (domain : Expr) (body : Expr → MetaM Expr) := do
    unless ← isDataType domain do return none
    withLocalDeclD `x domain fun x => do some <$> mkLambdaFVars #[x] (← body x)
  if let .forallE _ domain body _ := claim then
    return ← over domain fun x => pure (unguarded x (body.instantiate1 x))
  if let some (domain, predicate) := claim.app2? ``Exists then
    return ← over domain fun x =>
      pure (mkAndN ((conjunctsOf (predicate.beta #[x])).toList.filter (!isBound x ·)))
  let some (_, test, _) := claim.eq? | return none
  let some function :=
    if [``List.all, ``List.any].any (test.isAppOfArity · 3) then some test.appArg!
    else if [``Array.all, ``Array.any].any (test.isAppOfArity · 5) then test.getArg! 2 else none
    | return none
  over (← inferType function).bindingDomain! fun x => asProposition (function.beta #[x])

/--
A change to a term that makes it speak of `part` for `whole`. Single elements, and the functions
that are mapped or folded, stay as they are.
-/
structure Restriction where
  whole : Expr
  part : Expr

def Restriction.apply (restriction : Restriction) (term : Expr) : Expr :=
  let hasStop (inner : Expr) := [``Array.foldl, ``Array.all, ``Array.any].any inner.isAppOf
  term.replace fun inner =>
    if inner == restriction.whole then restriction.part
    -- The library has few lemmas for a traversal that stops before the end.
    else if hasStop inner && restriction.whole.isAppOf ``Array.size then inner
    else if isAccess inner || inner.isLambda && !inner.bindingBody!.isAppOf ``And then inner
    else none

/-- For a list, and for the array that it lists. -/
def Restriction.toList (whole part : Expr) : MetaM (Array Restriction) := do
  unless whole.isAppOfArity ``Array.toList 2 do return #[⟨whole, part⟩]
  return #[⟨whole.appArg!, ← mkAppM ``List.toArray #[part]⟩]

/-- To `List.take count` or `List.drop count` of a list or an array. -/
def Restriction.by (function : Name) (sequence count : Expr) : MetaM (Array Restriction) := do
  let list ← if (← inferType sequence).isAppOf ``List then pure sequence
    else mkAppM ``Array.toList #[sequence]
  Restriction.toList list (← mkAppM function #[count, list])

/-- What was restricted as an array is said of the list, which has the lemmas. -/
def onLists (claim : Expr) : MetaM Expr := do
  unless claim.getUsedConstants.contains ``List.toArray do return claim
  let env ← getEnv
  let laws := [`List.foldl_toArray', `List.size_toArray, `List.mem_toArray, `List.all_toArray',
    `List.any_toArray', `List.sum_toArray, `List.count_toArray, `List.countP_toArray,
    `List.contains_toArray, `List.map_toArray, `List.filter_toArray', `List.reverse_toArray]
  let theorems ← (``eq_self :: laws.filter env.contains).foldlM (·.addConst · (post := false))
    ({} : SimpTheorems)
  let context ←
    Simp.mkContext (simpTheorems := #[theorems]) (congrTheorems := ← getSimpCongrTheorems)
  return (← Meta.simp claim context).1.expr

end Sidelemma.Search
