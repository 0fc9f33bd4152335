import Sidelemma.Discover.Naming
import Sidelemma.Goal.Printing
import Sidelemma.Search.Attempt
import Sidelemma.Search.Rule

/-!
Turning a conjecture into a named lemma: a statement to print, an axiom to use, a node to prove.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/--
Equal for statements that differ only in the order of their variables or of an equation's sides.
-/
def statementKey (statement : Expr) : MetaM Expr :=
  forallTelescope statement fun binders conclusion => do
    let assumptions ← (← binders.filterM isProof).mapM (inferType ·)
    let keyOf (conclusion : Expr) :=
      let whole := assumptions.foldl Expr.app conclusion
      Test.atSmallestUniverses
        (whole.abstract ((collectFVars {} whole).fvarIds.map .fvar |>.filter binders.contains))
    let some (type, left, right) := conclusion.eq? | return keyOf conclusion
    let (a, b) := (keyOf conclusion, keyOf (mkApp3 conclusion.getAppFn type right left))
    return if a.lt b then a else b

/-- The same statement, with the names and binder kinds that a person would choose. -/
private partial def withPlainBinders (statement : Expr) (keepsNames : Bool)
    (taken : Array Name := #[]) : MetaM Expr := do
  let .forallE given domain body info := statement | return statement
  let isInstance := (← isClass? domain).isSome && info.isInstImplicit
  let isType ←
    isTypeFormerType domain <&&> forallTelescope domain fun _ result => pure !result.isProp
  let isRenamed ← pure !keepsNames <&&> (isDataType domain <||> isProp domain)
  let hint := if isRenamed then .anonymous else given
  let name ← if isInstance then mkFreshUserName `inst else freshName taken.contains domain hint
  let kind := if isInstance then info else if isType then .implicit else .default
  withLocalDecl name kind domain fun x => do
    mkForallFVars #[x] (← withPlainBinders (body.instantiate1 x) keepsNames (taken.push name))

private def signatureOf (statement : Expr) (withType : Bool) :
    MetaM String := forallTelescope statement fun binders claim => do
  let mut groups : Array (BinderInfo × Array Name × String) := #[]
  for binder in binders do
    let decl ← binder.fvarId!.getDecl
    let type ← showTerm decl.type
    match groups.back? with
    | some (info, names, previous) =>
      if info == decl.binderInfo && previous == type && !info.isInstImplicit then
        groups := groups.pop.push (info, names.push decl.userName, type)
        continue
    | none => pure ()
    groups := groups.push (decl.binderInfo, #[decl.userName], type)
  let written := groups.map fun
    | (.instImplicit, _, type) => s!"[{type}] "
    | (.implicit, names, type) => s!"\{{spaced names} : {type}} "
    | (_, names, type) => s!"({spaced names} : {type}) "
  let text ← match withType, claim.eq? with
    | true, some (type, left, right) =>
      pure s!"{← showTerm left} = ({← showTerm right} : {← showTerm type})"
    | _, _ => showTerm claim
  return s!"{String.join written.toList}: {text}"

/-- Printing can lose information, so the text must elaborate back to the statement. -/
private def faithfulSignature? (statement : Expr) : SearchM (Option String) :=
  let styles := (printingStyles.map (·, false)).insertIdx 1 (printingStyles.head!, true)
  styles.findSomeM? fun (style, withType) =>
    withInstancesOf (m := TermElabM) statement do
      let text ← withOptions style (signatureOf statement withType)
      let read := do
        let stx ← ofExcept (← parseWith Parser.Command.declSig text)
        Term.elabBinders stx[0].getArgs fun binders => do
          let claim ← Term.elabType stx[1][1]
          Term.synthesizeSyntheticMVarsNoPostponing
          mkForallFVars binders claim
      return if ← readsBackAs statement read then some text else none

/-- `statement` is the theorem `constant` at particular types or terms. -/
private def implies (constant : Name) (statement : Expr) : MetaM Bool := withoutModifyingMCtx do
  forallTelescope statement fun _ claim => do
    let (unknowns, _, general) ←
      forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels constant))
    pure !general.getAppFn.isMVar <&&> withReducible (isDefEq general claim) <&&>
      unknowns.allM fun unknown =>
        unknown.mvarId!.isAssigned <||> withReducible unknown.mvarId!.assumptionCore

/-- A theorem of the user's that says it already, so that it need not be proved again. -/
private def theoremFor? (statement : Expr) : SearchM (Option Name) := do
  let likely ← best 12 ((← premiseIndex).rank (← getEnv) { terms := #[statement] })
  likely.findM? fun name =>
    implies name statement <&&> return !(← isOffLimits name)

private def unusedName (stem : String) : SearchM String := do
  let taken := (← get).lemmas.map (·.name)
  let reserved := (← read).reserved
  let options := [stem, stem ++ "'"] ++ (List.range 50).map fun n => s!"{stem}_{n + 2}"
  let free ← options.findM? fun name => do
    return !taken.contains name && !hasWord reserved name &&
      (← resolveGlobalName (.mkSimple name)).isEmpty
  return free.getD stem

/-- Makes the statement an axiom of the search. Gives its name, its constant and its text. -/
private def declare? (statement : Expr) (stem : String) (isWritten := true) :
    SearchM (Option (String × Name × Option String)) := do
  let signature? ←
    if isWritten then withLCtx {} #[] (inOuterScope (faithfulSignature? statement)) else pure none
  if isWritten && signature?.isNone then return none
  let (name, outer) := (← unusedName stem, (← read).outer)
  let levelParams := (collectLevelParams {} statement).params.toList
  let unscoped := levelParams.filter (!outer.levelNames.contains ·)
  let universes :=
    if unscoped.isEmpty then "" else s!".\{{", ".intercalate (unscoped.map toString)}}"
  let constant := outer.currNamespace.str name
  addDecl (.axiomDecl { name := constant, levelParams, type := statement, isUnsafe := false })
  return some (name, constant, signature?.map (s!"{universes} {·}"))

/-- The goal keeps the search's own parameters, so that explored terms can be shared with it. -/
private def goalOf (statement : Expr) (parameters : Array Expr) (within : List Nat) :
    MetaM Goal := do
  let mut lctx : LocalContext := {}
  for parameter in parameters, binder in statement.getForallBinderNames do
    let decl ← parameter.fvarId!.getDecl
    lctx := lctx.mkLocalDecl decl.fvarId binder decl.type decl.binderInfo
  withLCtx lctx ((← getLocalInstances).filter (parameters.contains ·.fvar)) do
    forallTelescope (← instantiateForall statement parameters) fun _ claim =>
      return { lctx := ← getLCtx, instances := ← getLocalInstances, type := claim, within }

/-- Each follows from the other by logic alone, with nothing known of the user's definitions. -/
private def restatesRoot (statement : Expr) : SearchM Bool := do
  let (root, env) := ((← node 0).goal.closed, ← getEnv)
  let own (term : Expr) := (Premises.symbolsOf env term).filter fun name =>
    isUsersOwn env name && !env.isConstructor name
  unless (own root).all (own statement).contains && (own statement).all (own root).contains do
    return false
  let follows (premise claim : Expr) : SearchM Bool := do
    let goal : Goal := { lctx := {}, instances := #[], type := ← mkArrow premise claim }
    (← read).finishers.anyM fun call =>
      return (← runOn goal s!"intros\n{call.text}" Cost.instant.ticks).any (·.children.isEmpty)
  follows root statement <&&> follows statement root

/--
The lemma for `conjecture`, a statement in the context of a goal that lies `within` other lemmas.
There is none if it restates what is being proved. One that comes with the `opening` of its proof is
made for one use, and keeps the names of its variables.
-/
def lemmaFor? (conjecture : Expr) (within : List Nat) (name? : Option String := none)
    (marks : List Mark := []) (opening : Option (Goal → SearchM Try) := none) :
    SearchM (Option Lemma) := do
  let closed ← instantiateMVars (← closeOverParameters conjecture)
  let key ← statementKey closed
  if key == (← get).rootKey || (← get).restatements.contains key then return none
  if closed.hasMVar || closed.hasFVar then return none
  if let some known ← (← get).lemmas.findIdxM? fun one => pure (one.key == key) <||>
      pure (one.rewrites && one.symbols.all closed.getUsedConstants.contains) <&&>
        implies one.constant closed then
    let found := (← get).lemmas[known]!
    return if within.contains known || (← node found.node).isDead then none else some found
  let plain ← withLCtx {} #[] (withPlainBinders closed (keepsNames := opening.isSome))
  let known? ← theoremFor? plain
  if ← pure known?.isNone <&&> restatesRoot plain then
    modify fun state => { state with restatements := state.restatements.insert key }
    return none
  let some (name, constant, signature) ← (match known? with
      | some known => return some (← inOuterScope (shortName known), known, none)
      | none => do declare? plain (← name?.getDM (suggestName conjecture)))
    | return none
  let goal ← goalOf plain (← parametersOf conjecture) ((← get).lemmas.size :: within)
  let claim := plain.getForallBody
  let rewrites := opening.isNone && (claim.isEq || claim.iff?.isSome) &&
    !claim.appFn!.appArg!.isBVar &&
    !(claim.appArg!.isConst && plain.getForallBinderNames.contains `h)
  let symbols :=
    Premises.symbolsOf (← getEnv) (if rewrites then claim.appFn!.appArg! else plain)
  let size ← withLCtx goal.lctx goal.instances do
    return ((← subterms goal.type).filter (·.isApp)).size +
      (← (← hypotheses).filterM (isProp ·.type)).size + 1
  let citation := known?.map fun _ => Expansion.citing s!"apply {name}"
  let node ← addNode { goal, winner := citation, opening := ← opening.mapM (· goal) }
  let new : Lemma :=
    { name, constant, signature, key, node, rewrites, symbols, size, marks
      isGeneral := opening.isNone }
  modify fun state => { state with
    lemmas := state.lemmas.push new
    proved := if known?.isSome then state.proved.push state.lemmas.size else state.proved }
  return new

