import Sidelemma.Search.Pricing

/-! Running one tactic on a node, and recording what it leaves as an expansion. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- Names the hypotheses that a tactic left unnamed, just as `case tag a b =>` would. -/
def nameNewcomers (goal : MVarId) (before : LocalContext) (isInduction : Bool) :
    MetaM (Label × MVarId) := goal.withContext do
  let mut lctx ← getLCtx
  let mut names := #[]
  let gone := before.foldl (init := #[]) fun all decl =>
    if lctx.usesUserName decl.userName then all else all.push decl
  let tag := match (← goal.getTag).eraseMacroScopes with
    | .str _ last => (Name.mkSimple last).toString
    | _ => ""
  for decl in ← unnamedHypotheses do
    if (← isClass? decl.type).isSome then
      names := names.push "_"
      continue
    let given := decl.userName.eraseMacroScopes
    -- The tail of `xs` is called `xs` again.
    let heir := gone.find? fun old => old.type == decl.type && !old.userName.hasMacroScopes
    -- `Nat`'s eliminator does not mark its induction hypothesis.
    let isHypothesis := mentions given.toString "ih" || isInduction && tag == "succ" && given == `a
    let hint ←
      if ← isProp decl.type then pure (if isHypothesis then `ih else .anonymous)
      else
        let fallback := if [`a, `x, `head, `tail, `val].contains given then .anonymous else given
        pure ((heir.map (·.userName)).getD fallback)
    let name ← freshName lctx.usesUserName decl.type hint
    lctx := lctx.setUserName decl.fvarId name
    names := names.push name.toString
  let renamed ← mkFreshExprMVarAt lctx (← getLocalInstances) (← goal.getType) .syntheticOpaque
  return ({ tag, names }, renamed.mvarId!)

/--
A goal may mention the proof of another, as `xs[i]` does that of `i < xs.size`. Any proof is as good
as another, so a stand-in takes its place. The other goal is then written first.
-/
private def madeIndependent (remaining : Array MVarId) (named : Array (Label × MVarId))
    (within : List Nat) : MetaM (Array (Label × Goal)) := do
  let goals ← named.mapM (Goal.of ·.2 within)
  let mentioned := goals.map fun goal => (goal.closed.collectMVars {}).result
  if mentioned.all (·.isEmpty) then return (named.map (·.1)).zip goals
  for goal in remaining do
    if mentioned.any (·.contains goal) then
      goal.assign (.app (mkConst ``lcProof) (← goal.getType))
  named.mapIdxM fun place (label, goal) => do
    let hasOwnTag := !label.tag.isEmpty && named.countP (·.1.tag == label.tag) == 1
    let isFirst := hasOwnTag && (mentioned.take place).any (·.contains remaining[place]!)
    return ({ label with isFirst }, ← Goal.of goal within)

/-- What `text` makes of the goal, if it works and leaves only propositions. -/
def runOn (goal : Goal) (text : String) (limit : Ticks) (kind : Kind := .step) :
    SearchM (Option Result) := goal.enter fun main =>
  bounded limit do
    guard !(mentions text (toString ``lcProof))
    (← read).announce text
    let remaining := (← runTactic (← read).policy main text).toArray
    let named ← remaining.mapM fun child => do
      let isClaim : Bool ← child.withContext (do isProp (← child.getType))
      guard isClaim
      nameNewcomers child goal.lctx kind.isInduction
    let (used, unknowns) := (← constantsUsed (.mvar main), ← getMVarsNoDelayed (.mvar main))
    let children ← madeIndependent remaining named goal.within
    let isKnown := unknowns.all remaining.contains && children.all (!·.2.closed.hasMVar)
    guard (isKnown || goal.closed.hasMVar)
    return { children, used }

/-- Whether the tactic takes all these lemmas without a complaint. -/
private def accepts (call : Call) (arguments : Array String) : SearchM Bool := do
  let probe ← bounded Cost.heavy.ticks <| withLCtx {} #[] do
    let goal ← mkFreshExprSyntheticOpaqueMVar (mkConst ``True)
    runTactic {} goal.mvarId! { head := (call.head.splitOn).getLast!, arguments : Call }.text
  return probe.isSome && !(← Core.getMessageLog).hasUnreported

/-- The call without the lemmas that would make it fail outright. Each is probed once a search. -/
def withUsableArguments (goal : Goal) (call : Call) : SearchM Call := do
  unless call.style == .saturating do return call
  let key (argument : String) := (((call.head.splitOn).getLast!), argument)
  let known := (← get).accepted
  let fresh := call.arguments.filter fun argument =>
    let name := withoutDirection argument
    !known.contains (key argument) && !name.contains ' ' &&
      !goal.lctx.usesUserName name.toName.getRoot
  let areAllFine ← pure (decide (fresh.size > 1)) <&&> goal.enter fun _ => accepts call fresh
  for argument in fresh do
    let isFine ← pure areAllFine <||> goal.enter fun _ => accepts call #[argument]
    modify fun state => { state with accepted := state.accepted.insert (key argument) isFine }
  let known := (← get).accepted
  return { call with arguments := call.arguments.filter fun name => known.getD (key name) true }

/-- Drops the conjectures that a tactic was given and did not use, so they need no proof. -/
private def withoutUnused (goal : Goal) (move : Try) (result : Result) :
    SearchM (Call × Result) := do
  let idle ← (← get).lemmas.filterM fun one =>
    return !result.used.contains one.constant && (← node one.node).winner.isNone
  let call := move.call
  let fewer :=
    { call with arguments := call.arguments.filter fun name => !idle.any (·.name == name) }
  if fewer == call then return (call, result)
  if let some again ← runOn goal { move with call := fewer }.text move.limit move.kind then
    if again.children.size == result.children.size then return (fewer, again)
  return (call, result)

/-- The call, changed so that it cannot use these theorems. -/
private def avoiding (goal : Goal) (call : Call) (theorems : List Name) : SearchM Call := do
  let names ← goal.enter fun _ => theorems.toArray.mapM (shortName ·)
  let erased := (names.filter (!call.arguments.contains ·)).map (s!"-{·}")
  let arguments := call.arguments.filter (fun one => !names.contains (withoutDirection one)) ++
    if call.style == .rewriting then erased.filter (!call.arguments.contains ·) else #[]
  return { call with arguments }

private def verdictOn (claim : Expr) : SearchM (Option Test.Verdict) := do
  bounded Cost.quick.ticks ((← read).explorer.tester.judge claim Schedule.riskTrials)

def failsTests (claim : Expr) : SearchM Bool := return (← verdictOn claim) matches some .false

/-- Putting in the values of a chain of `let`s can make a term too large for any tactic. -/
private def hasExploded (parent : Node) (goal : Goal) : Bool :=
  let size := unsharedSize goal.closed
  size > mostUnshared && size > 2 * unsharedSize parent.goal.closed

/-- The place of a line whose goals are these but for their names. It may have introduced more. -/
private def twinOf? (parent : Node) (goals : Array Goal) : SearchM (Option Nat) := do
  let nodes := (← get).nodes
  return parent.expansions.findIdx? fun line =>
    line.assumes.isEmpty && line.children.size == goals.size && !goals.isEmpty &&
      (line.children.zip goals).all fun ((_, child), goal) =>
        let twin := nodes[child]!.goal
        twin.closed == goal.closed && goal.names.length ≤ twin.names.length

/-- But for its names, it is a goal at which a choice was made on the way to the node. -/
private partial def isBehind (current : Node) (goal : Goal) : SearchM Bool := do
  let some origin := current.origin | return false
  let earlier ← node origin
  pure (earlier.goal.closed == goal.closed && earlier.goal.names.length == goal.names.length) <||>
    isBehind earlier goal

/-- Adds the expansion to the node, unless it needs all that an earlier one does. -/
private def expand (id : Nat) (move : Try) (result : Result) : SearchM Attempted := do
  let (parent, goals) := (← node id, result.children.map (·.2))
  if let some place := (← twinOf? parent goals).filter fun _ => !move.isKept then
    second id place move.rule
    let line := parent.expansions[place]!
    let renamed ← (goals.zip line.children).mapM fun (own, _, child) =>
      return (own.names.zip (← node child).goal.names).filter fun (a, b) => a != b
    return { outcome := .nothingNew, line, renamed }
  if ← pure (!move.isKept && !move.isSure) <&&> goals.anyM (isBehind parent) then
    return { outcome := .nothingNew, leadsBack := true }
  let inductions := parent.inductions + move.kind.isInduction.toNat
  let marks := (parent.marks.filter (·.isInherited) ++ move.marks).eraseDups
  let cameBy := if move.isSure || move.spellsOut then parent.cameBy else move.rule
  let origin := if move.isSure then parent.origin else some id
  let children ← result.children.mapM fun (label, goal) => return (label, ← addNode
    { goal, inductions, marks, cameBy, origin, isSimplified := move.isSimplified
      depth := parent.depth + 1 })
  if children.any (·.2 == id) then return { outcome := .failed }
  let written := Script.chain move.calls
  let assumed := (← get).lemmas.filter fun one =>
    one.signature.isSome && result.used.contains one.constant || written.cites one.name
  let unlisted := (assumed.map (·.name)).filter (!written.cites ·)
  let line : Expansion := {
    move := { move with call.cites := move.call.cites ++ unlisted }
    children, assumes := assumed.map (·.node) }
  if !move.isKept && parent.expansions.any (·.needs.all line.needs.contains) then
    return { outcome := .nothingNew, line }
  let credited (one : Lemma) :=
    if !line.assumes.contains one.node then one
    else { one with demand := one.demand + Schedule.demand children.isEmpty }
  modify fun state => { state with lemmas := state.lemmas.map credited }
  let solved ← line.needs.filterM fun need => return (← node need).winner.isSome
  let line ←
    if solved == line.needs then pure line else withOdds id { line with solved := solved.size }
  modifyNode id fun node => { node with expansions := node.expansions.push line }
  for need in line.needs do
    modifyNode need fun node => { node with parents := (node.parents.erase id).push id }
  return { outcome := if line.needs.isEmpty then .closed else .progress, line }

/-- What the move's tactic gave on another thread, if it was run there. -/
abbrev RunAside := Option (Done (Option Result))

private partial def runMove (id : Nat) (move : Try) (aside : RunAside := none) :
    SearchM Attempted := do
  let goal := (← node id).goal
  let { value := result?, cost, .. } ←
    aside.getDM (measured (runOn goal move.text move.limit move.kind))
  notePace move.call.style.name cost
  let some result := result?
    | return { outcome := if cost ≥ move.limit then .outOfEffort else .failed }
  if result.children.size > (if move.inPhase == .closer then 0 else Schedule.mostCases) then
    return { outcome := .failed }
  if result.children.any (hasExploded (← node id) ·.2) then return { outcome := .failed }
  let (call, result) ← withoutUnused goal move result
  let offLimits ← result.used.toList.filterM isOffLimits
  unless offLimits.isEmpty do
    let changed ← avoiding goal call offLimits
    if changed == call then return { outcome := .failed }
    return ← runMove id { move with call := changed }
  let mut isTested := true
  for (_, child) in if move.inPhase == .risky then result.children else #[] do
    match ← verdictOn child.closed with
    | some .false => return { outcome := .leftFalseGoal }
    | some (.plausible (_ + 1)) => pure ()
    | _ => isTested := false
  let features := flags [("untested", !isTested)] ++ move.features
  expand id { move with call, features } result

/-- An earlier attempt with the same text had as much effort, and no more to achieve. -/
def Try.covers (earlier move : Try) : Bool :=
  earlier.limit ≥ move.limit && (earlier.inPhase != .closer || move.inPhase == .closer)

private def noteOutcome (move : Try) (outcome : Outcome) : SearchM Unit := do
  let updated (known : Option Fared) : Option Fared :=
    let fared := known.getD {}
    match outcome with
    | .closed => some { fared with closed := fared.closed + 1 }
    | .outOfEffort => some { fared with ranOut := fared.ranOut + 1 }
    | .failed | .leftFalseGoal => some { fared with failed := fared.failed + 1 }
    | _ => known
  modify fun state =>
    { state with fared := [move.rule, move.text].eraseDups.foldl (·.alter · updated) state.fared }

private def planRetry (id : Nat) (move : Try) : SearchM Unit := do
  let some info := (← node id).info | return
  let limit := Schedule.onRetry move.limit
  let again ← priced info { move with limit, traits := "retry" :: move.traits, otherwise := [] }
  -- It may run several times as long as the first try, and has no better chance.
  let price := max again.price (move.price * limit.toFloat / move.limit.toFloat)
  -- Rewriting may be in a loop, so it waits until the search has taken as long.
  let price := if move.call.style == .rewriting then max price (Schedule.goingOn limit) else price
  plan id #[{ again with price }.planned]

/-- How often this rewriting tactic has used up its effort, which it does if it loops. -/
private def timesLooped (move : Try) : SearchM Nat :=
  return ((← get).fared[move.text]?.filter fun _ => move.call.style == .rewriting).elim 0 (·.ranOut)

/-- The effort that the move gets now. -/
def limitOf (move : Try) : SearchM Ticks := Schedule.afterLooping move.limit <$> timesLooped move

def noteBegun (id : Nat) (move : Try) : SearchM Unit :=
  modifyNode id fun node => { node with styles := node.styles.push move.call.style }

/-- Remembers what came of the move, and plans it again with more effort if it was near. -/
private def noteAttempt (id : Nat) (move : Try) (result : Attempted) : SearchM Unit := do
  let isNear := move.inPhase == .closer && move.call.style == .saturating ||
    move.kind == .simplify && (← timesLooped move) == 0
  modifyNode id fun node => { node with tried := node.tried.insert move.text (move, result) }
  noteOutcome move result.outcome
  if result.outcome == .outOfEffort && isNear then planRetry id move

private def attemptOnce (id : Nat) (move : Try) (aside : RunAside) : SearchM Attempted := do
  if let some (earlier, result) := (← node id).tried[move.text]? then
    if earlier.covers move then
      return if result.line.isSome then { result with outcome := .nothingNew } else result
  let traceOf (result : Attempted) :=
    (result.outcome, if result.outcome == .progress then result.needs?.getD #[] else #[])
  if aside.isNone then noteBegun id move
  let result ← traced id move.rule move.text traceOf (aside.elim 0 (·.seconds)) <|
    runMove id { move with limit := ← limitOf move } aside
  noteAttempt id move result
  return result

/-- Makes the move, or else one of its alternatives, and passes its sequel on to the new goals. -/
partial def attempt (id : Nat) (move : Try) (aside : RunAside := none) : SearchM Attempted := do
  let call ← withUsableArguments (← node id).goal move.call
  let result ← attemptOnce id { move with call } aside
  if let (some sequel, some line) := (move.sequel, result.line) then
    for (label, child) in line.children, place in [0:line.children.size] do
      let cue : Cue := { sequel with label, place, renamed := result.renamed.getD place [] }
      modifyNode child fun node => { node with cues := node.cues.push cue, price := 0 }
  match result.outcome, move.otherwise with
  | .failed, call :: otherwise | .outOfEffort, call :: otherwise =>
    attempt id { move with call, otherwise }
  | _, _ => return result

end Sidelemma.Search
