import Sidelemma.Discover.Terms

/-!
Guessing the lemma that a stuck goal needs, in the manner of Zeno and HipSpec. Every guess has
passed its tests; none is believed until it is proved.
-/
open Lean Meta

namespace Sidelemma.Search
open Test

structure Explorer where
  tester : Tester
  results : Results
  tables : IO.Ref (Std.HashMap (Array Expr × Nat) (Option Table))
  /-- What each pattern was found to equal, if anything. -/
  equations : IO.Ref (Std.HashMap (Expr × Nat) (Option Expr))

def Explorer.new : MetaM Explorer :=
  return {
    tester := ← Tester.new, results := ← IO.mkRef {}, tables := ← IO.mkRef {},
    equations := ← IO.mkRef {} }

/-- The search's parameters that a conjecture needs. -/
def parametersOf (statement : Expr) : MetaM (Array Expr) := do
  let mut used ← variablesOf #[statement]
  -- Laws such as `LawfulBEq α` are not mentioned, but may be what makes it true.
  for decl in ← hypotheses do
    let about := (collectFVars {} decl.type).fvarIds
    if (← isClass? decl.type).isSome && !about.isEmpty && about.all (used.contains <| .fvar ·) then
      used ← variablesOf (used.push decl.toExpr)
  return used

def closeOverParameters (statement : Expr) : MetaM Expr := do
  mkForallFVars (← parametersOf statement) statement

private def holdsOften (tester : Tester) (statement : Expr) (trials atLeast : Nat) :
    MetaM Bool := do
  let .plausible passed ← tester.judge (← closeOverParameters statement) trials | return false
  return passed ≥ atLeast

/-- A term with some of its subterms cut out. -/
private inductive Cut where
  | hole (original : Expr)
  | node (symbol : Symbol) (children : Array Cut)
  deriving Inhabited

private partial def Cut.size : Cut → Nat
  | .hole _ => 0
  | .node _ children => children.foldl (· + ·.size) 1

private partial def Cut.holes : Cut → Array Expr
  | .hole original => #[original]
  | .node _ children => children.flatMap (·.holes)

private partial def Cut.symbols : Cut → Array Symbol
  | .hole _ => #[]
  | .node symbol children => #[symbol] ++ children.flatMap (·.symbols)

