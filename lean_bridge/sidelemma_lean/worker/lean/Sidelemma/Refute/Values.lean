import Sidelemma.Refute.Machine

/-!
Values of a type, made from a sequence of small numbers.

One generator serves three ends: counting through the sequences enumerates values from the
smallest up, random sequences give larger ones, and making a sequence smaller shrinks its value.
-/
open Lean Meta

namespace Sidelemma.Test

structure Choice where
  value : Nat
  /-- How many options there were; 0 for no bound. -/
  options : Nat
  /-- A number costs its size; a constructor costs 1 unless it is the simplest. -/
  isNumber : Bool
  deriving Inhabited

def Choice.cost (choice : Choice) : Nat :=
  if choice.isNumber then choice.value else min choice.value 1

structure Source where
  /-- Taken first. After them come random choices if there is a seed, or else zeros. -/
  planned : Array Nat := #[]
  seed : Option UInt64 := none
  /-- How many more random constructors may be other than the simplest. -/
  room : Nat := 0
  /-- Numbers worth trying, such as those in the claim. -/
  notable : Array Nat := #[]
  /-- Take mostly those: a function of several brackets goes wrong at their borders. -/
  atBorders : Bool := false
  /-- With no notable numbers, random ones go up to this. -/
  largest : Nat := 4
  /-- It picks half of the constructors to leave out, so that the others meet more often. -/
  swarm : Option UInt64 := none
  /-- Each number is at least the one before, so that lists come out sorted. -/
  isRising : Bool := false
  made : Array Choice := #[]
  /-- Some choice was among a few samples of its type, so counting does not reach every value. -/
  isSampled : Bool := false

structure Constructor where
  term : Expr
  tag : Nat
  fields : Expr
  recursive : Bool

inductive Shape where
  /-- Below the bound, if it is not 0, and wrapped in so many structures. -/
  | number (bound : Nat) (wrappers : Nat)
  | int
  | rational
  | text
  | among (terms : Array Expr) (values : Array Value)
  | function (domain codomain : Expr)
  /-- A `Finset`, or a `Multiset`, made from a list of this type. -/
  | collection (list : Expr) (isSet : Bool)
  /-- The simplest constructor first. -/
  | data (constructors : Array Constructor)
  | proof (holds : Bool)
  | unsupported
  deriving Inhabited

structure Tester where
  machine : Machine
  shapes : IO.Ref (Std.HashMap Expr Shape)
  /-- Those that the first claim's definitions look for, such as brackets. -/
  characters : IO.Ref (Array Char)
  /-- Where strings only name things, as the variables of a program do, these few are drawn. -/
  names : IO.Ref (Array String)

