import Sidelemma.Refute.Values

/-! Propositions as something that can be decided on values. -/
open Lean Meta

namespace Sidelemma.Test

inductive Formula where
  /-- A `Bool`, or a `Decidable` instance. -/
  | decided (code : Code)
  | equal (left right : Code)
  | not (inner : Formula)
  | and (left right : Formula)
  | iff (left right : Formula)
  /-- Tried on these values only. -/
  | all (values : Array Value) (body : Formula)
  | exists (values : Array Value) (isExhaustive : Bool) (body : Formula)
  /-- For each member of a list, or each number below a bound. -/
  | each (range : Code) (body : Formula)
  /-- The inductive predicate with this number in `Claim.predicates`. -/
  | holds (predicate : Nat) (arguments : Array Code)
  | unknown
  deriving Inhabited

/-- As if each `∃` had no witness but the values that it is tried on. -/
def Formula.withoutOtherWitnesses : Formula → Formula
  | .exists values _ body => .exists values true body.withoutOtherWitnesses
  | .not inner => .not inner.withoutOtherWitnesses
  | .and left right => .and left.withoutOtherWitnesses right.withoutOtherWitnesses
  | .iff left right => .iff left.withoutOtherWitnesses right.withoutOtherWitnesses
  | other => other

/-- What a constructor of an inductive predicate asks of one index. -/
inductive Pattern where
  | bind (position : Nat)
  | ctor (tag : Nat) (fields : Array Pattern)
  | plus (inner : Pattern) (offset : Nat)
  | any
  deriving Inhabited

/-- One constructor: if the indices match, its variables are known and `premises` decides. -/
structure Clause where
  patterns : Array Pattern
  variables : Nat
  premises : Formula

private partial def Pattern.bindIn (found : Array Value) : Pattern → Value → Option (Array Value)
  | .bind position, value => found.set! position value
  | .plus inner offset, .nat n =>
    if offset ≤ n then inner.bindIn found (.nat (n - offset)) else none
  | .ctor tag patterns, .ctor actual fields =>
    if tag != actual then none
    else
      (patterns.zip fields).foldlM (fun found (pattern, field) => pattern.bindIn found field) found
  | _, _ => found

/-- `none` where it cannot be told. -/
partial def Formula.holds? (machine : Machine) (predicates : Array (Array Clause))
    (scope : List Value) (formula : Formula) (depth := 40) : BaseIO (Option Bool) := do
  let decide (scope : List Value) (formula : Formula) :=
    formula.holds? machine predicates scope depth
  match formula with
  | .decided code =>
    return if let .ctor tag _ := (← machine.eval scope code) then tag == 1 else none
  | .equal left right => return (← machine.eval scope left).equal? (← machine.eval scope right)
  | .not inner => return (← decide scope inner).map (!·)
  | .iff left right =>
    return Option.bind (← decide scope left) ((← decide scope right).map <| BEq.beq ·)
  | .and left right =>
    let first ← decide scope left
    if first == some false then return false
    let second ← decide scope right
    return if second == some false then false else first *> second
  | .all values body =>
    let mut result := some true
    for value in values do
      match ← decide (value :: scope) body with
      | some false => return false
      | outcome => result := result <* outcome
    return result
  | .each range body =>
    let values? := match ← machine.eval scope range with
      | .nat bound => if bound ≤ 2000 then some ((Array.range bound).map .nat) else none
      | list => list.list?
    let (some values, true) := (values?, ← machine.spend) | return none
    decide scope (.all values body)
  | .exists values isExhaustive body =>
    let mut result := if isExhaustive then some false else none
    for value in values do
      match ← decide (value :: scope) body with
      | some true => return true
      | outcome => result := result <* outcome
    return result
  | .holds predicate arguments =>
    unless depth > 0 && (← machine.spend) do return none
    let values ← arguments.mapM (machine.eval scope)
    let mut result := some false
    for clause in predicates[predicate]! do
      let start := Array.replicate clause.variables Value.stuck
      let some found :=
          (clause.patterns.zip values).foldlM (fun found (p, v) => p.bindIn found v) start
        | continue
      let bound := values.toList.reverse ++ found.toList.reverse
      match ← clause.premises.holds? machine predicates bound (depth - 1) with
      | some true => return true
      | outcome => result := result <* outcome
    return result
  | .unknown => return none

private structure Translation where
  predicates : Array (Array Clause) := #[]
  known : Std.HashMap Expr Nat := {}
  isApproximate : Bool := false

private abbrev TranslateM := ReaderT Tester (StateRefT Translation MetaM)

