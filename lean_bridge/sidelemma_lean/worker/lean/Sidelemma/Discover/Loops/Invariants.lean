import Sidelemma.Discover.Loops.Candidates
import Sidelemma.Refute.Counterexample

/-!
Choosing an invariant from the candidates, by tests alone.

The loop is run on small inputs, and a candidate that fails in any round is dropped. The states of
those rounds are then changed at random, to find ones from which the loop goes wrong or breaks a
candidate. As in Houdini, a candidate that no others can keep true is dropped as well. The invariant
is a few of the rest that between them rule out every such state.
-/
open Lean Meta

namespace Sidelemma.Search
open Test

/-- The values of the context, then of the state, then of the part that is done if there is one. -/
private abbrev Snapshot := Array Value

/-- A problem, ready to be run. -/
private structure Bench where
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

namespace Bench

variable (bench : Bench)

private def decide (formula : Formula) (snapshot : Snapshot) : BaseIO (Option Bool) := do
  bench.machine.fuel.set 6000
  formula.holds? bench.machine bench.predicates snapshot.toList.reverse

private def contextSize (snapshot : Snapshot) : Nat :=
  snapshot.size - bench.start.size - bench.consumed.isSome.toNat

private def step (snapshot : Snapshot) : BaseIO (Option Snapshot) := do
  let some all := (← bench.machine.run bench.next snapshot.toList.reverse).list? | return none
  let state := ((all.zip bench.isData).filter (·.2)).map (·.1)
  if state.isEmpty || state.any (·.hash?.isNone) then return none
  let fixed := bench.contextSize snapshot
  let done := bench.consumed.map fun place =>
    let items (value : Value) := value.list?.getD #[]
    let before := items snapshot[fixed + place]!
    Value.ofList (items snapshot.back! ++ before.take (before.size - (items state[place]!).size)).toList
  return snapshot.take fixed ++ state ++ done.toArray

private def rounds (context : Array Value) : BaseIO (Array Snapshot) := do
  let state ← bench.start.mapM (bench.machine.run · context.toList.reverse)
  if state.any (·.hash?.isNone) then return #[]
  let mut found := #[context ++ state ++ (bench.consumed.map fun _ => Value.ofList []).toArray]
  for _ in [0:12] do
    let some next ← bench.step found.back! | break
    found := found.push next
  return found

private partial def nudged (seed : UInt64) : Value → Value
  | .nat n => .nat (match (seed >>> 8) % 6 with | 0 | 1 => n + 1 | 2 | 3 => n - 1 | 4 => n + 2 | _ => 0)
  | .ctor tag #[] => .ctor tag #[]
  | .ctor tag fields =>
    let place := (seed >>> 16).toNat % fields.size
    let isLeaf := fields[place]! matches .erased | .ctor _ #[]
    .ctor tag (fields.modify (if isLeaf then 0 else place) (nudged (mixHash seed 1)))
  | other => other

