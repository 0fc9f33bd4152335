import Sidelemma.Discover.Specifications
import Sidelemma.Goal.Polynomials
import Sidelemma.Goal.Tactics

/-!
An invariant from a loop's verification conditions, in which a predicate stands for it.

The candidates come from what holds before the loop, from what is wanted after it, and from the
types of its variables. As in Houdini, those that a round does not keep are dropped until none is.
-/
open Lean Elab Meta

namespace Sidelemma.Search

structure Conditions where
  /-- It takes the items that are done, those that are left, and then the loop's variables. -/
  unknown : Expr
  /-- Something for each of its arguments. The candidates are about these. -/
  variables : Array Expr
  claims : Array Expr

namespace Conditions

variable (conditions : Conditions)

private def isUnknown (claim : Expr) : Bool := claim.getAppFn == conditions.unknown

private def establishes (claim : Expr) : Bool := conditions.isUnknown claim.getForallBody

private def isStart (claim : Expr) : Bool :=
  conditions.establishes claim && (claim.getForallBody.getArg! 0).isAppOf ``List.nil

private def isInScope (term : Expr) : MetaM Bool := do
  let context ← getLCtx
  return !term.hasAnyFVar (!context.contains ·) && !conditions.unknown.occurs term

/-- `claim` with `facts` for the invariant that it assumes, and `shown` for the one it shows. -/
private def given (claim : Expr) (facts : Array Expr) (shown : Expr) : MetaM Expr := do
  let putting (fact term : Expr) := term.replace fun part =>
    if conditions.isUnknown part then fact.replaceFVars conditions.variables part.getAppArgs
    else none
  let aimed ← forallTelescope claim fun binders conclusion =>
    mkForallFVars binders (putting shown conclusion)
  return putting (mkAndN facts.toList) aimed

/--
What a claim says of the state `use`, as facts about the variables: each conjunct of `body`, under
the hypotheses that speak of that state.
-/
private def restated (binders : Array Expr) (use body : Expr) : MetaM (Array Expr) := do
  let (values, variables) := (use.getAppArgs.extract 2, conditions.variables.extract 2)
  let isOfState (x : Expr) := values.any x.occurs
  let assumed ← binders.filterM fun x => do
    let type ← inferType x
    isProp type <&&> pure (type != use && type.hasAnyFVar (isOfState <| .fvar ·))
  let types ← assumed.mapM (inferType ·)
  (conjunctsOf body).mapM fun part => do
    let bound := binders.filter fun x => !isOfState x && (types.push part).any x.occurs
    let plain := match part.iff? with
      | some (left, right) =>
        if left.isTrue then right else if left.isFalse then mkNot right else part
      | none => part
    let fact ← mkForallFVars (bound ++ assumed) plain
    return (values.zip variables).foldl (fun fact (value, x) => replaced fact value x) fact

