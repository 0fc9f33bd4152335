import Sidelemma.Discover.Specifications
import Sidelemma.Search.Features
import Sidelemma.Search.Habit

/-! A technique, as data. The search knows no other way to make a move. -/
open Lean Meta

namespace Sidelemma.Search

/-- What a rule needs from the environment. -/
inductive Need where
  /-- This text parses as a tactic. -/
  | tactic (sample : String)
  | constant (name : Name)
  /-- The user admits native evaluation. -/
  | native

structure Rule where
  /-- As `--trace`, `eval` and the setting `avoid_rules` show it. -/
  name : String
  phase : Phase
  needs : List Need := []
  suits : GoalInfo → Bool := fun _ => true
  cost : Cost := .quick
  moves : GoalInfo → SearchM (Array Move)
  /-- It is also tried on the hole's goal before any search. -/
  isOnLadder : Bool := false
  /-- It is asked about the hole's goal when a search that failed is to leave a blueprint. -/
  isForBlueprints : Bool := false
  /-- Its moves may begin a one-line proof, when a longer one is being shortened. -/
  opensIdioms : Bool := false
  /-- Plainer ways to say what one call has proved, given the constants of its proof. -/
  restates : GoalInfo → Call → NameSet → SearchM (Array Call) := fun _ _ _ => pure #[]
  /-- It is asked again whenever a conjecture has been proved. -/
  isRepeated : Bool := false
  /-- It is not worth asking about a goal that has since been simplified. -/
  wantsSimplified : Bool := false
  /--
  On such a goal it leaves no choice: it is the next stage of a procedure, which any other step
  would derail. So it has no price, and its moves are made first, in their order.
  -/
  isForced : GoalInfo → Bool := fun _ => false
  /-- It is worth asking about a goal as it was stated, even once that has been normalised. -/
  wantsOriginal : Bool := false
  /-- Listing its moves states no lemma and runs no test, so another thread may do that. -/
  listsAside : Bool := false
  /-- It reads the index of the imports' theorems, which is built on demand. -/
  wantsIndex : GoalInfo → Bool := fun _ => false

instance : Inhabited Rule := ⟨{ name := "", phase := .closer, moves := fun _ => pure #[] }⟩

def Rule.isAvailable (rule : Rule) (policy : Policy) : CoreM Bool :=
  pure (!policy.avoidRules.contains rule.name) <&&> rule.needs.allM fun
    | .tactic sample => return (← parseWith Parser.Tactic.tacticSeq sample).toBool
    | .constant name => return (← getEnv).contains name
    | .native => return policy.allowNative

def theoremsAbove : SearchM Premises.Part := do
  let above ← (← get).above.getDM (withEnv (← read).env Premises.filePart)
  modify ({ · with above })
  return above

/-- It has the imports' theorems if a rule that `wantsIndex` has been asked. -/
def premiseIndex : SearchM Premises.Index := do
  if let some index := (← get).index then return index
  let index ← Premises.Index.withFile (← theoremsAbove)
  if (← Premises.importsIndex.get).isSome then modify ({ · with index })
  return index

private def numberSymbols : NameSet := nameSet #[``Nat, ``Int, `Rat, `Real, `Complex, ``HAdd.hAdd,
  ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HMod.hMod, ``HPow.hPow, ``Neg.neg, `Inv.inv, ``LE.le,
  ``LT.lt, ``GE.ge, ``GT.gt, ``Dvd.dvd, ``Nat.cast, ``Int.cast, ``OfScientific.ofScientific, `abs]

/-- It looks at the target, and at the comparisons that speak of nothing but its variables. -/
private def isOnNumerals (env : Environment) (terms : Array Expr) : Bool :=
  let bearing := terms.filter fun term =>
    term == terms[0]! || !term.isForall && !term.hasAnyFVar fun x => !(Expr.fvar x).occurs terms[0]!
  terms.any (·.find? (·.rawNatLit?.any (· > 2)) |>.isSome) &&
    (bearing.flatMap (Premises.symbolsOf env)).all fun name =>
      numberSymbols.contains name || env.find? name matches some (.thmInfo _) | some (.axiomInfo _)