/-- A round of some run, with one or two variables nudged or taken from another round. -/
private def perturbed (runs : Array (Array Snapshot)) (seed : UInt64) : Snapshot := Id.run do
  let random (salt bound : Nat) := (mixHash seed (hash salt) >>> 8).toNat % bound
  let run := runs[random 0 runs.size]!
  let mut snapshot := run[random 1 run.size]!
  let places := (Array.range bench.start.size).filter (some · != bench.consumed)
  if places.isEmpty then
    -- Where the loop has stopped early, what comes later is still a state.
    let place := bench.contextSize snapshot
    let all := snapshot.back!.list?.getD #[] ++ snapshot[place]!.list?.getD #[]
    let cut := random 2 (all.size + 1)
    return snapshot.take place ++ #[.ofList (all.extract cut).toList, .ofList (all.take cut).toList]
  for change in [1:2 + random 2 3] do
    let place := bench.contextSize snapshot + places[random (10 * change) places.size]!
    let other := if random (10 * change + 1) 2 == 0 then run else runs[random (10 * change + 2) runs.size]!
    snapshot := snapshot.modify place fun value =>
      if random (10 * change + 3) 2 == 0 then nudged (mixHash seed (hash change)) value
      else other[random (10 * change + 4) other.size]![place]!
  if let (some place, 0) := (bench.consumed, random 3 3) then
    let place := bench.contextSize snapshot + place
    if let .ctor 1 #[head, tail] := snapshot[place]! then
      let done := Value.ofList ((snapshot.back!.list?.getD #[]).push head).toList
      snapshot := (snapshot.set! place tail).set! (snapshot.size - 1) done
  return snapshot

/-- Where a candidate says that a variable is some term, it is made so, or the state would be void. -/
private def solved (equations : Array Formula) (seed : UInt64) (snapshot : Snapshot) :
    BaseIO Snapshot :=
  equations.zipIdx.foldlM (init := snapshot) fun snapshot (equation, salt) => do
    let .equal (.var index) code := equation | return snapshot
    let place := snapshot.size - 1 - index
    let fixed := bench.contextSize snapshot
    if place < fixed || bench.consumed == place - fixed || (mixHash seed (hash salt) >>> 8) % 3 == 0 then
      return snapshot
    let value ← bench.machine.run code snapshot.toList.reverse
    return if value.hash?.isSome then snapshot.set! place value else snapshot

end Bench

/-- States that need not be reachable, and what has been worked out about them. -/
private structure Pool where
  bench : Bench
  states : Array Snapshot
  successors : Array (Option Snapshot)
  /-- By state, by whether it is its successor that is meant, and by candidate; the aim is last. -/
  known : IO.Ref (Std.HashMap Nat Bool)

namespace Pool

variable (pool : Pool)

/-- What cannot be told counts as true. -/
private def holds (state : Nat) (isAfter : Bool) (candidate : Nat) : BaseIO Bool := do
  let key := (2 * state + isAfter.toNat) * (pool.bench.formulas.size + 1) + candidate
  if let some known := (← pool.known.get)[key]? then return known
  let some snapshot := if isAfter then pool.successors[state]! else pool.states[state]!
    | return true
  let result ← pool.bench.decide (pool.bench.formulas[candidate]?.getD pool.bench.aim) snapshot
  pool.known.modify (·.insert key (result != some false))
  return result != some false

/-- The first few states that `chosen` allows, and that miss the aim or lead out of `chosen`. -/
private def faults (chosen : Array Nat) (most : Nat) : BaseIO (Array Nat) := do
  let mut found := #[]
  for state in [0:pool.states.size] do
    if found.size == most then break
    unless ← chosen.allM (pool.holds state false) do continue
    let isFine ← if pool.successors[state]!.isSome then chosen.allM (pool.holds state true)
      else pool.holds state false pool.bench.formulas.size
    unless isFine do found := found.push state
  return found

/-- `chosen` and enough of `alive` to leave no fault, each time the one that mends most for its size. -/
private partial def complete (pool : Pool) (sizes : Array Nat) (required alive chosen : Array Nat) :
    CoreM (Option (Array Nat)) := do
  Core.checkSystem "invariants"
  let faults ← pool.faults chosen 16
  if faults.isEmpty then return chosen
  let excluded ← alive.mapM fun one => faults.filterM (notM <| pool.holds · false one)
  if let some stuck := faults.find? fun state => !excluded.any (·.contains state) then
    let kept ← alive.filterM (pool.holds stuck true ·)
    if kept.size == alive.size || !required.all kept.contains then return none
    return ← pool.complete sizes required kept (chosen.filter kept.contains)
  let merit (place : Nat) := excluded[place]!.size.toFloat / (sizes[alive[place]!]! + 6).toFloat
  let best := (Array.range alive.size).foldl (fun a b => if merit b > merit a then b else a) 0
  pool.complete sizes required alive (chosen.push alive[best]!)

private def choose (sizes : Array Nat) (required alive : Array Nat) : CoreM (Option (Array Nat)) := do
  let some chosen ← pool.complete sizes required alive required | return none
  let largestFirst := (chosen.filter (!required.contains ·)).insertionSort (sizes[·]! > sizes[·]!)
  let needed ← largestFirst.foldlM (init := chosen) fun chosen one =>
    return if (← pool.faults (chosen.erase one) 1).isEmpty then chosen.erase one else chosen
  return needed.insertionSort (· < ·)

end Pool

/-- The bench, and inputs that meet the hypotheses in `context`. -/
private def prepare (tester : Tester) (problem : Problem) (context candidates : Array Expr)
    (aim : Expr) : MetaM (Option (Bench × Array (Array Value))) := do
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
    let (parts, count) := (bundle.getAppArgs, (data loop.state).size)
    let (formulas, predicates, _) ←
      tester.formulas opened.variables ((parts.extract (2 + count)).push parts[1]!)
    let translate (scope : Array Expr) (term : Expr) : MetaM Code :=
      tester.machine.translate (term.abstract scope)
    let bench : Bench := {
      machine := tester.machine, predicates, isData, formulas := formulas.pop, aim := formulas.back!
      next := ← translate opened.variables parts[0]!
      start := ← (parts.extract 2 (2 + count)).mapM (translate (opened.variables.take claim.types.size))
      consumed := loop.consumed.bind (data loop.state).idxOf? }
    return some (bench, inputs)

private def weight (claim : Expr) : Nat :=
  let rec count : Nat → Expr → Nat
    | 0, _ => 0
    | fuel + 1, .forallE _ domain body _ => 1 + count fuel domain + count fuel body
    | fuel + 1, .lam _ _ body _ => 1 + count fuel body
    | fuel + 1, term => if !term.hasFVar && !term.hasLooseBVars then 0 else
      term.getAppArgs.foldl (· + count fuel ·) 1
  count 40 claim

/-- Lean would print a bound variable that hides another as `i_1`. -/
private def withFreshBinders (claim : Expr) : MetaM Expr :=
  transform claim fun term => do
    unless term.isBinding && (← getLCtx).usesUserName term.bindingName! do return .continue
    let domain := term.bindingDomain!
    let name := (← freshNames #[(domain, if domain.isConstOf ``Nat then `j else .anonymous)])[0]!
    let binding := if term.isForall then Expr.forallE else Expr.lam
    return .continue (binding name domain term.bindingBody! term.bindingInfo!)

/-- Lists of facts, each of which tests find to hold in every round and to give `aim` at the end. -/
def Problem.invariants (problem : Problem) (tester : Tester) (context : Array Expr) (aim : Expr) :
    MetaM (Array (Array Expr)) := do
  let whole ← (problem.done.toArray.zip problem.loop.consumed.toArray).mapM fun (done, rest) => do
    mkEq (rest.replaceFVars problem.loop.state problem.loop.start) (← mkAppM ``HAppend.hAppend #[done, rest])
  let required := Array.range (whole.size + problem.loop.required.size)
  let (candidates, origins) :=
    ((whole ++ problem.loop.required).map (·, Origin.frame) ++ (← problem.candidates)).unzip
  let some (bench, inputs) ← prepare tester problem context candidates aim | return #[]
  let runs := (← inputs.mapM (bench.rounds ·)).filter (!·.isEmpty)
  -- Many inputs stop the loop at once, and those say little.
  let runs := runs.take 25 ++ ((runs.extract 25).insertionSort (·.size > ·.size)).take 35
  let reached := runs.flatten
  let isTrue (formula : Formula) (state : Snapshot) : MetaM Bool :=
    return (← bench.decide formula state) == some true
  if runs.size < 4 || reached.size == runs.size then return #[]
  unless ← (runs.take 8).anyM (isTrue bench.aim ·[0]!) do return #[]
  let mut alive := #[]
  for formula in bench.formulas, place in [0:candidates.size] do
    if ← reached.allM (isTrue formula) then
      if ← isTypeCorrect candidates[place]! then alive := alive.push place
  unless required.all alive.contains do return #[]
  let equations := (alive.extract required.size).map (bench.formulas[·]!)
  let states := (← (Array.range 1200).mapM fun round =>
    let state := bench.perturbed runs (seedFor round)
    if round % 2 == 0 then pure state else (bench.solved equations (seedFor round) state : BaseIO _)) ++ reached
  let successors ← states.mapM (bench.step ·)
  let pool : Pool := { bench, states, successors, known := ← IO.mkRef {} }
  let sizes := candidates.map weight
  let limits ← alive.filterM fun one => pure (origins[one]! == .limit) <&&>
    (List.range states.size).allM fun state => notM (pool.holds state false one) <||> pool.holds state true one
  let using_ (allowed : List Origin) :=
    pool.choose sizes (required ++ limits) (alive.filter ((.limit :: allowed).contains origins[·]!))
  -- What is put in the words of the specification, or of the program, is the easier to prove.
  let plain ← #[Origin.specification, .program].filterMapM (using_ [.frame, ·])
  let total (chosen : Array Nat) := (chosen.map (sizes[·]!)).sum
  let all := plain.insertionSort (total · < total ·) ++
    (← using_ [.frame, .specification, .program, .guess]).toArray
  let stated ← all.mapM (·.mapM fun one => do withFreshBinders (← onLists candidates[one]!))
  return stated.toList.eraseDups.toArray

end Sidelemma.Search