/-- What is wanted of all the items, said of those that are done. -/
private def ofDone (items fact : Expr) : MetaM Expr := do
  let done := conditions.variables[0]!
  let fact := replaced fact items done
  let some source := (← variablesOf #[items]).back? | return fact
  let type ← inferType source
  if type.isAppOf ``Array then return replaced fact source (← mkAppM ``List.toArray #[done])
  if type.isConstOf ``Nat then return replaced fact source (← mkAppM ``List.length #[done])
  return fact

private def wanted : MetaM (Array Expr) :=
  (conditions.claims.filter (!conditions.establishes ·)).flatMapM fun claim =>
    forallTelescope claim fun binders conclusion => do
      let some use := (← binders.mapM (inferType ·)).find? conditions.isUnknown | return #[]
      unless (use.getArg! 1).isAppOf ``List.nil do return #[]
      let facts ← conditions.restated binders use (← spelledOut conclusion)
      return (← facts.mapM (conditions.ofDone (use.getArg! 0))) ++ facts

/-- The first value of each variable, and what is known of those values. -/
private def start : MetaM (Array Expr × Array Expr) := do
  let some claim := conditions.claims.find? conditions.isStart | failure
  forallTelescope claim fun binders use => do
    let known := (← (← binders.filterM (isProof ·)).mapM (inferType ·)).flatMap conjunctsOf
    let valueOf (x : Expr) := (known.findSome? fun fact => do
      let (_, left, right) ← fact.eq?
      if left == x then some right else none).getD x
    let (states, variables) := ((use.getAppArgs.zip conditions.variables).filter fun (value, _) =>
      binders.contains value).unzip
    return (use.getAppArgs.map valueOf, known.map (·.replaceFVars states variables))

/-- Most of these make sense only for some types, and the rest fail to elaborate. -/
private def usual (own : Array (Expr × Expr)) : TermElabM (Array Expr) := do
  let (done, x) := (← showTerm conditions.variables[0]!, (← freshNames #[(mkConst ``Nat, `x)])[0]!)
  let numbers ← (← (own.map (·.1)).filterM (isWholeNumberType <$> inferType ·)).mapM (showTerm ·)
  let texts ← own.flatMapM fun (value, first) => do
    let v ← showTerm value
    unless numbers.contains v do
      return #[s!"{v} = {done}", s!"{v} = {done}.reverse", s!"{v}.length = {done}.length",
        s!"{v}.size = {done}.length", s!"∀ {x}, {x} ∈ {v} ↔ {x} ∈ {done}"] ++
        numbers.flatMap fun n =>
          #[s!"{v}.length = {n}", s!"∀ {x} ∈ {v}, {x} < {n}", s!"∀ {x} ∈ {v}, {x} ≤ {n}"]
    let bounds := ((numbers.erase v).map (s!"{v} ≤ {·}")).push s!"∀ {x} ∈ {done}, {x} ≤ {v}"
    unless ← conditions.isInScope first do return bounds
    let start := s!"({← showTerm first})"
    let plus := if first.nat? == some 0 then "" else s!"{start} + "
    return #[s!"{v} = {plus}{done}.length", s!"{v} = {plus}{done}.sum",
      s!"{v} ≤ {plus}{done}.length", s!"{start} ≤ {v}"] ++ bounds
  texts.filterMapM fun text => Term.withoutErrToSorry <| observing? do
    let stx ← ofExcept (← parseWith Parser.termParser text)
    let fact ← instantiateMVars (← Term.withSynthesize (Term.elabType stx))
    guard !fact.hasMVar
    return fact

private def candidates (wanted : Array Expr) : TermElabM (Array Expr) := do
  let (first, known) ← conditions.start
  -- A loop that can return early holds its result in its first variable, and is then at its end.
  let mayReturn := first[2]?.any (·.isAppOf ``Option.none)
  let own := (conditions.variables.zip first).extract (if mayReturn then 3 else 2)
  let mut facts := known ++ (← conditions.usual own)
  if mayReturn then
    let goesOn ← mkEq conditions.variables[2]! first[2]!
    let isOver ← mkEq conditions.variables[1]! first[0]!
    facts := #[mkOr goesOn isOver] ++ (← facts.mapM (mkArrow goesOn ·))
  let all := (wanted ++ facts).toList.eraseDups.toArray
  all.filterM fun fact => conditions.isInScope fact <&&> isTypeCorrect fact <&&>
    pure (conditions.variables.any (·.occurs fact))

variable (proves : Expr → TermElabM Bool)

private def keeps (facts : Array Expr) (fact : Expr) : TermElabM Bool :=
  (conditions.claims.filter conditions.establishes).allM fun claim => do
    proves (← conditions.given claim facts fact)

private partial def kept (facts : Array Expr) : TermElabM (Array Expr) := do
  let mut left := facts
  for fact in facts.reverse do
    unless ← conditions.keeps proves left fact do left := left.erase fact
  if left.size == facts.size then return left else kept left

/--
Facts that every round keeps, and whether they were shown to be enough. A fact is left out if the
rest do as much without it. While they are not enough, what is wanted at the end stays in.
-/
def invariant : TermElabM (Array Expr × Bool) := do
  let (wanted, exits) := (← conditions.wanted, conditions.claims.filter (!conditions.establishes ·))
  let starts := { conditions with claims := conditions.claims.filter conditions.isStart }
  let initial ← (← conditions.candidates wanted).filterM (starts.keeps proves #[])
  let facts ← conditions.kept proves initial
  let give (facts : Array Expr) (exit : Expr) := do proves (← conditions.given exit facts default)
  let reached ← exits.filterM (give facts)
  let areEnough := reached.size == exits.size
  let needed ← facts.foldrM (init := facts) fun fact facts => do
    let fewer := facts.erase fact
    let isIdle ← pure (areEnough || !wanted.contains fact) <&&> reached.allM (give fewer) <&&>
      fewer.allM (conditions.keeps proves fewer)
    return if isIdle then fewer else facts
  return (needed, areEnough)

end Conditions
end Sidelemma.Search
