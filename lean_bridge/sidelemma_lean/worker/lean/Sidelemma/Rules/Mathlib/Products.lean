import Sidelemma.Analysis.Laws
import Sidelemma.Rules.Kit

/-! Polynomial inequalities. The driver computes the products and squares that `linarith` needs. -/
open Lean Meta Sidelemma.Search
open Sidelemma.Analysis (ProvedClaim enclosed)

namespace Sidelemma.Rules

def solve (question : Json) : SearchM Json := do
  -- The solver counts no heartbeats, so a question is charged what a typical one takes.
  charge Cost.instant.ticks
  -- A certificate that exists is nearly always found in a third of this.
  (← read).solve (question.setObjValAs! "ms" ((← read).seconds * 40).toUInt64.toNat)

/-- The hypotheses and further facts that compare terms of this type, each after its proof. -/
def constraintsOf (type : Expr) (more : Array ProvedClaim) :
    MetaM (Array (String × Constraint)) := do
  let given : Array ProvedClaim ← (← namedFacts).mapM fun decl =>
    return ⟨toString decl.userName, ← instantiateMVars decl.type⟩
  return (given ++ more).filterMap fun fact =>
    ((constraint? fact.claim).filter (·.type == type)).map (enclosed fact.proof, ·)

/-- A polynomial that is known to be positive, not negative or zero. -/
private structure Signed where
  value : Json
  sign : String
  proof : String
  /-- `linarith` finds it without being told. -/
  isAtHand : Bool := true
  deriving ToJson, Inhabited

private def signed (name : String) (constraint : Constraint) : ReadM Signed := do
  let value ← constraint.difference
  let by_ (law : String) (zero : Expr) :=
    if zero.nat? == some 0 then name else s!"({law}.2 {name})"
  return match constraint.relation with
  | .eq => { value, sign := "zero", proof := name }
  | .le => { value, sign := "nonnegative", proof := by_ "sub_nonneg" constraint.left }
  | .ne => { value := .arr #["^", value, (2 : Nat)], sign := "positive", isAtHand := false
             proof := s!"(sq_pos_of_ne_zero {by_ "sub_ne_zero" constraint.right})" }
  | .lt =>
    if constraint.type.isConstOf ``Int then
      { value := .arr #["-", value, (1 : Nat)], sign := "nonnegative"
        proof := s!"(sub_nonneg.2 (Int.add_one_le_of_lt {name}))" }
    else { value, sign := "positive", proof := by_ "sub_pos" constraint.left }

/-- What `positivity` says of the atoms that are more than variables. -/
private def signsOf (goal : GoalInfo) (atoms : Array Expr) : SearchM (Array Signed) :=
  atoms.zipIdx.filterMapM fun (atom, number) => do
    if atom.getAppFn.isFVar then return none
    [("positive", "<"), ("nonnegative", "≤")].findSomeM? fun (sign, relation) => do
      let proof := s!"(by positivity : 0 {relation} {← atomText atom})"
      unless ← runs goal s!"have := {proof}" .instant do return none
      return some { value := .arr #["atom", toJson number], sign, proof, isAtHand := false }

private structure Product where
  facts : Array Nat
  square : Option String
  factor : Option String
  deriving FromJson

private def parenthesised (text : String) : String :=
  let isEnclosed := text.startsWith "(" && (text.splitOn ")").tail == [""]
  if !isEnclosed && (text.contains ' ' || text.startsWith "-") then s!"({text})" else text

private def Product.squareHint? (product : Product) : Option String :=
  product.square.map (s!"sq_nonneg {parenthesised ·}")

private def Product.hint? (product : Product) (known : Array Signed) : Option String := do
  let facts := product.facts.map (known[·]!)
  if let some factor := product.factor then return s!"congr({factor} * ${facts[0]!.proof})"
  guard (product.square.isSome || facts.size > 1 || facts.any (!·.isAtHand))
  let isStrict := product.square.isNone && facts.all (·.sign == "positive")
  let proofs := facts.map fun fact =>
    if fact.sign == "positive" && !isStrict then s!"{fact.proof}.le" else fact.proof
  let first :: others := proofs.toList ++ (product.squareHint?.map (s!"({·})")).toList | none
  let law := if isStrict then "mul_pos" else "mul_nonneg"
  let whole := others.foldl (s!"({law} {·} {·})") first
  return if whole.startsWith "(" && !whole.startsWith "(by" then dropEnd (dropStart whole 1) 1
    else whole

/-- The ways in which the target can fail, each of which has to be refuted. -/
private def denialsOf : Option Constraint → List (Option Constraint)
  | some ⟨.le, type, a, b⟩ => [some ⟨.lt, type, b, a⟩]
  | some ⟨.lt, type, a, b⟩ => [some ⟨.le, type, b, a⟩]
  | some ⟨.eq, type, a, b⟩ => [some ⟨.lt, type, b, a⟩, some ⟨.lt, type, a, b⟩]
  | _ => [none]

/-- The type in which the goal is an inequality with products, if it is one. -/
private def nonlinearType? (goal : GoalInfo) : Option Expr := do
  let constraints := goal.terms.filterMap constraint?
  let type := (← constraints.find? fun one => hasProduct one.left || hasProduct one.right).type
  guard (!type.isConstOf ``Nat && ([``Int, `Rat, `Real].any type.isConstOf ||
    constraints.any fun one => one.type == type && one.isOrder))
  return type

/-- From the goal's comparisons in this type, and from `more`. -/
def productMoves (goal : GoalInfo) (type : Expr) (more : Array ProvedClaim := #[]) :
    SearchM (Array Move) := do
  let (given, name) := (← constraintsOf type more, toString (← newHypothesisName))
  let isGiven (proof : String) := !more.any (enclosed ·.proof == proof)
  let denials := denialsOf ((constraint? goal.target).filter (·.type == type))
  let mut (hints, squares, usesDenial) := (#[], #[], false)
  for denial? in denials do
    let all := denial?.toArray.map (name, ·) ++ given
    let read := all.mapM fun (proof, constraint) => do
      let one ← signed proof constraint
      return { one with isAtHand := one.isAtHand && isGiven proof }
    let (known, atoms) := read.run #[]
    let known := known ++ (← signsOf goal atoms)
    let answer ← solve (json% { atoms: $(← atoms.mapM (atomText ·)), facts: $known })
    let .ok (products : Array Product) := fromJson? answer | return #[]
    hints := union hints (products.filterMap (·.hint? known))
    let used := (products.flatMap (·.facts)).filterMap (all[·]?.map (·.1))
    squares := union squares (products.filterMap (·.squareHint?) ++ used.filter (!isGiven ·))
    usesDenial := usesDenial || denial?.isSome &&
      products.any fun one => one.facts.contains 0 && (one.hint? known).isSome
  unless usesDenial do return #[{ call := { head := "linarith", arguments := hints } }]
  let opening := if denials.length == 1 then s!"by_contra! {name}\n"
    else s!"apply le_antisymm <;> by_contra! {name} <;> "
  -- `nlinarith` multiplies by the denial unasked, which reads better where it is enough.
  return #[{ call := { head := "nlinarith", arguments := squares }
             otherwise := [{ head := opening ++ "linarith", arguments := hints }] }]

def products : Rule where
  name := "products"
  phase := .closer
  needs := [.tactic "nlinarith", .tactic "by_contra!", .constant `sq_nonneg]
  suits goal := (nonlinearType? goal).isSome
  cost := .heavy
  moves goal := (nonlinearType? goal).elim (pure #[]) (productMoves goal ·)

end Sidelemma.Rules
