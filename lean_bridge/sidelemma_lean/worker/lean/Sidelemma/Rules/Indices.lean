import Sidelemma.Discover.Specifications
import Sidelemma.Rules.Kit

/-!
Claims about the elements of arrays and lists, by their indices.

`grind` instantiates `∀ i, i < n → a[i]! ≤ m` only where one of those inequalities already occurs,
and a hypothesis such as `∀ i, a[i]! = a[n - i]!` feeds itself for ever. So the goal is taken apart
until no quantifier is left in it, and each hypothesis is stated at each index in sight.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- For each of these, the laws that say the same by index. -/
private def indexLaws : List (Name × List String) := [
  (``Array.all, ["Array.all_iff_forall"]), (``Array.any, ["Array.any_iff_exists"]),
  (``List.all, ["↓List.forall_mem_iff_forall_getElem"]), (``List.any, ["List.mem_iff_getElem"]),
  (``List.Pairwise, ["List.pairwise_iff_getElem"]),
  (``List.Nodup, ["List.Nodup", "List.pairwise_iff_getElem"]),
  (``List.find?, ["List.find?_eq_some_iff_getElem", "↓List.forall_mem_iff_forall_getElem"]),
  (``List.reverse, ["List.ext_getElem_iff"]), (``Array.reverse, ["Array.ext_iff"])]

private def lawsFor (claim : Expr) : Array String :=
  let present := claim.getUsedConstants
  ((indexLaws.filter (present.contains ·.1)).flatMap (·.2)).toArray

private def isQuantified (claim : Expr) : Bool :=
  (claim.find? fun part => part.isAppOf ``Exists || part.isForall && !part.isArrow).isSome

/-- The target, the hypotheses, and the values of local definitions. -/
private def termsOf (goal : GoalInfo) : MetaM (Array Expr) :=
  return goal.terms ++ (← hypotheses).filterMap (·.value?)

/-- The step that writes out the specifications, and restates by index what they say of members. -/
private def restating? (goal : GoalInfo) : MetaM (Option Call) := do
  let places := (← namedFacts).map (fun decl => (decl.userName.toString, decl.type)) |>.push ("⊢", goal.target)
  let needy ← places.filterMapM fun (place, claim) => do
    let spelled ← spelledOut (← instantiateMVars claim)
    let isPlain := spelled.isTrue ||
      (lawsFor claim).isEmpty && (spelled == claim || goal.marks.contains .byIndex)
    return if isPlain then none else some (place, claim, spelled)
  if needy.isEmpty then return none
  let env ← getEnv
  let own ← (← ownDefinitions (needy.map (·.2.1)) (isFollowed := fun env name =>
    isOpen env name && !isRecursive env name)).mapM (shortName ·)
  let kept := ["List.getElem!_eq_getElem?_getD", "Array.set!_eq_setIfInBounds"].filter fun law =>
    needy.any (·.2.2.getUsedConstants.contains (if law.startsWith "List" then ``List else ``Array.set!)) &&
      env.contains law.toName
  let laws := union own (needy.flatMap (lawsFor ·.2.2)) ++ kept.toArray.map (s!"-{·}")
  let places := " ".intercalate (needy.map (·.1)).toList
  return some s!"simp [{", ".intercalate laws.toList}] at {places}\n\
    all_goals try simp only [← getElem!_pos] at *"

