import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit
import Sidelemma.Rules.Mathlib.Limits

/-! Whole numbers that can take only finitely many values, which are then gone through. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private structure Bound where
  value : Int
  /-- The `have` that states it, unless the goal does. -/
  line : Option String := none

private structure Interval where
  name : Name
  isNatural : Bool
  size : Nat
  lines : Array String

/-- The tightest bound that a hypothesis states as a numeral. -/
private def statedBound? (goal : GoalInfo) (x : Expr) (isUpper : Bool) : Option Int :=
  let bounds := (goal.terms.extract 1).filterMap fun fact => do
    let claim ← (constraint? fact).filter (·.isOrder)
    let (near, far) := if isUpper then (claim.left, claim.right) else (claim.right, claim.left)
    guard (near == x)
    let margin : Int := if claim.relation == .le then 0 else if isUpper then -1 else 1
    return (← far.int?) + margin
  if isUpper then bounds.toList.min? else bounds.toList.max?

/-- Values that may bound the variable, the loosest first, and the tactics that might show it. -/
private def attemptsFor (goal : GoalInfo) (x : Expr) : MetaM (List Nat × List String) := do
  let parts ← (goal.terms.extract 1).foldlM (fun found term => subterms term found) #[]
  let numerals := parts.filterMap (·.nat?)
  let some largest := (numerals.toList.filter (· ≤ largestBound)).max?
    | return ([], [])
  let powers := parts.filterMap fun part => do
    let_expr HPow.hPow type _ _ _ base exponent := part | none
    guard (type.isConstOf ``Nat && exponent.isFVar)
    return (← base.nat?, exponent)
  let some (base, _) := powers.find? (·.2 == x)
    | let isFactor := parts.any fun part => isProduct part && x.occurs part
      let roots := [largest, Test.wholeRoot largest + 1, Test.wholeRoot largest / 2 + 1].eraseDups
      return (roots, "omega" :: if isFactor then ["nlinarith"] else [])
  let name ← newHypothesisName
  let others ← (powers.filter (·.2 != x)).mapM fun (base, exponent) =>
    return s!", Nat.one_le_pow {← termText exponent} {base} (by norm_num)"
  return ([(numerals.foldl max 0).log2 / base.log2], [s!"\n  by_contra! {name}\n  nlinarith \
    [Nat.pow_le_pow_right (by norm_num : 0 < {base}) {name}{String.join others.toList}]"])

private def bound? (goal : GoalInfo) (x : Expr) (isUpper : Bool) (name : Name) :
    SearchM (Option Bound) := do
  if let some value := statedBound? goal x isUpper then return some { value }
  if !isUpper && (← inferType x).isConstOf ``Nat then return some { value := 0 }
  let ((sizes, tactics), shown) := (← attemptsFor goal x, ← termText x)
  tactics.findSomeM? fun tactic => do
    let mut found := none
    let values := sizes.map Int.ofNat
    for value in if isUpper then values else values.map (-·) ++ [0] do
      let claim := if isUpper then s!"{shown} ≤ {value}" else s!"{value} ≤ {shown}"
      let line := s!"have {name} : {claim} := by {tactic}".replace " \n" "\n"
      unless ← runs goal line .moderate do break
      found := some { value, line }
    return found