private def code (scope : Array Expr) (term : Expr) : TranslateM Code := do
  (← read).machine.translate ((← instantiateMVars term).abstract scope)

private partial def patternOf (variables : Array Expr) (term : Expr) : MetaM Pattern := do
  if let some position := variables.idxOf? term then return .bind position
  if let some (inner, offset) ← isOffset? term then
    return .plus (← patternOf variables inner) offset
  let some (ctor, arguments) ← constructorApp? (← whnfR term) | return .any
  if ctor.induct == ``Nat then return .any
  return .ctor ctor.cidx (← (arguments.extract ctor.numParams).mapM (patternOf variables))

/-- Equal members of it may have different values, so only its own test can compare them. -/
private def hasRepresentatives (type : Expr) : MetaM Bool :=
  pure (type.getUsedConstants.any [`Finset, `Multiset, `Equiv, `Equiv.Perm].contains) <||>
    return (← whnfD type).isAppOf ``Quot

/-- The conditions in `∀ y, c₁ → ∀ z, c₂ → _`, or in `∃ y, c₁ ∧ ∃ z, c₂`, for `continue_`. -/
private partial def withGuards [Inhabited α] (body : Expr) (isUniversal : Bool)
    (continue_ : List Expr → MetaM α) (guards : List Expr := []) : MetaM α := do
  let rec conjuncts (claim : Expr) : List Expr :=
    claim.and?.elim [claim] fun (a, b) => conjuncts a ++ conjuncts b
  let under (name : Name) (domain : Expr) (rest : Expr → Expr) :=
    withLocalDeclD name domain fun x =>
      withGuards (rest x) isUniversal continue_ (guards ++ conjuncts domain)
  match isUniversal, body.cleanupAnnotations with
  | true, .forallE name domain rest _ => under name domain rest.instantiate1
  | true, _ => continue_ guards
  | false, body =>
    if let some (domain, predicate) := body.app2? ``Exists then
      under `y domain (predicate.beta #[·])
    else if let some (first, rest) := body.and? then
      withGuards rest isUniversal continue_ (guards ++ conjuncts first)
    else continue_ (guards ++ [body])

/-- A number that the guards keep `x` below, or a list that they keep it in. -/
private def rangeOf? (x : Expr) (isKnown : Expr → Bool) (guards : List Expr) : Nat → Option Expr
  | 0 => none
  | fuel + 1 => guards.findSome? fun condition => do
    let below (type small large : Expr) := do
      guard (type.isConstOf ``Nat &&
        (small == x || small.isAppOfArity ``HAdd.hAdd 6 && (small.getAppArgs.extract 4).contains x))
      if isKnown large then mkNatSucc large else rangeOf? large isKnown guards fuel
    match condition.getAppFnArgs with
    | (``LT.lt, #[type, _, a, b]) | (``LE.le, #[type, _, a, b])
    | (``GT.gt, #[type, _, b, a]) | (``GE.ge, #[type, _, b, a]) => below type a b
    | (``Membership.mem, #[_, type, _, container, member]) =>
      guard (member == x && isKnown container)
      if type.isAppOf ``Array then some (.proj ``Array 0 container)
      else if type.isAppOf ``List then container else none
    | _ => none

def asPredicate (function : Expr) : MetaM Expr := do
  forallTelescope (← inferType function) fun xs _ => do
    mkLambdaFVars xs (← mkEq (function.beta xs) (mkConst ``true))

mutual

/-- A quantifier whose variable has a bound is decided exactly, whatever its body is. -/
private partial def bounded? (scope : Array Expr) (claim : Expr) (depth : Nat) :
    TranslateM (Option Formula) := do
  let some (domain, body) := (claim.app2? ``Exists).map (fun (type, p) => (type, p.app (.bvar 0)))
      <|> if let .forallE _ type body _ := claim then some (type, body) else none
    | return none
  let outer ← getLCtx
  withLocalDeclD `x domain fun x => do
    let body := (body.instantiate1 x).headBeta
    if ← isProp domain then
      return some (.and (← formulaOf scope domain depth) (← formulaOf scope body depth))
    let some range ← withGuards body claim.isForall fun guards =>
        pure (rangeOf? x (!·.hasAnyFVar (!outer.contains ·)) guards 3)
      | return none
    let (range, inner) := (← code scope range, ← formulaOf (scope.push x) body depth)
    return some (if claim.isForall then .each range inner else .not (.each range (.not inner)))