/-- Folds over the pattern; `numbers` says which variable stands in each hole, from the left. -/
private partial def Cut.fold [Monad m] [Inhabited (m α)] (leaf : Nat → m α)
    (branch : Symbol → Array α → m α) (numbers : Array Nat) : Cut → m α
  | .hole _ => leaf numbers[0]!
  | .node symbol children => do
    let mut (rest, parts) := (numbers, #[])
    for child in children do
      parts := parts.push (← child.fold leaf branch rest)
      rest := rest.extract child.holes.size
    branch symbol parts

private partial def cutsOf (term : Expr) (room : Nat) : MetaM (Array Cut) := do
  let mut cuts := #[Cut.hole term]
  if room == 0 then return cuts
  let some (symbol, arguments) ← symbolOf? term | return cuts
  let mut partial_ : Array (Array Cut) := #[#[]]
  for argument in arguments do
    let options ← cutsOf argument (room - 1)
    partial_ := partial_.flatMap fun chosen => options.filterMap fun option =>
      if chosen.foldl (· + ·.size) option.size < room then some (chosen.push option) else none
  return cuts ++ partial_.map (.node symbol)

private def isInstanceOf (general specific : Expr) (count : Nat) : Bool :=
  let rec go : Expr → Expr → StateT (Array (Option Expr)) Option Unit
    | .bvar i, term => do
      match (← get)[i]! with
      | some bound => guard (bound == term)
      | none => modify (·.set! i term)
    | .app f x, .app g y => do go f g; go x y
    | a, b => guard (a == b)
  (go general specific (Array.replicate count none)).isSome

/-- Some call in it could be computed a step further, so `simp` would never leave it as it is. -/
private def isReducible (symbols : Array Symbol) (term : Expr) : MetaM Bool := do
  let env ← getEnv
  symbols.anyM fun symbol => do
    let positions ← matchedPositions symbol.name
    return !positions.isEmpty && Option.isSome (term.find? fun part =>
      part.isAppOf symbol.name && positions.all fun i =>
        part.getAppArgs[i]?.any fun argument =>
          argument.nat?.isSome || argument.getAppFn.constName?.any env.isConstructor)

/-- The table for a pattern's variables, and the pattern's own column in it. -/
private def tabulate? (explorer : Explorer) (vocabulary : Array Symbol) (cut : Cut)
    (numbers : Array Nat) (types : Array Expr) (depth : Nat) :
    MetaM (Option (Table × Column)) := do
  let symbols :=
    cut.symbols.foldl (fun all symbol => if all.contains symbol then all else all.push symbol)
      vocabulary
  let key := (types ++ symbols.map (·.term), depth)
  unless (← explorer.tables.get).contains key do
    let table ← Table.build? explorer.tester explorer.results symbols types depth
    explorer.tables.modify (·.insert key table)
  let some (some table) := (← explorer.tables.get)[key]? | return none
  let evaluate : OptionT BaseIO Column := cut.fold (pure table.variables[·]!)
    (fun symbol parts => table.call explorer.tester explorer.results (symbols.idxOf symbol) parts)
    numbers
  return (← evaluate.run).map (table, ·)

/-- Terms that equal the pattern on every test, best first. -/
private def equalTerms (explorer : Explorer) (table : Table) (cut : Cut) (column : Column)
    (left : Expr) : MetaM (Array Expr) := do
  let .node head children := cut | return #[]
  let (symbols, count) := (table.symbols, table.variables.size)
  let members := (← table.find explorer.tester explorer.results head.output column).map fun entry =>
    (entry.term, entry.size)
  let env ← getEnv
  let isFlat := children.all (· matches .hole _)
  let headAccumulates ← accumulates head.name
  let accumulators ← symbols.filterM (accumulates ·.name)
  -- A longer side is still simpler if the function has moved inwards, onto the variables.
  let distributes (right : Expr) := Option.isNone <| right.find? fun part =>
    part.isAppOf head.name &&
      part.getAppArgs.any fun argument => argument.isApp && argument.hasLooseBVars
  let usable := members.filter fun (right, size) =>
    let isPermutation := isInstanceOf left right count && isInstanceOf right left count
    let loops := !isPermutation && (right.find? (isInstanceOf left · count)).isSome
    let bringsAccumulator := accumulators.any fun symbol =>
      right.getUsedConstants.contains symbol.name && !cut.symbols.contains symbol
    right != left && !(isPermutation && !cut.symbols.all (· == head)) && !loops &&
      !bringsAccumulator &&
      (size ≤ cut.size || (headAccumulates || !isFlat && size ≤ cut.size + 2) && distributes right)
  let normal ← usable.filterM fun (right, _) => notM (isReducible symbols right)
  -- `count x (insert y xs) = count x (y :: xs)` is worth having: it gets rid of a function.
  let folded := usable.filter fun (right, size) =>
    size ≤ cut.size && right.isAppOf head.name && cut.symbols.any fun symbol =>
      (writtenValue? env symbol.name).isSome && !right.getUsedConstants.contains symbol.name
  return (normal ++ folded).map (·.1) |>.take 3

private def quantify (types : Array Expr) (body : Array Expr → MetaM Expr) : MetaM Expr :=
  withLocalDeclsDND (types.map ((`x, ·))) fun xs => do
    let claim ← body xs
    -- Binders in the order of first use, as a person would write them.
    mkForallFVars ((collectFVars {} claim).fvarIds.map Expr.fvar |>.filter xs.contains) claim

private def elementsOf (list : Value) : List UInt64 :=
  (list.list?.getD #[]).toList.map (·.hash?.getD 0)

/-- What the elements of a list are, as in `z ∈ insert x xs ↔ z = x ∨ z ∈ xs`. -/
private def membership? (table : Table) (cut : Cut) (column : Column) (types : Array Expr)
    (left : Expr) : MetaM (Option Expr) := do
  let .node head _ := cut | return none
  let some element := head.output.app1? ``List | return none
  -- The law of a call on another list-valued call follows from the laws of the two.
  if (cut.symbols.extract 1).any (·.output == head.output) then return none
  let wanted := column.map (elementsOf ·.1)
  let singles := (table.entries.getD element #[]).filter (·.term.isBVar)
    |>.map fun e => (e.term, true, e.column.map ([·.2]))
  let lists := (table.entries.getD head.output #[]).filter
      (fun e => e.size < cut.size && e.term.hasLooseBVars)
    |>.map fun e => (e.term, false, e.column.map (elementsOf ·.1))
  let within (small large : Array (List UInt64)) :=
    (small.zip large).all fun (xs, ys) => xs.all ys.contains
  let (sources, covered) := (singles ++ lists).foldl (init := (#[], wanted.map fun _ => []))
    fun (sources, covered) (term, isSingle, elements) =>
      if within elements wanted && !within elements covered then
        (sources.push (term, isSingle), covered.zipWith (· ++ ·) elements)
      else (sources, covered)
  if sources.isEmpty || !within wanted covered then return none
  some <$> quantify (types.push element) fun xs => do
    let cases ← sources.mapM fun (term, isSingle) =>
      if isSingle then mkEq xs.back! (term.instantiate xs)
      else mkAppM ``Membership.mem #[term.instantiate xs, xs.back!]
    return mkIff (← mkAppM ``Membership.mem #[left.instantiate xs, xs.back!])
      (cases.pop.foldr mkOr cases.back!)

/-- One use of the equation `left = right` turns `a` into `b`. -/
private partial def differsBy (left right a b : Expr) : Bool :=
  isInstanceOf (.app left right) (.app a b) 6 || match a, b with
    | .app f x, .app g y => f == g && differsBy left right x y || x == y && differsBy left right f g
    | _, _ => false

private def onlyPermutes (statement : Expr) : Bool :=
  statement.getForallBody.eq?.any fun (_, a, b) => isInstanceOf a b 6 && isInstanceOf b a 6

private def equationFor? (explorer : Explorer) (vocabulary : Array Symbol) (cut : Cut)
    (originals : Array Expr) (indices : Array Nat) (depth : Nat) : MetaM (Option Expr) := do
  -- Variables are numbered by type, so that patterns with the same types share a table.
  let unsorted ← originals.mapM fun term => do instantiateMVars (← inferType term)
  let order := (Array.range originals.size).insertionSort (unsorted[·]!.hash < unsorted[·]!.hash)
  let (types, numbers) := (order.map (unsorted[·]!), indices.map order.idxOf)
  let left :=
    Id.run (cut.fold (pure <| .bvar ·) (fun symbol parts => pure (symbol.term.beta parts)) numbers)
  if let some known := (← explorer.equations.get).getD (left, 1) none then return known
  if let some known := (← explorer.equations.get).get? (left, depth) then return known
  if ← isReducible cut.symbols left then return none
  let known := (← explorer.equations.get).values.filterMap (·.map (·.getForallBody))
  let env ← getEnv
  -- A function that runs `code ++ rest` goes on with `rest`, from a state that takes more to say.
  let goesOn := match cut.symbols.toList with
    | first :: second :: _ :: _ => isUsersOwn env first.name && second.name == ``HAppend.hAppend
    | _ => false
  let some (table, column) ←
      tabulate? explorer vocabulary cut numbers types (if goesOn then 2 else depth)
    | return none
  -- `length xs + length ys = length (xs ++ ys)` would undo the lemma that is usually needed.
  let gathers (right : Expr) := match cut with
    | .node _ children => children.size > 1 && children.all fun
      | .node inner _ => right.isAppOf inner.name
      | _ => false
    | _ => false
  let equations ←
    ((← equalTerms explorer table cut column left).filter (!gathers ·)).mapM fun right =>
    quantify types fun xs => mkEq (left.instantiate xs) (right.instantiate xs)
  let members := (← membership? table cut column types left).toArray
  let ordered := equations.filter (!onlyPermutes ·) ++ members ++ equations.filter onlyPermutes
  let found ← ordered.findSomeM? fun statement => do
    let isSpecialCase := known.any fun general => (statement.getForallBody.eq?.bind fun (_, a, b) =>
      general.eq?.map fun (_, l, r) => differsBy l r a b).getD false
    let holds ← pure !isSpecialCase <&&> holdsOften explorer.tester statement 120 30
    return if holds then some statement else none
  explorer.equations.modify (·.insert (left, depth) found)
  return found

/-- The usual laws of a relation that is computed by a function, as far as they pass their tests. -/
def Explorer.laws (explorer : Explorer) (relation : Symbol) : MetaM (Array (String × Expr)) := do
  let (#[type, other], true) := (relation.inputs, relation.output.isConstOf ``Bool) | return #[]
  if type != other then return #[]
  let says (value : Bool) (x y : Expr) := mkEq (relation.term.beta #[x, y]) (toExpr value)
  let passing (laws : List (String × Nat × (Array Expr → MetaM Expr))) :=
    laws.toArray.filterMapM fun (name, count, law) => do
      let statement ← quantify (.replicate count type) law
      return if ← holdsOften explorer.tester statement 150 10 then some (name, statement) else none
  let equality ←
    passing [("iff", 2, fun x => return mkIff (← says true x[0]! x[1]!) (← mkEq x[0]! x[1]!))]
  unless equality.isEmpty do return equality
  passing [
    ("refl", 1, fun x => says true x[0]! x[0]!),
    ("irrefl", 1, fun x => says false x[0]! x[0]!),
    ("total", 2, fun x => do mkArrow (← says false x[0]! x[1]!) (← says true x[1]! x[0]!)),
    ("asymm", 2, fun x => do mkArrow (← says true x[0]! x[1]!) (← says false x[1]! x[0]!)),
    ("trans", 3, fun x => do
      mkArrowN #[← says true x[0]! x[1]!, ← says true x[1]! x[2]!] (← says true x[0]! x[2]!))]

/--
Equations that would rewrite some call in `terms`, the most general for each; more `depth` finds
longer ones.
-/
def Explorer.rewrites (explorer : Explorer) (vocabulary : Array Symbol) (terms : Array Expr)
    (depth : Nat) : MetaM (Array Expr) := do
  let env ← getEnv
  let isOwnFunction (symbol : Symbol) :=
    isUsersOwn env symbol.name && (writtenValue? env symbol.name).isSome && !symbol.inputs.isEmpty
  let mut conjectures := #[]
  -- Left-hand sides that will be rewritten away, so that no pattern need contain them.
  let mut settled : Array Expr := #[]
  let calls := (← allSubterms terms).take 60
  for call in calls.insertionSort (·.approxDepth < ·.approxDepth) do
    let cuts := (← cutsOf call (2 + depth)).filter fun
      | cut@(.node head _) => !env.isConstructor head.name && (isOwnFunction head ||
          cut.symbols.any isOwnFunction &&
            ![``HAdd.hAdd, ``HMul.hMul, ``or, ``and].contains head.name)
      | _ => false
    for cut in cuts.insertionSort (·.size < ·.size) do
      let (holes, distinct) := (cut.holes, cut.holes.toList.eraseDups.toArray)
      let variants := [(holes, Array.range holes.size)] ++
        if distinct.size < holes.size then [(distinct, holes.map distinct.idxOf)] else []
      for (originals, indices) in variants do
        if originals.size > 2 + depth + (if cut.size == 1 then
          1 else 0) || originals.isEmpty then continue
        let shape :=
          Id.run (cut.fold (pure <| .bvar ·) (fun symbol parts => pure (symbol.term.beta parts))
            indices)
        if settled.any fun left => (shape.find? (isInstanceOf left · 6)).isSome then continue
        let some found ← equationFor? explorer vocabulary cut originals indices depth | continue
        let isAboutMembers := found.getForallBody.iff?.isSome
        if isAboutMembers && !terms.any (·.getUsedConstants.contains ``Membership.mem) then continue
        unless conjectures.contains found do conjectures := conjectures.push found
        -- Commutativity says little about the special cases, which may have plainer forms.
        if found.getForallBody.isEq && !onlyPermutes found then settled := settled.push shape
  return conjectures

end Sidelemma.Search