private def intervalsOf (goal : GoalInfo) : SearchM (Array Interval) := do
  let numbers ← (← variablesOf (goal.terms.extract 1)).filterM fun x =>
    isWholeNumberType <$> inferType x <&&> do isAccessible (← x.fvarId!.getDecl)
  let numbers ← best 4 numbers
  let names ← newHypothesisNames (2 * numbers.size)
  let found ← numbers.zipIdx.filterMapM fun (x, place) => OptionT.run do
    let upper ← OptionT.mk (bound? goal x true names[2 * place]!)
    let lower ← OptionT.mk (bound? goal x false names[2 * place + 1]!)
    return {
      name := ← x.fvarId!.getUserName, isNatural := (← inferType x).isConstOf ``Nat
      size := (upper.value + 1 - lower.value).toNat, lines := #[upper, lower].filterMap (·.line) }
  return found.insertionSort (·.size < ·.size)

/-- Moves that close each of the cases of `opening` with one tactic, or else leave them open. -/
def inEachCase (opening : Call) (count : Nat) : Array Move :=
  let endings : Array Call := #["omega", simpAll, "norm_num at * <;> omega", grind]
  let closers := endings.map fun call => { call, before := #[opening], traits := [call.head] }
  if count > Schedule.mostCases then closers
  else closers.push { call := opening, kind := .cases, phase := some .safe }

/-- Each variable is reverted together with its bound, which is the form that can be decided. -/
private def deciding (goal : GoalInfo) (intervals : Array Interval) : MetaM Call := do
  let variables ← intervals.mapM fun one => return (← getLocalDeclFromUserName one.name).toExpr
  let names ← newHypothesisNames (3 * intervals.size + 8)
  let facts ← (← namedFacts).filterM fun decl => return variables.any (·.occurs decl.type)
  let bounds := (intervals.zip variables).map fun (one, x) =>
    (one.name, (statedBound? goal x false).getD 0 + one.size - 1)
  let claim := bounds.foldr (init := "") fun (name, most) rest => s!"∀ {name} ≤ {most}, {rest}"
  let conditions ← facts.mapM fun decl => return s!"{← argument decl.type} → "
  let uses := intervals.map (s!" {·.name} (by omega)") ++ facts.map (s!" {·.userName}")
  return after (intervals.flatMap (·.lines) |>.push s!"have {names.back!} : {claim}\
    {String.join conditions.toList}{← termText goal.target} := by decide +kernel")
    s!"exact {names.back!}{String.join uses.toList}"

def intervals : Rule where
  name := "intervals"
  phase := .closer
  needs := [.tactic "interval_cases n", .tactic "nlinarith"]
  suits goal := goal.mentions [``Nat, ``Int] && goal.definitions.isEmpty
  cost := .huge
  wantsSimplified := true
  moves goal := do
    let found ← intervalsOf goal
    let size (some : Array Interval) := some.foldl (· * ·.size) 1
    let enumerating (some : Array Interval) :=
      if some.isEmpty || size some > mostValues then #[] else
      let head := " <;> ".intercalate (some.toList.map (s!"interval_cases {·.name}"))
      inEachCase (after (some.flatMap (·.lines)) head) (size some)
    let isDecidable := !found.isEmpty && found.all (·.isNatural) &&
      size found ≤ mostValuesDecided && (← variablesOf #[goal.target]).size ≤ found.size
    let decided : Array Move ←
      if isDecidable then pure #[{ call := ← deciding goal found, traits := ["decided"] }]
      else pure #[]
    return enumerating (found.take 1) ++ decided ++
      if found.size < 2 then #[] else (enumerating found).map ({ · with rank := 1 })

/-- A variable that divides a numeral, the numeral, and a proof of that from the hypothesis. -/
private def divisor? (name : Name) (fact : Expr) : Option (Expr × Nat × String) :=
  match_expr fact with
  | Dvd.dvd _ _ x n => if x.isFVar then n.nat?.map (x, ·, toString name) else none
  | Eq _ product n => do
    let_expr HMul.hMul _ _ _ _ a b := product | none
    if a.isFVar then return (a, ← n.nat?, s!"Dvd.intro _ {name}")
    if b.isFVar then return (b, ← n.nat?, s!"Dvd.intro_left _ {name}") else none
  | _ => none

def divisors : Rule where
  name := "divisors"
  phase := .closer
  needs := [.constant `Nat.divisors_ofNat]
  suits goal := goal.terms.any (divisor? .anonymous · |>.isSome)
  cost := .huge
  moves _ := do
    let name ← newHypothesisName
    (← namedFacts).flatMapM fun decl => do
      let some (x, n, proof) := divisor? decl.userName (← instantiateMVars decl.type) | return #[]
      unless (← inferType x).isConstOf ``Nat && n ≤ 500 * largestBound do return #[]
      let count := (List.range (n + 1)).countP (n % · == 0)
      let lines := #[
        s!"have {name} : {← termText x} ∈ Nat.divisors {n} := \
          Nat.mem_divisors.2 ⟨{proof}, by norm_num⟩",
        s!"simp only [Nat.divisors_ofNat] at {name}"]
      return inEachCase (after lines s!"fin_cases {name}") count

end Sidelemma.Rules
