import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Logic
import Sidelemma.Rules.Subjects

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

def integerSquares : Rule where
  name := "integer_squares"
  phase := .closer
  suits goal := [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt].any goal.target.isAppOf &&
    goal.target.getAppArgs[0]!.isConstOf ``Int && goal.mentions [``HMul.hMul, ``HPow.hPow]
  cost := .slow
  wantsSimplified := true
  moves goal := do
    let squares := (← basesIn goal).map (s!"Int.sq_nonneg {·}")
    if squares.isEmpty then return #[]
    return #[{ call := ← grindOn goal squares }]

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

/-- A call that waits for a product can go on once the product is a sum, as `2 * n + 2` is. -/
def distribute : Rule where
  name := "distribute"
  phase := .normalise
  suits goal := goal.mentions [``HMul.hMul]
  moves goal := do
    unless (← blockers goal.terms).any (·.isAppOf ``HMul.hMul) do return #[]
    let arguments := #["Nat.mul_add", "Nat.add_mul", "Nat.mul_one", "Nat.one_mul"]
    return #[{ call := { head := "simp only", arguments }, kind := .simplify }]

end Sidelemma.Rules
