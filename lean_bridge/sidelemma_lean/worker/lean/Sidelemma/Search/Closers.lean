import Sidelemma.Search.Lemmas

/-! The moves that every goal starts with: tidying its shape, then `simp_all` and `grind`. -/
open Lean Elab Meta

namespace Sidelemma.Search

def move (due : Float) (attempt : Try) : Move := { due, action := .tactic attempt }

def closer (due : Float) (call : Call) (limit : Ticks := 60) : Move :=
  move due { call, limit, mustClose := true }

/-- `grind` fails outright on an argument that it finds no pattern for, so each is probed once. -/
def suitsGrind (argument : String) : SearchM Bool := do
  if let some known := (← get).suitsGrind[argument]? then return known
  let probe ← bounded 400 <| withLCtx {} #[] do
    runTactic {} (← mkFreshExprSyntheticOpaqueMVar (mkConst ``True)).mvarId! s!"grind [{argument}]"
  let suits := probe.isSome && !(← Core.getMessageLog).hasUnreported
  modify fun state => { state with suitsGrind := state.suitsGrind.insert argument suits }
  return suits

/--
`simp` would unfold it for ever: it recurses, and has an equation that applies to any arguments.
-/
def unfoldsEndlessly (name : Name) : MetaM Bool := do
  unless ← isRecursiveDefinition name do return false
  ((← getEqnsFor? name).getD #[]).anyM fun equation => do
    forallTelescope (← getConstInfo equation).type fun binders claim => do
      let some (_, left, right) := claim.eq? | return false
      return left.getAppArgs.all (·.isFVar) && right.getUsedConstants.contains name &&
        !(← binders.anyM fun b => isProof b <&&> pure (!left.containsFVar b.fvarId!))

def isOwnPredicate (name : Name) : MetaM Bool :=
  return isUsersOwn (← getEnv) name && (← isInductivePredicate name) && !isClass (← getEnv) name

/-- The laws of the user's own classes that the goal has an instance of. -/
def classLaws : MetaM (Array Name) := do
  let env ← getEnv
  let classes := (← getLocalInstances).map (·.className)
    |>.filter fun name => isUsersOwn env name && isStructure env name
  classes.flatMapM fun name =>
    (getStructureFieldsFlattened env name false).filterMapM fun field => do
      let some projection := (findField? env name field).bind (getProjFnForField? env · field)
        | return none
      return if ← isProp (← getConstInfo projection).type then some projection else none

/-- What to give `simp` and `grind` on one goal. -/
structure Kit where
  definitions : Array Name
  forSimp : Array String
  forGrind : Array String

def kitFor (goal : MVarId) : SearchM Kit := do
  let terms ← goalTerms goal
  let definitions ← (← ownDefinitions terms).filterM fun name => do
    forallTelescopeReducing (← getConstInfo name).type fun _ result =>
      pure (!result.isSort || result.isProp)
  let mentioned := terms.flatMap (·.getUsedConstants) ++ (← definitions.flatMapM (bodyConstants ·))
  let lemmas ← provedLemmas mentioned
  let predicates ← mentioned.toList.eraseDups.toArray.filterM (isOwnPredicate ·)
  let simple ← (← definitions.filterM (notM <| unfoldsEndlessly ·)).mapM (shortName ·)
  let all ← (definitions ++ predicates ++ (← classLaws)).mapM (shortName ·)
  return { definitions, forSimp := simple ++ (lemmas.filter (·.rewrites)).map (·.name)
           forGrind := ← (all ++ lemmas.map (·.name)).filterM suitsGrind }

def Kit.simp (kit : Kit) (more : Array String := #[]) (head := "simp_all") : Call :=
  { head, arguments := kit.forSimp ++ more.filter (!kit.forSimp.contains ·) }

def Kit.grind (kit : Kit) (more : Array String := #[]) : SearchM Call :=
  return {
    head := "grind",
    arguments := kit.forGrind ++ (← (more.filter (!kit.forGrind.contains ·)).filterM suitsGrind) }

private def unpacking? (decl : LocalDecl) : MetaM (Option Call) := do
  let type := (← instantiateMVars decl.type).cleanupAnnotations
  if let some (_, left, right) := type.eq? then
    let eliminates (x other : Expr) :=
      pure (x.isFVar && !other.containsFVar x.fvarId!) <&&> notM x.fvarId!.isLetVar
    if ← eliminates left right <||> eliminates right left then return some s!"subst {decl.userName}"
  if let some (domain, predicate) := type.app2? ``Exists then
    let names ←
      freshNames #[(domain, if predicate.isLambda then predicate.bindingName! else .anonymous)]
    return some s!"obtain ⟨{spaced names}, {decl.userName}⟩ := {decl.userName}"
  -- Membership in a range is a conjunction of bounds.
  let isRange ← pure (type.isAppOf ``Membership.mem) <&&> do
    return ((← unfoldProjInst? type).map (·.headBeta)).any (·.isAppOf ``And)
  if type.isAppOfArity ``And 2 || isRange then
    let names ← freshNames #[(type, decl.userName)]
    return some s!"obtain ⟨{spaced names}, {decl.userName}⟩ := {decl.userName}"
  return none

/-- A step that only puts the goal into a handier shape. -/
private def reshaping? (goal : MVarId) : MetaM (Option Call) := do
  let naming : Option String ← [renaming?, introduction?].findSomeM? (· goal)
  if let some head := naming then return some { head }
  let type ← goal.getType
  if type.isLet then return some "dsimp only"
  (← hypotheses).findSomeM? fun decl => do
    if ← isAccessible decl then unpacking? decl else pure none

/--
A case split on a hypothesis that loses nothing: a disjunction, or a predicate with no recursion.
-/
private def inversion? : MetaM (Option Call) := do
  (← hypotheses).findSomeM? fun decl => do
    let some head := decl.type.cleanupAnnotations.getAppFn.constName? | return none
    let name := decl.userName
    if head == ``Or then return some s!"rcases {name} with {name} | {name}"
    unless ← isOwnPredicate head <&&> return !(← getConstInfoInduct head).isRec do return none
    return some s!"cases {name}"

def closingMoves (kit : Kit) (due : Float) : SearchM (Array Move) :=
  return #[closer 0 kit.simp 60, closer due (← kit.grind) 60]

/--
Known theorems may bear on a goal with these constants: the file has some, or a library function
occurs.
-/
private def hasLibrary (constants : Array Name) : SearchM Bool := do
  let env ← getEnv
  return !(← localsOf).isEmpty || constants.any fun name =>
    !name.isAtomic && env.isImportedConst name && !env.isConstructor name

/-- What an operator means at an instance of the user's own, as in `p + q = ⟨p.x + q.x, ..⟩`. -/
private def meaningOf? (use : Expr) : MetaM (Option (String × Expr)) := do
  let env ← getEnv
  let isOwnOperator (term : Expr) : Bool :=
    (term.getAppFn.constName?.bind env.getProjectionFnInfo?).any fun projection =>
      projection.fromClass && term.getAppArgs[projection.numParams]?.any fun inst =>
        !inst.getUsedConstants.any (·.isInternalDetail) &&
          inst.getUsedConstants.any fun name => isUsersOwn env name && isInstanceCore env name
  unless isOwnOperator use do return none
  let info ← getFunInfoNArgs use.getAppFn use.getAppNumArgs
  let operands := (info.paramInfo.reverse.takeWhile (·.isExplicit)).size
  let operator := use.getBoundedAppFn operands
  forallBoundedTelescope (← inferType operator) operands fun xs _ => do
    let left := mkAppN operator xs
    let mut right := left
    for _ in [0:3] do
      unless isOwnOperator right do break
      right := ((← unfoldProjInst? right).getD right).headBeta
    if right == left || (← isProof left) then return none
    let claim ← if ← isProp left then pure (mkIff left right) else mkEq left right
    let word := use.getAppFn.constName!.getString!
    let word := if word.startsWith "h" && (word.drop 1).front.isUpper then (word.drop 1).copy else word
    return (s!"{word.decapitalize}_def", ← mkForallFVars xs claim)

private def operatorMoves (id : Nat) (goal : MVarId) (kit : Kit) : SearchM (Array Move) := do
  let uses ← (← goalTerms goal).foldlM (fun found term => subterms term found) #[]
  let lemmas ← (← (uses.filter (·.isApp)).filterMapM (meaningOf? ·)).filterMapM fun (name, claim) =>
    do lemmaFor? claim (← node id).goal.within name
  let names := (lemmas.map (·.name)).toList.eraseDups.toArray
  return if names.isEmpty then #[] else #[move 5 { call := kit.simp names, limit := 150 }]

/-- The first moves of a node. -/
def openingMoves (id : Nat) (goal : MVarId) : SearchM (Array Move) := do
  let current ← node id
  let kit ← kitFor goal
  let constants := (← goalTerms goal).flatMap (·.getUsedConstants)
  let depth := current.goal.within.length.toFloat
  let isOpening := current.inductions == 0 && current.goal.within.isEmpty && (← get).nodes.size < 8
  let inversion ← inversion?
  let mut moves := inversion.toArray.map fun call =>
    move (if current.inductions == 0 then 20 else 10)
      { call, supersedes := current.inductions > 0 }
  if let some call ← reshaping? goal then moves := moves.push (move 0 { call, supersedes := true })
  moves := moves ++ (← operatorMoves id goal kit)
  let env ← getEnv
  let branches := ((← goal.getType).find? fun part =>
    part.isAppOf ``ite || part.isAppOf ``dite || isMatcherAppCore env part).isSome
  if branches then
    moves := moves.push (move (if current.inductions == 0 then 3 else 2)
      { call := "split", limit := 150, supersedes := true })
  unless current.isSimplified do
    moves := moves.push <| move 0
      { call := kit.simp, limit := 150, supersedes := true
        otherwise := [kit.simp (head := "simp")] }
  if constants.any [``Nat, ``Int].contains then moves := moves.push (closer 0.5 "omega" 100)
  moves := moves ++ #[
    closer 1 "rfl" 20,
    closer (if isOpening then 2 else 9) (← kit.grind) (if isOpening then 120 else 45),
    closer 1 "contradiction" 20]
  if !(← goal.getType).hasFVar then moves := moves.push (closer 3 "decide" 100)
  for word in [``UInt8, ``UInt16, ``UInt32, ``UInt64].filter constants.contains do
    let toNat := #[s!"{word}.lt_iff_toNat_lt", s!"{word}.le_iff_toNat_le", s!"← {word}.toNat_inj"]
    moves := moves.push <| move 3
      { call := kit.simp toNat, supersedes := constants.contains (word ++ `toNat) }
  if constants.contains ``BitVec then moves := moves.push (closer 40 "bv_omega" 300)
  if (← read).policy.allowNative &&
      constants.any [``BitVec, ``UInt8, ``UInt16, ``UInt32, ``UInt64].contains then
    moves := moves.push (closer 200 "bv_decide" 5000)
  for tactic in (← read).closers do moves := moves.push (closer 60 tactic 500)
  let predicates ← constants.toList.eraseDups.toArray.filterM (isOwnPredicate ·)
  let rules ← predicates.flatMapM fun name => do
    (← getConstInfoInduct name).ctors.toArray.mapM (shortName ·)
  let logic :=
    if [``Or, ``Exists].any (← goal.getType).isAppOf then #["Or.inl", "Or.inr", "Exists.intro"]
    else #[]
  moves := moves.push (closer (if rules.isEmpty then 70 else 5)
    { head := "solve_by_elim", arguments := rules ++ logic } 30)
  let usesLibrary ← hasLibrary constants
  let stage (due : Float) (stage : Stage) : Move := { due, action := .stage stage }
  let premisesDue : Float :=
    if kit.definitions.isEmpty then 15
    else if !usesLibrary then 1500
    else if current.inductions == 0 && depth == 0 then 70
    else 250
  moves := moves ++ #[
    stage (if inversion.isSome && current.inductions > 0 then 11 else 4) .structural,
    stage (if constants.contains ``sizeOf then 0
      else if current.inductions == 0 && depth == 0 then 30 else 400) .instances,
    stage premisesDue .premises]
  if (← goal.getType).isAppOf ``Exists then moves := moves.push (stage 5 .witnesses)
  if depth < 6 then
    let due :=
      (if current.inductions > 0 then 35 else if depth == 0 then 120 else 400) * (1 + depth / 5)
    if current.inductions > 0 then moves := moves.push (stage (due * 1.6) .generalisation)
    unless kit.definitions.isEmpty do
      moves := moves ++
        #[stage (due * 0.8) .laws, stage due (.conjectures 1), stage (due * 7) (.conjectures 2)]
  return moves

end Sidelemma.Search
