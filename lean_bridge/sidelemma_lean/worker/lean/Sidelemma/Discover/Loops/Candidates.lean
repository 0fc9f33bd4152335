import Sidelemma.Discover.Loops.Loop

/-! Facts that might hold in every round of a loop. Most do not, and running it weeds those out. -/
open Lean Meta

namespace Sidelemma.Search

/-- A loop, and what is to be shown of it. -/
structure LoopProblem where
  loop : Loop
  /-- The part of the consumed list that the loop has been through. -/
  done : Option Expr
  /-- It stands for the loop's result in `specification`. -/
  result : Expr
  specification : Expr

inductive Origin where
  /-- Bounds, and what stays as it was. Any invariant may need some. -/
  | frame
  /-- The loop's own bound, or what is so at its start and stays so. A person would state it. -/
  | limit
  | specification
  | program
  | guess
  deriving BEq, Inhabited

namespace LoopProblem

variable (problem : LoopProblem)

private def isFixed (term : Expr) : Bool :=
  !(problem.loop.state.push problem.result ++ problem.done.toArray).any (·.occurs term)

private def startOf (x : Expr) : Expr := x.replaceFVars problem.loop.state problem.loop.start

private def ofType (type : Expr) (terms : Array Expr) : MetaM (Array Expr) :=
  terms.filterM fun term => return (← instantiateMVars (← inferType term)) == type

