import Sidelemma.Discover.Conjecture
import Sidelemma.Discover.Loops.Loop
import Sidelemma.Discover.Naming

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
  isAboutMembers : Bool
  /-- Each kind of lemma is wanted, and not only those in the goal's own words. -/
  isThorough : Bool

def lastWord (name : Name) : String :=
  ((privateToUserName name).getString!.replace "'" "").decapitalize

/-- `conclusion` from as few of `premises` as tests allow, for all values of `variables`. -/
private def tested? (tester : Tester) (variables premises : Array Expr) (conclusion : Expr) :
    MetaM (Option Expr) := do
  let state (premises : Array Expr) (conclusion := conclusion) := do
    let body ← mkArrowN premises conclusion
    mkForallFVars (variables.filter (·.occurs body)) body
  let holds (premises : Array Expr) (trials : Nat) : MetaM Bool := do
    -- A value drawn by itself is seldom a member, so a `∀` inside is kept there, to go over each.
    let whole ← state premises (mkAnd conclusion (mkConst ``True))
    let .plausible passed ← tester.judge (← closeOverParameters whole) trials | return false
    return 10 * passed ≥ trials
  unless ← holds premises 80 do return none
  let needed ← premises.foldlM (init := premises) fun kept premise =>
    return if ← holds (kept.erase premise) 250 then kept.erase premise else kept
  if ← holds needed 300 then state needed else return none

