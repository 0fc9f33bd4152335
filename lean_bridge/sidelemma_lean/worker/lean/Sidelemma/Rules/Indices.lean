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
  (``List.reverse, ["List.ext_getElem_iff"]), (``Array.reverse, ["Array.ext_iff", "-Array.getElem_reverse"])]

private def lawsFor (claim : Expr) : Array String :=
  let isEquated (name : Name) := Option.isSome <| claim.find? fun part =>
    part.eq?.any fun (_, left, right) => left.isAppOf name || right.isAppOf name
  let present := claim.getUsedConstants.filter fun name =>
    ![``List.reverse, ``Array.reverse].contains name || isEquated name
  ((indexLaws.filter (present.contains ·.1)).flatMap (·.2)).toArray

private def isQuantified (claim : Expr) : Bool :=
  (claim.find? fun part => part.isAppOf ``Exists || part.isForall && !part.isArrow).isSome

/-- The target, the hypotheses, and the values of local definitions. -/
private def termsOf (goal : GoalInfo) : MetaM (Array Expr) :=
  return goal.terms ++ (← hypotheses).filterMap (·.value?)

/-- The step that writes out the specifications, and restates by index what they say of members. -/
private def restating? (goal : GoalInfo) : MetaM (Option Call) := do
  let env ← getEnv
  let places := (← namedFacts).map (fun decl => (decl.userName.toString, decl.type)) |>.push ("⊢", goal.target)
  let needy ← places.filterMapM fun (place, claim) => do
    let spelled ← spelledOut (← instantiateMVars claim)
    let isNamed := claim.getUsedConstants.any fun name => isOpen env name && !spelled.getUsedConstants.contains name &&
      !isMatcherCore env name && !name.isInternalDetail
    return if !spelled.isTrue && (isNamed || !(lawsFor claim).isEmpty) then some (place, claim, spelled) else none
  if needy.isEmpty then return none
  let parts ← needy.foldlM (fun found (_, claim, spelled) => do subterms spelled (← subterms claim found)) #[]
  let own ← (goal.definitions.filter fun name => !isRecursive env name && parts.any (·.isAppOf name)).mapM
    (shortName ·)
  let kept := ["List.getElem!_eq_getElem?_getD", "Array.set!_eq_setIfInBounds"].filter fun law =>
    needy.any (·.2.2.getUsedConstants.contains (if law.startsWith "List" then ``List else ``Array.set!)) &&
      env.contains law.toName
  let laws := union own (needy.flatMap (lawsFor ·.2.2)) ++ kept.toArray.map (s!"-{·}")
  let location := " ".intercalate (needy.map (·.1)).toList
  return some { simp laws with location := if location == "⊢" then "" else location }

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

/-- The library says these only of `a[i]`, or in halves. Each comes with the law of the size. -/
private def readingLaws : List (Name × String × String × String) := [
  (``Array.set!, "getElem!_set!", "Array.size_set!",
    "(i j : Nat) (x : α), (a.set! i x)[j]! = if i = j ∧ i < a.size then x else a[j]!"),
  (``Array.push, "getElem!_push", "Array.size_push",
    "(j : Nat) (x : α), (a.push x)[j]! = if j = a.size then x else a[j]!"),
  (``Array.swap, "getElem!_swap", "Array.size_swap", "(i j k : Nat) hi hj, \
    (a.swap i j hi hj)[k]! = if k = i then a[j]! else if k = j then a[i]! else a[k]!"),
  (``Array.reverse, "getElem!_reverse", "Array.size_reverse",
    "(j : Nat), a.reverse[j]! = if j < a.size then a[a.size - 1 - j]! else default")]

