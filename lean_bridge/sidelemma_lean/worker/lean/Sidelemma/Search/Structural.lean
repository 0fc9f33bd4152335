import Sidelemma.Search.Closers

/-!
Moves that follow from a goal's structure: induction, case splits, constructors and rewriting.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- What keeps the calls in `terms` from being computed, most telling first; the target is first. -/
private def blockers (terms : Array Expr) : MetaM (Array Expr) := do
  let mut scores : Array (Expr × Nat) := #[]
  for term in terms, place in [0:terms.size] do
    for call in ← subterms term do
      let .const name _ := call.getAppFn | continue
      let blocking ← match ← matchMatcherApp? call with
        | some matcher => inspected matcher
        | none => pure ((← matchedPositions name).filterMap (call.getAppArgs[·]?))
      for argument in blocking, rank in [0:blocking.size] do
        let (found, worth) ← match ← constructorApp'? argument with
          | some (ctor, fields) =>
            pure (← (fields.extract ctor.numParams).filterM fun field => do
              isDefEq (← inferType field) (← inferType argument), 1)
          | none => pure (#[argument], if rank == 0 then 6 else 4)
        for blocker in found do
          let worth := if place == 0 then 2 * worth else worth
          scores := match scores.findIdx? (·.1 == blocker) with
            | some i => scores.modify i fun (e, n) => (e, n + worth)
            | none => scores.push (blocker, worth)
  return (scores.insertionSort (·.2 > ·.2)).map (·.1)

/--
The variables that alone keep some call from being computed: its other patterns already match.
-/
private def lastBlockers (terms : Array Expr) : MetaM (Array Expr) := do
  (← terms.foldlM (fun found term => subterms term found) #[]).flatMapM fun call => do
    let .const name _ := call.getAppFn | return #[]
    let matched := (← matchedPositions name).filterMap (call.getAppArgs[·]?)
    let waiting ← matched.filterM fun argument => return (← constructorApp'? argument).isNone
    if waiting.isEmpty then
      return matched.flatMap fun argument => argument.getAppArgs.filter (·.isFVar) |>.reverse.take 1
    return if waiting.size < matched.size then waiting.filter (·.isFVar) else #[]

/-- The data variables that could differ in an induction hypothesis about `majors`. -/
private def othersThan (goal : MVarId) (majors : Array Expr) : MetaM (Array Name) := do
  let fixed ← variablesOf majors
  let used ← variablesOf (← goalTerms goal)
  let others ← (← hypotheses).filterM fun decl => do
    if fixed.contains decl.toExpr || !used.contains decl.toExpr || decl.isLet then return false
    -- Lean itself generalises what depends on the subject.
    if majors.any fun major => major.isFVar && decl.type.containsFVar major.fvarId! then
      return false
    isDataType decl.type <&&> isAccessible decl
  return others.map (·.userName)

/-- `with | cons x xs ih` names the explicit fields only, and no field may be solved for. -/
private def takesAlternatives (info : InductiveVal) : MetaM Bool :=
  pure (info.numIndices == 0 && info.numCtors > 1) <&&> info.ctors.allM fun ctor => do
    forallTelescope (← getConstInfo ctor).type fun binders _ =>
      (binders.extract info.numParams).allM fun field =>
        return (← field.fvarId!.getBinderInfo).isExplicit

/--
The member of a mutual block of definitions that recurses on `type`, at the parameters of `call`.
-/
private def siblingCall? (call subject other : Expr) : MetaM (Option Expr) := do
  let some (.defnInfo info) := call.getAppFn.constName?.bind (← getEnv).find? | return none
  info.all.findSomeM? fun name => do
    let sibling := mkAppN (.const name call.getAppFn.constLevels!)
      (call.getAppArgs.map fun a => if a == subject then other else a)
    return if ← isTypeCorrect sibling then some sibling else none

/--
Induction on a nested or mutual type. The claim for each other type is this one, of the sibling
functions.
-/
private def mutualInduction? (goal : MVarId) (decl : LocalDecl) (info : InductiveVal) :
    MetaM (Option Call) := do
  let type ← whnfR decl.type
  let recursor ← getConstInfoRec (mkRecName info.name)
  let target ← goal.getType
  let calls := (← subterms target).filter (·.getAppArgs.contains decl.toExpr)
  let levels :=
    (if recursor.levelParams.length > info.levelParams.length then [Level.zero] else []) ++
      type.getAppFn.constLevels!
  let recursorType ← inferType (mkAppN (.const recursor.name levels) type.getAppArgs)
  forallBoundedTelescope recursorType recursor.numMotives fun motives _ => do
    let mut given := ""
    for motive in motives do
      let domain := (← inferType motive).bindingDomain!
      if domain == type then continue
      let names ← freshNames #[(domain, .anonymous)]
      let some claim ← withLocalDeclD names[0]! domain fun other => do
          let siblings ← calls.mapM (siblingCall? · decl.toExpr other)
          let claim := target.replace fun part => (calls.idxOf? part).bind (siblings[·]!)
          if claim.containsFVar decl.fvarId then return none
          some <$> mkLambdaFVars #[other] claim
        | return none
      given := given ++ s!" ({← motive.fvarId!.getUserName} := {← showTerm claim})"
    return some { head := s!"induction {decl.userName} using {← shortName recursor.name}{given}" }

private def variableMoves (goal : MVarId) (blocking : Array Expr) (inductions : Nat) :
    MetaM (Array Move) := do
  let present ← variablesOf (← goalTerms goal)
  let data ← (← hypotheses).filterM fun decl =>
    pure (!decl.isLet && present.contains decl.toExpr) <&&> isDataType decl.type <&&>
      isAccessible decl
  let nested := (3 : Float) ^ inductions.toFloat
  let mut moves := #[]
  let mut rank := 0.0
  let last ← lastBlockers (← goalTerms goal)
  for decl in data.insertionSort (blocking.idxOf ·.toExpr < blocking.idxOf ·.toExpr) do
    let some info ← inductiveOf? decl.type | continue
    if [``Int, ``Char, ``String, ``BitVec, ``UInt8, ``UInt16, ``UInt32, ``UInt64].contains
        info.name then
      continue
    let blocks := blocking.contains decl.toExpr
    let delay := if blocks then 25 * rank else (if blocking.isEmpty then 20 else 200) + 40 * rank
    let hasAlternatives ← takesAlternatives info
    let favour := if blocks || blocking.isEmpty then 1 + rank / 2 else 4
    let wrapsList := info.name == ``Array || info.name == ``Vector
    let split : Call :=
      if info.name == ``Vector then s!"rcases {decl.userName} with ⟨{decl.userName}, rfl⟩"
      else if wrapsList then s!"rcases {decl.userName} with ⟨{decl.userName}⟩"
      else { head := s!"cases {decl.userName}", hasAlternatives }
    let (due, weight) :=
      if last.contains decl.toExpr then (4 + 5 * rank, 1.1 + rank / 4)
      else if info.isRec then ((if inductions == 0 then 120
      else 90) + delay, 2.5 * favour) else (15 + delay, 1.2 * favour)
    moves := moves.push (move due
      { call := split, weight, otherwise := if wrapsList then [s!"cases {decl.userName}"] else [] })
    if info.isNested || info.all.length > 1 then
      moves := moves ++ (← mutualInduction? goal decl info).toArray.map fun call =>
        move (8 * nested * nested) { call, limit := 300, isInduction := true, isRisky := true }
    else if info.isRec then
      let call : Call :=
        { head := s!"induction {decl.userName}", generalized := ← othersThan goal #[decl.toExpr],
          hasAlternatives }
      moves := moves.push <| move ((10 + delay) * nested * nested)
        { call, weight := favour * nested, isInduction := true,
          otherwise := [{ call with generalized := #[] }] }
    rank := rank + 1
  return moves

private def callMoves (goal : MVarId) (terms : Array Expr) (inductions : Nat) :
    MetaM (Array Move) := do
  let nested := (3 : Float) ^ inductions.toFloat
  let mut moves := #[]
  let mut unfolded := #[]
  for call in ← terms.foldlM (fun found term => subterms term found) #[] do
    let .const name _ := call.getAppFn | continue
    unless ← isUnfoldable name do continue
    let isOwn := isUsersOwn (← getEnv) name
    if !isOwn && (name.isAtomic ||
        (← isReducible name) && (← isProp call)) || (← inferType call).isForall then
      continue
    let isRecursive ← isRecursiveDefinition name
    let short ← shortName name
    let isEndless ← pure isOwn <&&> unfoldsEndlessly name
    if (!isOwn || isEndless) && !unfolded.contains name && call.occurs terms[0]! then
      unfolded := unfolded.push name
      let late := 25 + 10 * unfolded.size.toFloat
      moves := moves.push <| move late <|
        if isEndless then { call := s!"rw [{short}]", weight := 3 }
        else
          { call := { head := "simp_all", arguments := #[short] }, weight := 2, limit := 100,
            otherwise := [s!"unfold {short}"] }
      unless isOwn do
        moves := moves.push (closer (3 * late) { head := "grind", arguments := #[short] } 250)
    let matched := (← matchedPositions name).filterMap (call.getAppArgs[·]?)
    let subjects ←
      if matched.isEmpty then call.getAppArgs.filterM fun a => do isDataType (← inferType a)
      else pure matched
    let onVariables := subjects.all (·.isFVar) && subjects.toList.eraseDups.length == subjects.size
    -- Plain structural recursion on one argument gives nothing that `induction` does not.
    let isPlain ← pure (matched.size == 1 && !isEndless) <&&> do
      return (← inductiveOf? (← inferType matched[0]!)).any
        (·.numCtors == ((← getEqnsFor? name).getD #[]).size)
    let text ← withOptions (pp.fieldNotation.set · false) (showTerm call)
    if isRecursive && !subjects.isEmpty && (onVariables || isEndless) then
      let generalized ← othersThan goal call.getAppArgs
      let call : Call := { head := s!"fun_induction {text}", generalized }
      let due := if !isOwn then 80 else if isPlain then 90 else 8
      moves := moves.push <| move (due * nested * nested + 10 * moves.size.toFloat)
        { call, limit := 600, weight := nested * (if isPlain then 2.5 else 1.1),
          isInduction := true, isRisky := !onVariables
          otherwise := [{ call with generalized := #[] }] }
    else if isOwn && !isRecursive && onVariables && !matched.isEmpty then
      moves := moves.push (move 12 { call := s!"fun_cases {text}", limit := 400, weight := 1.2 })
  return moves

private def ruleInduction (goal : MVarId) (decl : LocalDecl) (info : InductiveVal) :
    MetaM Call := do
  let indices := (← whnfR decl.type).getAppArgs.extract info.numParams
  let loose := indices.filter (!·.isFVar)
  let names ← freshNames (← loose.flatMapM fun index =>
    return #[(← inferType index, .anonymous), (decl.type, `heq)])
  let lines ← loose.mapIdxM fun i index => do
    let shown ← showTerm index
    return s!"generalize {names[2 * i + 1]!} : {shown} = {names[2 * i]!} at {decl.userName}\n"
  let parameters := (← whnfR decl.type).getAppArgs.take info.numParams
  return {
    head := s!"{String.join lines.toList}induction {decl.userName}",
    generalized := ← othersThan goal (parameters ++ indices) }

private def hypothesisMoves (goal : MVarId) (inductions : Nat) : MetaM (Array Move) := do
  let env ← getEnv
  let target ← goal.getType
  let nested := (3 : Float) ^ inductions.toFloat
  let mut moves := #[]
  for decl in ← hypotheses do
    unless ← isProp decl.type <&&> isAccessible decl do continue
    let (name, type) := (decl.userName, decl.type.cleanupAnnotations)
    if let some info ← inductiveOf? type then
      let isOwn := isUsersOwn env info.name
      if ![``Eq, ``HEq, ``Iff, ``Or, ``Nat.le, ``True].contains info.name then
        let isSpecific := (type.getAppArgs.extract info.numParams).any (!·.isFVar)
        let due : Float := (if isSpecific || !info.isRec then 8 else 60) * (if isOwn then 1 else 4)
        moves := moves.push <| move due
          { call := s!"cases {name}", weight := if isSpecific && isOwn then 1.3 else 2 }
        if info.isRec then
          let call ← ruleInduction goal decl info
          moves := moves.push <| move ((if isOwn then 7 else 60) * nested * nested)
            { call, weight := nested * (if isOwn then 1 else 2), isInduction := true,
              otherwise := [{ call with generalized := #[] }] }
    if (type.find? fun part => part.isAppOf ``ite || isMatcherAppCore env part).isSome &&
        !type.isForall then
      moves := moves.push (move 14 { call := s!"split at {name}", weight := 1.3 })
    let conclusion := type.getForallBody
    if conclusion.isEq || conclusion.iff?.isSome then
      unless conclusion.appFn!.appArg!.isBVar do
        moves := moves.push (move 50 { call := s!"rw [{name}]", weight := 2.5, isRisky := true })
      if conclusion.appArg!.isApp && !conclusion.appArg!.occurs conclusion.appFn! then
        moves := moves.push (move 25 { call := s!"rw [← {name}]", weight := 1.6, isRisky := true })
    if (← whnfD type).isForall && (conclusion.getAppFn == target.getAppFn || !conclusion.isEq) then
      moves := moves.push <| move 35
        { call := s!"apply {name}", weight := 2, isRisky := true
          otherwise := [s!"apply {name} <;> assumption"] }
  return moves

private def targetMoves (goal : MVarId) (kit : Kit) : SearchM (Array Move) := do
  let target ← goal.getType
  let mut moves := #[]
  if target.isAppOf ``Not || target.isAppOf ``Ne then
    let names ← freshNames #[(target, .anonymous)]
    moves := moves.push (move 6 { call := s!"intro {spaced names}" })
  if let some (type, left, right) := target.eq? then
    let name ← freshNames
      #[(if type.isForall then type.bindingDomain! else mkConst ``Nat,
        if type.isForall then .anonymous else `i)]
    if (← whnfD type).isForall then
      moves := moves.push (move 6 { call := s!"funext {spaced name}" })
    else unless [``Nat, ``Int, ``Bool].any type.isConstOf do
      let due : Float :=
        if type.isAppOf ``BitVec then 10 else if kit.definitions.isEmpty then 100 else 500
      moves := moves.push (move due { call := "ext", weight := 2.5 })
    if type.isConstOf ``Bool && !right.isConst then
      moves := moves.push (move 150 { call := "rw [Bool.eq_iff_iff]", weight := 3 })
    if left.getAppFn == right.getAppFn && left.isApp then
      moves := moves.push (move 150 { call := "congr 1", weight := 4, isRisky := true })
    moves := moves.push (closer 45 "ac_rfl")
  else if target.isAppOf ``Or then
    moves := moves ++ #["left", "right"].map fun head =>
      move 20 { call := { head }, weight := 2, isRisky := true }
  else if let some info ← inductiveOf? target then
    if info.numCtors == 1 && !info.isRec && info.name != ``Exists then
      moves := moves.push (move 6 { call := "constructor", weight := 1.2 })
    else if ![``Exists, ``Nat.le].contains info.name then
      moves := moves.push (closer 9 "repeat constructor")
      for ctor in info.ctors do
        let apply := s!"apply {← shortName ctor}"
        moves := moves.push <| move 12
          { call := apply, weight := 1.5, isRisky := true
            otherwise := [s!"{apply} <;> assumption", s!"{apply}\nassumption"] }
  return moves.push (move 110 { call := kit.simp (head := "simp"), weight := 3 })

def structuralMoves (id : Nat) (goal : MVarId) : SearchM (Array Move) := do
  let inductions := (← node id).inductions
  let terms ← goalTerms goal
  let blocking ← blockers terms
  let blockingCalls := blocking.filter fun term => term.isApp && !term.isAppOf ``HMul.hMul
  let stuckCalls ← blockingCalls.filterM fun term => do
    return (← inductiveOf? (← inferType term)).any fun info => info.numCtors > 1
  let splits ← (stuckCalls.take 3).mapIdxM fun rank term => do
    let some info ← inductiveOf? (← inferType term) | failure
    let names ← freshNames #[(mkConst ``True, .anonymous)]
    let call : Call :=
      { head := s!"cases {spaced names} : {← showTerm term}"
        hasAlternatives := ← takesAlternatives info }
    return move ((if info.isRec then 200 else 70) + 60 * rank.toFloat)
      { call, weight := if info.isRec then 4 else 2 }
  -- A product hides the constructor that a recursive function needs to see.
  let distribute : Call :=
    { head := "simp only",
      arguments := #["Nat.mul_add", "Nat.add_mul", "Nat.mul_one", "Nat.one_mul"] }
  let splits :=
    if blocking.any (·.isAppOf ``HMul.hMul) then
      splits.push (move 4 { call := distribute, supersedes := true })
    else splits
  return (← targetMoves goal (← kitFor goal)) ++ (← hypothesisMoves goal inductions) ++
    (← callMoves goal terms inductions) ++ (← variableMoves goal blocking inductions) ++ splits

end Sidelemma.Search
