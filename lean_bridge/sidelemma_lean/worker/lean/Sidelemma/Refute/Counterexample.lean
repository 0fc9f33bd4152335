import Sidelemma.Goal.Facts
import Sidelemma.Refute.Claims

/-!
Looking for values on which a claim fails: small ones in order, then random ones, then smaller.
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

inductive Trial where
  | passes
  | fails (values : Array Value)
  /-- A hypothesis does not hold. -/
  | void
  /-- Something could not be evaluated. -/
  | undecided

def Tester.trial (tester : Tester) (claim : Claim) (source : Source) :
    MetaM (Trial × Array Choice) := do
  let (values?, source) ← (tester.generateAll claim.types source.room).run.run source
  let some values := values? | return (.void, source.made)
  let decide (formula : Formula) : BaseIO _ := do
    tester.machine.fuel.set 20000
    formula.holds? tester.machine claim.predicates values.toList.reverse
  for hypothesis in claim.hypotheses do
    match ← decide hypothesis with
    | some true => pure ()
    | some false => return (.void, source.made)
    | none => return (.undecided, source.made)
  match ← decide claim.conclusion with
  | some holds => return (if holds then .passes else .fails values, source.made)
  | none => return (.undecided, source.made)

/-- Drops and lowers choices for as long as the claim still fails. -/
private partial def shrink (tester : Tester) (claim : Claim) (made : Array Choice)
    (values : Array Value) : MetaM (Array Value) := do
  let numbers := made.map (·.value)
  let weight (made : Array Choice) : Nat := made.foldl (· + ·.value + 1) 0
  for index in [0:numbers.size] do
    let n := numbers[index]!
    let nearer := (List.range n.log2).map fun halvings => n - n >>> (halvings + 1)
    let lowered := (0 :: n / 2 :: nearer).eraseDups.filter (· < n) |>.map (numbers.set! index)
    let shortened := [6, 4, 3, 2, 1].map fun count =>
      numbers.take index ++ numbers.extract (index + count)
    for planned in shortened ++ lowered do
      if let (.fails smaller, choices) ← tester.trial claim { planned } then
        if weight choices < weight made then return ← shrink tester claim choices smaller
  return values

def seedFor (round : Nat) : UInt64 := mixHash (hash round) 0x9E3779B97F4A7C15

private def literalsIn (terms : Array Expr) : MetaM (Array Nat) := do
  let literals ← IO.mkRef #[]
  for term in terms do
    term.forEach fun part => do
      if let .lit (.natVal n) := part then literals.modify (·.push n)
  literals.get

/-- The numbers in the user's definitions that random values would not come near. -/
private def bordersOf (statement : Expr) : MetaM (Array Nat) := do
  let env ← getEnv
  let bodies := (← ownDefinitions #[statement]).filterMap fun name =>
    (env.find? name).bind (·.value?)
  return ((← literalsIn (bodies.push statement)).filter (· > 12)).toList.eraseDups.toArray

structure Findings where
  counterexample : Option (Array Value) := none
  /-- How many trials met the hypotheses and the conclusion. -/
  passed : Nat := 0
  undecided : Nat := 0

/--
At most `trials` trials, and none after `deadline` on the monotonic clock. Always the same ones.
-/
def Tester.test (tester : Tester) (claim : Claim) (trials : Nat) (deadline : Option Nat := none)
    (minimise := false) : MetaM Findings := do
  let notable := #[8] ++ (← literalsIn #[claim.statement])
  let borders ← if minimise then bordersOf claim.statement else pure #[]
  let mut counter : Option Counter := some {}
  let mut (passed, undecided) := (0, 0)
  for round in [0:trials] do
    if round % 16 == 15 then
      Core.checkInterrupted
      let now ← IO.monoMsNow
      if deadline.any (· ≤ now) then break
    let counting := counter.filter fun _ => round < min 2000 (trials / 3) || round % 2 == 0
    let source : Source := match counting with
      | some counter => { planned := counter.planned }
      | none =>
        let atBorders := round % 16 == 7 && !borders.isEmpty
        { seed := seedFor round, room := 2 + round / 2 % (if round < 2000 then 7 else 15),
          notable := if atBorders then borders else notable, atBorders }
    let (trial, made) ← tester.trial claim source
    match trial with
    | .fails values =>
      return {
        passed,
        counterexample := ← if minimise then shrink tester claim made values else pure values }
    | .passes => passed := passed + 1
    | .undecided => undecided := undecided + 1
    | .void => pure ()
    if let some current := counting then
      counter := current.next made
      if counter.isNone && made.all (·.options != 0) then break
  return { passed, undecided }

inductive Verdict where
  | false
  /-- It held on this many values that met its hypotheses. -/
  | plausible (passed : Nat)
  | untestable

def Tester.judge (tester : Tester) (statement : Expr) (trials := 150) (ms : Option Nat := none) :
    MetaM Verdict := do
  let some claim ← tester.claim? statement | return .untestable
  let findings ← tester.test claim trials (ms.map ((← IO.monoMsNow) + ·))
  return if findings.counterexample.isSome then .false
    else if findings.undecided > findings.passed then .untestable else .plausible findings.passed

end Sidelemma.Test
