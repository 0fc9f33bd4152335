import Sidelemma.Discover.Conjecture
import Sidelemma.Discover.Loops.Loop

/-!
The lemmas that people write about a function: what its result contains, how long it is, and which
predicates it keeps true. Each has passed its tests, with no hypothesis that they show needless.
-/
open Lean Meta

namespace Sidelemma.Search
open Test

structure Property where
  name : String
  statement : Expr

/-- What a goal has that a lemma about one of its functions could speak of. -/
structure Topics where
  vocabulary : Array Symbol
  /-- The goal's claims with its specifications spelled out, and the premises of its predicates. -/
  claims : Array Expr
  constants : Array Name

private def lastWord (name : Name) : String :=
  ((privateToUserName name).getString!.replace "'" "").decapitalize

/-- `conclusion` from as few of `premises` as tests allow, for all values of `variables`. -/
private def tested? (tester : Tester) (variables premises : Array Expr) (conclusion : Expr) :
    MetaM (Option Expr) := do
  let state (premises : Array Expr) := do
    let body ← mkArrowN premises conclusion
    mkForallFVars (variables.filter (·.occurs body)) body
  let holds (premises : Array Expr) (trials : Nat) : MetaM Bool := do
    let .plausible passed ← tester.judge (← closeOverParameters (← state premises)) trials | return false
    return 10 * passed ≥ trials
  unless ← holds premises 80 do return none
  let needed ← premises.foldlM (init := premises) fun kept premise =>
    return if ← holds (kept.erase premise) 250 then kept.erase premise else kept
  if ← holds needed 300 then state needed else return none

