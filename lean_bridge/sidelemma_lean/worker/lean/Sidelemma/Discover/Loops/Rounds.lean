import Sidelemma.Discover.Specifications

/-! Reading the body of a loop: its tests, its ways out, and the state of the next round. -/
open Lean Meta

namespace Sidelemma.Search

/-- What one round does. Its terms are about the state's variables and the context. -/
structure Round where
  /-- The tests that decide its path. -/
  conditions : Array Expr := #[]
  /-- The same, where they are about the head of the consumed list, as functions of that. -/
  headConditions : Array Expr := #[]
  /-- What the loop returns on each way out. -/
  exits : Array Expr := #[]
  /-- The indices at which it writes to an array. -/
  written : Array Expr := #[]
  /-- The variable of the state that holds the rest of a list. -/
  consumed : Option Expr := none

/-- For terms of any types, since it is run and never type-checked. -/
def listOf (items : Array Expr) : Expr :=
  items.foldr (mkApp3 (mkConst ``List.cons [0]) default) (.app (mkConst ``List.nil [0]) default)

structure Path where
  state : Array Expr
  /-- For a term that is no branching: the next state, or else the result. -/
  leaf : Expr → MetaM (Array Expr ⊕ Expr)
  outer : LocalContext
  /-- The head of the consumed list, if it is in sight. -/
  head : Option Expr := none
  /-- What the patterns on the way say of their variables, as `a[i]? = some x` does of `x`. -/
  known : Array (Expr × Expr) := #[]

abbrev WalkM := ReaderT Path (StateRefT Round MetaM)

private def plain (term : Expr) : WalkM Expr :=
  return (← read).known.foldl (fun term (x, value) => term.replaceFVar x value) term

private def isInScope (term : Expr) : WalkM Bool := do
  let outer := (← read).outer
  return !term.hasAnyFVar (!outer.contains ·)

private def noteCondition (condition : Expr) : WalkM Unit := do
  let condition ← spelledOut (← plain condition)
  if ← isInScope condition then
    modify fun round => { round with conditions := round.conditions.push condition }
  else if let some head := (← read).head then
    let property ← mkLambdaFVars #[head] condition
    if ← isInScope property then
      modify fun round => { round with headConditions := round.headConditions.push property }

private def noteLeaf (term : Expr) : WalkM Expr := do
  match ← (← read).leaf term with
  | .inr result =>
    let result ← plain result
    if ← isInScope result then modify fun round => { round with exits := round.exits.push result }
    return listOf #[]
  | .inl next =>
    for part in ← allSubterms next do
      if [``Array.set!, ``Array.setIfInBounds, ``Array.set].any part.isAppOf then
        let indices ← (part.getAppArgs[2]?).toArray.filterM isInScope
        modify fun round => { round with written := round.written ++ indices }
    return listOf next

/-- The patterns of one alternative, over its variables `xs`. -/
private def patternsOf (matcher : MatcherApp) (index : Nat) (xs : Array Expr) :
    MetaM (Array Expr) := do
  let constant := Expr.const matcher.matcherName matcher.matcherLevels.toList
  let type ← instantiateForall (← inferType constant) matcher.params
  forallBoundedTelescope type (some 1) fun _ rest => do
    let alternatives ← instantiateForall rest matcher.discrs
    let alternative := (alternatives.getForallBodyMaxDepth index).bindingDomain!
    return (← instantiateForall alternative xs).getAppArgs

private def knowing (discriminant pattern : Expr) (action : WalkM α) : WalkM α := do
  if (← read).state.contains discriminant && pattern.isAppOfArity ``List.cons 3 then
    modify fun round => { round with consumed := round.consumed <|> discriminant }
    let head := pattern.appFn!.appArg!
    if (← get).consumed == discriminant && head.isFVar then
      return ← withReader ({ · with head }) action
  let learnt ←
    if pattern.isFVar then pure #[(pattern, discriminant)]
    else if discriminant.isAppOfArity ``getElem? 7 && pattern.isAppOfArity ``some 2 &&
        pattern.appArg!.isFVar then
      (do return #[(pattern.appArg!, ← mkAppM ``getElem! (discriminant.getAppArgs.extract 5))]) <|>
        pure #[]
    else pure #[]
  withReader (fun path => { path with known := path.known ++ learnt }) action

/-- The body with each leaf replaced by the next state, noting on the way what a round does. -/
private partial def walk (term : Expr) : WalkM Expr := do
  let term := term.consumeMData.headBeta
  if let .letE _ _ value body _ := term then return ← walk (body.instantiate1 value)
  let under (branch : Expr) (count : Nat) (enter : Array Expr → WalkM Expr → WalkM Expr) :=
    lambdaBoundedTelescope branch count fun xs body => do mkLambdaFVars xs (← enter xs (walk body))
  let onBool (test yes no : Expr) : WalkM Expr := do
    noteCondition (← mkEq test (toExpr true))
    return mkApp4 (mkConst ``cond [1]) default test (← walk yes) (← walk no)
  if let some matcher ← matchMatcherApp? term then
    let alts ← (matcher.alts.zip matcher.altNumParams).mapIdxM fun index (alt, arity) =>
      under alt arity fun xs rest => do
        (matcher.discrs.zip (← patternsOf matcher index xs)).foldr
          (fun (discriminant, pattern) => knowing discriminant pattern) rest
    return { matcher with alts }.toExpr
  match term.getAppFnArgs with
  | (``ite, #[_, test, _, yes, no]) =>
    noteCondition test
    return mkApp2 term.appFn!.appFn! (← walk yes) (← walk no)
  | (``dite, #[_, test, _, yes, no]) =>
    noteCondition test
    return mkApp2 term.appFn!.appFn! (← under yes 1 fun _ => id) (← under no 1 fun _ => id)
  | (``cond, #[_, test, yes, no]) => onBool test yes no
  | (``and, #[test, rest]) => onBool test rest (toExpr false)
  | (``or, #[test, rest]) => onBool test (toExpr true) rest
  | (``bind, #[.const ``Id _, _, _, _, first, rest]) =>
    walk (rest.beta #[← mkAppM ``Id.run #[first]])
  | (``pure, #[.const ``Id _, _, _, value]) => walk value
  | _ => noteLeaf term

/-- `body` is given a way to walk a term, with the head of the consumed list if that is in sight. -/
def readRound (state : Array Expr) (leaf : Expr → MetaM (Array Expr ⊕ Expr))
    (body : (Option Expr → Expr → WalkM Expr) → WalkM Expr) : MetaM (Expr × Round) := do
  let enter (head : Option Expr) (term : Expr) := withReader ({ · with head }) (walk term)
  (body enter).run { state, leaf, outer := ← getLCtx } |>.run {}

end Sidelemma.Search