/-- A lemma that nothing will try to prove. Without a `stem`, it gets no text. -/
def stateLemma? (statement : Expr) (stem? : Option String) : SearchM (Option Lemma) := do
  let key ← withLCtx {} #[] (statementKey statement)
  if statement.hasMVar || stem?.isSome && key == (← get).rootKey then return none
  if let some known := (← get).lemmas.find? fun one => stem?.isSome && one.key == key then
    if ((← getEnv).find? known.constant).any (·.type == statement) then return known
  let some (name, constant, signature) ← declare? statement (stem?.getD "stuck") stem?.isSome
    | return none
  let node ← modifyGet fun state => (state.nodes.size,
    { state with
      nodes := state.nodes.push { goal := { lctx := {}, instances := #[], type := statement } } })
  let new : Lemma :=
    { name, constant, signature, key, node, rewrites := false, symbols := #[], size := 1 }
  modify fun state => { state with lemmas := state.lemmas.push new }
  return new

/-- The proved lemmas that speak of nothing but the symbols `present`. -/
def provedLemmas (present : Array Name) : SearchM (Array Lemma) := do
  let state ← get
  let env ← getEnv
  return state.proved.map (state.lemmas[·]!)
    |>.filter fun one => one.isGeneral &&
      one.symbols.all fun name => present.contains name || env.isConstructor name

end Sidelemma.Search
