import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Logic

/-! Facts about numbers that linear arithmetic does not find by itself. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The variables that are multiplied by variables. -/
private def factorsIn (goal : GoalInfo) : MetaM (Array Expr) := do
  (← variablesOf ((← partsOf goal).filter isProduct)).filterM fun x => do isDataType (← inferType x)

/-- The variables of an inequality, and their differences and sums: what is worth squaring. -/
private def basesIn (goal : GoalInfo) : SearchM (Array String) := do
  let alike ←
    (← factorsIn goal).filterM fun x => return (← inferType x) == goal.target.getAppArgs[0]!
  let names ← (← best 4 alike).mapM (termText ·)
  let pairs := names.zipIdx.flatMap fun (a, i) => (names.extract (i + 1)).map (a, ·)
  return names ++ pairs.map (fun (a, b) => s!"({a} - {b})") ++
    pairs.map fun (a, b) => s!"({a} + {b})"

/-- Each takes the two operands. -/
private def lawsOf (operator type : Name) : Array String :=
  match operator, type with
  | ``HMul.hMul, ``Int => #["mul_pos", "mul_pos_of_neg_of_neg", "mul_neg_of_neg_of_pos",
      "mul_neg_of_pos_of_neg", "mul_nonneg", "mul_nonneg_of_nonpos_of_nonpos",
      "mul_nonpos_of_nonneg_of_nonpos", "mul_nonpos_of_nonpos_of_nonneg"].map ("@Int." ++ ·)
  | ``HDiv.hDiv, ``Nat | ``HMod.hMod, ``Nat => #["Nat.div_add_mod", "@Nat.mod_lt"]
  | ``HDiv.hDiv, ``Int | ``HMod.hMod, ``Int =>
    #["Int.mul_ediv_add_emod", "@Int.emod_lt_of_pos", "@Int.emod_nonneg", "@Int.ediv_nonneg"]
  | _, _ => #[]

private def factsAbout (term : Expr) : MetaM (Array String) := do
  let (operator, #[.const type _, _, _, _, left, right]) := term.getAppFnArgs | return #[]
  unless right.hasFVar && (left.hasFVar || operator != ``HMul.hMul) do return #[]
  (lawsOf operator type).mapM fun law => return s!"{law} {← argument left} {← argument right}"

/-- To linear arithmetic a product or a quotient is an unknown, so it is told what bounds each. -/
def nonlinear : Rule where
  name := "nonlinear"
  phase := .closer
  suits goal := goal.mentions [``HDiv.hDiv, ``HMod.hMod] ||
    [[``HMul.hMul, ``HPow.hPow], [``Int], [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge]].all goal.mentions
  cost := .slow
  moves goal := do
    let (products, quotients) := (← partsOf goal).partition (·.isAppOf ``HMul.hMul)
    let about (terms : Array Expr) := do best 4 ((← terms.mapM (factsAbout ·)).filter (!·.isEmpty))
    let isOrder := (constraint? goal.target).any fun claim =>
      claim.isOrder && claim.type.isConstOf ``Int
    let squares ← if isOrder then basesIn goal else pure #[]
    let call ← grindOn goal
    let withFacts (trait : String) (facts : Array String) : Move :=
      { call := { call with facts }, traits := [trait] }
    let moves := #[withFacts "quotients" (union (← about quotients).flatten #[]),
      withFacts "squares" (squares.map (s!"Int.sq_nonneg {·}"))] ++
      (← about products).mapIdx fun rank facts => { withFacts "signs" facts with rank }
    return moves.filter (!·.call.facts.isEmpty)

/-- A polynomial modulo a small number depends only on the residues of its variables. -/
def residues : Rule where
  name := "residues"
  phase := .closer
  suits goal := goal.mentions [``HMod.hMod]
  cost := .heavy
  wantsSimplified := true
  moves goal := do
    let parts ← partsOf goal
    let some remainder := parts.find? fun part =>
        part.isAppOfArity ``HMod.hMod 6 && part.appArg!.nat?.any (2 ≤ ·) &&
          hasProduct part.appFn!.appArg!
      | return #[]
    let (some modulus, .const type _) := (remainder.appArg!.nat?, remainder.getAppArgs[0]!)
      | return #[]
    let variables := (← factorsIn goal).filter (·.occurs remainder)
    -- Each combination of residues is a case of the proof, and each residue is written out.
    unless [``Nat, ``Int].contains type && modulus ≤ 12 && modulus ^ variables.size ≤ 64 do
      return #[]
    let names ← newHypothesisNames variables.size
    let facts ← (variables.zip names).mapM fun (x, name) => do
      let x ← termText x
      let residues := (List.range modulus).map (s!"{x} % {modulus} = {·}")
      return s!"have {name} : {" ∨ ".intercalate residues} := by omega"
    let products := parts.filter fun part =>
      isProduct part && part.occurs remainder && (type == ``Nat || part.isAppOf ``HMul.hMul)
    let laws ← products.mapM fun part => do
      let law := if part.isAppOf ``HPow.hPow then "Nat.pow_mod"
        else if type == ``Nat then "Nat.mul_mod" else "Int.mul_emod"
      return s!"{law} {← argument part.appFn!.appArg!} {← argument part.appArg!} {modulus}"
    let splits := names.toList.map fun name =>
      s!"rcases {name} with {" | ".intercalate (List.replicate modulus name.toString)} <;> "
    let call ← grindOn goal laws
    return #["", String.join splits].map fun split =>
      { call := after facts { call with head := split ++ call.head } }

end Sidelemma.Rules