private def distinct (terms : Array Expr) : Array Expr :=
  (terms.foldl (init := (#[], ({} : Std.HashSet Expr))) fun (kept, seen) term =>
    if seen.contains term then (kept, seen) else (kept.push term, seen.insert term)).1

/-- The variables of the state that hold what has been computed or counted. -/
private def held : MetaM (Array Expr) :=
  problem.loop.state.filterM fun x => pure (some x != problem.loop.consumed) <&&> notM (isProof x)

/-- Those that may say how far the loop has got. -/
private def indices : MetaM (Array Expr) := do
  let countsDown := problem.loop.helper.isNone && problem.done.isNone
  ofType (mkConst ``Nat) ((← problem.held).extract countsDown.toNat)

/-- How many elements are done, if the specification speaks of places or lengths at all. -/
private def position : MetaM (Array Expr) :=
  let speaks := problem.specification.getUsedConstants.any
    [``List.length, ``Array.size, ``String.length, ``getElem!, ``getElem?, ``List.take].contains
  (problem.done.filter fun _ => speaks).toArray.mapM lengthOf

private def termsInSight : MetaM (Array Expr) :=
  allSubterms (#[problem.specification, problem.loop.next] ++ problem.loop.call.getAppArgs)

/-- The lists and arrays that the loop is given, or looks into. -/
private def inputs : MetaM (Array Expr) := do
  let parts ← problem.termsInSight
  let looked ← IO.mkRef #[]
  for term in #[problem.specification] ++ problem.loop.conditions do
    term.forEachWhere isAccess fun part => looked.modify (·.push (accessed part).1)
  let given := parts.filter (·.isFVar) ++ problem.loop.call.getAppArgs ++ problem.loop.start
  (distinct (given ++ (← looked.get))).filterM fun term =>
    pure (problem.isFixed term && term.hasFVar && !term.hasLooseBVars) <&&>
      return (← elementType? term).isSome

/-- The numbers that do not change and may bound those that do. -/
private def limits : MetaM (Array Expr) := do
  let sides := problem.loop.conditions.flatMap fun test => test.getAppArgs.reverse.take 2
  let variables := (collectFVars {} problem.specification).fvarIds.map Expr.fvar
  let all := problem.loop.start ++ (← (← problem.inputs).mapM lengthOf) ++ sides ++ variables ++
    (← variablesOf #[problem.loop.call])
  (distinct all).filterM fun term => pure (problem.isFixed term) <&&> do
    return [``Nat, ``Int].any (← inferType term).isConstOf

private def sum (a b : Expr) : MetaM Expr :=
  if a.nat? == some 0 then pure b else if b.nat? == some 0 then pure a else mkAdd a b

private def ordersOf (a b : Expr) : MetaM (Array Expr) :=
  return #[← mkLE a b, ← mkLE b a, ← mkLT a b, ← mkLT b a]

/-- Bounds, and sums that stay the same. -/
private def arithmetic : MetaM (Array Expr) := do
  let mut numbers : Array (Expr × Expr) := #[]
  for x in ← problem.held do
    if (← elementType? x).isSome then
      numbers := numbers.push (← lengthOf x, ← lengthOf (problem.startOf x))
    else if [``Nat, ``Int].any (← inferType x).isConstOf then
      numbers := numbers.push (x, problem.startOf x)
  numbers := numbers ++ (← problem.position).map (·, mkNatLit 0)
  let factors := distinct ((← problem.termsInSight).filter (·.nat?.any (1 < ·)))
  let limits ← problem.limits
  let mut found := #[]
  for (x, first) in numbers, place in [0:numbers.size] do
    let type ← inferType x
    for other in ← ofType type (limits ++ (numbers.extract (place + 1)).map (·.1)) do
      found := found ++ (← ordersOf x other).push (← mkEq x other)
    for (y, second) in numbers, otherPlace in [0:numbers.size] do
      if x == y || (← inferType y) != type then continue
      found := found.push (← mkLE x (← mkAdd y (← mkNumeral type 1)))
      if place < otherPlace then
        found := found ++ #[← mkEq (← mkAdd x y) (← sum first second),
          ← mkEq (← sum x second) (← sum y first)]
      for factor in ← ofType type factors do
        let times (n : Expr) := if n.nat? == some 0 then pure n else mkMul factor n
        found := found ++ #[← mkEq (← mkAdd x (← times y)) (← sum first (← times second)),
          ← mkEq (← sum x (← times second)) (← sum (← times y) first)]
  return found

/-- To the part of the input that is done, or with `List.drop` to the part that is not. -/
private def restrictions (function := ``List.take) : MetaM (Array Restriction) := do
  let mut found := #[]
  if let (some rest, some done) := (problem.loop.consumed, problem.done) then
    let part := if function == ``List.take then done else rest
    found ← Restriction.toList (problem.startOf rest) part
  let limits := (← ofType (mkConst ``Nat) (← problem.limits)).filter (·.hasFVar)
  for index in ← problem.indices do
    found := found ++ limits.map (⟨·, index⟩)
    if problem.done.isNone then
      found := found ++ (← (← problem.inputs).flatMapM (Restriction.by function · index))
  return found

/-- The specification, said of each thing that may be the result so far. -/
private def soFar : MetaM (Array Expr) := do
  let values ←
    ofType (← inferType problem.result) (distinct ((← problem.held) ++ problem.loop.exits))
  let said ← (values.filter (!problem.isFixed ·)).mapM fun value =>
    spelledOut (problem.specification.replaceFVar problem.result value)
  let claims := distinct ((said.push problem.specification).flatMap claimsIn)
  return claims.filter (!problem.result.occurs ·)

private def restricted (claims : Array Expr) : MetaM (Array Expr) := do
  let restrictions ← problem.restrictions
  let all := claims.flatMap fun claim =>
    -- What is said by index is better bounded by the index than by the length of a part.
    let isByIndex :=
      claim.isForall && claim.bindingDomain!.isConstOf ``Nat && (claim.find? isAccess).isSome
    #[claim] ++ if isByIndex then #[] else restrictions.map (·.apply claim)
  return (distinct all).flatMap fun claim =>
    if problem.isFixed claim then #[] else #[claim, mkNot claim]

/-- What is said of each element of an array of the state, of those that are written by now. -/
private def ofWritten (claims : Array Expr) : MetaM (Array Expr) := do
  let held ← problem.held
  (claims.filter (·.isForall)).flatMapM fun claim => forallTelescope claim fun binders body => do
    let some look := body.find? fun part => isAccess part && held.contains (accessed part).1
      | return #[]
    let place := (accessed look).2
    if place.hasLooseBVars then return #[]
    (← problem.indices).mapM fun i => do mkForallFVars binders (← mkArrow (← mkLT place i) body)

/-- A variable is what the specification computes from the part done, or makes up the rest. -/
private def equations : MetaM (Array Expr) := do
  let consumed := problem.loop.consumed.map problem.startOf
  let computed := ((← subterms problem.specification) ++ consumed.toArray).filter problem.isFixed
  let (before, after) := (← problem.restrictions, ← problem.restrictions ``List.drop)
  let mut found := #[]
  for x in distinct ((← problem.held) ++ problem.loop.exits.filter (!problem.isFixed ·)) do
    let type ← inferType x
    let isList := type.isAppOf ``List
    let forms := #[x] ++ (← (if isList then (#[·]) <$> mkAppM ``List.reverse #[x] else pure #[]))
    let joins := if isList then [``HAppend.hAppend]
      else if [``Nat, ``Int].any type.isConstOf then [``HAdd.hAdd, ``HMul.hMul] else []
    for whole in ← ofType type computed do
      let parts (restrictions : Array Restriction) :=
        distinct (restrictions.map (·.apply whole)) |>.filter (· != whole)
      for form in forms do
        found := found ++ (← (parts before).mapM (mkEq form))
        for part in parts after do
          for join in joins do found := found.push (← mkEq (← mkAppM join #[form, part]) whole)
  return found

/-- The tests of a round, as what they say of an index. -/
private def indexConditions : MetaM (Array Expr) := do
  let indices ← problem.indices
  withLocalDeclD `j (mkConst ``Nat) fun j => do
    let found ← problem.loop.conditions.flatMapM fun test => do
      let places := distinct (((← subterms test).filter isAccess).map (accessed · |>.2))
      let atPlace := if places.size == 1 then places.map (replaced test · j) else #[]
      (atPlace ++ ·) <$> (indices.filter (·.occurs test)).mapM fun i => do
        -- An index that walks towards this one is at the mirror image.
        let others := indices.erase i
        let mirrored ← others.mapM fun other =>
          return mkNatSub (← sum (problem.startOf i) (problem.startOf other)) j
        return test.replaceFVars (others.push i) (mirrored.push j)
    (distinct found).mapM (mkLambdaFVars #[j] ·)

/-- How an element may compare with a variable of the state, or with the element at that index. -/
private def comparisons : MetaM (Array Expr) := do
  let inputs ← problem.inputs
  let pointed ← (← problem.indices).flatMapM fun index =>
    inputs.filterMapM (observing? <| elementAt · index)
  ((← problem.held) ++ pointed).flatMapM fun value => do
    let type ← inferType value
    withLocalDeclD `x type fun x => do
      let ordered ← if [``Nat, ``Int].any type.isConstOf then ordersOf x value else pure #[]
      (ordered.push (← mkEq value x)).mapM (mkLambdaFVars #[x] ·)

/-- An array of the state agrees with how it began, or with what it is to become. -/
private def agreements (claims : Array Expr) : MetaM (Array Expr) := do
  (← problem.held).flatMapM fun x => do
    if (← elementType? x).isNone then return #[]
    let aims := claims.filterMap fun claim => claim.eq?.bind fun (_, left, right) =>
      if left == x then some right else if right == x then some left else none
    withLocalDeclD `j (mkConst ``Nat) fun j =>
      (aims.push (problem.startOf x)).filterMapM fun other => observing? do
        mkLambdaFVars #[j] (← mkEq (← elementAt x j) (← elementAt other j))

/-- The stretches of indices that the loop may have dealt with, each as its bounds on `j`. -/
private def stretches (j : Expr) (size? : Option Expr) : MetaM (Array (Array Expr)) := do
  let indices := (← problem.indices) ++ (← problem.position)
  let ends := distinct (indices ++ problem.loop.written)
  let mut found := #[]
  for i in ends do
    found := found.push #[← mkLT j i]
    let first := problem.startOf i
    if indices.contains i && first.nat? != some 0 && problem.isFixed first then
      found := found ++ #[#[← mkLE first j, ← mkLT j i], #[← mkLE i j, ← mkLT j first]]
    if let some size := size? then
      found := found ++ #[#[← mkLE i j, ← mkLT j size], #[← mkLT i j, ← mkLT j size]]
    for other in ends.erase i do found := found.push #[← mkLE i j, ← mkLE j other]
  return found

/-- Each property, of the elements or the indices that the loop has dealt with. -/
private def quantified (ofElements ofIndices : Array Expr) : MetaM (Array Expr) := do
  let (inputs, nat) := (← problem.inputs, mkConst ``Nat)
  let both (x : Expr) (bounds : Array Expr) (claim : Expr) (mayExist : Bool) := do
    let always (claim : Expr) := do mkForallFVars #[x] (← mkArrowN bounds claim)
    let once ← mkAppM ``Exists #[← mkLambdaFVars #[x] (mkAndN (bounds.push claim).toList)]
    return #[← always claim, ← always (claim.not?.getD (mkNot claim))] ++
      if mayExist then #[once] else #[]
  let mut found := #[]
  if let some done := problem.done then
    let some element ← elementType? done | failure
    found ← withLocalDeclD `x element fun x => do
      let member ← mkAppM ``Membership.mem #[done, x]
      (ofElements.filter (·.bindingDomain! == element)).flatMapM fun property =>
        both x #[member] (property.beta #[x]) true
  withLocalDeclD `j nat fun j => do
    let mut said := (ofIndices.filter (·.bindingDomain! == nat)).map (·.beta #[j])
    for input in if problem.done.isSome then #[] else inputs do
      let some element ← observing? (elementAt input j) | continue
      let type ← instantiateMVars (← inferType element)
      said := said ++ (ofElements.filter (·.bindingDomain! == type)).map (·.beta #[element])
    (found ++ ·) <$> (distinct said).flatMapM fun claim => do
      let looked := ((claim.find? isAccess).map (accessed · |>.1)).filter (!·.hasLooseBVars)
      (← problem.stretches j (← looked.mapM lengthOf)).flatMapM fun bounds =>
        both j bounds claim (bounds.size == 1)

/-- What the hypotheses say of the values that the loop starts from, said of its state. -/
private def inherited (context : Array Expr) : MetaM (Array Expr) := do
  let (starts, state) := ((problem.loop.start.zip problem.loop.state).filter (·.1.isFVar)).unzip
  let claims ← (← context.filterM isProof).mapM fun fact => do instantiateMVars (← inferType fact)
  return (claims.filter fun claim => starts.any (·.occurs claim)).map (·.replaceFVars starts state)

def candidates (context : Array Expr) : MetaM (Array (Expr × Origin)) := do
  let claims ← problem.soFar
  let stated ← claims.filterMapM propertyOf?
  let limits ← problem.loop.conditions.take 1 |>.filterMapM fun test =>
    match test.getAppFnArgs with
    | (``LT.lt, #[_, _, a, b]) | (``GE.ge, #[_, _, a, b]) =>
      if a.hasFVar then some <$> mkLE a b else pure none
    | _ => pure none
  let groups : Array (Array Expr × Origin) := #[
    (← problem.inherited context, .limit),
    (limits ++ (← (← problem.held).mapM fun x => mkEq x (problem.startOf x)), .limit),
    ((← problem.arithmetic) ++ (← problem.quantified #[] (← problem.agreements claims)), .frame),
    ((← problem.restricted claims) ++ (← problem.equations), .specification),
    (← problem.ofWritten claims, .specification),
    (← problem.quantified stated stated, .specification),
    (← problem.quantified problem.loop.headConditions (← problem.indexConditions), .program),
    (← problem.quantified (← problem.comparisons) #[], .guess)]
  return groups.flatMap fun (claims, origin) => (distinct claims).map (·, origin)

end LoopProblem
end Sidelemma.Search
