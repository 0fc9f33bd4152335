import Sidelemma.Refute.Claims

/-!
Values that meet a claim's hypotheses. Few random ones do, so some are made sorted, those that meet
them are kept and changed a little at a time, and a variable that an equation defines is computed.
-/
open Lean Meta

namespace Sidelemma.Test

def Tester.generateAll (tester : Tester) (types : Array Expr) (room : Nat) :
    GenM (Array Value) := do
  let isDependent := types.any (·.hasLooseBVars)
  let mut (values, terms) := (#[], #[])
  for type in types do
    let type := type.instantiateRev terms
    modifyThe Source ({ · with room })
    let value ← tester.generate type
    values := values.push value
    if isDependent then terms := terms.push (← tester.reify type value)
  return values

def seedFor (round : Nat) : UInt64 := mixHash (hash round) 0x9E3779B97F4A7C15

def Claim.decide (claim : Claim) (tester : Tester) (values : Array Value) (formula : Formula) :
    BaseIO (Option Bool) := do
  tester.machine.fuel.set 20000
  formula.holds? tester.machine claim.predicates values.toList.reverse

/-- It has no stuck part, though it may have functions. -/
private partial def Value.isWhole : Value → Bool
  | .stuck => false
  | .ctor _ fields => fields.all (·.isWhole)
  | _ => true

/-- Gives the variables at the top of the term the values that make it `value`. -/
private partial def Code.bindIn (values : Array Value) : Code → Value → Array Value
  | .var index, value =>
    if value.isWhole then values.set! (values.size - 1 - index) value else values
  | .ctor tag codes, .ctor actual fields =>
    if tag != actual then values
    else (codes.zip fields).foldl (fun values (code, field) => code.bindIn values field) values
  | _, _ => values

/-- A hypothesis `x = t` or `t = some x` defines `x`, and so does one such as `Step t x`. -/
private def Claim.solved (claim : Claim) (tester : Tester) (values : Array Value) :
    BaseIO (Array Value) :=
  claim.hypotheses.foldlM (init := values) fun values hypothesis => do
    let run (code : Code) := tester.machine.run code values.toList.reverse
    match hypothesis with
    | .equal pattern@(.var _) code _ | .equal code pattern@(.var _) _
    | .equal code pattern@(.ctor _ ⟨_ :: _⟩) _ => return pattern.bindIn values (← run code)
    | .holds predicate arguments =>
      let some last@(.var _) := (arguments.extract 1).back? | return values
      if (← claim.decide tester values hypothesis) == some true then return values
      let given := (← arguments.pop.mapM (some <$> run ·)).push none
      let choice := ((← run last).hash?.getD 0 >>> 8).toNat
      let { found, .. } ← derived tester.machine claim.predicates predicate given
      return found[choice % found.size]?.elim values (last.bindIn values ·.back!)
    | _ => return values

inductive Input where
  | admitted (values : Array Value)
  /-- Only so many of the hypotheses hold. -/
  | void (met : Nat)
  /-- A hypothesis could not be evaluated. -/
  | undecided

def Tester.input (tester : Tester) (claim : Claim) (source : Source) :
    MetaM (Input × Array Choice) := do
  let (values?, source) ← (tester.generateAll claim.types source.room).run.run source
  let some drawn := values? | return (.void 0, source.made)
  let values ← if claim.types.any (·.hasLooseBVars) then pure drawn else claim.solved tester drawn
  for hypothesis in claim.hypotheses, met in [0:claim.hypotheses.size] do
    match ← claim.decide tester values hypothesis with
    | some true => pure ()
    | some false => return (.void met, source.made)
    | none => return (.undecided, source.made)
  return (.admitted values, source.made)

/-- The choices that have met the most hypotheses so far. -/
structure Stock where
  met : Nat := 0
  choices : Array (Array Nat) := #[]
  seen : Std.HashSet (Array Nat) := {}
  /-- How many more inputs were void than admitted. -/
  excess : Int := 0

def Stock.note (stock : Stock) (claim : Claim) (input : Input) (made : Array Choice) : Stock :=
  let (met, excess) := match input with
    | .void met => (met, stock.excess + 1)
    | _ => (claim.hypotheses.size, stock.excess - 1)
  let choices := made.map (·.value)
  if met > stock.met then { met, choices := #[choices], seen := {choices}, excess }
  else if met < stock.met || met == 0 || choices.size > 24 || stock.seen.contains choices then
    { stock with excess }
  else
    { stock with choices := stock.choices.push choices, seen := stock.seen.insert choices, excess }

/-- A stretch is repeated, which lengthens a list, or one number is changed. -/
private def changed (choices : Array Nat) (seed : UInt64) : Array Nat :=
  let random (salt : UInt64) (bound : Nat) := (mixHash seed salt >>> 8).toNat % bound
  let place := random 1 (max 1 choices.size)
  match random 2 4 with
  | 0 => choices.take (place + 1 + random 3 3) ++ choices.extract place
  | 1 => choices.take place ++ #[1, random 3 6] ++ choices.extract place
  | 2 => choices.modify place (· + 1 + random 3 2)
  | _ => choices.modify place fun _ => random 3 6

/-- Where most inputs are void, every other random one is sorted, or changes one from the stock. -/
def Stock.source? (stock : Stock) (round : Nat) : Option Source := do
  guard (stock.excess > 0 && round / 2 % 2 == 0)
  let seed := seedFor round
  if round / 4 % 4 == 3 then return { seed, room := 3 + round / 16 % 10, isRising := true }
  -- Of two draws the later, since the first inputs are the smallest.
  let draw (shift : UInt64) := (seed >>> shift).toNat % stock.choices.size
  let start ← stock.choices[max (draw 8) (draw 32)]?
  return { planned := (1 + round / 4 % 3).fold (fun k _ => (changed · (seed + k.toUInt64))) start }

/-- Up to `count` different small inputs, with few distinct values so that many are equal. -/
def Tester.inputs (tester : Tester) (claim : Claim) (count : Nat) :
    MetaM (Array (Array Value)) := do
  let mut (stock, found, seen) := (({} : Stock), #[], ({} : Std.HashSet (Array Nat)))
  for round in [0:20 * count] do
    if found.size == count then break
    let source := (stock.source? round).getD
      { seed := seedFor round, room := 2 + round % 5, largest := #[1, 2, 4, 9][round / 5 % 4]! }
    let (input, made) ← tester.input claim source
    stock := stock.note claim input made
    if let (.admitted values, false) := (input, seen.contains (made.map (·.value))) then
      (found, seen) := (found.push values, seen.insert (made.map (·.value)))
  return found

end Sidelemma.Test
