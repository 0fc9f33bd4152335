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

/-- The goals speak of lists and arrays by their indices. -/
private def indexed : Mark := { name := "by_index" }

/-- For each of these, the laws that say the same by index. -/
private def indexLaws : List (Name × List String) := [
  (``Array.all, ["Array.all_iff_forall"]), (``Array.any, ["Array.any_iff_exists"]),
  (``List.all, ["↓List.forall_mem_iff_forall_getElem"]), (``List.any, ["List.mem_iff_getElem"]),
  (``List.Pairwise, ["List.pairwise_iff_getElem"]),
  (``List.Nodup, ["List.Nodup", "List.pairwise_iff_getElem"]),
  (``List.find?, ["List.find?_eq_some_iff_getElem", "↓List.forall_mem_iff_forall_getElem"]),
  (``List.reverse, ["List.ext_getElem_iff"]),
  (``Array.reverse, ["Array.ext_iff", "-Array.getElem_reverse"])]

/-- `simp` would use these to put `a[i]!` and `set!` into other words. -/
private def unwantedLaws : Array (Name × Name) :=
  #[(``List, `List.getElem!_eq_getElem?_getD), (``Array.set!, `Array.set!_eq_setIfInBounds)]

private def lawsFor (claim : Expr) : Array String :=
  let isEquated (name : Name) := Option.isSome <| claim.find? fun part =>
    part.eq?.any fun (_, left, right) => left.isAppOf name || right.isAppOf name
  let present := claim.getUsedConstants.filter fun name =>
    ![``List.reverse, ``Array.reverse].contains name || isEquated name
  ((indexLaws.filter (present.contains ·.1)).flatMap (·.2)).toArray

private def isQuantified (claim : Expr) : Bool :=
  (claim.find? fun part => part.isAppOf ``Exists || part.isForall && !part.isArrow).isSome

