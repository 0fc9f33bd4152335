import Sidelemma.Discover.Loops.Runs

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

/-- States that need not be reachable, and what has been worked out about them. -/
private structure Pool where
  runner : Runner
  states : Array Snapshot
  successors : Array (Option Snapshot)
  /-- By state, by whether it is its successor that is meant, and by candidate; the aim is last. -/
  known : IO.Ref (Std.HashMap Nat Bool)

namespace Pool

variable (pool : Pool)

/-- What cannot be told counts as true. -/
private def holds (state : Nat) (isAfter : Bool) (candidate : Nat) : BaseIO Bool := do
  let key := (2 * state + isAfter.toNat) * (pool.runner.formulas.size + 1) + candidate
  if let some known := (← pool.known.get)[key]? then return known
  let some snapshot := if isAfter then pool.successors[state]! else pool.states[state]!
    | return true
  let result ← pool.runner.decide (pool.runner.formulas[candidate]?.getD pool.runner.aim) snapshot
  pool.known.modify (·.insert key (result != some false))
  return result != some false

/-- Every round keeps this candidate, whatever else holds. -/
private def keeps (candidate : Nat) : BaseIO Bool :=
  (List.range pool.states.size).allM fun state =>
    notM (pool.holds state false candidate) <||> pool.holds state true candidate

/-- The first few states that `chosen` allows, and that miss the aim or lead out of `chosen`. -/
private def faults (chosen : Array Nat) (most : Nat) : BaseIO (Array Nat) := do
  let mut found := #[]
  for state in [0:pool.states.size] do
    if found.size == most then break
    unless ← chosen.allM (pool.holds state false) do continue
    let isFine ← if pool.successors[state]!.isSome then chosen.allM (pool.holds state true)
      else pool.holds state false pool.runner.formulas.size
    unless isFine do found := found.push state
  return found

/-- `chosen` and enough of `alive` to leave no fault. Each is what mends most for its size. -/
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

private def choose (sizes : Array Nat) (required alive : Array Nat) :
    CoreM (Option (Array Nat)) := do
  let some chosen ← pool.complete sizes required alive required | return none
  let largestFirst := (chosen.filter (!required.contains ·)).insertionSort (sizes[·]! > sizes[·]!)
  let needed ← largestFirst.foldlM (init := chosen) fun chosen one =>
    return if (← pool.faults (chosen.erase one) 1).isEmpty then chosen.erase one else chosen
  return needed.insertionSort (· < ·)

end Pool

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

/-- What must hold of the state for the lemma to make sense at all. -/
private def LoopProblem.required (problem : LoopProblem) : MetaM (Array Expr) := do
  let (some done, some rest) := (problem.done, problem.loop.consumed) | return problem.loop.required
  let whole := rest.replaceFVars problem.loop.state problem.loop.start
  return #[← mkEq whole (← mkAppM ``HAppend.hAppend #[done, rest])] ++ problem.loop.required

/-- Lists of facts, each of which tests find to hold in every round and to give `aim` at the end. -/
def LoopProblem.invariants (problem : LoopProblem) (tester : Tester) (context : Array Expr)
    (aim : Expr) : MetaM (Array (Array Expr)) := do
  let first := (← problem.required).map (·, Origin.frame)
  let (required, candidates, origins) :=
    (Array.range first.size, (first ++ (← problem.candidates context)).unzip)
  let some (runner, runs) ← problem.run? tester context candidates aim | return #[]
  let reached := runs.flatten
  let isTrue (formula : Formula) (state : Snapshot) : MetaM Bool :=
    return (← runner.decide formula state) == some true
  if runs.size < 4 || reached.size == runs.size then return #[]
  unless ← (runs.take 8).anyM (isTrue runner.aim ·[0]!) do return #[]
  let alive ← (Array.range candidates.size).filterM fun one =>
    reached.allM (isTrue runner.formulas[one]!) <&&> isTypeCorrect candidates[one]!
  unless required.all alive.contains do return #[]
  let equations := (alive.extract required.size).map (runner.formulas[·]!)
  let nearby ← (Array.range 1200).mapM fun round =>
    (runner.solved (if round % 2 == 0 then #[] else equations) (seedFor round)
      (runner.perturbed runs (seedFor round)) : BaseIO _)
  let states := nearby ++ reached
  let pool : Pool :=
    { runner, states, successors := ← states.mapM (runner.step ·), known := ← IO.mkRef {} }
  let limits ← alive.filterM fun one => pure (origins[one]! == .limit) <&&> pool.keeps one
  let sizes := candidates.map weight
  let using_ (allowed : List Origin) := pool.choose sizes (required ++ limits) <|
    alive.filter ((.frame :: .limit :: allowed).contains origins[·]!)
  -- What is put in the words of the specification, or of the program, is the easier to prove.
  let plain ← #[Origin.specification, .program].filterMapM (using_ [·])
  let total (chosen : Array Nat) := (chosen.map (sizes[·]!)).sum
  let all := plain.insertionSort (total · < total ·) ++
    (← using_ [.specification, .program, .guess]).toArray
  let stated ← all.mapM (·.mapM fun one => do withFreshBinders (← onLists candidates[one]!))
  return stated.toList.eraseDups.toArray

end Sidelemma.Search
