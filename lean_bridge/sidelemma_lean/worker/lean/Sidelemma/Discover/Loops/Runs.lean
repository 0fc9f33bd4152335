import Sidelemma.Discover.Loops.Candidates
import Sidelemma.Refute.Counterexample

/-! Running a loop round by round, and making up states that are near to those it reaches. -/
open Lean Meta

namespace Sidelemma.Search
open Test

/-- The values of the context, then of the state, then of the part that is done if there is one. -/
abbrev Snapshot := Array Value

/-- A problem, ready to be run. -/
structure Runner where
  machine : Machine
  predicates : Array (Array Clause)
  /-- The candidates. -/
  formulas : Array Formula
  /-- The goal, of the loop as it goes on from the state. -/
  aim : Formula
  next : Code
  start : Array Code
  /-- For each variable of the state, whether it is data and not a proof. -/
  isData : Array Bool
  /-- The place of the consumed list among the data. -/
  consumed : Option Nat

namespace Runner

variable (runner : Runner)

def decide (formula : Formula) (snapshot : Snapshot) : BaseIO (Option Bool) := do
  runner.machine.fuel.set 6000
  formula.holds? runner.machine runner.predicates snapshot.toList.reverse

private def contextSize (snapshot : Snapshot) : Nat :=
  snapshot.size - runner.start.size - runner.consumed.isSome.toNat

private def items (list : Value) : Array Value := list.list?.getD #[]

/-- The snapshot with the first `count` items of the whole list done. -/
private def cutAt (snapshot : Snapshot) (place count : Nat) : Snapshot :=
  let whole := items snapshot.back! ++ items snapshot[place]!
  (snapshot.pop.set! place (.ofList (whole.extract count).toList)).push
    (.ofList (whole.take count).toList)

/-- The next round, unless the loop ends here. -/
def step (snapshot : Snapshot) : BaseIO (Option Snapshot) := do
  let some all := (← runner.machine.run runner.next snapshot.toList.reverse).list? | return none
  let state := ((all.zip runner.isData).filter (·.2)).map (·.1)
  if state.isEmpty || state.any (·.hash?.isNone) then return none
  let fixed := runner.contextSize snapshot
  let done := runner.consumed.map fun place =>
    let before := items snapshot[fixed + place]!
    let taken := before.take (before.size - (items state[place]!).size)
    Value.ofList (items snapshot.back! ++ taken).toList
  return snapshot.take fixed ++ state ++ done.toArray

/-- The first dozen rounds on this input. -/
def rounds (context : Array Value) : BaseIO (Array Snapshot) := do
  let state ← runner.start.mapM (runner.machine.run · context.toList.reverse)
  if state.any (·.hash?.isNone) then return #[]
  let mut found := #[context ++ state ++ (runner.consumed.map fun _ => Value.ofList []).toArray]
  for _ in [0:12] do
    let some next ← runner.step found.back! | break
    found := found.push next
  return found

private partial def nudged (seed : UInt64) : Value → Value
  | .nat n => .nat #[n + 1, n + 1, n - 1, n - 1, n + 2, 0][(seed >>> 8).toNat % 6]!
  | .ctor tag #[] => .ctor tag #[]
  | .ctor tag fields =>
    let place := (seed >>> 16).toNat % fields.size
    let isLeaf := fields[place]! matches .erased | .ctor _ #[]
    .ctor tag (fields.modify (if isLeaf then 0 else place) (nudged (mixHash seed 1)))
  | other => other

/-- A round of some run, with a few variables nudged or taken from another round. -/
def perturbed (runs : Array (Array Snapshot)) (seed : UInt64) : Snapshot := Id.run do
  let random (salt bound : Nat) := (mixHash seed (hash salt) >>> 8).toNat % bound
  let run := runs[random 0 runs.size]!
  let mut snapshot := run[random 1 run.size]!
  let fixed := runner.contextSize snapshot
  let places := (Array.range runner.start.size).filter (some · != runner.consumed)
  for change in [1:if places.isEmpty then 0 else 2 + random 2 3] do
    let pick (salt : Nat) := random (10 * change + salt)
    let place := fixed + places[pick 0 places.size]!
    let other := if pick 1 2 == 0 then run else runs[pick 2 runs.size]!
    snapshot := snapshot.modify place fun value =>
      if pick 3 2 == 0 then nudged (mixHash seed (hash change)) value
      else other[pick 4 other.size]![place]!
  -- Where the loop has stopped early, what comes later in the list is still a state.
  let some place := runner.consumed.filter fun _ => places.isEmpty || random 3 3 == 0
    | return snapshot
  return cutAt snapshot (fixed + place) ((items snapshot.back!).size + 1 + random 4 3 / 2)

/-- Where a candidate says that a variable is some term, it is mostly made so, as luck would not. -/
def solved (equations : Array Formula) (seed : UInt64) (snapshot : Snapshot) : BaseIO Snapshot :=
  equations.zipIdx.foldlM (init := snapshot) fun snapshot (equation, salt) => do
    let .equal (.var index) code _ := equation | return snapshot
    let (place, fixed) := (snapshot.size - 1 - index, runner.contextSize snapshot)
    let isSpared := (mixHash seed (hash salt) >>> 8) % 3 == 0
    if place < fixed || runner.consumed == place - fixed || isSpared then return snapshot
    let value ← runner.machine.run code snapshot.toList.reverse
    return if value.hash?.isSome then snapshot.set! place value else snapshot

end Runner

/-- The runner, and its runs on inputs that meet the hypotheses in `context`. -/
def LoopProblem.run? (problem : LoopProblem) (tester : Tester) (context candidates : Array Expr)
    (aim : Expr) : MetaM (Option (Runner × Array (Array Snapshot))) := do
  let loop := problem.loop
  let isData ← loop.state.mapM (notM <| isProof ·)
  let data (terms : Array Expr) := ((terms.zip isData).filter (·.2)).map (·.1)
  let proofs := loop.state.filter (!(data loop.state).contains ·)
  let some claim ← tester.claim? (← mkForallFVars context (mkConst ``True)) | return none
  -- One term holds them all, so that all get the same types for their type variables.
  let bundle := mkAppN (mkConst ``True) (#[loop.next, aim] ++ data loop.start ++ candidates)
  let bundle := bundle.replaceFVars proofs (proofs.map fun _ => mkConst ``trivial)
  let closed ← mkForallFVars (context ++ data loop.state ++ problem.done.toArray) bundle
  let inputs ← tester.inputs claim 140
  withLCtx {} #[] <| specialise (atSmallestUniverses closed) none fun opened bundle => do
    let (parts, count, scope) := (bundle.getAppArgs, (data loop.state).size, opened.variables)
    let (formulas, predicates, _) ←
      tester.formulas scope ((parts.extract (2 + count)).push parts[1]!)
    let translate (scope : Array Expr) (term : Expr) : MetaM Code :=
      tester.machine.translate (term.abstract scope)
    let runner : Runner := {
      machine := tester.machine, predicates, isData, formulas := formulas.pop, aim := formulas.back!
      next := ← translate scope parts[0]!
      start := ← (parts.extract 2 (2 + count)).mapM (translate (scope.take claim.types.size))
      consumed := loop.consumed.bind (data loop.state).idxOf? }
    let runs := (← inputs.mapM (runner.rounds ·)).filter (!·.isEmpty)
    -- Many inputs stop the loop at once, and those say little.
    let longest := ((runs.extract 25).insertionSort (·.size > ·.size)).take 35
    return some (runner, runs.take 25 ++ longest)

end Sidelemma.Search
