import Sidelemma.Discover.Specifications

/-!
A loop, however it was written: a helper that calls itself last, a fold, a `for` or a `while`.

Each is a state and a round, which either gives the next state or leaves the loop.
-/
open Lean Meta

namespace Sidelemma.Search

/-- What a proof about the loop does induction on. -/
inductive Loop.Kind where
  /-- The calls of the user's own function. -/
  | helper
  /-- The first variable of the state: the rest of a list, or how many rounds are left. -/
  | counted
  /-- The same, where that is a bound which the program does not have. -/
  | unbounded
  deriving BEq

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

structure Loop extends Round where
  kind : Loop.Kind
  /-- For naming its lemma. -/
  name : String
  /-- The variables that change from round to round. A helper's may include proofs. -/
  state : Array Expr
  /-- Their values in the goal. -/
  start : Array Expr
  /-- The loop, run from `state`. -/
  call : Expr
  /-- The next state as a list, which is empty on the way out. It is run, and never type-checked. -/
  next : Expr
  /-- Every invariant includes these. -/
  required : Array Expr := #[]

private def listOf (items : Array Expr) : Expr :=
  items.foldr (mkApp3 (mkConst ``List.cons [0]) default) (.app (mkConst ``List.nil [0]) default)

private structure Path where
  state : Array Expr
  /-- For a term that is no branching: the next state, or else the result. -/
  leaf : Expr → MetaM (Array Expr ⊕ Expr)
  outer : LocalContext
  /-- The head of the consumed list, if it is in sight. -/
  head : Option Expr := none
  /-- What the patterns on the way say of their variables, as `a[i]? = some x` does of `x`. -/
  known : Array (Expr × Expr) := #[]

private abbrev WalkM := ReaderT Path (StateRefT Round MetaM)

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
    for part in ← next.foldlM (fun found term => subterms term found) #[] do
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

private def walked (state : Array Expr) (leaf : Expr → MetaM (Array Expr ⊕ Expr))
    (body : (Option Expr → Expr → WalkM Expr) → WalkM Expr) : MetaM (Expr × Round) := do
  let enter (head : Option Expr) (term : Expr) := withReader ({ · with head }) (walk term)
  (body enter).run { state, leaf, outer := ← getLCtx } |>.run {}

