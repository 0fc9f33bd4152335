import Sidelemma.Goal.Facts

/-!
The functions that a goal is about, as symbols from which other terms can be built.
-/
open Lean Meta

namespace Sidelemma.Search

/--
A function with its types, instances and function arguments fixed, so that it takes data only.
-/
structure Symbol where
  term : Expr
  inputs : Array Expr
  output : Expr
  /-- Its head constant or variable. -/
  name : Name
  deriving Inhabited

instance : BEq Symbol := ⟨(·.term == ·.term)⟩

def isDataType (type : Expr) : MetaM Bool := do
  if ← isProp type then return false
  let reduced ← whnfD type
  return !reduced.isSort && !reduced.isForall && (← isClass? type).isNone

/-- Parameters (types, instances, functions) stay fixed in a search; only data is generalised. -/
def mentionsOnlyParameters (term : Expr) : MetaM Bool :=
  (collectFVars {} term).fvarIds.allM fun id => do
    let some decl := (← getLCtx).find? id | return false
    return !(← isDataType decl.type) && (!(← isProp decl.type) || (← isClass? decl.type).isSome)

/-- `term` as a symbol applied to data, if it is that. -/
def symbolOf? (term : Expr) : MetaM (Option (Symbol × Array Expr)) := do
  if term.hasLooseBVars || term.isFVar then return none
  let (head, arguments) := (term.getAppFn, term.getAppArgs)
  unless head.isConst || head.isFVar || term.isLit do return none
  let output ← instantiateMVars (← inferType term)
  unless ← isDataType output <&&> mentionsOnlyParameters output do return none
  let name ← if let .fvar id := head then id.getUserName else pure (head.constName?.getD `literal)
  if term.isLit || term.nat?.isSome then return some ({ term, inputs := #[], output, name }, #[])
  let info ← getFunInfoNArgs head arguments.size
  let mut (slots, data, inputs) := (#[], #[], #[])
  for argument in arguments, parameter in info.paramInfo do
    let type ← instantiateMVars (← inferType argument)
    if ← isDataType type then
      if parameter.hasFwdDeps || !(← mentionsOnlyParameters type) then return none
      (slots, data, inputs) := (slots.push none, data.push argument, inputs.push type)
    else slots := slots.push (some argument)
  let (filled, _) := slots.foldl (init := (head, inputs.size)) fun (term, left) slot =>
    match slot with
      | some fixed => (term.app fixed, left)
      | none => (term.app (.bvar (left - 1)), left - 1)
  let function := inputs.foldr (Expr.lam `x · · .default) filled
  return if ← mentionsOnlyParameters function
    then some ({ term := function, inputs, output, name }, data) else none