/-- The constants of the statement that the goal is part of the proof of. -/
private def subjectsOf (goal : Goal) : SearchM (Array Name) := do
  let lemmas := (← get).lemmas
  return (← node (goal.within.head?.elim 0 (lemmas[·]!.node))).goal.closed.getUsedConstants

/-- The user's definitions behind the terms that are worth unfolding, with their chances. -/
private def definitionsIn (terms : Array Expr) (subjects : Array Name) :
    SearchM (Array (Name × Float)) := do
  let (env, above) := (← getEnv, ← theoremsAbove)
  let chanceOf (name : Name) := chanceOfUnfolding above name (subjects.contains name)
  let isFollowed (name : Name) : SearchM Bool := do
    unless ← pure (isUsersOwn env name) <&&> isUnfoldable name do return isOpen env name
    let habit ← habitOf above name
    if !subjects.contains name && habit.theorems > 0 && Premises.isIntricate env name then
      return false
    if isOpen env name then return isRecursive env name || (← chanceOf name) > Schedule.mayUnfold
    return habit.share > 0.5 && (← chanceOf name) > Schedule.willUnfold
  let found ← (← ownDefinitions terms (isFollowed := isFollowed)).filterM (notM <| namesAType ·)
  found.mapM fun name => return (name, ← chanceOf name)

def GoalInfo.of (number : Nat) (id : MVarId) : SearchM GoalInfo := do
  let (current, env, terms) := (← Search.node number, ← getEnv, ← goalTerms id)
  let constants := (terms.flatMap (·.getUsedConstants)).toList.eraseDups.toArray
  let above ← theoremsAbove
  let subjects ← subjectsOf current.goal
  let hasLemmas (name : Name) := !(Premises.ownAbout env above name).isEmpty
  let chances ← definitionsIn terms subjects
  let definitions := chances.map (·.1)
  let isDoubtful (name : Name) (chance : Float) : Bool :=
    chance < if isRecursive env name then Schedule.mayUnfold / 2 else Schedule.willUnfold
  let imported := constants.filter env.isImportedConst
  let isRelation (name : Name) : Bool := isUsersOwn env name && match env.find? name with
    | some (.inductInfo info) => info.numIndices > 0 && info.type.getForallBody.isProp
    | _ => false
  let headOf (term : Expr) := return (← unwrapped term).getAppFn.constName?.getD .anonymous
  let info : GoalInfo := {
    hasDerivation := ← (terms.extract 1).anyM (isRelation <$> headOf ·)
    wantsDerivation := terms[0]!.getUsedConstants.any isRelation || isRelation (← headOf terms[0]!)
    id, node := number, terms, constants, definitions
    doubtful := (chances.filter isDoubtful.uncurry).map (·.1)
    hasDescribedHelper := constants.any fun name =>
      !subjects.contains name && isOwnRecursive env name && hasLemmas name
    isCalculation := definitions.isEmpty && isOnNumerals env terms
    hasInterface := definitions.isEmpty &&
      constants.any fun name => isUsersOwn env name && above.about name ≥ interfaceSize
    hasOwnImports := imported.any (isUsersOwn env)
    hasLemmasAbove := (constants ++ (← definitions.flatMapM (bodyConstants ·)) ++ definitions).any
      fun name => isUsersOwn env name && (above.about name > 0 || hasLemmas name)
    hasPremises := !above.entries.isEmpty ||
      imported.any fun name => !name.isAtomic && !env.isConstructor name
    inductions := current.inductions, within := current.goal.within
    marks := current.marks, isAsStated := current.cameBy.isEmpty && current.goal.within.isEmpty
    isSimplified := current.isSimplified, isOpening := (← get).nodes.size < Schedule.smallGraph }
  return { info with features := ← goalFeatures info }

end Sidelemma.Search
