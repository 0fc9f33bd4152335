import Sidelemma.Discover.Specifications
import Sidelemma.Rules.Kit

/-! The data of programs: arrays and lists by their indices, strings as lists, and quotients. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The constants of the goal, and of the user's definitions that are not loops. -/
private def inSight (goal : GoalInfo) : MetaM (Array Name) := do
  let plain := goal.definitions.filter (!isRecursive (← getEnv) ·)
  return goal.constants ++ (← plain.flatMapM (bodyConstants ·))

private def accessesIn (terms : Array Expr) : MetaM (Array Expr) :=
  return (← terms.foldlM (fun found term => subterms term found) #[]).filter isAccess

/-- The library has this law only in two halves. -/
private def readAfterWrite (goal : GoalInfo) : SearchM (Array String) := do
  let values := (← hypotheses).filterMap (·.value?)
  let parts ← (goal.terms ++ values).foldlM (fun found term => subterms term found) #[]
  let some write := parts.find? (·.isAppOfArity ``Array.set! 4) | return #[]
  let (element, nat) := (write.getArg! 0, mkConst ``Nat)
  let law ← withLocalDeclsDND #[(`a, ← inferType write), (`i, nat), (`j, nat), (`x, element)] fun xs => do
    let #[a, i, j, x] := xs | failure
    let isWritten := mkAnd (← mkEq i j) (← mkLT i (← lengthOf a))
    mkForallFVars xs <| ← mkEq (← elementAt (mkApp4 write.getAppFn element a i x) j)
      (← mkAppM ``ite #[isWritten, x, ← elementAt a j])
  return ((← lemmaFor? law goal.within "getElem!_set!").map (#[·.name, "Array.size_set!"])).getD #[]

/-- `h i j`, for each hypothesis about two indices and each two at which the goal looks. -/
private def pairInstances (goal : GoalInfo) : SearchM (Array String) := do
  let places := ((← accessesIn (goal.terms.filter (!·.isForall))).map (accessed · |>.2)).toList.eraseDups
  let places ← (← best .few places.toArray).mapM (argument ·)
  (← namedFacts).flatMapM fun decl => do
    let .forallE _ (.const ``Nat _) (.forallE _ (.const ``Nat _) _ _) .default := decl.type.cleanupAnnotations
      | return #[]
    return places.flatMap fun i => (places.erase i).map (s!"{decl.userName} {i} {·}")

/--
`grind` with none of the library's lemmas, for which `a[i]!` is just a function of `i`. With them it
splits on every bound, and a hypothesis such as `∀ i, a[i]! = a[n - i]!` feeds itself for ever.
-/
def atIndices : Rule where
  name := "at_indices"
  phase := .closer
  suits goal := goal.isInInvariant && goal.inInduction ||
    goal.mentions [``getElem!] && goal.terms.any (·.isForall)
  turn goal := if goal.isInInvariant then .now else .early
  cost := .moderate
  moves goal := do
    if goal.isInInvariant && (← namedFacts).any (·.userName.toString.startsWith "ih") then return #[]
    let present ← inSight goal
    let extremes := [(``min, "Nat.min_def"), (``max, "Nat.max_def"), (``Nat.min, "Nat.min_def")]
    let laws := (← readAfterWrite goal) ++ (extremes.filter (present.contains ·.1)).toArray.map (·.2)
    let own ← (goal.definitions.filter (!isRecursive (← getEnv) ·)).mapM (shortName ·)
    let facts ← pairInstances goal
    let sparing := { grind (union own laws) with options := "(genLocal := 1) only", facts }
    let usual := { ← grindOn goal with options := "(genLocal := 2)", facts }
    return #[{ call := sparing }, { call := usual, cost := some .slow }]

/-- What the goal says of members, it says of the elements at each index. -/
def byIndex : Rule where
  name := "by_index"
  phase := .safe
  turn goal := if goal.isInInvariant then .first else .midway
  cost := .slow
  wantsSimplified := true
  suits goal := !goal.isSimplified || !goal.mentions [``getElem!]
  moves goal := do
    let present ← inSight goal
    unless present.any [``getElem!, ``getElem?, ``getElem].contains do return #[]
    let table := [(``List.Pairwise, "List.pairwise_iff_getElem"), (``List.Nodup, "List.Nodup"),
      (``List.Nodup, "List.pairwise_iff_getElem"), (``List.find?, "List.find?_eq_some_iff_getElem"),
      (``List.zipIdx, "List.mk_mem_zipIdx_iff_getElem?"), (``List.reverse, "List.ext_getElem_iff"),
      (``Array.reverse, "Array.ext_iff"), (``Array, "Array.mem_iff_getElem"), (``List, "List.mem_iff_getElem"),
      (``getElem!, "-List.getElem!_eq_getElem?_getD"), (``Array.set!, "-Array.set!_eq_setIfInBounds")]
    let laws := (table.filter (present.contains ·.1)).toArray.map (·.2)
    let own ← (goal.definitions.filter (!isRecursive (← getEnv) ·)).mapM (shortName ·)
    let listed := ", ".intercalate (union own laws).toList
    let call : Call := s!"simp +zetaDelta [{listed}] at *\nall_goals try simp only [← getElem!_pos] at *"
    return #[{ call, isSimplified := true }]

/-- A deprecated function has lost its lemmas to the one that replaces it. Strings become lists. -/
def currentNames : Rule where
  name := "current_names"
  phase := .safe
  suits goal := goal.isMain
  turn _ := .first
  cost := .moderate
  moves goal := do
    let (env, present) := (← getEnv, (← inSight goal).toList.eraseDups)
    let renamed ← present.toArray.filterMapM fun old => do
      let some new := Linter.getDeprecatedNewName env old | return none
      return s!"show @{← shortName old} = @{← shortName new} from rfl"
    let lengths := if present.contains ``String.length && present.contains ``String.toList
      then #["← String.length_toList"] else #[]
    if (renamed ++ lengths).isEmpty then return #[]
    return #[{ call := ← simpAllOn goal (renamed ++ lengths), isSimplified := true }]

/-- What linear arithmetic knows of division by a numeral, for division by anything else. -/
def quotients : Rule where
  name := "quotients"
  phase := .closer
  suits goal := goal.mentions [``HDiv.hDiv, ``HMod.hMod]
  turn goal := if goal.isMain then .early else .later
  cost := .slow
  moves goal := do
    let divisions := (← partsOf goal).filter fun part =>
      [``HDiv.hDiv, ``HMod.hMod].any (part.isAppOfArity · 6) && part.appArg!.hasFVar
    let facts ← (← best .few divisions).flatMapM fun part => do
      let both := s!"{← argument part.appFn!.appArg!} {← argument part.appArg!}"
      let laws := match part.getArg! 0 with
        | .const ``Nat _ => #["Nat.div_add_mod", "@Nat.mod_lt"]
        | .const ``Int _ =>
          #["Int.mul_ediv_add_emod", "@Int.emod_lt_of_pos", "@Int.emod_nonneg", "@Int.ediv_nonneg"]
        | _ => #[]
      return laws.map (s!"{·} {both}")
    if facts.isEmpty then return #[]
    let call ← grindOn goal
    return #[{ call := { call with facts := union facts #[] } }]

/-- The sign of a product of integers follows from those of its factors. -/
def signs : Rule where
  name := "signs"
  phase := .closer
  suits goal := goal.mentions [``HMul.hMul] && goal.mentions [``Int] && goal.mentions [``LT.lt, ``LE.le]
  turn goal := if goal.isMain then .midway else .muchLater
  cost := .moderate
  moves goal := do
    let products := (← partsOf goal).filter fun part => part.isAppOfArity ``HMul.hMul 6 &&
      (part.getArg! 0).isConstOf ``Int && part.appArg!.hasFVar && part.appFn!.appArg!.hasFVar
    if products.isEmpty then return #[]
    let laws := #["mul_pos", "mul_pos_of_neg_of_neg", "mul_neg_of_neg_of_pos", "mul_neg_of_pos_of_neg",
      "mul_nonneg", "mul_nonneg_of_nonpos_of_nonpos"]
    return #[{ call := ← grindOn goal (laws.map (s!"Int.{·}")) }]

end Sidelemma.Rules
