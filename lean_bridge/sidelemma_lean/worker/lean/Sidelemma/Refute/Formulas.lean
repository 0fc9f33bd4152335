import Sidelemma.Refute.Truth
import Sidelemma.Refute.Values

/-! Propositions as something that can be decided on values. -/
open Lean Meta

namespace Sidelemma.Test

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

/-- Arguments for the functions in a value of this type, if it has any. -/
partial def Tester.probesFor (tester : Tester) (type : Expr) : MetaM (Array Value) := do
  let type ← whnfD type
  if let .forallE _ domain _ _ := type then
    return ← if domain.hasFVar then pure #[] else (·.1) <$> tester.smallest domain 7
  let .const name _ := type.getAppFn | return #[]
  let fields ← (← getEnv).find? name |>.toArray.flatMapM fun
    | .inductInfo { ctors := [only], isRec := false, numParams := 0, .. } =>
      return #[(← getConstInfo only).type]
    | _ => return #[]
  let rec domains : Expr → Array Expr
    | .forallE _ domain rest _ => (domains rest).push domain
    | _ => #[]
  let inner ← (type.getAppArgs ++ fields.flatMap domains).filterM fun part =>
    pure !part.hasLooseBVars <&&> isType part <&&> notM (isProp part)
  return (← inner.mapM tester.probesFor).find? (!·.isEmpty) |>.getD #[]

private def probesAt (term : Expr) : TranslateM (Array Value) := do
  let probes ← (← read).probesFor (← inferType term)
  unless probes.isEmpty do modify ({ · with isApproximate := true })
  return probes

private def usedBy (variables : Array Expr) (term : Expr) : Array Nat :=
  (Array.range variables.size).filter (variables[·]!.occurs term)

private def argumentOf (variables : Array Expr) (term : Expr) : TranslateM Argument :=
  return {
    code := ← code variables term, pattern := ← patternOf variables term
    uses := usedBy variables term, probes := ← probesAt term }

/-- The claim's predicate, if it is one with indices that the connectives and `≤` do not cover. -/
def relationOf? (claim : Expr) : MetaM (Option (InductiveVal × Expr)) := do
  let env ← getEnv
  let claim ← if claim.getAppFn.constName?.any (isRecursive env) then pure claim else whnfD claim
  let some (.inductInfo info) := claim.getAppFn.constName?.bind env.find? | return none
  let isRelation := info.numIndices > 0 && ![``Eq, ``HEq, ``Nat.le, ``Int.NonNeg].contains info.name
  return if isRelation then some (info, claim) else none

/-- Equal members of it may have different values, so only its own test can compare them. -/
private def hasRepresentatives (type : Expr) : MetaM Bool :=
  pure (type.getUsedConstants.any [`Finset, `Multiset, `Equiv, `Equiv.Perm].contains) <||>
    return (← whnfD type).isAppOf ``Quot

private partial def conjuncts (claim : Expr) : List Expr :=
  claim.and?.elim [claim] fun (a, b) => conjuncts a ++ conjuncts b

/-- The conditions in `∀ y, c₁ → ∀ z, c₂ → _`, or in `∃ y, c₁ ∧ ∃ z, c₂`, for `continue_`. -/
private partial def withGuards [Inhabited α] (body : Expr) (isUniversal : Bool)
    (continue_ : List Expr → MetaM α) (guards : List Expr := []) : MetaM α := do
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