/-- The positions of the arguments that some recursive call changes. -/
def changingPositions (name : Name) : MetaM (Array Nat) := do
  let some value := writtenValue? (← getEnv) name | return #[]
  forallTelescope (← getConstInfo name).type fun parameters _ => do
    let changed ← IO.mkRef (#[] : Array Nat)
    let body ← zetaReduce (value.beta parameters)
    body.forEachWhere (·.isAppOfArity name parameters.size) fun call =>
      changed.modify (· ++ (Array.range parameters.size).filter fun i =>
        call.getArg! i != parameters[i]!)
    return (Array.range parameters.size).filter (← changed.get).contains

/-- The call with a new variable at each of these positions, named as its parameter is. -/
partial def withVariablesAt (call : Expr) (positions : Array Nat)
    (continue_ : Array Expr → Expr → MetaM α) : MetaM α :=
  go call.getAppFn #[] call.getAppArgs.toList
where
  go (applied : Expr) (state : Array Expr) : List Expr → MetaM α
    | [] => continue_ state applied
    | argument :: rest => do
      unless positions.contains applied.getAppNumArgs do return ← go (applied.app argument) state rest
      let type ← whnfD (← inferType applied)
      let name := (← freshNames #[(type.bindingDomain!, type.bindingName!)])[0]!
      withLocalDeclD name type.bindingDomain!.cleanupAnnotations fun x =>
        go (applied.app x) (state.push x) rest

private def withHelper (call : Expr) (continue_ : Loop → MetaM α) : MetaM α := do
  let .const name levels := call.getAppFn | failure
  let some value := writtenValue? (← getEnv) name | failure
  let positions ← changingPositions name
  let value := value.instantiateLevelParams (← getConstInfo name).levelParams levels
  withVariablesAt call positions fun state general => do
    let leaf (term : Expr) : MetaM _ := do
      let isAgain := term.isAppOfArity name call.getAppNumArgs
      let inside := if isAgain then term.getAppArgs else #[term]
      guard !(inside.any (·.getUsedConstants.contains name))
      return if isAgain then .inl (positions.map (term.getArg! ·)) else .inr term
    let (next, round) ← walked state leaf (· none (value.beta general.getAppArgs))
    continue_ { round with
      kind := .helper, name := (privateToUserName name).getString!, state, next, call := general
      start := positions.map (call.getArg! ·), required := ← (← state.filterM isProof).mapM inferType }

/-- The components of a tuple, as `shape` has them. -/
private partial def components (shape value : Expr) : Array Expr :=
  if !shape.isAppOfArity ``Prod.mk 4 then (if shape.isFVar then #[value] else #[])
  else
    let side (index : Nat) :=
      if value.isAppOfArity ``Prod.mk 4 then value.getArg! (2 + index) else .proj ``Prod index value
    components (shape.getArg! 2) (side 0) ++ components (shape.getArg! 3) (side 1)

/-- `initial` with a variable for each component that can change. -/
private partial def withTuple (initial : Expr) (hint : Name) (continue_ : Expr → MetaM α) :
    MetaM α := do
  let type ← inferType initial
  if type.isConstOf ``Unit || type.isConstOf ``PUnit then return ← continue_ initial
  if initial.isAppOfArity ``Prod.mk 4 then
    withTuple (initial.getArg! 2) .anonymous fun a => withTuple (initial.getArg! 3) .anonymous fun b =>
      continue_ (mkApp2 initial.appFn!.appFn! a b)
  else withLocalDeclD (← freshNames #[(type, hint)])[0]! type continue_

/-- A fold, a `for` or a `while`, taken apart. -/
private structure Iteration where
  source : Expr
  initial : Expr
  /-- From an item and a state, and whether it answers with a `ForInStep`. -/
  body : Expr → Expr → Expr
  mayStop : Bool
  /-- The same iteration over another source, from another state. -/
  over : Expr → Expr → Expr

private def iteration? (call : Expr) : Option Iteration :=
  match call.getAppFnArgs with
  | (``List.foldl, #[_, _, step, initial, source]) =>
    some { source, initial, mayStop := false, body := fun x state => step.beta #[state, x]
           over := fun source state => mkApp2 call.appFn!.appFn! state source }
  | (``Id.run, #[_, inner]) => do
    guard (inner.isAppOf ``forIn && inner.getAppNumArgs > 3)
    let step := inner.appArg!
    return { source := inner.getRevArg! 2, initial := inner.getRevArg! 1, mayStop := true
             body := fun x state => step.beta #[x, state]
             over := fun source state => call.appFn!.app (mkApp3 (inner.getBoundedAppFn 3) source state step) }
  | _ => none

/-- A quantity that the loop's test keeps above zero, so that it is likely to fall each round. -/
private def measure? (condition : Expr) : Option Expr :=
  let less (a b : Expr) := if b.nat? == some 0 then a else mkNatSub a b
  match condition.getAppFnArgs with
  | (``LT.lt, #[.const ``Nat _, _, a, b]) | (``GT.gt, #[.const ``Nat _, _, b, a]) => less b a
  | (``LE.le, #[.const ``Nat _, _, a, b]) | (``GE.ge, #[.const ``Nat _, _, b, a]) =>
    less (mkNatAdd b (mkNatLit 1)) a
  | (``Eq, #[.const ``Nat _, a, b]) => if b.nat? == some 0 then a else less b a
  | _ => none

private def withIteration (loop : Iteration) (continue_ : Loop → MetaM α) : MetaM α :=
  withTuple loop.initial `acc fun tuple => do
    let (held, initial) := (components tuple tuple, components tuple loop.initial)
    let leaf (before : Array Expr) (term : Expr) : MetaM (Array Expr ⊕ Expr) := do
      unless loop.mayStop do return .inl (before ++ components tuple term)
      if term.isAppOf ``ForInStep.done then return .inr term.appArg!
      guard (term.isAppOf ``ForInStep.yield)
      return .inl (before ++ components tuple term.appArg!)
    let fresh (hint : Name) (type : Expr) (rest : Expr → MetaM α) : MetaM α := do
      withLocalDeclD (← freshNames #[(type, hint)])[0]! type rest
    let finish (round : Round) (kind : Loop.Kind) (source next : Expr)
        (variables start : Array Expr) (required : Array Expr := #[]) :=
      continue_ { round with
        kind, next, required, name := "loop", exits := #[tuple], call := loop.over source tuple
        state := variables ++ held, start := start ++ initial }
    let (nat, one) := (mkConst ``Nat, mkNatLit 1)
    let type ← inferType loop.source
    if type.isConstOf ``Lean.Loop then
      fresh `fuel nat fun fuel => do
        let (next, round) ← walked held (leaf #[mkNatSub fuel one])
          (· none (loop.body (mkConst ``Unit.unit) tuple))
        let some measure := round.conditions[0]?.bind measure? | failure
        finish round .unbounded loop.source next #[fuel]
          #[mkNatAdd (measure.replaceFVars held initial) one] #[← mkLT measure fuel]
    else if let (``List.range', #[first, count, stride]) := loop.source.getAppFnArgs then
      fresh `i nat fun i => fresh `left nat fun left => do
        let after := #[mkNatSub left one, mkNatAdd i stride]
        let (next, round) ← walked held (leaf after) (· none (loop.body i tuple))
        let next := mkApp4 (mkConst ``Nat.casesOn [1]) default left (listOf #[]) (.lam `_ nat next .default)
        finish round .counted (mkApp3 loop.source.getAppFn i left stride) next #[left, i] #[count, first]
    else
      let some element := type.app1? ``List | failure
      fresh `rest type fun rest => do
        let tail := mkApp2 (mkConst ``List.tail [0]) element rest
        let (next, round) ← walked held (leaf #[tail]) fun enter =>
          withLocalDeclD `x element fun x => do
            mkLambdaFVars #[x] (.lam `_ type (← enter x (loop.body x tuple)) .default)
        let next := mkApp5 (mkConst ``List.casesOn [1, 0]) element default rest (listOf #[]) next
        finish { round with consumed := rest } .counted rest next #[rest] #[loop.source]

/-- It fails if `call` is no loop. -/
def withLoop (call : Expr) (continue_ : Loop → MetaM α) : MetaM α :=
  (iteration? call).elim (withHelper call continue_) (withIteration · continue_)

/-- The loops in these terms, outermost first; the user's own helpers come before any fold. -/
def loopsIn (terms : Array Expr) : MetaM (Array Expr) := do
  let (env, parts) := (← getEnv, ← terms.foldlM (fun found term => subterms term found) #[])
  let helpers := parts.filter fun part => part.getAppFn.constName?.any fun name =>
    isOpen env name && (writtenValue? env name).isSome && isRecursive env name
  (helpers ++ parts.filter (iteration? · |>.isSome)).filterM fun call =>
    -- From a start that is all variables, a helper needs only induction.
    let isGeneral (loop : Loop) := loop.kind == .helper &&
      loop.start.all fun x => x.isFVar && call.getAppArgs.countP x.occurs == 1
    withLoop call (pure <| !isGeneral ·) <|> pure false

end Sidelemma.Search
