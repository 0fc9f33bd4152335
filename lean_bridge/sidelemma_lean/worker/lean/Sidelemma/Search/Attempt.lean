import Sidelemma.Search.Graph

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

structure Result where
  children : Array (Label × Goal)
  used : NameSet

/-- Standard output as it was at the start: during a request, it leads nowhere. -/
initialize toDriver : IO.FS.Stream ← IO.getStdout

/-- A stack overflow ends the process. The driver then knows what to leave out of a new search. -/
private def announce (text : String) : SearchM Unit := do
  let line := " ".intercalate (text.splitOn "\n")
  if (← read).banned.contains line then throwError "banned"
  toDriver.putStr s!"\ntrying {line}\n"
  toDriver.flush

/-- What `text` makes of the goal, if it works and leaves independent propositions. -/
def runOn (goal : Goal) (text : String) (limit : Ticks) :
    SearchM (Option Result) := goal.enter fun main =>
  bounded limit do
    announce text
    let remaining ← runTactic (← read).policy main text
    let children ← remaining.toArray.mapM fun child => do
      let isClaim : Bool ← child.withContext (do isProp (← child.getType))
      guard isClaim
      let (label, named) ← nameNewcomers child goal.lctx (text.startsWith "induction")
      let next ← Goal.of named goal.within
      if next.closed.hasMVar && !goal.closed.hasMVar then failure
      return (label, next)
    return { children, used := ← constantsUsed (.mvar main) }

/-- Drops the conjectures that a tactic was given and did not use, so they need no proof. -/
private def withoutUnused (goal : Goal) (call : Call) (result : Result) (limit : Ticks) :
    SearchM (Call × Result) := do
  let idle ← (← get).lemmas.filterM fun one =>
    return !result.used.contains one.constant && (← node one.node).winner.isNone
  let fewer :=
    { call with arguments := call.arguments.filter fun name => !idle.any (·.name == name) }
  if fewer == call then return (call, result)
  if let some again ← runOn goal fewer.text limit then
    if again.children.size == result.children.size then return (fewer, again)
  return (call, result)

/-- Whether the tactic gave the node a new expansion. -/
partial def attempt (id : Nat) (move : Try) : SearchM Bool := do
  let parent ← node id
  let fallBack : SearchM Bool := match move.otherwise with
    | call :: otherwise => attempt id { move with call, otherwise }
    | [] => pure false
  if parent.tried.contains s!"{move.call.text} {move.limit}" then return false
  modifyNode id fun node => { node with tried := node.tried.push s!"{move.call.text} {move.limit}" }
  let start ← ticks
  let some result ← runOn parent.goal move.call.text move.limit | do
    -- It may have been close. One that failed outright would only fail again.
    if move.mustClose && move.call.head.endsWith "grind" && (← ticks) - start ≥ move.limit then
      let longer := { move with limit := 4 * move.limit }
      plan id #[{ due := (parent.spent + 3 * move.limit).toFloat, action := .tactic longer }]
    fallBack
  if move.mustClose && !result.children.isEmpty || result.children.size > 40 then return ← fallBack
  let (call, result) ← withoutUnused parent.goal move.call result move.limit
  let unfinished ← result.used.toList.filterM isOffLimits
  unless unfinished.isEmpty do
    let names ← parent.goal.enter fun _ => unfinished.toArray.mapM (shortName ·)
    let erased := (names.filter (!call.arguments.contains ·)).map (s!"-{·}")
    let arguments := call.arguments.filter (!names.contains ·) ++
      if call.head.startsWith "simp" then erased.filter (!call.arguments.contains ·) else #[]
    if arguments == call.arguments then return ← fallBack
    return ← attempt id { move with call := { call with arguments } }
  if move.isRisky then
    let tester := (← read).explorer.tester
    if ← result.children.anyM fun (_, child) =>
        return (← bounded 100 (tester.judge child.closed 60)) matches some .false then
      return false
  let inductions := parent.inductions + move.isInduction.toNat
  let isSimplified := call.head == "simp_all" && move.supersedes || call.head.startsWith "rw [←"
  let children ← result.children.mapM fun (label, goal) =>
    return (label, ← addNode { goal, inductions, isSimplified })
  if children.any (·.2 == id) then return ← fallBack
  let words := wordsOf call.text
  let assumes := ((← get).lemmas.filter (words.contains ·.name)).map (·.node)
  let expansion : Expansion := { call, children, assumes, weight := move.weight }
  if (← node id).expansions.any (·.needs.all expansion.needs.contains) then return false
  let credited (one : Lemma) :=
    if assumes.contains one.node then
      { one with demand := one.demand + if children.isEmpty then 3
    else 1 } else one
  modify fun state => { state with lemmas := state.lemmas.map credited }
  -- `simp` may have hidden a lemma's pattern, so the goal as it was keeps a small share.
  let postponed (later : Move) :=
    if !call.head.startsWith "simp" && call.head != "split" then none else
    match later.action with
    | .stage (.conjectures _) | .stage .laws | .stage .generalisation | .stage .instances => none
    | .stage _ =>
      some { later with due := (if parent.inductions == 0 then 400 else 2000) + 4 * later.due }
    | _ => some { later with due := 300 + 8 * later.due }
  modifyNode id fun node => { node with
    expansions := node.expansions.push expansion
    moves :=
      if move.supersedes then (node.moves.filterMap postponed).mergeSort (·.due ≤ ·.due)
      else node.moves }
  return true

end Sidelemma.Search