/-- The step that reads each element of a changed array from the array as it was. -/
private def reading? (goal : GoalInfo) (terms : Array Expr) : SearchM (Option Call) := do
  let isRead (change : Name) := terms.any fun term => Option.isSome <| term.find? fun part =>
    part.isAppOf ``getElem! && isAccess part && (accessed part).1.isAppOf change
  let laws ← (readingLaws.filter (isRead ·.1)).toArray.flatMapM fun (_, name, size, text) => do
    let law ← withLCtx {} #[] do
      let stx ← ofExcept (← parseWith Parser.termParser s!"∀ \{α : Type} [Inhabited α] (a : Array α) {text}")
      instantiateMVars (← Elab.Term.withSynthesize (Elab.Term.elabType stx))
    return ((← lemmaFor? law goal.within name).map (#[·.name, size])).getD #[]
  if laws.isEmpty then return none
  return some { simp laws with options := "+zetaDelta only", location := "*" }

/-- Each hypothesis about one index or two, at the indices where the goal looks into its array. -/
private def instances (parts : Array Expr) : SearchM (Array String) := do
  let looks ← ((parts.filter isAccess).map accessed).filterM fun (_, place) =>
    return (← inferType place).isConstOf ``Nat
  (← namedFacts).flatMapM fun decl => do
    let (name, claim) := (decl.userName, (← instantiateMVars decl.type).cleanupAnnotations)
    if let .forallE _ _ (.forallE _ member _ _) .default := claim then
      if let (``Membership.mem, #[_, .app (.const container _) _, _, xs, .bvar 0]) := member.getAppFnArgs then
        unless [``List, ``Array].contains container do return #[]
        return ← (← best .few (looks.map (·.2)).toList.eraseDups.toArray).mapM fun place =>
          return s!"fun (hi : {← showTerm (← mkLT place (← lengthOf xs))}) => {name} _ ({container}.getElem_mem hi)"
    let .forallE _ (.const ``Nat _) rest .default := claim | return #[]
    let lookAt (test : Expr → Bool) := rest.find? fun part => isAccess part && test (accessed part).2
    let some own := lookAt (·.isBVar) <|> lookAt (·.hasLooseBVars) | return #[]
    let alike := looks.filter (·.1 == (accessed own).1)
    let places := ((if alike.isEmpty then looks else alike).map (·.2)).toList.eraseDups.toArray
    let places ← (← best .several places).mapM (argument ·)
    let few ← best .few places
    let pairs := few.flatMap fun i => (few.erase i).map (i, ·)
    match rest with
    | .forallE _ (.const ``Nat _) _ _ => return pairs.map fun (i, j) => s!"{name} {i} {j}"
    | .forallE _ _ (.forallE _ (.const ``Nat _) _ _) _ =>
      return (pairs ++ few.map fun i => (i, i)).map fun (i, j) => s!"({name} {i} · {j})"
    | _ => return places.map (s!"{name} {·}")

private def closing (goal : GoalInfo) : SearchM (Array Move) := do
  let terms ← goal.terms.mapM (zetaReduce ·)
  if let some call ← reading? goal terms then return #[{ call, marks := [.byIndex] }]
  -- Each branch looks at fewer indices.
  if (← subterms goal.target).any fun part => [``ite, ``dite].any part.isAppOf && (part.find? isAccess).isSome then
    return #[{ call := "split", marks := [.byIndex] }]
  let lengths := ((← namedFacts).filter (·.type.eq?.any fun (type, _, parts) =>
    type.isAppOf ``List && parts.isAppOf ``HAppend.hAppend)).map (s!"congrArg List.length {·.userName}")
  let facts := lengths ++ (← instances (← terms.foldlM (fun found term => subterms term found) #[]))
  let env ← getEnv
  let own ← (goal.definitions.filter (!isRecursive env ·)).mapM (shortName ·)
  let extremes := [(``min, "Nat.min_def"), (``max, "Nat.max_def")].filter (goal.mentions [·.1])
  -- With none of the library's lemmas, `a[i]!` is just a function of `i`, whatever the bounds.
  let sparing := { grind (own ++ extremes.toArray.map (·.2)) with
    options := "(genLocal := 0) (splits := 40) only", facts }
  let usual := { ← grindOn goal with options := "(genLocal := 0) (splits := 40)", facts }
  return #[sparing, usual].map ({ call := ·, phase := some .closer })

/-- What holds from each index to the next holds from each to every later one. -/
def chains : Rule where
  name := "chains"
  phase := .closer
  suits goal := goal.isMain && (goal.terms.extract 1).any (·.isForall)
  turn _ := .midway
  cost := .slow
  wantsSimplified := true
  moves goal := do
    let name ← newHypothesisName
    (← namedFacts).filterMapM fun decl => do
      let .forallE _ nat@(.const ``Nat _) rest _ ← instantiateMVars decl.type | return none
      let names ← freshNames #[(nat, `i), (nat, `j)]
      let some claim ← withLocalDeclsDND (names.map (·, nat)) fun xs => do
          let (i, j) := (xs[0]!, xs[1]!)
          let stepAt (place : Expr) := rest.instantiate1 place
          let (next, step) := (mkNatAdd i (mkNatLit 1), (stepAt i).getForallBody)
          unless [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge].any (step.isAppOfArity · 4) do return none
          unless !step.hasLooseBVars && step.appArg! == step.appFn!.appArg!.replaceFVar i next do return none
          let far := (stepAt i).replace fun part =>
            if part == next then some j else if part == step.appFn!.appArg! then some part
            else if part == i then some (mkNatSub j (mkNatLit 1)) else none
          some <$> showTerm (← mkForallFVars xs (← mkArrow (← mkLT i j) far))
        | return none
      let numbers ← (← variablesOf #[goal.target]).filterM fun x => return (← inferType x) == nat
      let numbers ← (← best .few numbers).mapM (showTerm ·)
      let uses := numbers.flatMap fun a => (numbers.erase a).map (s!"have := {name} {a} {·}")
      let proof := s!"have {name} : {claim} := by\n  intro {spaced names} {name}\n  induction {name} <;> grind"
      return some { call := after (#[proof] ++ uses) (← grindOn goal) }

private def isCommitted (goal : GoalInfo) : Bool := goal.isInInvariant || goal.marks.contains .byIndex

def byIndex : Rule where
  name := "by_index"
  phase := .normalise
  suits goal := isCommitted goal || !goal.isCalculation
  turn goal := if isCommitted goal then .now else .early
  cost := .slow
  moves goal := do
    unless goal.marks.contains .byIndex do
      let spelled ← (← termsOf goal).mapM (spelledOut ·)
      let isIndexed (term : Expr) := (term.find? isAccess).isSome
      let isGeneral (term : Expr) := isQuantified term && isIndexed term || !(lawsFor term).isEmpty
      unless spelled.any isIndexed && spelled.any isGeneral do return #[]
    let step (kind : Kind) (call : Call) : Move :=
      { call, kind, marks := [.byIndex], phase := if isCommitted goal then none else some .safe }
    let total : Option Call := if goal.mentions [``getElem] then some "simp only [← getElem!_pos] at *" else none
    -- `simp` gives an index its proof back wherever it can, so the two must not take turns.
    let restating ← restating? goal
    let ways := if goal.marks.contains .byIndex then #[total, restating] else #[restating, total]
    let isRepeated (call : Call) := goal.marks.contains .byIndex && restating == call
    let restated := (ways.filterMap id).map fun call => step (if isRepeated call then .simplify else .step) call
    return restated ++ (← (← opening? goal.target).elim (closing goal) (pure #[step .step ·]))

end Sidelemma.Rules