private partial def formulaOf (scope : Array Expr) (claim : Expr) (depth : Nat := 20) :
    TranslateM Formula := do
  let claim := (← instantiateMVars claim).cleanupAnnotations.headBeta
  let part (inner : Expr) := formulaOf scope inner depth
  if let .letE _ _ value body _ := claim then return ← part (body.instantiate1 value)
  match_expr claim with
  | Not p => return .not (← part p)
  | And p q => return .and (← part p) (← part q)
  | Or p q => return .not (.and (.not (← part p)) (.not (← part q)))
  | ite _ test _ yes no =>
    let test ← part test
    return .and (.not (.and test (.not (← part yes)))) (.not (.and (.not test) (.not (← part no))))
  | Iff p q => return .iff (← part p) (← part q)
  | Eq type a b =>
    if type.isProp then return .iff (← part a) (← part b)
    if type.isAppOfArity `Set 1 then
      return ← part <| ← withLocalDeclD `x type.appArg! fun x => do
        mkForallFVars #[x] (mkIff (a.app x) (b.app x))
    unless ← hasRepresentatives type do return .equal (← code scope a) (← code scope b)
  | _ => pure ()
  if let .forallE name domain body _ := claim then
    if ← isProp domain then
      let conclusion ← withLocalDeclD name domain fun proof => part (body.instantiate1 proof)
      return .not (.and (← part domain) (.not conclusion))
  if let some formula ← bounded? scope claim depth then return formula
  if let .some decision ← trySynthInstance (mkApp (mkConst ``Decidable) claim) then
    unless decision.getUsedConstants.contains ``Classical.propDecidable do
      return .decided (← code scope decision)
  let quantified (name : Name) (domain : Expr) (body : Expr → Expr)
      (build : Array Value → Bool → Formula → Formula) := do
    if domain.hasFVar then return .unknown
    let (values, isExhaustive) ← (← read).smallest domain (if scope.size < 6 then 7 else 4)
    if values.isEmpty then return .unknown
    unless isExhaustive do modify ({ · with isApproximate := true })
    withLocalDeclD name domain fun x =>
      build values isExhaustive <$> formulaOf (scope.push x) (body x) depth
  if let .forallE name domain body _ := claim then
    return ← quantified name domain body.instantiate1 fun values _ => .all values
  if let some (domain, predicate) := claim.app2? ``Exists then
    return ← quantified `x domain (predicate.beta #[·]) .exists
  if depth == 0 then return .unknown
  if claim.isEq then return .unknown
  if let some matcher ← matchMatcherApp? claim then
    -- The match is run twice: for the number of its branch, and for that branch's variables.
    let select (scope : Array Expr) (answer : Nat → Array Expr → Expr) := do
      let alts ← (matcher.alts.zip matcher.altNumParams).mapIdxM fun i (alt, arity) =>
        lambdaBoundedTelescope alt arity fun xs _ => mkLambdaFVars xs (answer i xs)
      code scope { matcher with alts }.toExpr
    let taken ← select scope fun i _ => mkRawNatLit i
    let branches ← (matcher.alts.zip matcher.altNumParams).mapIdxM fun i (alt, arity) =>
      lambdaBoundedTelescope alt arity fun xs body => do
        let inner ← formulaOf (scope ++ xs) body depth
        let body ← xs.size.foldRevM (init := inner) fun k _ body => do
          let value ← select (scope ++ xs.take k) fun _ ys => ys[k]?.getD (mkRawNatLit 0)
          return Formula.each (.ctor 1 #[value, .ctor 0 #[]]) body
        return Formula.not (.and (.equal taken (.nat i)) (.not body))
    return branches.foldl .and (.decided (.ctor 1 #[]))
  if let some (.inductInfo info) := claim.getAppFn.constName?.bind (← getEnv).find? then
    return ← predicateOf scope info claim
  if claim.getAppFn.constName?.any (isRecursive (← getEnv)) then return ← recursiveOf scope claim
  let some unfolded ← OptionT.run (.mk (unfoldProjInst? claim) <|> .mk (unfoldDefinition? claim))
    | return .unknown
  formulaOf scope (← whnfCore unfolded) (depth - 1)

/-- A predicate that is defined by recursion has one clause, which is its body. -/
private partial def recursiveOf (scope : Array Expr) (claim : Expr) : TranslateM Formula := do
  let .const name levels := claim.getAppFn | return .unknown
  let some body := writtenValue? (← getEnv) name | return .unknown
  let body := body.instantiateLevelParams (← getConstInfo name).levelParams levels
  -- Types and instances are built in. A predicate is passed as a function to `Bool`.
  let passed ← claim.getAppArgs.mapM fun argument => do
    let type ← inferType argument
    if ← forallTelescopeReducing type fun _ result => pure result.isProp then
      forallTelescopeReducing type fun xs _ => do
        let undecided := mkApp (mkConst ``lcUnreachable [1]) (mkConst ``Bool)
        some <$> mkLambdaFVars xs (← (mkDecide (argument.beta xs) <|> pure undecided : MetaM _))
    else if (← isTypeFormer argument) || (← isClass? type).isSome then pure none
    else pure argument
  let key := mkAppN claim.getAppFn <| claim.getAppArgs.zipWith (bs := passed) fun argument value =>
    if value.isSome then .bvar 0 else argument
  if key.hasFVar then return .unknown
  unless (← get).known.contains key do
    let number := (← get).predicates.size
    modify fun state =>
      { state with predicates := state.predicates.push #[], known := state.known.insert key number }
    let rec open_ (locals given : Array Expr) : List (Expr × Option Expr) → TranslateM Formula
      | [] => formulaOf locals (body.beta given)
      | (argument, none) :: rest => open_ locals (given.push argument) rest
      | (argument, some value) :: rest => do
        withLocalDeclD `x (← inferType value) fun x => do
          let use ← if value == argument then pure x else asPredicate x
          open_ (locals.push x) (given.push use) rest
    let premises ← open_ #[] #[] (claim.getAppArgs.zip passed).toList
    modify fun state => { state with
      predicates := state.predicates.set! number #[{ patterns := #[], variables := 0, premises }] }
  return .holds (← get).known[key]! (← (passed.filterMap id).mapM (code scope))

/--
An inductive predicate can be run if matching its indices determines each constructor's variables.
-/
private partial def predicateOf (scope : Array Expr) (info : InductiveVal) (claim : Expr) :
    TranslateM Formula := do
  let arguments := claim.getAppArgs
  let parameters := arguments.take info.numParams
  -- Parameters that are variables are passed like indices; the others are built in.
  let variable_ ← parameters.mapM fun p => pure p.hasFVar <&&> notM (isTypeFormer p)
  if (parameters.zip variable_).any fun (p, isVariable) => p.hasFVar && !isVariable then
    return .unknown
  let key :=
    mkAppN claim.getAppFn ((parameters.zip variable_).map fun (p, v) => if v then .bvar 0 else p)
  let passed := (arguments.zipIdx.filter fun (_, i) => variable_[i]?.getD true).map (·.1)
  if !(← get).known.contains key then
    let number := (← get).predicates.size
    if number > 20 then return .unknown
    modify fun state =>
      { state with predicates := state.predicates.push #[], known := state.known.insert key number }
    let clauses ← info.ctors.toArray.mapM fun ctor => do
      let rec fix (index : Nat) (type : Expr) (locals : Array Expr) : TranslateM Clause := do
        if index == info.numParams then return ← clauseOf type locals info.numParams
        if variable_[index]! then
          withLocalDeclD `p type.bindingDomain! fun p =>
            fix (index + 1) (type.bindingBody!.instantiate1 p) (locals.push p)
        else fix (index + 1) (type.bindingBody!.instantiate1 parameters[index]!) locals
      fix 0 (← inferType (.const ctor claim.getAppFn.constLevels!)) #[]
    modify fun state => { state with predicates := state.predicates.set! number clauses }
  return .holds (← get).known[key]! (← passed.mapM (code scope))

private partial def clauseOf (type : Expr) (parameters : Array Expr) (numParams : Nat) :
    TranslateM Clause :=
  forallTelescope type fun fields conclusion => do
    let variables := parameters ++ (← fields.filterM (notM <| isProof ·))
    let indices := parameters ++ conclusion.getAppArgs.extract numParams
    let mut premises := Formula.decided (.ctor 1 #[])
    -- The actual indices stand innermost in the scope, and must equal what the constructor builds.
    let actual := indices.mapIdx fun i _ => Expr.fvar ⟨.num `index i⟩
    for index in indices.extract parameters.size, i in [parameters.size:indices.size] do
      premises :=
        .and premises (.equal (← code (variables ++ actual) index) (.var (indices.size - 1 - i)))
    for field in fields do
      if ← isProof field then
        premises := .and premises (← formulaOf (variables ++ actual) (← inferType field))
    return {
      patterns := ← indices.mapM (patternOf variables ·), variables := variables.size, premises }

end

/-- The claims over the variables of `scope`, their predicates, and whether any is approximate. -/
def Tester.formulas (tester : Tester) (scope claims : Array Expr) :
    MetaM (Array Formula × Array (Array Clause) × Bool) := do
  let (formulas, state) ← (claims.mapM (formulaOf scope ·)).run tester |>.run {}
  return (formulas, state.predicates, state.isApproximate)

end Sidelemma.Test