/-- The step that writes out the specifications, and restates by index what they say of members. -/
private def restating? (goal : GoalInfo) : MetaM (Option Call) := do
  let env ← getEnv
  let places := (← namedFacts).map fun decl => (decl.userName.toString, decl.type)
  let needy ← (places.push ("⊢", goal.target)).filterMapM fun (place, claim) => do
    let spelled ← spelledOut (← instantiateMVars claim)
    let isNamed := (← subterms claim).any fun part => part.getAppFn.constName?.any fun name =>
      goal.definitions.contains name && !spelled.getUsedConstants.contains name
    let isNeedy := !spelled.isTrue && (isNamed || !(lawsFor claim).isEmpty)
    return if isNeedy then some (place, claim, spelled) else none
  if needy.isEmpty then return none
  let (places, claims) := needy.unzip
  let parts ← allSubterms (claims.flatMap fun (claim, spelled) => #[claim, spelled])
  let own := goal.definitions.filter fun name => !isRecursive env name && parts.any (·.isAppOf name)
  let kept := unwantedLaws.filter fun (about, law) =>
    claims.any (·.2.getUsedConstants.contains about) && env.contains law
  let laws := union (← own.mapM shortName) (claims.flatMap (lawsFor ·.2))
  let location := if places == #["⊢"] then "" else " ".intercalate places.toList
  return some { simp (laws ++ kept.map (s!"-{·.2}")) with location }

/-- A step towards a target with no quantifier. -/
private def unquantifying? (target : Expr) : MetaM (Option Call) := do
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
    return after #[s!"refine Classical.byContradiction fun {name} => ?_"]
      s!"simp only [not_exists] at {name}"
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
      let text := s!"∀ \{α : Type} [Inhabited α] (a : Array α) {text}"
      let stx ← ofExcept (← parseWith Parser.termParser text)
      instantiateMVars (← Elab.Term.withSynthesize (Elab.Term.elabType stx))
    return ((← lemmaFor? law goal.within name).map (#[·.name, size])).getD #[]
  if laws.isEmpty then return none
  return some { simp laws with options := "+zetaDelta only", location := "*" }

/-- For a hypothesis `∀ x ∈ xs, _`: what it says of the element at each of these places. -/
private def atMembers (name : Name) (member : Expr) (places : Array Expr) :
    MetaM (Array String) := do
  let (``Membership.mem, #[_, .app (.const kind _) _, _, xs, .bvar 0]) := member.getAppFnArgs
    | return #[]
  unless [``List, ``Array].contains kind do return #[]
  places.mapM fun place => do
    let bound ← termText (← mkLT place (← lengthOf xs))
    return s!"fun (hi : {bound}) => {name} _ ({kind}.getElem_mem hi)"

/-- Each hypothesis about one index or two, at the indices where the goal looks into its array. -/
private def instances (terms : Array Expr) : SearchM (Array String) := do
  let looks ← (((← allSubterms terms).filter isAccess).map accessed).filterM fun (_, place) =>
    return (← inferType place).isConstOf ``Nat
  let placesIn (looks : Array (Expr × Expr)) := (looks.map (·.2)).toList.eraseDups.toArray
  (← namedFacts).flatMapM fun decl => do
    let (name, claim) := (decl.userName, (← instantiateMVars decl.type).cleanupAnnotations)
    if claim.eq?.any fun (type, _, parts) => type.isAppOf ``List && parts.isAppOf ``HAppend.hAppend
      then return #[s!"congrArg List.length {name}"]
    let .forallE _ domain rest .default := claim | return #[]
    if rest.isForall && rest.bindingDomain!.isAppOf ``Membership.mem then
      return ← atMembers name rest.bindingDomain! (← best 4 (placesIn looks))
    let lookAt (test : Expr → Bool) :=
      rest.find? fun part => domain.isConstOf ``Nat && isAccess part && test (accessed part).2
    let some own := lookAt (·.isBVar) <|> lookAt (·.hasLooseBVars) | return #[]
    let alike := looks.filter (·.1 == (accessed own).1)
    let places ← (← best 6 (placesIn (if alike.isEmpty then looks else alike))).mapM
      (argument ·)
    let few ← best 4 places
    let pairs := few.flatMap fun i => (few.erase i).map (i, ·)
    match rest with
    | .forallE _ (.const ``Nat _) _ _ => return pairs.map fun (i, j) => s!"{name} {i} {j}"
    | .forallE _ _ (.forallE _ (.const ``Nat _) _ _) _ =>
      return (pairs ++ few.map fun i => (i, i)).map fun (i, j) => s!"({name} {i} · {j})"
    | _ => return places.map (s!"{name} {·}")

private def closing (goal : GoalInfo) : SearchM (Array Move) := do
  let (env, terms) := (← getEnv, ← goal.terms.mapM (zetaReduce ·))
  if let some call ← reading? goal terms then return #[{ call, marks := [indexed] }]
  -- Each branch looks at fewer indices.
  let branches (part : Expr) := [``ite, ``dite].any part.isAppOf && (part.find? isAccess).isSome
  if (← subterms goal.target).any branches then return #[{ call := "split", marks := [indexed] }]
  let facts ← instances terms
  let own ← (goal.definitions.filter (!isRecursive env ·)).mapM (shortName ·)
  let extremes := #[(``min, "Nat.min_def"), (``max, "Nat.max_def")].filter (goal.mentions [·.1])
  let options := "(genLocal := 0) (splits := 40)"
  -- With none of the library's lemmas, `a[i]!` is just a function of `i`, whatever the bounds.
  let sparing := { grind (own ++ extremes.map (·.2)) with options := s!"{options} only", facts }
  let usual := { ← grindOn goal with options, facts }
  return #[sparing, usual].map ({ call := ·, phase := some .closer })

/-- It looks at some element, and says something of all of them. -/
private def isAboutElements (goal : GoalInfo) : MetaM Bool := do
  let terms := goal.terms ++ (← hypotheses).filterMap (·.value?)
  let spelled ← if goal.definitions.isEmpty then pure terms else terms.mapM (spelledOut ·)
  let isIndexed (term : Expr) := (term.find? isAccess).isSome
  return spelled.any isIndexed &&
    spelled.any fun term => isQuantified term && isIndexed term || !(lawsFor term).isEmpty

private def isCommitted (goal : GoalInfo) : Bool :=
  goal.isInInvariant || goal.marks.contains indexed

def byIndex : Rule where
  name := "by_index"
  isForced := isCommitted
  phase := .normalise
  suits goal := isCommitted goal || !goal.isCalculation
  cost := .slow
  moves goal := do
    let hasBegun := goal.marks.contains indexed
    unless ← pure hasBegun <||> isAboutElements goal do return #[]
    let step (call : Call) : Move :=
      { call, marks := [indexed], phase := if isCommitted goal then none else some .safe }
    let restated := (← restating? goal).toArray.map step
    let total :=
      if goal.mentions [``getElem] then #[step "simp only [← getElem!_pos] at *"] else #[]
    -- `simp` gives an index its proof back, so a second restating must not be the only way on.
    let first := if hasBegun then total ++ restated.map ({ · with kind := .simplify })
      else restated ++ total
    let last ← (← unquantifying? goal.target).elim (closing goal) (pure #[step ·])
    return (first ++ last).mapIdx fun rank move => { move with rank }

end Sidelemma.Rules