def Tester.new : MetaM Tester :=
  return {
    machine := ← Machine.new (← getEnv), shapes := ← IO.mkRef {}, characters := ← IO.mkRef #[]
    names := ← IO.mkRef #[] }

def Tester.evaluate (tester : Tester) (term : Expr) : IO Value := do
  tester.machine.run (← tester.machine.translate term)

private def wordSizes : List (Name × Nat) :=
  [(``UInt8, 8), (``UInt16, 16), (``UInt32, 32), (``UInt64, 64)]

private def signedSizes : List (Name × Nat) :=
  [(`Int8, 8), (`Int16, 16), (`Int32, 32), (`Int64, 64)]

/-- Those of the first three numerals, which generate the smallest group that is not abelian. -/
private def permutationsOf (type : Expr) : MetaM (Array Expr) := do
  guard (type.appArg! == type.appFn!.appArg!)
  let swap (a b : Nat) := do
    mkAppM `Equiv.swap #[← mkNumeral type.appArg! a, ← mkNumeral type.appArg! b]
  let (first, second) := (← swap 0 1, ← swap 1 2)
  return #[← mkNumeral type 1, first, second, ← swap 0 2,
    ← mkMul first second, ← mkMul second first]

private def Tester.findShape (tester : Tester) (type : Expr) : MetaM Shape := do
  if ← isProp type then
    let .some decision ← trySynthInstance (mkApp (mkConst ``Decidable) type) | return .unsupported
    return .proof ((← tester.evaluate decision) matches .ctor 1 _)
  if type.isAppOfArity `Finset 1 || type.isAppOfArity `Multiset 1 then
    return .collection (← mkAppM ``List #[type.appArg!]) (type.isAppOf `Finset)
  let type ← whnfD type
  let among (terms : Array Expr) := return Shape.among terms (← terms.mapM (tester.evaluate ·))
  let bounded (bound : Nat → Nat) (wrappers : Nat) : MetaM Shape := do
    let .nat n ← tester.evaluate type.appArg! | return .unsupported
    return if bound n == 0 || n > 4096 && wrappers > 1 then .proof false
      else .number (bound n) wrappers
  if let .forallE _ domain codomain _ := type then
    return if codomain.hasLooseBVars then .unsupported else .function domain codomain
  let .const name levels := type.getAppFn | return .unsupported
  if let some bits := wordSizes.lookup name then return .number (2 ^ bits) 3
  if let some bits := signedSizes.lookup name then return .number (2 ^ bits) 4
  if isAboutReals (← getEnv) name then return if name == `Real then .rational else .unsupported
  match name with
  | `Rat => return .rational
  | `Equiv => (permutationsOf type >>= among) <|> pure .unsupported
  | ``Nat => return .number 0 0
  | ``Int => return .int
  | ``Fin => bounded id 1
  | ``BitVec => bounded (2 ^ ·) 2
  | ``Char =>
    let usual := #['a', 'b', 'c', 'A', '0', '1', ' ', 'z', 'Z', '9', '\n', 'é', '∀']
    -- The first three are drawn the most.
    let special := (← tester.characters.get).filter (!usual.contains ·)
    among ((usual.take 1 ++ special ++ usual.extract 1).map toExpr)
  | ``String =>
    let names ← tester.names.get
    if names.isEmpty then return .text else among (names.map toExpr)
  | _ =>
    let some (.inductInfo info) := (← getEnv).find? name | return .unsupported
    if info.numIndices > 0 || info.ctors.isEmpty then return .unsupported
    let constructors ← info.ctors.toArray.mapIdxM fun tag ctor => do
      let term := mkAppN (.const ctor levels) type.getAppArgs
      let fields ← inferType term
      let rec isRecursive : Expr → Bool
        | .forallE _ field rest _ =>
          field.getAppFn.constName?.any info.all.contains || isRecursive rest
        | _ => false
      return { term, tag, fields, recursive := isRecursive fields : Constructor }
    let weight (ctor : Constructor) :=
      (if ctor.recursive then 1000 else 0) + ctor.fields.getNumHeadForalls
    return .data (constructors.insertionSort (weight · < weight ·))

def Tester.shape (tester : Tester) (type : Expr) : MetaM Shape := do
  if let some known := (← tester.shapes.get)[type]? then return known
  let shape ← tester.findShape type
  tester.shapes.modify (·.insert type shape)
  return shape

/-- The value as a term of `type`. -/
partial def Tester.reify (tester : Tester) (type : Expr) (value : Value) : MetaM Expr := do
  match ← tester.shape type, value with
  | .number bound wrappers, _ =>
    let type ← (mkNumeral type 0 *> pure type) <|> whnfD type
    let n := value.number?.getD 0
    if wrappers == 4 && bound ≤ 2 * n then mkAppM ``Neg.neg #[← mkNumeral type (bound - n)]
    else mkNumeral type n
  | .rational, .ctor _ #[top, .nat bottom, _, _] =>
    let top := top.int?.getD 0
    let size ← mkNumeral type top.natAbs
    let whole ← if top < 0 then mkAppM ``Neg.neg #[size] else pure size
    if bottom == 1 then pure whole else mkAppM ``HDiv.hDiv #[whole, ← mkNumeral type bottom]
  | .text, _ => return toExpr (value.string?.getD "")
  | .int, _ => return toExpr (value.int?.getD 0)
  | .among terms values, _ =>
    let isIt (other : Value) := (unsafe ptrEq other value) || other.equal? value == some true
    return terms[(values.findIdx? isIt).getD 0]!
  | .collection list isSet, _ =>
    let inner := if let (true, .ctor _ #[inner, _]) := (isSet, value) then inner else value
    let members ← (inner.list?.getD #[]).toList.mapM (tester.reify list.appArg!)
    let last :: earlier := members.reverse
      | mkAppOptM ``EmptyCollection.emptyCollection #[type, none]
    earlier.foldlM (fun rest member => mkAppM ``Insert.insert #[member, rest])
      (← mkAppOptM ``Singleton.singleton #[none, type, none, last])
  | .proof _, _ => mkDecideProof type
  | .function domain codomain, .table inputs outputs otherwise =>
    withLocalDeclD `x domain fun x => do
      let mut body ← tester.reify codomain otherwise
      if domain.isConstOf ``Bool && codomain.isConstOf ``Bool then
        let at_ (b : Bool) := (tester.machine.apply value #[.ofBool b]).map (· matches .ctor 1 _)
        let (no, yes) := (← at_ false, ← at_ true)
        let result := if no == yes then toExpr yes else if yes then x else mkApp (mkConst ``not) x
        return ← mkLambdaFVars #[x] result
      for input in inputs, output in outputs do
        if output.equal? otherwise == some true then continue
        body ← mkAppM ``ite
          #[← mkEq x (← tester.reify domain input), ← tester.reify codomain output, body]
      mkLambdaFVars #[x] body
  | .data constructors, .ctor tag fields =>
    let some ctor := constructors.find? (·.tag == tag) | throwError "not a value of {type}"
    let (term, _) ← fields.foldlM (init := (ctor.term, ctor.fields)) fun (term, rest) field => do
      let argument ← tester.reify rest.bindingDomain! field
      return (term.app argument, rest.bindingBody!.instantiate1 argument)
    -- The same array, in the form that prints as `#[...]`.
    if term.isAppOfArity ``Array.mk 2 then mkAppM ``List.toArray #[term.appArg!] else return term
  | _, _ => throwError "not a value of {type}"

/-- Fails if the choices lead to no value, as when a proof field does not hold. -/
abbrev GenM := OptionT (StateRefT Source MetaM)

private def random (bound : Nat) : GenM Nat := modifyGetThe Source fun source =>
  let seed := (source.seed.getD 0) * 6364136223846793005 + 1442695040888963407
  ((seed >>> 33).toNat % bound, { source with seed })

private def choose (options : Nat) (isNumber : Bool) (atRandom : GenM Nat) : GenM Nat := do
  let source ← getThe Source
  let value ← match source.planned[source.made.size]? with
    | some planned => pure planned
    | none => if source.seed.isSome then atRandom else pure 0
  let value := if options == 0 then value else value % options
  modifyThe Source fun source =>
    { source with made := source.made.push { value, options, isNumber } }
  return value

/-- The last number that was chosen, or a few times `stride` more. -/
private def rising (stride : Nat) : GenM Nat := do
  let last := ((← getThe Source).made.findRev? (·.isNumber)).elim 0 (·.value)
  return last + stride * #[0, 1, 1, 1, 1, 1, 2, 2][← random 8]!

/-- Words go wrong at the top of their range, at the sign bit, and at other powers of two. -/
private def randomEdge (bound : Nat) : GenM Nat := do
  let edges := #[bound - 1, bound / 2, 2 ^ (← random (bound.log2 + 1))]
  return edges[← random edges.size]! + #[1, 1, 0, 2][← random 4]! - 1

private def randomNumber (bound : Nat) : GenM Nat := do
  let { notable, atBorders, room, largest, isRising, .. } ← getThe Source
  if isRising then return ← rising 1
  if notable.isEmpty then return ← random (largest + 1)
  match ← (if atBorders then (· - 6) <$> random 10 else random 10) with
  | 0 => return notable[← random notable.size]! + (← random 3) - 1
  | 1 => if bound == 0 then random 40 else randomEdge bound
  | 2 => random (if bound == 0 then room + 10 else bound)
  | 3 | 4 => if bound < 256 then random 5 else randomEdge bound
  | _ => random 5

/-- One of the constructors from `start` on, of those that this input uses at all. -/
private def randomAmong (start count : Nat) : GenM Nat := do
  let some swarm := (← getThe Source).swarm | return start + (← random count)
  let used := (Array.range' start count).filter fun one =>
    (mixHash swarm (hash (one, count)) >>> 8) % 2 == 0
  return used[← random (max 1 used.size)]?.getD (start + (swarm >>> 8).toNat % count)

private def randomConstructor (constructors : Array Constructor) : GenM Nat := do
  let simple := constructors.countP (!·.recursive)
  if (← getThe Source).room == 0 then
    return ← randomAmong 0 (if (← getThe Source).made.size > 200 then 1 else max simple 1)
  if simple == constructors.size || (← random 4) == 0 then return ← randomAmong 0 (max simple 1)
  modifyThe Source fun source => { source with room := source.room - 1 }
  randomAmong simple (constructors.size - simple)

private def chooseInt : GenM Int := do
  let n ← choose 0 true do
    if (← getThe Source).isRising then return (← rising 2) ||| 1
    return 2 * (← randomNumber 0) - (← random 2)
  return if n % 2 == 0 then -(n / 2 : Nat) else ((n + 1) / 2 : Nat)

partial def Tester.generate (tester : Tester) (type : Expr) : GenM Value := do
  guard ((← getThe Source).made.size < 2000)
  let shape ← tester.shape type
  if shape matches .among .. | .function .. then modifyThe Source ({ · with isSampled := true })
  match shape with
  | .number bound wrappers =>
    let n ← choose bound true (randomNumber bound)
    return wrappers.fold (init := .nat n) fun level _ inner =>
      .ctor 0 (if level == 0 then #[inner, .erased] else #[inner])
  | .int => .ofInt <$> chooseInt
  | .text =>
    let characters ← tester.generate (toTypeExpr (List Char))
    tester.machine.run (← tester.machine.translate (.app (mkConst `String.ofList) (.bvar 0)))
      [characters]
  | .rational =>
    let top ← chooseInt
    let bottom := 1 + (← choose 0 true do return (← random 2) * (← random 5))
    let common := top.natAbs.gcd bottom
    return .ctor 0 #[.ofInt (top / common), .nat (bottom / common), .erased, .erased]
  | .among _ values =>
    return values[← choose values.size true (do random (3 + (← random 2) * values.size))]!
  | .collection list isSet =>
    let value ← tester.generate list
    let members := (value.list?.getD #[]).toList.eraseDupsBy (·.equal? · != some false)
    return if isSet then .ctor 0 #[.ofList members, .erased] else value
  | .proof holds => guard holds; return .erased
  | .unsupported => failure
  | .function domain codomain =>
    let otherwise ← tester.generate codomain
    let mut (inputs, outputs) := (#[], #[])
    unless (← tester.shape domain) matches .function .. | .unsupported do
      for _ in [0:← choose 5 true (random 5)] do
        let (input, output) := (← tester.generate domain, ← tester.generate codomain)
        unless inputs.any (·.equal? input == some true) do
          (inputs, outputs) := (inputs.push input, outputs.push output)
    return .table inputs outputs otherwise
  | .data constructors =>
    let some ctor :=
        constructors[← choose constructors.size false (randomConstructor constructors)]?
      | failure
    -- Otherwise the first field would take all the room.
    let mut (fields, rest) := (#[], ctor.fields)
    while rest.isForall do
      let (domain, body) := (rest.bindingDomain!, rest.bindingBody!)
      let room := (← getThe Source).room
      let share ← if room == 0 || !body.isForall then pure room else random (room + 1)
      modifyThe Source ({ · with room := share })
      let field ← tester.generate domain
      modifyThe Source fun source =>
        { source with room := if domain == type then source.room + room - share else room }
      fields := fields.push field
      rest ←
        if body.hasLooseBVars then body.instantiate1 <$> tester.reify domain field else pure body
    return .ctor ctor.tag fields

/-- The next sequence of choices that costs at most `budget`, in counting order. -/
def nextChoices (made : Array Choice) (budget : Nat) : Option (Array Nat) := Id.run do
  let mut cost := made.foldl (· + ·.cost) 0
  for offset in [0:made.size] do
    let index := made.size - 1 - offset
    cost := cost - made[index]!.cost
    let next := { made[index]! with value := made[index]!.value + 1 }
    if next.value != next.options && cost + next.cost ≤ budget then
      return (made.take index |>.map (·.value)).push next.value
  return none

/-- Where counting stands: it goes through all sequences of each cost in turn. -/
structure Counter where
  budget : Nat := 0
  planned : Array Nat := #[]
  /-- A sequence of this round cost the whole budget, so there may be costlier ones. -/
  reached : Bool := false

def Counter.isNew (counter : Counter) (made : Array Choice) : Bool :=
  made.foldl (· + ·.cost) 0 == counter.budget

/-- `none` once every value has been seen. -/
def Counter.next (counter : Counter) (made : Array Choice) : Option Counter :=
  let reached := counter.reached || counter.isNew made
  match nextChoices made counter.budget with
  | some planned => some { counter with planned, reached }
  | none => if reached then some { budget := counter.budget + 1 } else none

/-- The smallest values of a type, and whether those are all. -/
def Tester.smallest (tester : Tester) (type : Expr) (count : Nat) : MetaM (Array Value × Bool) := do
  let mut counter : Counter := {}
  let mut (values, isSampled) := (#[], false)
  for _ in [0:20 * count] do
    let (value?, source) ← (tester.generate type).run.run { planned := counter.planned }
    if counter.isNew source.made then values := values ++ value?.toArray
    isSampled := isSampled || source.isSampled
    let some next := counter.next source.made | return (values, !values.isEmpty && !isSampled)
    counter := next
    if values.size ≥ count then break
  return (values, false)

end Sidelemma.Test
