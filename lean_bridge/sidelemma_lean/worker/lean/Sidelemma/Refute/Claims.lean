import Sidelemma.Refute.Values

/-! A closed statement, made ready to be tried on values. -/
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
  /-- The inductive predicate with this number in `Claim.predicates`. -/
  | holds (predicate : Nat) (arguments : Array Code)
  | unknown
  deriving Inhabited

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

mutual

private partial def formulaOf (scope : Array Expr) (claim : Expr) (depth : Nat := 20) :
    TranslateM Formula := do
  let claim := (← instantiateMVars claim).cleanupAnnotations.headBeta
  let part (inner : Expr) := formulaOf scope inner depth
  match_expr claim with
  | Not p => return .not (← part p)
  | And p q => return .and (← part p) (← part q)
  | Or p q => return .not (.and (.not (← part p)) (.not (← part q)))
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
  if let some (.inductInfo info) := claim.getAppFn.constName?.bind (← getEnv).find? then
    return ← predicateOf scope info claim
  let some unfolded ← OptionT.run (.mk (unfoldProjInst? claim) <|> .mk (unfoldDefinition? claim))
    | return .unknown
  formulaOf scope (← whnfCore unfolded) (depth - 1)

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

/-- How one binder of the statement is filled. -/
inductive Slot where
  /-- A type, or an instance for it. -/
  | fixed (term : Expr)
  | value
  /-- A proposition or predicate, tried as `fun xs => b xs = true`. -/
  | predicate
  | hypothesis
  deriving Inhabited

structure Specialised where
  /-- What stands for each type variable. -/
  carrier : Expr := mkConst ``Nat
  slots : Array Slot := #[]
  /-- One for each `value` and `predicate`. -/
  variables : Array Expr := #[]
  hypotheses : Array Expr := #[]

def asPredicate (function : Expr) : MetaM Expr := do
  forallTelescope (← inferType function) fun xs _ => do
    mkLambdaFVars xs (← mkEq (function.beta xs) (mkConst ``true))

/-- Sets the universes so that `Nat` can stand for each type variable. -/
def atSmallestUniverses (term : Expr) : Expr :=
  let names := (collectLevelParams {} term).params.toList
  term.instantiateLevelParams names <| names.map fun name =>
    if (term.find? (· == .sort (.param name))).isSome then .one else .zero

/-- Opens the binders of a closed statement or function, with one type for its type variables. -/
partial def specialise [Inhabited α] (term : Expr) (limit : Option Nat)
    (continue_ : Specialised → Expr →
        MetaM (Option α)) (opened : Specialised := {}) : MetaM (Option α) := do
  let term := term.cleanupAnnotations
  if limit == some opened.slots.size then return ← continue_ opened term
  if let .letE _ _ value body _ := term then
    return ← specialise (body.instantiate1 value) limit continue_ opened
  unless term.isForall || term.isLambda do
    let unfolded ← whnfD term
    return ← if unfolded.isForall then specialise unfolded limit continue_ opened
      else continue_ opened term
  let (name, domain) := (term.bindingName!, term.bindingDomain!.cleanupAnnotations)
  let next (argument : Expr) (slot : Slot) (opened : Specialised) := do
    specialise (← Core.betaReduce (term.bindingBody!.instantiate1 argument)) limit continue_
      { opened with slots := opened.slots.push slot }
  let withVariable (type : Expr) (slot : Slot) (use : Expr → MetaM Expr) :=
    withLocalDeclD name type fun x => do
      next (← use x) slot { opened with variables := opened.variables.push x }
  if domain == .sort .one then return ← next opened.carrier (.fixed opened.carrier) opened
  if term.bindingInfo!.isInstImplicit && (← isClass? domain).isSome then
    let some inst ← synthInstance? domain | return none
    return ← next inst (.fixed inst) opened
  if ← isProp domain then
    return ← withLocalDeclD name domain fun proof =>
      next proof .hypothesis { opened with hypotheses := opened.hypotheses.push domain }
  let valued ← forallTelescopeReducing domain (whnfType := true) fun xs result =>
    if result.isProp then some <$> mkForallFVars xs (mkConst ``Bool) else pure none
  match valued with
  | some type => withVariable type .predicate asPredicate
  | none => if ← isTypeFormerType domain then return none else withVariable domain .value pure

structure Claim where
  statement : Expr
  slots : Array Slot
  /-- Each may mention the variables before it, as loose bound variables. -/
  types : Array Expr
  hypotheses : Array Formula
  conclusion : Formula
  predicates : Array (Array Clause)
  /-- A quantifier inside it is tried on a few values only, so a counterexample may be none. -/
  isApproximate : Bool
  deriving Inhabited

def Tester.claim? (tester : Tester) (statement : Expr) (carrier := mkConst ``Nat) :
    MetaM (Option Claim) := do
  let statement := atSmallestUniverses statement
  withLCtx {} #[] <| specialise (opened := { carrier }) statement none fun opened conclusion => do
    let types ← opened.variables.mapIdxM fun i x =>
      return (← inferType x).abstractRange i opened.variables
    for type in types do
      if type.hasFVar then return none
      if !type.hasLooseBVars && (← tester.shape type) matches .unsupported then return none
    let translate : TranslateM _ := do
      return (← opened.hypotheses.mapM (formulaOf opened.variables ·),
        ← formulaOf opened.variables conclusion)
    let ((hypotheses, conclusion), state) ← translate.run tester |>.run {}
    if (hypotheses.push conclusion).any (· matches .unknown) then return none
    return some { statement, slots := opened.slots, types, hypotheses, conclusion,
                  predicates := state.predicates, isApproximate := state.isApproximate }

end Sidelemma.Test