/-- The value as a list: itself, or by the user's function from its type to lists. -/
private def asList? (topics : Topics) (value : Expr) : MetaM (Option Expr) := do
  let type ← inferType value
  if type.isAppOf ``List then return value
  if type.isAppOf ``Array then return ← mkAppM ``Array.toList #[value]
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
  if lists.isEmpty || lists.contains list then return #[]
  let joined ← lists.pop.foldrM (fun a b => mkAppM ``HAppend.hAppend #[a, b]) lists.back!
  let all ← singles.foldrM (fun x rest => mkAppM ``List.cons #[x, rest]) joined
  let (size, sizes) := (← lengthOf list, ← lists.mapM lengthOf)
  let given := (sizes.extract 1).foldl mkNatAdd sizes[0]!
  let most := if singles.isEmpty then given else mkNatAdd given (mkNatLit singles.size)
  withLocalDeclD `z element fun z => do
    let member (list : Expr) := mkAppM ``Membership.mem #[list, z]
    let (inside, sources) := (← member list, (← singles.mapM (mkEq z)) ++ (← lists.mapM member))
    let anyOf (claims : Array Expr) := claims.pop.foldr mkOr claims.back!
    let first (options : List (String × Expr)) := options.eraseDups.findSomeM? fun (name, claim) =>
      return (← tested? tester (xs.push z) #[] claim).map ({ name, statement := · : Property })
    let speaksOf (names : List Name) := topics.isThorough || topics.constants.any names.contains
    let mut found := #[]
    if speaksOf [``List.Perm, ``List.isPerm, ``List.count] then
      let options ← [all, joined].mapM (mkAppM ``List.Perm #[list, ·])
      found := found ++ (← first (options.map (s!"{word}_perm", ·))).toArray
      -- For a reader, that says the rest.
      if topics.isThorough && !found.isEmpty then return found
    let isFromArguments ← mkForallFVars #[z] (← mkArrow inside (anyOf sources))
    if topics.isAboutMembers && (← tested? tester xs #[] isFromArguments).isSome then
      let fromLists := anyOf (sources.extract singles.size)
      found := found ++ (← first [(s!"mem_{word}", mkIff inside (anyOf sources)),
        (s!"mem_{word}", mkIff inside fromLists),
        (s!"mem_of_mem_{word}", ← mkArrow inside fromLists)]).toArray
    if speaksOf [``List.length] then
      found := found ++ (← first [(s!"length_{word}", ← mkEq size most),
        (s!"length_{word}", ← mkEq size given),
        (s!"length_{word}", ← mkEq size (mkNatAdd given (mkNatLit 1))),
        (s!"length_{word}_le", ← mkLE size most)]).toArray
    return found

/-- A number is at least one of the arguments, or at most the length of one. -/
private def bounds (tester : Tester) (topics : Topics) (word : String) (xs : Array Expr)
    (call : Expr) : MetaM (Array Property) := do
  let type ← inferType call
  unless topics.isThorough && [``Nat, ``Int].any type.isConstOf do return #[]
  let options ← xs.reverse.filterMapM fun x => do
    if (← inferType x) == type then return some (s!"le_{word}", ← mkLE x call)
    unless type.isConstOf ``Nat && (← elementType? x).isSome do return none
    return some (s!"{word}_le_length", ← mkLE call (← lengthOf x))
  Option.toArray <$> options.findSomeM? fun (name, claim) =>
    return (← tested? tester xs #[] claim).map ({ name, statement := · })

/-- A helper that rebuilds a value, as a rebalancing does, may change nothing that can be seen. -/
private def unchanged (tester : Tester) (topics : Topics) (word : String) (xs : Array Expr)
    (call : Expr) : MetaM (Array Property) := do
  let (env, type) := (← getEnv, ← inferType call)
  if isRecursive env call.getAppFn.constName! then return #[]
  let inputs ← xs.mapM inferType
  let built := topics.vocabulary.filter fun symbol =>
    env.isConstructor symbol.name && symbol.inputs == inputs && symbol.output == type
  let plain := built.map (·.term.beta xs) ++ (xs.zip inputs).filterMap fun (x, own) =>
    if own == type then some x else none
  let views := topics.vocabulary.filter fun symbol =>
    symbol.inputs == #[type] && symbol.output != type && isOwnRecursive env symbol.name
  views.filterMapM fun view => plain.findSomeM? fun value => do
    let claim ← mkEq (view.term.beta #[call]) (view.term.beta #[value])
    let name := s!"{lastWord view.name}_{word}"
    return (← tested? tester xs #[] claim).map ({ name, statement := · })

/-- A function that gives up when its first number runs out gives the same answer with more. -/
private def withMoreFuel (tester : Tester) (name : Name) : MetaM (Option Property) := do
  let info ← getConstInfo name
  unless info.levelParams.isEmpty do return none
  forallTelescope info.type fun xs result => do
    let some answer := result.app1? ``Option | return none
    let some fuel ← ((← matchedPositions name).map (xs[·]!)).findM? fun x =>
        return (← inferType x).isConstOf ``Nat
      | return none
    withLocalDeclsDND #[(`m, mkConst ``Nat), (`r, answer)] fun ys => do
      let gives ← mkEq (mkAppN (mkConst name) xs) (← mkAppM ``some #[ys[1]!])
      let more := ys[0]!
      let found? ←
        tested? tester (xs ++ ys) #[gives, ← mkLE fuel more] (gives.replaceFVar fuel more)
      return found?.map ({ name := s!"{lastWord name}_mono", statement := · })

/-- `p x` for `p x = true`. -/
private def atomOf (claim : Expr) : Expr :=
  if claim.isEq && claim.appArg!.isConstOf ``true then claim.appFn!.appArg! else claim

/-- The goal's predicates on values of `type`, as functions. -/
private def predicatesOn (topics : Topics) (type : Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  let found ← topics.claims.filterMapM fun claim => do
    let (.const head _, .app _ last) := ((atomOf claim).getAppFn, atomOf claim) | return none
    unless isUsersOwn env head || [``List.Pairwise, ``List.Nodup].contains head do return none
    let isSubject (part : Expr) := return (← instantiateMVars (← inferType part)) == type
    let some subject ← (#[last] ++ last.getAppArgs.reverse.take 1).findM? isSubject | return none
    withLocalDeclD `x type fun x => some <$> mkLambdaFVars #[x] (replaced claim subject x)
  let isOfNumbers := (type.app1? ``List).any fun element => [``Nat, ``Int].any element.isConstOf
  unless topics.isThorough && isOfNumbers && found.isEmpty do return found.toList.eraseDups.toArray
  let order ← withLocalDeclsDND #[(`a, type.appArg!), (`b, type.appArg!)] fun xs => do
    mkLambdaFVars xs (← mkLE xs[0]! xs[1]!)
  withLocalDeclD `x type fun x =>
    return #[← mkLambdaFVars #[x] (← mkAppM ``List.Pairwise #[order, x])]

/-- The predicate with a variable for each of its arguments that speaks of the goal's data. -/
private partial def withOpenParameters (predicate : Expr)
    (continue_ : Array Expr → Expr → MetaM α) (opened : Array Expr := #[]) : MetaM α := do
  let some argument ← (atomOf predicate.bindingBody!).getAppArgs.findM? fun argument =>
      pure (!argument.hasLooseBVars && !opened.contains argument) <&&>
        notM (mentionsOnlyParameters argument)
    | continue_ opened predicate
  let type ← inferType argument
  withFreshLocal (if type.isForall then `p else .anonymous) type fun p =>
    withOpenParameters (replaced predicate argument p) continue_ (opened.push p)

private def wordFor (predicate : Expr) : String :=
  lastWord (atomOf predicate.bindingBody!).getAppFn.constName!

/-- If the arguments have the predicate, so has the result. -/
private def preserved (tester : Tester) (topics : Topics) (word : String) (xs : Array Expr)
    (call : Expr) : MetaM (Array Property) := do
  let type ← inferType call
  let (alike, others) := (xs.zip (← xs.mapM inferType)).partition (·.2 == type)
  (← predicatesOn topics type).filterMapM fun predicate =>
    withOpenParameters predicate fun parameters predicate => do
      let from_ (more : Array Expr) := tested? tester (parameters ++ xs)
        (more ++ alike.map (predicate.beta #[·.1])) (predicate.beta #[call])
      -- A new element has the predicate's own parameter, or is on the right side of its bound.
      let ofElements ← others.flatMapM fun (x, own) => parameters.filterMapM fun p => do
        let kind ← inferType p
        if kind.isForall then return if kind.bindingDomain! == own then some (p.app x) else none
        if kind != own then return none
        (← [mkLE p x, mkLT p x, mkLE x p, mkLT x p].filterMapM observing?).findM? fun bound =>
          Option.isSome <$> from_ #[bound]
      return (← from_ ofElements).map ({ name := s!"{wordFor predicate}_{word}", statement := · })

/-- A predicate that takes a predicate says that of each member of the list, as `Tree.All` does. -/
private def byMembers (tester : Tester) (topics : Topics) : MetaM (Array Property) := do
  let types := (topics.vocabulary.flatMap (·.inputs)).toList.eraseDups.toArray
  (← types.flatMapM (predicatesOn topics)).filterMapM fun predicate =>
    withOpenParameters predicate fun parameters predicate =>
    withLocalDeclD `t predicate.bindingDomain! fun t => do
      let (#[p], some list) := (parameters, ← asList? topics t) | return none
      let some element ← elementType? list | return none
      unless (← inferType p) == (← mkArrow element (.sort 0)) do return none
      let each ← withLocalDeclD `a element fun x => do
        mkForallFVars #[x] (← mkArrow (← mkAppM ``Membership.mem #[list, x]) (p.app x))
      return (← tested? tester #[p, t] #[] (mkIff (predicate.beta #[t]) each)).map
        ({ name := s!"{wordFor predicate}_iff", statement := · })

/-- A function that walks along an index computes what the goal says of a part of the input. -/
private def ofParts (tester : Tester) (topics : Topics) (call : Expr) :
    MetaM (Option Property) := do
  let (name, type) := (call.getAppFn.constName!, ← inferType call)
  let #[position] ← changingPositions name | return none
  unless (← inferType (call.getArg! position)).isConstOf ``Nat do return none
  let inputs ← call.getAppArgs.filterM (Option.isSome <$> elementType? ·)
  let wholes ← (← allSubterms topics.claims).filterM fun term =>
    return !term.getUsedConstants.contains name && (← inferType term) == type
  withVariablesAt call #[position] fun state general => inputs.findSomeM? fun input => do
    let index := state[0]!
    let restrictions ← #[``List.take, ``List.drop].flatMapM (Restriction.by · input index)
    ((restrictions.flatMap (wholes.map ·.apply)).filter index.occurs).findSomeM? fun part => do
      let claim ← mkArrow (← mkLE index (← lengthOf input)) (← onLists (← mkEq general part))
      let variables ← (← variablesOf #[claim]).filterM (notM <| mentionsOnlyParameters ·)
      return (← tested? tester variables #[] claim).map
        ({ name := s!"{lastWord name}_eq", statement := · })

/-- What the goal says of a call that starts from a constant, such as a carry, from any start. -/
private def fromAnyStart (tester : Tester) (stated : Array Expr) (call : Expr) :
    MetaM (Array Property) := do
  let name := call.getAppFn.constName!
  let #[position] := (← changingPositions name).filter fun i => !(call.getArg! i).hasFVar
    | return #[]
  let premises :=
    ((stated.extract 1).flatMap conjunctsOf).filter fun fact => !fact.isTrue && !call.occurs fact
  withVariablesAt call #[position] fun state general =>
    ((conjunctsOf stated[0]!).filter call.occurs).filterMapM fun part => do
      let claim := replaced part call general
      let joined ← [``HAdd.hAdd, ``HAppend.hAppend].filterMapM fun join => observing? do
        guard (claim.isEq && !general.occurs claim.appArg!)
        return claim.appFn!.app (← mkAppM join #[claim.appArg!, state[0]!])
      let variables ← (← variablesOf (premises.push claim)).filterM fun x =>
        notM (mentionsOnlyParameters x) <&&> notM (isProof x)
      (claim :: joined).findSomeM? fun claim => do
        let found? ← tested? tester variables premises claim
        let name ← nameAfter (lastWord name) claim
        return found?.map ({ name, statement := · })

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

/-- The properties of the user's functions that `terms` lead to, each after those that it needs. -/
def propertiesOf (tester : Tester) (vocabulary : Array Symbol) (terms : Array Expr)
    (isThorough := false) : MetaM (Array Property) := do
  let (env, outer) := (← getEnv, ← getLCtx)
  let stated ← (← terms.filterM isProp).mapM (spelledOut ·)
  let constants := (stated.flatMap (·.getUsedConstants)).toList.eraseDups.toArray
  let predicates ← (constants.filter (isOpen env)).filterM (isInductivePredicate ·)
  let rules ← predicates.flatMapM fun name => do
    let rules ← (← getConstInfoInduct name).ctors.toArray.mapM getConstInfo
    return (rules.filter (·.levelParams.isEmpty)).map (·.type)
  let calls := (← allSubterms stated).filter (·.getAppFn.constName?.any (isOwnRecursive env))
  withClaims (stated ++ rules).toList fun claims => do
    let isAboutMembers := isThorough || claims.any (·.getAppFn.constName?.any (isOpen env)) ||
      constants.any [``Membership.mem, ``List.Pairwise, ``List.Nodup, ``List.all].contains
    let topics : Topics := { vocabulary, claims, constants, isAboutMembers, isThorough }
    let isHelper (name : Name) := isOwnRecursive env name || isThorough && isOpen env name
    let rebuilding ← vocabulary.filterM fun symbol => pure (isOpen env symbol.name) <&&>
      isUnfoldable symbol.name <&&>
      return (← inductiveOf? symbol.output).any fun info => info.isRec && isOpen env info.name
    let kept ← rebuilding.reverse.flatMapM fun symbol =>
      withLocalDeclsDND (symbol.inputs.map (`x, ·)) fun xs =>
        unchanged tester topics (lastWord symbol.name) xs (symbol.term.beta xs)
    let each ← (vocabulary.filter (isHelper ·.name)).reverse.flatMapM fun symbol =>
      withLocalDeclsDND (symbol.inputs.map (`x, ·)) fun xs =>
        #[contents, preserved, bounds].flatMapM
          (· tester topics (lastWord symbol.name) xs (symbol.term.beta xs))
    let fuelled ← (constants.filter (isOwnRecursive env)).filterMapM (withMoreFuel tester)
    let all := kept ++ fuelled ++ (← predicates.filterMapM (byRemainder tester)) ++
      (← byMembers tester topics) ++
      (← (if isThorough then calls.flatMapM (fromAnyStart tester stated) else pure #[])) ++ each ++
      (← calls.filterMapM (ofParts tester topics))
    return all.filter (!·.statement.hasAnyFVar (!outer.contains ·))

end Sidelemma.Search
