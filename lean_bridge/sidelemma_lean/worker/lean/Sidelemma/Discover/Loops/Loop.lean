import Sidelemma.Discover.Loops.Rounds

/-!
A loop, however it was written: a helper that calls itself last, a fold, a `for` or a `while`.

Each is a state and a round, which either gives the next state or leaves the loop.
-/
open Lean Meta

namespace Sidelemma.Search

structure Loop extends Round where
  /--
  The user's function, if it is one. A proof about any other loop does induction on the first
  variable of its state: the rest of a list, or how many rounds are left at most.
  -/
  helper : Option Name := none
  /-- The variables that change from round to round. A helper's may include proofs. -/
  state : Array Expr
  /-- Their values in the goal. -/
  start : Array Expr
  /-- The loop, run from `state`. -/
  call : Expr
  /-- The next state as a list, which is empty on the way out. -/
  next : Expr
  /-- Every invariant includes these. -/
  required : Array Expr := #[]

def withFreshLocal [Monad m] [MonadControlT MetaM m] [MonadLiftT MetaM m] (hint : Name)
    (type : Expr) (continue_ : Expr → m α) : m α := do
  withLocalDeclD (← (freshNames #[(type, hint)] : MetaM _))[0]! type continue_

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
      unless positions.contains applied.getAppNumArgs do
        return ← go (applied.app argument) state rest
      let type ← whnfD (← inferType applied)
      withFreshLocal type.bindingName! type.bindingDomain!.cleanupAnnotations fun x =>
        go (applied.app x) (state.push x) rest

private def withHelper (call : Expr) (continue_ : Loop → MetaM α) : MetaM α := do
  let (env, .const name levels) := (← getEnv, call.getAppFn) | failure
  let some value := writtenValue? env name | failure
  let positions ← changingPositions name
  let value := value.instantiateLevelParams (← getConstInfo name).levelParams levels
  withVariablesAt call positions fun state general => do
    -- The candidates for invariants speak of numbers, lists and arrays.
    guard (← state.anyM fun x =>
      return !(← inferType x).getAppFn.constName?.any (isUsersOwn env))
    let leaf (term : Expr) : MetaM _ := do
      let isAgain := term.isAppOfArity name call.getAppNumArgs
      let inside := if isAgain then term.getAppArgs else #[term]
      guard !(inside.any (·.getUsedConstants.contains name))
      return if isAgain then .inl (positions.map (term.getArg! ·)) else .inr term
    let (next, round) ← readRound state leaf (· none (value.beta general.getAppArgs))
    continue_ { round with
      helper := name, state, next, call := general, start := positions.map (call.getArg! ·)
      required := ← (← state.filterM isProof).mapM inferType }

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
  unless initial.isAppOfArity ``Prod.mk 4 do return ← withFreshLocal hint type continue_
  withTuple (initial.getArg! 2) hint fun first =>
    withTuple (initial.getArg! 3) .anonymous fun second =>
      continue_ (mkApp2 initial.appFn!.appFn! first second)

/-- A fold, a `for` or a `while`, taken apart. -/
private structure Iteration where
  source : Expr
  initial : Expr
  /-- From an item and a state. -/
  body : Expr → Expr → Expr
  /-- The body answers with a `ForInStep`. -/
  mayStop : Bool
  /-- The same iteration over another source, from another state. -/
  over : Expr → Expr → Expr

private def iteration? (call : Expr) : Option Iteration :=
  match call.getAppFnArgs with
  | (``List.foldl, #[_, _, step, initial, source]) => some {
    source, initial, mayStop := false, body := fun x state => step.beta #[state, x]
    over := fun source state => mkApp2 call.appFn!.appFn! state source }
  | (``Id.run, #[_, inner]) => do
    guard (inner.isAppOf ``forIn && inner.getAppNumArgs > 3)
    let (head, step) := (inner.getBoundedAppFn 3, inner.appArg!)
    return {
      source := inner.getRevArg! 2, initial := inner.getRevArg! 1, mayStop := true
      body := fun x state => step.beta #[x, state]
      over := fun source state => call.appFn!.app (mkApp3 head source state step) }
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
    let finish (round : Round) (source next : Expr) (variables start : Array Expr)
        (required : Array Expr := #[]) :=
      continue_ { round with
        next, required, exits := #[tuple], call := loop.over source tuple
        state := variables ++ held, start := start ++ initial }
    let (nat, one, type) := (mkConst ``Nat, mkNatLit 1, ← inferType loop.source)
    if type.isConstOf ``Lean.Loop then
      withFreshLocal `fuel nat fun fuel => do
        let (next, round) ← readRound held (leaf #[mkNatSub fuel one])
          (· none (loop.body (mkConst ``Unit.unit) tuple))
        let some measure := round.conditions[0]?.bind measure? | failure
        let enough := mkNatAdd (measure.replaceFVars held initial) one
        finish round loop.source next #[fuel] #[enough] #[← mkLT measure fuel]
    else if let (``List.range', #[first, count, stride]) := loop.source.getAppFnArgs then
      withFreshLocal `i nat fun i => withFreshLocal `left nat fun left => do
        let (next, round) ←
          readRound held (leaf #[mkNatSub left one, mkNatAdd i stride]) (· none (loop.body i tuple))
        let cases := #[listOf #[], .lam `_ nat next .default]
        finish round (mkApp3 loop.source.getAppFn i left stride)
          (mkAppN (mkApp2 (mkConst ``Nat.casesOn [1]) default left) cases)
          #[left, i] #[count, first]
    else
      let some element := type.app1? ``List | failure
      withFreshLocal `rest type fun rest => do
        let tail := mkApp2 (mkConst ``List.tail [0]) element rest
        let (next, round) ← readRound held (leaf #[tail]) fun enter =>
          withLocalDeclD `x element fun x => do
            mkLambdaFVars #[x] (.lam `_ type (← enter x (loop.body x tuple)) .default)
        let next := mkApp5 (mkConst ``List.casesOn [1, 0]) element default rest (listOf #[]) next
        finish { round with consumed := rest } rest next #[rest] #[loop.source]

/-- It fails if `call` is no loop. -/
def withLoop (call : Expr) (continue_ : Loop → MetaM α) : MetaM α :=
  (iteration? call).elim (withHelper call continue_) (withIteration · continue_)

/-- It is a function of the user's, and calls itself last. -/
def isLoopHelper (name : Name) : MetaM Bool := do
  unless isOwnRecursive (← getEnv) name do return false
  let constant ← mkConstWithLevelParams name
  forallTelescope (← inferType constant) fun parameters _ =>
    withHelper (mkAppN constant parameters) (fun _ => pure true) <|> pure false

/-- The loops in these terms, outermost first; the user's own helpers come before any fold. -/
def loopsIn (terms : Array Expr) : MetaM (Array Expr) := do
  let (env, parts) := (← getEnv, ← allSubterms terms)
  let helpers := parts.filter (·.getAppFn.constName?.any (isOwnRecursive env))
  (helpers ++ parts.filter (iteration? · |>.isSome)).filterM fun call =>
    let isUnshared (value : Expr) := value.hasFVar && call.getAppArgs.countP value.occurs == 1
    -- Plain induction does for a helper that starts from variables, or only goes down a list.
    let isGeneral (loop : Loop) := loop.helper.isSome && loop.start.all isUnshared &&
      (loop.start.all (·.isFVar) || loop.state == loop.consumed.toArray)
    withLoop call (pure <| !isGeneral ·) <|> pure false

end Sidelemma.Search