/-- The subterms with no bound variable, outermost first, leaving out types and proofs. -/
partial def subterms (term : Expr) (found : Array Expr := #[]) : MetaM (Array Expr) := do
  match term with
  | .forallE _ domain body _ => subterms body (← subterms domain found)
  | .lam _ _ body _ | .mdata _ body | .proj _ _ body => subterms body found
  | .letE _ _ value body _ => subterms body (← subterms value found)
  | .app .. | .const .. | .fvar _ =>
    if found.contains term then return found
    let found := if term.hasLooseBVars then found else found.push term
    if term.nat?.isSome || term.getAppFn.hasLooseBVars then return found
    let info ← getFunInfo term.getAppFn
    term.getAppArgs.zipIdx.foldlM (init := found) fun found (argument, i) =>
      if info.paramInfo[i]?.all fun p => p.isExplicit && !p.isProp then subterms argument found
      else pure found
  | _ => return found

def allSubterms (terms : Array Expr) : MetaM (Array Expr) :=
  terms.foldlM (fun found term => subterms term found) #[]

/-- The discriminants of a `match` that some pattern looks into. -/
def inspected (matcher : MatcherApp) : MetaM (Array Expr) := do
  let positions ← forallTelescope (← getConstInfo matcher.matcherName).type fun binders _ => do
    let alternatives := binders.extract (binders.size - matcher.alts.size)
    let patterns ← alternatives.mapM fun alt => return (← inferType alt).getForallBody.getAppArgs
    return (Array.range matcher.discrs.size).filter fun i => patterns.any (·[i]?.any (!·.isBVar))
  return positions.map (matcher.discrs[·]!)

/-- The positions of the arguments that a definition takes apart. -/
def matchedPositions (name : Name) : MetaM (Array Nat) := do
  let some value := writtenValue? (← getEnv) name | return #[]
  lambdaTelescope value fun parameters body => do
    let some matcher ← matchMatcherApp? body.consumeMData | return #[]
    return (← inspected matcher).filterMap parameters.idxOf?

/-- It recurses, and changes an argument that it never takes apart. -/
def accumulates (name : Name) : MetaM Bool := do
  let some value := writtenValue? (← getEnv) name | return false
  unless ← isRecursiveDefinition name do return false
  let rec inTailPosition : Nat → Expr → Bool
    | 0, _ => false
    | fuel + 1, .lam _ _ body _ | fuel + 1, .mdata _ body | fuel + 1, .letE _ _ _ body _ =>
      inTailPosition fuel body
    | fuel + 1, term =>
      if term.isAppOf name then
        term.getAppArgs.back?.any (·.isApp) || term.getAppArgs.countP (·.isApp) > 1
      else
        (term.isAppOf ``ite ||
          term.getAppFn.constName?.any (privateToUserName · |>.isInternalDetail)) &&
          term.getAppArgs.any (inTailPosition fuel)
  return inTailPosition 30 value

private def addSymbol (symbols : Array Symbol) (symbol : Symbol) : Array Symbol :=
  if symbols.contains symbol then symbols else symbols.push symbol

private def standardTerms (type : Expr) : MetaM (Array Expr) := withLocalDeclD `x type fun x => do
  let operations ← match type.getAppFn.constName? with
    | some ``Nat | some ``Int =>
      return #[← mkNumeral type 0, ← mkNumeral type 1] ++
        (← [``HAdd.hAdd, ``HMul.hMul].toArray.mapM (binary · x))
    | some ``List => #[``HAppend.hAppend].mapM (binary · x)
    | some ``Bool => #[``or, ``and].mapM (binary · x)
    | _ => pure #[]
  let some info ← inductiveOf? type | return operations
  unless isUsersOwn (← getEnv) info.name ||
      [``List, ``Bool, ``Option, ``Prod].contains info.name do
    return operations
  let type ← whnfR type
  return operations ++ info.ctors.toArray.map fun ctor =>
    mkAppN (.const ctor type.getAppFn.constLevels!) type.getAppArgs
where
  binary (operation : Name) (x : Expr) : MetaM Expr :=
    return (← mkAppM operation #[x, x]).appFn!.appFn!

/-- The symbols of `terms` and of the user's definitions behind them, and those of their types. -/
def vocabularyOf (terms : Array Expr) : MetaM (Array Symbol) := do
  let symbolsIn (term : Expr) (symbols : Array Symbol) : MetaM _ := do
    (← subterms term).foldlM (init := symbols) fun symbols part =>
      return ((← symbolOf? part).map (addSymbol symbols ·.1)).getD symbols
  -- Opens the binders on the way, so that calls on bound variables are seen too.
  let deep (term : Expr) (symbols : Array Symbol) : MetaM (Array Symbol) := do
    let outer ← getLCtx
    let found ← IO.mkRef symbols
    forEachExpr' term fun part => do
      if part.isApp || part.isConst then
        if let some (symbol, _) ← symbolOf? part then
          unless symbol.term.hasAnyFVar (!outer.contains ·) || part.isConst && part.hasLevelParam do
            found.modify (addSymbol · symbol)
      return part.nat?.isNone && !(← isProof part)
    found.get
  let mut symbols ← terms.foldlM (fun symbols term => deep term symbols) (← symbolsIn terms[0]! #[])
  let mut next := 0
  while next < symbols.size && symbols.size < 30 do
    let symbol := symbols[next]!
    next := next + 1
    let env ← getEnv
    if let (true, some value, some info) :=
        (isUsersOwn env symbol.name, writtenValue? env symbol.name, env.find? symbol.name) then
      let known := symbols
      symbols ← lambdaTelescope symbol.term fun _ call =>
        let body := value.instantiateLevelParams info.levelParams call.getAppFn.constLevels!
        deep (body.beta call.getAppArgs) known
  for type in (symbols.flatMap fun symbol => symbol.inputs.push symbol.output).toList.eraseDups do
    for term in ← standardTerms type do
      let symbol? ← forallTelescope (← inferType term) fun xs _ => symbolOf? (mkAppN term xs)
      if let some (symbol, _) := symbol? then symbols := addSymbol symbols symbol
  -- Of equal terms the first found stands for all, and it should be the plainest.
  let (late, early) ← symbols.foldlM (init := (#[], #[])) fun (late, early) symbol =>
    return if ← accumulates symbol.name then (late.push symbol, early)
      else (late, early.push symbol)
  return early ++ late

/-- The free variables of `terms` and of their types, in the order of the context. -/
def variablesOf (terms : Array Expr) : MetaM (Array Expr) := do
  let state ← (terms.foldl collectFVars {}).addDependencies
  return (← sortFVarIds state.fvarIds.toList.eraseDups.toArray).map .fvar

end Sidelemma.Search
