import Sidelemma.Refute.Inputs

/-!
Looking for values on which a claim fails: small ones in order, then random ones, then smaller.
-/
open Lean Meta

namespace Sidelemma.Test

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
      let (.admitted smaller, choices) ← tester.input claim { planned } | continue
      unless weight choices < weight made do continue
      if (← claim.decide tester smaller claim.conclusion) == some false then
        return ← shrink tester claim choices smaller
  return values

private def literalsIn (terms : Array Expr) : MetaM (Array Nat) := do
  let literals ← IO.mkRef #[]
  for term in terms do
    term.forEach fun part => do
      if let .lit (.natVal n) := part then literals.modify (·.push n)
  literals.get

/-- The numbers in the user's definitions that random values would not come near. -/
private def bordersOf (statement : Expr) : MetaM (Array Nat) := do
  return ((← literalsIn (← withDefinitions statement)).filter (· > 12)).toList.eraseDups.toArray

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
  let mut (passed, undecided, stock) := (0, 0, ({} : Stock))
  for round in [0:trials] do
    -- A claim that cannot be decided uses up all the fuel of each trial.
    if !minimise && passed == 0 && undecided > 20 then break
    Core.checkInterrupted
    if round % 16 == 15 then
      let now ← IO.monoMsNow
      if deadline.any (· ≤ now) then break
    let counting := counter.filter fun _ => round < min 2000 (trials / 3) || round % 2 == 0
    let source : Source := match counting with
      | some counter => { planned := counter.planned }
      | none =>
        let atBorders := round % 16 == 7 && !borders.isEmpty
        (stock.source? round).getD {
          seed := seedFor round, room := 2 + round / 2 % (if round < 2000 then 7 else 15)
          notable := if atBorders then borders else notable, atBorders
          swarm := if round > 300 && round / 4 % 2 == 0 then seedFor (round + 1) else none }
    let (input, made) ← tester.input claim source
    unless claim.hypotheses.isEmpty do stock := stock.note claim input made
    match input with
    | .admitted values =>
      match ← claim.decide tester values claim.conclusion with
      | some true => passed := passed + 1
      | none => undecided := undecided + 1
      | some false => return {
          passed
          counterexample := ← (if minimise then shrink tester claim made values else pure values) }
    | .undecided => undecided := undecided + 1
    | .void _ => pure ()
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
