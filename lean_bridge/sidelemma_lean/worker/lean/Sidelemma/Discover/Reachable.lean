import Sidelemma.Discover.Symbols
import Sidelemma.Refute.Inputs

/-!
An invariant for the states that an inductive predicate reaches, where there are few states.

The reachable states are listed. The invariant is made of clauses with two literals, each about one
field, which hold in all of them and rule out every state that leads to a bad one.
-/
open Lean Meta

namespace Sidelemma.Search
open Test

/-- Beyond this, going through all pairs of states takes too long. -/
private def mostStates : Nat := 100

/-- What each field of the state may be equal to. -/
private def atomsOf (tester : Tester) (state : Expr) : MetaM (Array Expr) := do
  let some name := (← inferType state).constName?.filter (isStructure (← getEnv)) | return #[]
  (getStructureFields (← getEnv) name).flatMapM fun field => do
    let value ← mkProjection state field
    let type ← inferType value
    let (options, _) ← tester.smallest type mostStates
    options.mapM fun option => do mkEq value (← tester.reify type option)

/-- The rule as a relation from a state to the next. One that needs no earlier state ignores it. -/
private def transitionOf (predicate : Name) (before after : Expr) (rule : Name) : MetaM Expr := do
  forallTelescope (← getConstInfo rule).type fun binders conclusion => do
    let premises ← (← binders.filterM isProof).mapM (inferType ·)
    let (earlier, others) := premises.partition (·.isAppOf predicate)
    let ends := (earlier.map (before, ·.appArg!)).push (after, conclusion.appArg!)
    let (named, built) := ends.partition (·.2.isFVar)
    let claim := mkAndN (others ++ (← built.mapM fun (state, value) => mkEq state value)).toList
    let claim := claim.replaceFVars (named.map (·.2)) (named.map (·.1))
    (binders.filter (·.occurs claim)).foldrM (init := claim) fun x claim => do
      mkAppM ``Exists #[← mkLambdaFVars #[x] claim]

/-- Claims about `state` that `predicate` implies, that its rules keep, and that give `aim`. -/
def reachableInvariant? (tester : Tester) (predicate : InductiveVal) (state aim : Expr) :
    MetaM (Option (Array Expr)) := do
  let type ← inferType state
  let (states, true) ← tester.smallest type mostStates | return none
  let atoms ← atomsOf tester state
  let literals := atoms ++ atoms.map mkNot
  let clauses ← atoms.flatMapM fun atom => (literals.filter (· != atom)).mapM (mkArrow atom ·)
  let (formulas, predicates, _) ← tester.formulas #[state] (#[aim] ++ literals ++ clauses)
  let holds (formula : Formula) (predicates) (scope : List Value) : BaseIO Bool := do
    tester.machine.fuel.set 2000
    return (← formula.holds? tester.machine predicates scope) == some true
  let table ← formulas.mapM fun formula => states.mapM (holds formula predicates [·])
  let (isStart, leads) ← withLocalDeclD `next type fun next => do
    let rules ← predicate.ctors.toArray.mapM (transitionOf predicate.name state next)
    let (steps, starts) := rules.partition state.occurs
    let claims := #[starts, steps].map (·.foldr mkOr (mkConst ``False))
    let (formulas, predicates, _) ← tester.formulas #[state, next] claims
    return (← states.mapM fun one => holds formulas[0]! predicates [one, one],
      ← states.mapM fun one => states.mapM (holds formulas[1]! predicates [·, one]))
  let places := Array.range states.size
  let reached := places.foldl (init := isStart) fun known _ =>
    places.map fun to => known[to]! || places.any fun from_ => known[from_]! && leads[from_]![to]!
  let alive := (Array.range table.size).filter fun one =>
    places.all fun place => !reached[place]! || table[one]![place]!
  let mut chosen := #[0]
  for _ in alive do
    let isAllowed (chosen : Array Nat) (place : Nat) := chosen.all (table[·]![place]!)
    let known := chosen
    let faults := places.filter fun place =>
      isAllowed known place && places.any fun to => leads[place]![to]! && !isAllowed known to
    if faults.isEmpty then return chosen.map ((#[aim] ++ literals ++ clauses)[·]!)
    let merit (one : Nat) := faults.countP (!table[one]![·]!)
    chosen := chosen.push (alive.foldl (fun a b => if merit b > merit a then b else a) 0)
  return none

end Sidelemma.Search