/-- For `∃ ys, c₁ ∧ c₂` or `∀ ys, c₁ → c₂`: the `ys`, and what a witness or counterexample meets. -/
private partial def withConditions [Inhabited α] (claim : Expr)
    (continue_ : Array Expr → Array Expr → TranslateM α) (bound : Array Expr := #[]) :
    TranslateM α := do
  if claim.isForall && bound.isEmpty then
    forallTelescope claim fun binders conclusion => do
      let guards ← (← binders.filterM (isProof ·)).mapM (inferType ·)
      continue_ (← binders.filterM (notM <| isProof ·)) (guards.push (mkNot conclusion))
  else if let some (domain, predicate) := claim.app2? ``Exists then
    withLocalDeclD `y domain fun y => withConditions (predicate.beta #[y]) continue_ (bound.push y)
  else continue_ bound #[claim]

/-- The number of the predicate that `key` stands for. Its clauses may mention that number. -/
private def numberFor (key : Expr) (clauses : TranslateM (Array Clause)) : TranslateM Nat := do
  if let some number := (← get).known[key]? then return number
  let number := (← get).predicates.size
  modify fun state =>
    { state with predicates := state.predicates.push #[], known := state.known.insert key number }
  let clauses ← clauses
  modify fun state => { state with predicates := state.predicates.set! number clauses }
  return number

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

/-- A quantifier over the results of a relation is decided by running the relation. -/
private partial def overDerivations? (scope : Array Expr) (claim : Expr) :
    TranslateM (Option Formula) :=
  withConditions claim fun bound conditions => do
    let conditions := conditions.toList.flatMap conjuncts
    let givesValue (condition : Expr) := return (← relationOf? condition).any fun (_, relation) =>
      relation.getAppNumArgs > 1 && bound.any (·.occurs relation.appArg!)
    unless ← conditions.anyM givesValue do return none
    let number ← numberFor (← mkLambdaFVars scope claim) do
      return #[← clauseOf (scope ++ bound) scope conditions]
    let found := Formula.holds number (← scope.mapM (code scope))
    return if claim.isForall then some (.not found) else found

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
    unless ← hasRepresentatives type do
      return .equal (← code scope a) (← code scope b) (← probesAt a)
  | _ => pure ()
  if let .forallE name domain body _ := claim then
    if ← isProp domain then
      let conclusion ← withLocalDeclD name domain fun proof => part (body.instantiate1 proof)
      return .not (.and (← part domain) (.not conclusion))
  if let some formula ← bounded? scope claim depth then return formula
  if let .some decision ← trySynthInstance (mkApp (mkConst ``Decidable) claim) then
    unless decision.getUsedConstants.contains ``Classical.propDecidable do
      return .decided (← code scope decision)
  if let some formula ← overDerivations? scope claim then return formula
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
    let some (number, arguments) ← predicateOf? info claim | return .unknown
    return .holds number (← arguments.mapM (code scope))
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
  let rec open_ (locals given : Array Expr) : List (Expr × Option Expr) → TranslateM Clause
    | [] => clauseOf locals locals [body.beta given]
    | (argument, none) :: rest => open_ locals (given.push argument) rest
    | (argument, some value) :: rest => do
      withLocalDeclD `x (← inferType value) fun x => do
        let use ← if value == argument then pure x else asPredicate x
        open_ (locals.push x) (given.push use) rest
  let number ← numberFor key do return #[← open_ #[] #[] (claim.getAppArgs.zip passed).toList]
  return .holds number (← (passed.filterMap id).mapM (code scope))

/-- The number of an inductive predicate, and the arguments that its clauses take. -/
private partial def predicateOf? (info : InductiveVal) (claim : Expr) :
    TranslateM (Option (Nat × Array Expr)) := do
  let arguments := claim.getAppArgs
  let parameters := arguments.take info.numParams
  -- Parameters that are variables are passed like indices; the others are built in.
  let variable_ ← parameters.mapM fun p => pure p.hasFVar <&&> notM (isTypeFormer p)
  if (parameters.zip variable_).any fun (p, isVariable) => p.hasFVar && !isVariable then return none
  let key :=
    mkAppN claim.getAppFn ((parameters.zip variable_).map fun (p, v) => if v then .bvar 0 else p)
  if !(← get).known.contains key && (← get).predicates.size > 20 then return none
  let rec open_ (index : Nat) (type : Expr) (locals : Array Expr) : TranslateM Clause := do
    if index == info.numParams then
      forallTelescope type fun fields conclusion => do
        clauseOf (locals ++ (← fields.filterM (notM <| isProof ·)))
          (locals ++ conclusion.getAppArgs.extract info.numParams)
          (← (← fields.filterM (isProof ·)).toList.mapM (inferType ·))
    else if variable_[index]! then
      withLocalDeclD `p type.bindingDomain! fun p =>
        open_ (index + 1) (type.bindingBody!.instantiate1 p) (locals.push p)
    else open_ (index + 1) (type.bindingBody!.instantiate1 parameters[index]!) locals
  let number ← numberFor key <| info.ctors.toArray.mapM fun ctor => do
    open_ 0 (← inferType (.const ctor claim.getAppFn.constLevels!)) #[]
  return some (number, (arguments.zipIdx.filter fun (_, i) => variable_[i]?.getD true).map (·.1))

private partial def conditionOf (variables : Array Expr) (claim : Expr) : TranslateM Condition := do
  if let some (type, left, right) := claim.eq? then
    unless ← pure (type.isProp || type.isAppOf `Set) <||> hasRepresentatives type do
      return .equal (← argumentOf variables left) (← argumentOf variables right)
  -- The library's relations can mostly be decided, which is the quicker.
  let isDecided := (← trySynthInstance (mkApp (mkConst ``Decidable) claim)) matches .some _
  if let (false, some (info, relation)) := (isDecided, ← relationOf? claim) then
    if let some (number, arguments) ← predicateOf? info relation then
      return .holds number (← arguments.mapM (argumentOf variables))
  return .test (usedBy variables claim) (← formulaOf variables claim)

private partial def clauseOf (variables indices : Array Expr) (conditions : List Expr) :
    TranslateM Clause := do
  let samples ← variables.mapM fun x => do
    let type ← inferType x
    if type.hasFVar then pure #[] else (·.1) <$> (← read).smallest type 3
  return {
    samples, indices := ← indices.mapM (argumentOf variables)
    conditions := ← (conditions.flatMap (conjuncts ·.headBeta)).mapM (conditionOf variables) }

end

/-- The claims over the variables of `scope`, their predicates, and whether any is approximate. -/
def Tester.formulas (tester : Tester) (scope claims : Array Expr) :
    MetaM (Array Formula × Array (Array Clause) × Bool) := do
  let (formulas, state) ← (claims.mapM (formulaOf scope ·)).run tester |>.run {}
  return (formulas, state.predicates, state.isApproximate)

end Sidelemma.Test
