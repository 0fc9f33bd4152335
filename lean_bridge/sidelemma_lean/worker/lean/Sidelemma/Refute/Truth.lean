import Sidelemma.Refute.Machine

/-!
Deciding a formula on values. An inductive predicate is run as a logic program, so a derivation
also gives the values of the indices that were not known.
-/
open Lean

namespace Sidelemma.Test

/-- Two functions count as equal if they agree on the `probes`. -/
partial def Machine.agree? (machine : Machine) (probes : Array Value) (a b : Value) :
    BaseIO (Option Bool) := do
  if let some known := a.equal? b then return known
  let onAll (probes : Array Value) (pairs : Array (Value × Value)) :=
    OptionT.run (pairs.allM fun (x, y) => OptionT.mk (machine.agree? probes x y))
  match a, b with
  | .ctor _ xs, .ctor _ ys => onAll probes (xs.zip ys)
  | .closure .., _ | .table .., _ =>
    if unsafe ptrEq a b then return true
    if probes.isEmpty then return none
    onAll #[] (← probes.mapM fun x => return (← machine.apply a #[x], ← machine.apply b #[x]))
  | _, _ => return none

inductive Formula where
  /-- A `Bool`, or a `Decidable` instance. -/
  | decided (code : Code)
  | equal (left right : Code) (probes : Array Value := #[])
  | not (inner : Formula)
  | and (left right : Formula)
  | iff (left right : Formula)
  /-- Tried on these values only. -/
  | all (values : Array Value) (body : Formula)
  | exists (values : Array Value) (isExhaustive : Bool) (body : Formula)
  /-- For each member of a list, or each number below a bound. -/
  | each (range : Code) (body : Formula)
  /-- The predicate with this number in `Claim.predicates`. -/
  | holds (predicate : Nat) (arguments : Array Code)
  /-- It counts as false where it cannot be told. -/
  | shown (inner : Formula)
  | unknown
  deriving Inhabited

/-- As if there were no witnesses and no derivations but those that are found. -/
def Formula.hasty : Formula → Formula
  | .not inner => .not inner.hasty
  | .and left right => .and left.hasty right.hasty
  | .iff left right => .iff left.hasty right.hasty
  | formula@(.exists ..) | formula@(.holds ..) => .shown formula
  | other => other

/-- The constructors and the variables at the top of a term. -/
inductive Pattern where
  | bind (position : Nat)
  | ctor (tag : Nat) (fields : Array Pattern)
  | plus (inner : Pattern) (offset : Nat)
  | any
  deriving Inhabited

/-- The values of a clause's variables, as far as they are known. -/
abbrev Known := Array (Option Value)

private partial def Pattern.bindIn (known : Known) : Pattern → Value → Option Known
  | .bind position, value => known.modify position (·.getD value)
  | .plus inner offset, .nat n =>
    if offset ≤ n then inner.bindIn known (.nat (n - offset)) else none
  | .ctor tag patterns, .ctor actual fields =>
    if tag != actual then none
    else
      (patterns.zip fields).foldlM (fun known (pattern, field) => pattern.bindIn known field) known
  | _, _ => known

/-- A term over a clause's variables. It is evaluated if those are known, and else matched. -/
structure Argument where
  code : Code
  pattern : Pattern
  uses : Array Nat
  probes : Array Value := #[]
  deriving Inhabited

inductive Condition where
  | holds (predicate : Nat) (arguments : Array Argument)
  | equal (left right : Argument)
  /-- What is left to check once the argument has been matched with the value. -/
  | has (argument : Argument) (value : Value)
  | test (uses : Array Nat) (formula : Formula)
  deriving Inhabited

/-- One constructor of a predicate. -/
structure Clause where
  indices : Array Argument
  /-- For each variable, the values to try if nothing determines it. -/
  samples : Array (Array Value)
  conditions : List Condition

private def Known.has (known : Known) (uses : Array Nat) : Bool := uses.all (known[·]!.isSome)

private def Condition.isReady (known : Known) : Condition → Bool
  | .holds .. => false
  | .equal left right => known.has left.uses || known.has right.uses
  | .has argument _ => known.has argument.uses
  | .test uses _ => known.has uses

private def Condition.uses : Condition → Array Nat
  | .holds _ arguments => arguments.flatMap (·.uses)
  | .equal left _ => left.uses
  | .has argument _ => argument.uses
  | .test uses _ => uses

/-- Matches each argument with its value, if it has one, and adds the checks that this leaves. -/
private def matched (known : Known) (pending : List Condition)
    (pairs : Array (Argument × Option Value)) : Option (Known × List Condition) :=
  pairs.foldlM (init := (known, pending)) fun (known, pending) (argument, value?) => do
    let some value := value? | return (known, pending)
    let isNew := argument.pattern matches .bind _ && !known.has argument.uses
    return (← argument.pattern.bindIn known value,
      if isNew then pending else .has argument value :: pending)

/-- The indices of the derivations that were found. -/
structure Derived where
  found : Array (Array Value) := #[]
  /-- There are no others. -/
  isAll : Bool := true
  deriving Inhabited

/-- A step of a derivation takes as long as this many calls. -/
private def stepFuel : Nat := 12

/-- A relation with more results than this is run for the first few. -/
private def mostDerived : Nat := 6

variable (machine : Machine) (predicates : Array (Array Clause))

mutual

/-- `none` where it cannot be told. -/
partial def Formula.holds? (scope : List Value) (formula : Formula) (depth := 40) :
    BaseIO (Option Bool) := do
  let decide (scope : List Value) (formula : Formula) := Formula.holds? scope formula depth
  match formula with
  | .decided code =>
    return if let .ctor tag _ := (← machine.eval scope code) then tag == 1 else none
  | .equal left right probes =>
    machine.agree? probes (← machine.eval scope left) (← machine.eval scope right)
  | .not inner => return (← decide scope inner).map (!·)
  | .shown inner => return (← decide scope inner).getD false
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
    let given ← arguments.mapM (some <$> machine.eval scope ·)
    let { found, isAll } ← derived predicate given depth
    return if !found.isEmpty then true else if isAll then false else none
  | .unknown => return none

/-- The derivations of the predicate whose indices have the `given` values. -/
partial def derived (predicate : Nat) (given : Array (Option Value)) (depth := 40) :
    BaseIO Derived := do
  let hasFuel : Bool ← machine.fuel.modifyGet fun fuel => (fuel > 0, fuel - stepFuel)
  unless depth > 0 && hasFuel do return { isAll := false }
  predicates[predicate]!.foldlM (init := {}) fun result clause => do
    let some (known, pending) :=
        matched (.replicate clause.samples.size none) clause.conditions (clause.indices.zip given)
      | return result
    meet clause given (depth - 1) known pending result

/-- Adds to `result` each way to meet the clause's pending conditions. -/
partial def meet (clause : Clause) (given : Array (Option Value)) (depth : Nat) (known : Known)
    (pending : List Condition) (result : Derived) : BaseIO Derived := do
  let doubtful := { result with isAll := false }
  if result.found.size ≥ (if given.all (·.isSome) then 1 else mostDerived) then return doubtful
  let scope := known.foldl (fun scope value => value.getD .stuck :: scope) []
  let valueOf (argument : Argument) : BaseIO (Option Value) :=
    if known.has argument.uses then some <$> machine.eval scope argument.code else pure none
  let next := pending.findIdx? (·.isReady known) <|> pending.findIdx? (· matches .holds ..)
  let some place := next | do
    let results := (clause.indices.zip given).filter (·.2.isNone)
    let needed := pending.toArray.flatMap (·.uses) ++ results.flatMap (·.1.uses)
    if let some free := needed.find? (known[·]!.isNone) then
      return ← clause.samples[free]!.foldlM (init := doubtful) fun result value =>
        meet clause given depth (known.set! free (some value)) pending result
    let indices ← (clause.indices.zip given).mapM fun (index, value?) =>
      value?.getDM (machine.eval scope index.code)
    return { result with found := result.found.push indices }
  let rest := pending.eraseIdx place
  let ifTrue : Option Bool → BaseIO Derived
    | some true => meet clause given depth known rest result
    | some false => pure result
    | none => pure doubtful
  let matching (pairs : Array (Argument × Option Value)) (result : Derived) :=
    (matched known rest pairs).elim (pure result) fun (known, rest) =>
      meet clause given depth known rest result
  match pending[place]! with
  | .test _ formula => ifTrue (← Formula.holds? scope formula depth)
  | .has argument value =>
    ifTrue (← machine.agree? argument.probes (← machine.eval scope argument.code) value)
  | .equal left right =>
    let (source, target) := if known.has left.uses then (left, right) else (right, left)
    matching #[(target, ← valueOf source)] result
  | .holds predicate arguments =>
    let values ← arguments.mapM valueOf
    let { found, isAll } ← derived predicate values depth
    -- With every index known, one derivation is as good as all.
    let isAll := isAll || values.all (·.isSome) && !found.isEmpty
    found.foldlM (init := if isAll then result else doubtful) fun result indices =>
      let results := indices.zipWith (fun index value => if value.isSome then none else some index)
      matching (arguments.zip (results values)) result

end

end Sidelemma.Test