/-- The value as a list: itself, or by the user's function from its type to lists. -/
private def asList? (topics : Topics) (value : Expr) : MetaM (Option Expr) := do
  let type ← inferType value
  if type.isAppOf ``List then return value
  let env ← getEnv
  let view? := topics.vocabulary.find? fun symbol =>
    symbol.inputs == #[type] && symbol.output.isAppOf ``List && isUsersOwn env symbol.name
  return view?.map (·.term.beta #[value])

/-- The members, the length and the order of a result, from those of the arguments. -/
private def contents (tester : Tester) (topics : Topics) (word : String) (xs : Array Expr)
    (call : Expr) : MetaM (Array Property) := do
  let some list ← asList? topics call | return #[]
  let (type, some element) := (← inferType list, ← elementType? list) | return #[]
  let singles ← xs.filterM fun x => return (← inferType x) == element
  let lists ← (← xs.filterMapM (asList? topics)).filterM fun x => return (← inferType x) == type
  if lists.isEmpty || list.getAppArgs.any (·.isFVar) && lists.contains list then return #[]
  let joined ← lists.pop.foldrM (fun a b => mkAppM ``HAppend.hAppend #[a, b]) lists.back!
  let all ← singles.foldrM (fun x rest => mkAppM ``List.cons #[x, rest]) joined
  withLocalDeclD `z element fun z => do
    let member (list : Expr) := mkAppM ``Membership.mem #[list, z]
    let sources := (← singles.mapM (mkEq z)) ++ (← lists.mapM member)
    let anyOf (claims : Array Expr) := claims.pop.foldr mkOr claims.back!
    let (inside, size) := (← member list, ← lengthOf list)
    let total (count : Nat) := do
      let sum ← (lists.extract 1).foldlM (fun sum one => mkNatAdd sum <$> lengthOf one) (← lengthOf lists[0]!)
      return if count == 0 then sum else mkNatAdd sum (mkNatLit count)
    let given := sources.extract singles.size
    let families := #[
      (topics.constants.any [``List.Perm, ``List.isPerm, ``List.count].contains,
        #[(s!"{word}_perm", ← mkAppM ``List.Perm #[list, all]), (s!"{word}_perm", ← mkAppM ``List.Perm #[list, joined])]),
      (true, #[(s!"mem_{word}", mkIff inside (anyOf sources)), (s!"mem_{word}", mkIff inside (anyOf given)),
        (s!"mem_of_mem_{word}", ← mkArrow inside (anyOf given))]),
      (topics.constants.contains ``List.length,
        #[(s!"length_{word}", ← mkEq size (← total singles.size)), (s!"length_{word}", ← mkEq size (← total 0)),
          (s!"length_{word}_le", ← mkLE size (← total singles.size))])]
    (families.filter (·.1)).filterMapM fun (_, options) =>
      options.toList.eraseDups.findSomeM? fun (name, claim) =>
        return (← tested? tester (xs.push z) #[] claim).map ({ name, statement := · })

/-- The goal's predicates on values of `type`, as functions. Their own parameters stay open. -/
private def predicatesOn (topics : Topics) (type : Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  let found ← topics.claims.filterMapM fun claim => do
    let atom := (claim.eq?.bind fun (_, left, right) => if right.isConstOf ``true then some left else none).getD claim
    let .const head _ := atom.getAppFn | return none
    unless atom.isApp && (isUsersOwn env head || [``List.Pairwise, ``List.Nodup].contains head) do return none
    let last := atom.appArg!
    let isSubject (part : Expr) := return (← instantiateMVars (← inferType part)) == type
    let some subject ← (#[last] ++ last.getAppArgs.reverse.take 1).findM? isSubject | return none
    withLocalDeclD `x type fun x =>
      some <$> mkLambdaFVars #[x] (claim.replace fun part => if part == subject then some x else none)
  return found.toList.eraseDups.toArray

/-- The predicate with a variable for each of its arguments that speaks of the goal's data. -/
private partial def withOpenParameters (predicate : Expr) (continue_ : Array Expr → Expr → MetaM α)
    (opened : Array Expr := #[]) : MetaM α := do
  let atom := predicate.bindingBody!
  let atom := if atom.isEq then atom.appFn!.appArg! else atom
  let some argument ← atom.getAppArgs.findM? fun argument =>
      pure (!argument.hasLooseBVars && !opened.contains argument) <&&> notM (mentionsOnlyParameters argument)
    | continue_ opened predicate
  let type ← inferType argument
  withLocalDeclD (← freshNames #[(type, if type.isForall then `p else .anonymous)])[0]! type fun p =>
    withOpenParameters (predicate.replace fun part => if part == argument then some p else none)
      continue_ (opened.push p)

/-- If the arguments have the predicate, so has the result. -/
private def preserved (tester : Tester) (topics : Topics) (word : String) (xs : Array Expr)
    (call : Expr) : MetaM (Array Property) := do
  let type ← inferType call
  (← predicatesOn topics type).filterMapM fun predicate =>
    withOpenParameters predicate fun parameters predicate => do
      let premises ← xs.flatMapM fun x => do
        if (← inferType x) == type then return #[predicate.beta #[x]]
        parameters.filterMapM fun p => do
          let (kind, own) := (← inferType p, ← inferType x)
          if kind.isForall then return if kind.bindingDomain! == own then some (p.app x) else none
          if kind != own then return none
          (← [mkLE p x, mkLT p x, mkLE x p, mkLT x p].filterMapM observing?).findM? fun bound => do
            let others ← xs.filterM fun y => return (← inferType y) == type
            let premises := (others.map (predicate.beta #[·])).push bound
            return (← tested? tester (parameters ++ xs) premises (predicate.beta #[call])).isSome
      let atom := predicate.bindingBody!
      let head := (if atom.isEq then atom.appFn!.appArg! else atom).getAppFn.constName!
      return (← tested? tester (parameters ++ xs) premises (predicate.beta #[call])).map
        ({ name := s!"{lastWord head}_{word}", statement := · })

/-- A predicate that takes a predicate says that of each member of the list, as `Tree.All` does. -/
private def byMembers (tester : Tester) (topics : Topics) : MetaM (Array Property) := do
  let env ← getEnv
  let types := (topics.vocabulary.flatMap (·.inputs)).toList.eraseDups.toArray
  (← types.flatMapM (predicatesOn topics)).filterMapM fun predicate =>
    withOpenParameters predicate fun parameters predicate =>
    withLocalDeclD `t predicate.bindingDomain! fun t => do
      let (#[p], some list) := (parameters, ← asList? topics t) | return none
      let (some element, some head) := (← elementType? list, predicate.bindingBody!.getAppFn.constName?) | return none
      unless isUsersOwn env head && (← inferType p) == (← mkArrow element (.sort 0)) do return none
      let each ← withLocalDeclD `x element fun x => do
        mkForallFVars #[x] (← mkArrow (← mkAppM ``Membership.mem #[list, x]) (p.app x))
      return (← tested? tester #[p, t] #[] (mkIff (predicate.beta #[t]) each)).map
        ({ name := s!"{lastWord head}_iff", statement := · })

/-- A function that walks along an index computes what the goal says of a part of the input. -/
private def ofParts (tester : Tester) (topics : Topics) (call : Expr) : MetaM (Option Property) := do
  let name := call.getAppFn.constName!
  let #[position] ← changingPositions name | return none
  unless (← inferType (call.getArg! position)).isConstOf ``Nat do return none
  let (type, inputs) := (← inferType call, ← call.getAppArgs.filterM fun x => return (← elementType? x).isSome)
  let wholes ← (← topics.claims.foldlM (fun found term => subterms term found) #[]).filterM fun term =>
    return !term.getUsedConstants.contains name && (← inferType term) == type
  withVariablesAt call #[position] fun state general =>
    inputs.findSomeM? fun input => do
      let restrictions ← #[``List.take, ``List.drop].flatMapM (Restriction.by · input state[0]!)
      let parts := (restrictions.flatMap fun restriction => wholes.map restriction.apply).filter state[0]!.occurs
      parts.findSomeM? fun part => do
        let claim ← onLists (← mkEq general part)
        let variables ← (← variablesOf #[claim]).filterM (notM <| mentionsOnlyParameters ·)
        let found? ← tested? tester variables #[] (← mkArrow (← mkLE state[0]! (← lengthOf input)) claim)
        return found?.map ({ name := s!"{lastWord name}_eq", statement := · })

/-- An inductive predicate on numbers may say no more than a remainder does. -/
private def byRemainder (tester : Tester) (predicate : Name) : MetaM (Option Property) := do
  unless (← getConstInfo predicate).type.eqv (← mkArrow (mkConst ``Nat) (.sort 0)) do return none
  withLocalDeclD `n (mkConst ``Nat) fun n =>
    [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)].findSomeM? fun (modulus, rest) => do
      let remainder ← mkEq (← mkAppM ``HMod.hMod #[n, mkNatLit modulus]) (mkNatLit rest)
      return (← tested? tester #[n] #[] (mkIff (.app (mkConst predicate) n) remainder)).map
        ({ name := s!"{lastWord predicate}_iff", statement := · })

/-- Opens every binder, so that the claims under them are seen too. -/
private partial def withClaims (pending : List Expr) (continue_ : Array Expr → MetaM α)
    (found : Array Expr := #[]) : MetaM α := do
  let claim :: rest := pending | continue_ found
  if claim.isForall then
    forallTelescope claim fun binders body => do
      let premises ← (← binders.filterM isProof).mapM (inferType ·)
      withClaims (premises.toList ++ body :: rest) continue_ found
  else
    let (quantified, plain) := (claimsIn claim).partition (·.isForall)
    withClaims (quantified.toList ++ rest) continue_ (found ++ plain)

/-- The properties of the user's recursive functions that these terms lead to. -/
def Explorer.properties (explorer : Explorer) (vocabulary : Array Symbol) (terms : Array Expr) :
    MetaM (Array Property) := do
  let env ← getEnv
  let stated ← (← terms.filterM isProp).mapM (spelledOut ·)
  let constants := stated.flatMap (·.getUsedConstants)
  let predicates ← constants.toList.eraseDups.toArray.filterM fun name =>
    pure (isOpen env name) <&&> isInductivePredicate name
  let rules ← predicates.flatMapM fun name => do
    (← getConstInfoInduct name).ctors.toArray.filterMapM fun rule => do
      let info ← getConstInfo rule
      return if info.levelParams.isEmpty then some info.type else none
  let isOwnRecursive (name : Name) := isOpen env name && (writtenValue? env name).isSome && isRecursive env name
  let outer ← getLCtx
  withClaims (stated ++ rules).toList fun claims => do
    let topics : Topics := { vocabulary, claims, constants }
    let functions := vocabulary.filter (isOwnRecursive ·.name)
    let each ← functions.reverse.flatMapM fun symbol => do
      withLocalDeclsDND (symbol.inputs.map (`x, ·)) fun xs => do
        let (word, call) := (lastWord symbol.name, symbol.term.beta xs)
        return (← contents explorer.tester topics word xs call) ++ (← preserved explorer.tester topics word xs call)
    let calls := (← stated.foldlM (fun found term => subterms term found) #[]).filter (·.getAppFn.constName?.any isOwnRecursive)
    let all := (← predicates.filterMapM (byRemainder explorer.tester)) ++
      (← byMembers explorer.tester topics) ++ each ++ (← calls.filterMapM (ofParts explorer.tester topics))
    return all.filter (!·.statement.hasAnyFVar (!outer.contains ·))

end Sidelemma.Search