/-- A step towards a target with no quantifier. -/
private def opening? (target : Expr) : MetaM (Option Call) := do
  unless isQuantified target do return none
  let name ← newHypothesisName
  match target.getAppFnArgs with
  | (``And, _) | (``Iff, _) => return some "constructor"
  | (``ite, _) => return some "split"
  | (``Not, _) => return some s!"intro {name}"
  | (``Or, #[left, _]) =>
    let side := if isQuantified left then "right" else "left"
    return some s!"refine Classical.or_iff_not_imp_{side}.mpr fun {name} => ?_"
  | (``Exists, _) =>
    return some s!"refine Classical.byContradiction fun {name} => ?_\nsimp only [not_exists] at {name}"
  | _ => return if (← matchMatcherApp? target).isSome then some "split" else none

/-- The library has this law only in two halves. -/
private def readAfterWrite (goal : GoalInfo) (parts : Array Expr) : SearchM (Array String) := do
  let some write := parts.find? (·.isAppOfArity ``Array.set! 4) | return #[]
  let (element, nat) := (write.getArg! 0, mkConst ``Nat)
  let variables := #[(`a, ← inferType write), (`i, nat), (`j, nat), (`x, element)]
  let law ← withLocalDeclsDND variables fun xs => do
    let #[a, i, j, x] := xs | failure
    let isWritten := mkAnd (← mkEq i j) (← mkLT i (← lengthOf a))
    mkForallFVars xs <| ← mkEq (← elementAt (mkApp4 write.getAppFn element a i x) j)
      (← mkAppM ``ite #[isWritten, x, ← elementAt a j])
  return ((← lemmaFor? law goal.within "getElem!_set!").map (#[·.name, "Array.size_set!"])).getD #[]

/-- Each hypothesis about one index or two, at the indices where the goal looks. -/
private def instances (parts : Array Expr) : SearchM (Array String) := do
  let isNat (type : Expr) := type.isConstOf ``Nat
  let places ← ((parts.filter isAccess).map (accessed · |>.2)).toList.eraseDups.toArray.filterM fun place =>
    return isNat (← inferType place)
  let places ← (← best .several places).mapM (argument ·)
  let pairs := (← best .few places).flatMap fun i => ((places.take 4).erase i).map (i, ·)
  (← namedFacts).flatMapM fun decl => do
    let (name, claim) := (decl.userName, (← instantiateMVars decl.type).cleanupAnnotations)
    let .forallE _ domain rest .default := claim | return #[]
    unless isNat domain && (rest.find? isAccess).isSome do return #[]
    match rest with
    | .forallE _ (.const ``Nat _) _ _ => return pairs.map fun (i, j) => s!"{name} {i} {j}"
    | .forallE _ _ (.forallE _ (.const ``Nat _) _ _) _ =>
      return (pairs ++ places.map fun i => (i, i)).map fun (i, j) => s!"({name} {i} · {j})"
    | _ => return places.map (s!"{name} {·}")

private def closing (goal : GoalInfo) : SearchM (Array Move) := do
  let parts ← (← termsOf goal).foldlM (fun found term => subterms term found) #[]
  let laws ← readAfterWrite goal parts
  let isFromWrite (term : Expr) := (term.find? (·.isAppOf ``Array.set!)).isSome
  if !laws.isEmpty && isFromWrite (← zetaReduce goal.target) then
    let sizes := (← namedFacts).filter (·.type.eq?.any (·.2.1.isAppOf ``Array.size))
    let arguments := laws ++ sizes.map (·.userName.toString)
    return #[{ call := { head := "simp +zetaDelta only", arguments }, marks := [.byIndex] }]
  let facts ← instances (← goal.terms.foldlM (fun found term => do subterms (← zetaReduce term) found) #[])
  let env ← getEnv
  let own ← (goal.definitions.filter (!isRecursive env ·)).mapM (shortName ·)
  let extremes := [(``min, "Nat.min_def"), (``max, "Nat.max_def")].filter (goal.mentions [·.1])
  -- With none of the library's lemmas, `a[i]!` is just a function of `i`, whatever the bounds.
  let sparing := { grind (own ++ extremes.toArray.map (·.2)) with
    options := "(genLocal := 0) (splits := 40) only", facts }
  let usual := { ← grindOn goal with options := "(genLocal := 0) (splits := 40)", facts }
  return #[sparing, usual].map ({ call := ·, phase := some .closer })

def byIndex : Rule where
  name := "by_index"
  phase := .normalise
  suits goal := !goal.marks.isEmpty || !goal.isCalculation
  turn goal := if goal.marks.isEmpty then .early else .now
  cost := .slow
  moves goal := do
    unless goal.marks.contains .byIndex do
      let spelled ← (← termsOf goal).mapM (spelledOut ·)
      let isIndexed (term : Expr) := (term.find? isAccess).isSome
      let isGeneral (term : Expr) := isQuantified term && isIndexed term || !(lawsFor term).isEmpty
      unless spelled.any isIndexed && spelled.any isGeneral do return #[]
    let step (kind : Kind) (call : Call) : Move :=
      { call, kind, marks := [.byIndex], phase := if goal.marks.isEmpty then some .safe else none }
    let restated := (← restating? goal).toArray.map (step .simplify)
    if !restated.isEmpty && !goal.marks.contains .byIndex then return restated
    return restated ++ (← (← opening? goal.target).elim (closing goal) (pure #[step .step ·]))

end Sidelemma.Rules
