import Sidelemma.Refute.Negation
import Sidelemma.Refute.Particular
import Sidelemma.Refute.Traps

/-!
Counterexamples in analysis, whose functions cannot be run. The statement is tried in floating point
on a stock of numbers, sequences and functions, at which those functions have exact values.
-/
open Lean Elab Meta

namespace Sidelemma.Analysis

private def numbersFor (statement : Expr) : List String :=
  let has (names : List Name) := statement.getUsedConstants.any names.contains
  let angles := ["Real.pi / 2", "Real.pi", "-Real.pi / 2", "Real.pi / 3", "Real.pi / 4"]
  ["0", "1", "-1"] ++ (if has [`Real.sin, `Real.cos, `Real.tan] then angles else []) ++
    (if has [`Real.log] then ["Real.exp 1"] else []) ++ ["2", "4", "1 / 2", "1 / 4", "-2"] ++
    (if has [`Real.sqrt] then ["9", "16"] else []) ++ ["3", "8", "-4"]

private def stockTexts (statement type : Expr) : List String :=
  let constants := ["fun _ => 0", "fun _ => 1", "fun _ => -1"]
  match type with
  | .const `Real _ | .const `NNReal _ => numbersFor statement
  | .const ``Nat _ => ["0", "1", "2", "3", "4", "9"]
  | .const ``Int _ | .const `Rat _ => ["0", "1", "-1", "2", "-2", "4"]
  | .forallE _ (.const ``Nat _) (.const `Real _) _ => constants ++
    ["fun n => 1 / (n + 1)", "fun n => (-1) ^ n", "fun n => n", "fun n => -(1 / (n + 1))",
      "fun n => -(-1) ^ n"]
  | .forallE _ (.const `Real _) (.const `Real _) _ => constants ++
    ["fun x => x", "fun x => -x", "fun x => x ^ 2", "fun x => |x|", "fun x => 1 / x"]
  | _ => []

/-- What a later hypothesis, `x = t` or `∀ y, x y = t`, says that the variable `x` is. -/
private partial def defined? (rest : Expr) (depth := 0) : Option Expr := do
  let .forallE _ hypothesis rest _ := rest | none
  let here? : Option Expr := match hypothesis with
    | .forallE name type body kind => do
      let (_, left, right) ← body.eq?
      guard (left == .app (.bvar (depth + 1)) (.bvar 0))
      return .lam name type right kind
    | _ => hypothesis.eq?.bind fun (_, left, right) => if left == .bvar depth then right else none
  here?.filter (!·.hasLooseBVars) <|> defined? rest (depth + 1)

/-- Values for the variables of a statement, on which it seems to fail. -/
structure Point where
  values : Array Expr
  /-- The hypotheses at those values, and then the conclusion. -/
  claims : Array Expr
  deriving Inhabited

/-- Each value that is no simple fraction makes the refutation harder to prove, and to read. -/
private def Point.inexact (point : Point) : MetaM Nat :=
  return (← specialsIn point.claims).countP fun term => term.isApp &&
    (value? term).all fun a => compare? (a * 60) (a * 60).round != some .eq

private abbrev Stock := List (Expr × List Expr)

private def mostPoints := 40

/-- Adds the failures among the first `width` values for each variable. -/
private partial def visit (stock : Stock) (width deadline : Nat) (rest : Expr) (point : Point) :
    StateT (Array Point) MetaM Unit := do
  if (← get).size ≥ mostPoints || deadline < (← IO.monoMsNow) then return
  let .forallE _ domain body _ := rest.cleanupAnnotations | do
    if holds? rest == some false && !(← get).any (·.values == point.values) then
      modify (·.push { point with claims := point.claims.push rest })
  if let some values := stock.lookup domain then
    for value in (defined? body).elim (values.take width) ([·]) do
      visit stock width deadline (← Core.betaReduce (body.instantiate1 value))
        { point with values := point.values.push value }
  else if !body.hasLooseBVars && holds? domain == some true then
    visit stock width deadline body { point with claims := point.claims.push domain }

private partial def domains (statement : Expr) : List Expr :=
  match statement.cleanupAnnotations with
  | .forallE _ domain body _ => domain :: domains body
  | _ => []

/-- The tests at rational points say nothing of such a statement. -/
private def isAnalysis (statement : Expr) : Bool :=
  hasSpecial statement || statement.getUsedConstants.any [`Filter.Tendsto, `NNReal].contains ||
    (domains statement).any (·.arrow?.any (·.2.isConstOf `Real))

/-- The likeliest to have a short refutation come first. -/
def failingPoints (statement : Expr) (ms : Nat) : TermElabM (Array Point) := withLCtx {} #[] do
  if !(← getEnv).contains `Real.cauchy || statement.hasMVar || statement.hasSorry then return #[]
  let statement ← unfolded statement
  unless isAnalysis statement do return #[]
  let stock : Stock ← (domains statement).eraseDups.filterMapM fun type => do
    let values ← (stockTexts statement type).filterMapM (termOf? type)
    return if values.isEmpty then none else some (type, values)
  let deadline := (← IO.monoMsNow) + ms
  let (_, points) ← ([3, 6, 20].forM (visit stock · deadline statement ⟨#[], #[]⟩)).run #[]
  let ranked ← points.mapM fun point => return (← point.inexact, point)
  return (ranked.insertionSort (·.1 < ·.1)).map (·.2)

/-- The arguments for the statement, as far as the point has values and the prover proofs. -/
private partial def refutationAt? (prover : Prover) (rest : Expr) (values : List Expr)
    (arguments : Array String := #[]) : OptionT TermElabM String := do
  let rest ← Core.betaReduce rest.cleanupAnnotations
  let opened ← if rest.isForall then pure rest else unfolded rest
  let .forallE _ domain body _ := opened.cleanupAnnotations | do
    let use := enclosed (applied (if arguments.isEmpty then "claim" else "@claim") arguments)
    return s!"intro claim\nexact absurd {use} ({← OptionT.mk (prover.proof? (mkNot rest))})"
  if ← isProp domain then
    let proof ← OptionT.mk (prover.proof? domain)
    return ← refutationAt? prover body values (arguments.push s!"({proof})")
  let value :: values := values | failure
  refutationAt? prover (body.instantiate1 value) values (arguments.push s!"({← textOf value})")

private def Point.shown (point : Point) (statement : Expr) : MetaM (Array (String × String)) := do
  forallTelescope (← unfolded statement) fun binders _ => do
    let variables ← binders.filterM (notM <| isProof ·)
    (variables.zip point.values).mapM fun (x, value) =>
      return (toString (← x.fvarId!.getUserName).eraseMacroScopes, ← showTerm value)

private def hasQuantifier (claim : Expr) : Bool :=
  (claim.find? fun part => part.isForall || [``Exists, `Filter.Tendsto].any part.isConstOf).isSome

/-- The first of the points whose refutation is found within `ms`; else the first, with none. -/
def refuteAt (points : Array Point) (statement : Expr) (ms : Nat)
    (isSound : Expr → TermElabM Bool) : TermElabM Counterexample := withLCtx {} #[] do
  let prover : Prover := { isSound, deadline := (← IO.monoMsNow) + ms }
  let found? ← points.findSomeM? fun point =>
    return (← (refutationAt? prover statement point.values.toList).run).map (point, ·)
  let point := found?.elim points[0]! (·.1)
  let remark := (← trapIn? point.claims.reverse).elim "" (s!"-- {·}\n")
  return { values := ← point.shown statement, script := found?.map (remark ++ ·.2)
           isApproximate := found?.isNone && point.claims.any hasQuantifier }

end Sidelemma.Analysis
