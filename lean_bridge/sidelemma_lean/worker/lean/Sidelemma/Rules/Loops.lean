import Sidelemma.Discover.Loops.Invariants
import Sidelemma.Rules.Rounds

/-!
Programs with loops. The loop is brought into sight, and the goal becomes a lemma about the loop
from any state that meets an invariant. `Rounds` proves that lemma.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- It does not recurse, but calls a loop, by itself or through others like it. -/
private partial def wrapsLoop (name : Name) : MetaM Bool := do
  let env ← getEnv
  unless isOpen env name && !isRecursive env name && (← isUnfoldable name) do return false
  if ← isTypeFormerType (← getConstInfo name).type then return false
  (← bodyConstants name).anyM fun inner =>
    pure (iterators.contains inner) <||> isLoopHelper inner <||> wrapsLoop inner

/-- Those on the way to the outer loops. One that the body of a loop calls stays as it is. -/
private partial def wrappersIn (terms : Array Expr) (found : Array Name := #[]) :
    MetaM (Array Name) := do
  let calls ← allSubterms terms
  let inBodies := (calls.filter fun call => iterators.any call.isAppOf).flatMap fun loop =>
    (loop.getAppArgs.filter (·.isLambda)).flatMap (·.getUsedConstants)
  let called := (terms.flatMap (·.getUsedConstants)).toList.eraseDups.toArray
  let more ← (called.filter (!(found ++ inBodies).contains ·)).filterM wrapsLoop
  if more.isEmpty then return found
  let opened ← terms.mapM fun term => do zetaReduce (← deltaExpand term more.contains)
  wrappersIn opened (found ++ more)

/-- These leave a fold or a `for` over a list or a `List.range'`. -/
private def overLists (constants : Array Name) : Array String :=
  let laws := [([``Array.foldl], ["← Array.foldl_toList"]),
    ([``List.range], ["List.range_eq_range'"]),
    ([``forIn, ``Array], ["← Array.foldl_toList", "← Array.forIn_toList"]),
    ([``forIn], ["← apply_ite pure", "← apply_ite ForInStep.yield"])]
  union #[] ((laws.filter (·.1.all constants.contains)).flatMap (·.2)).toArray

def openProgram : Rule where
  name := "open_program"
  isForced _ := true
  phase := .safe
  suits goal := goal.isMain && !goal.definitions.isEmpty && !goal.isSimplified
  cost := .moderate
  moves goal := do
    let env ← getEnv
    let wrappers ← wrappersIn goal.terms
    if wrappers.isEmpty then return #[]
    let (inside, names) := (← wrappers.flatMapM (bodyConstants ·), ← wrappers.mapM (shortName ·))
    -- The lemma is the shorter for naming the specification.
    let kept ← (goal.target.getUsedConstants.filter fun name =>
      goal.definitions.contains name && !wrappers.contains name && !isRecursive env name).mapM
        (shortName ·)
    let call : Call :=
      if inside.contains ``forIn then simp (names ++ overLists inside ++ kept.map (s!"-{·}"))
      else
        let laws := if inside.any iterators.contains then overLists inside else #[]
        { head := "simp only", arguments := names ++ laws }
    let isWrapped (claim : Expr) := claim.getUsedConstants.any wrappers.contains
    let facts := ((← namedFacts).filter (isWrapped ·.type)).map (·.userName)
    let location := spaced facts ++ if !facts.isEmpty && isWrapped goal.target then " ⊢" else ""
    return #[{
      call := { call with location }, otherwise := [{ simp names with location }]
      marks := [.opened] }]

/--
The hypotheses that the loop starts from, and those that go with the target: variables that the loop
is not given, and what is said of those or of its result.
-/
private def dividedAt (goal : GoalInfo) (call : Expr) : MetaM (Array Expr × Array Expr) := do
  let given ← variablesOf #[call]
  let used ← variablesOf (#[goal.target] ++ goal.terms.filter call.occurs)
  let mut (context, beyond, idle) := (#[], #[], #[])
  for decl in ← hypotheses do
    let (x, type) := (decl.toExpr, ← instantiateMVars decl.type)
    let isOwnVariable ← pure (!given.contains x && !decl.isLet) <&&> isDataType type
    if isOwnVariable && !used.contains x || idle.any (·.occurs type) then idle := idle.push x
    else if isOwnVariable || (beyond.push call).any (·.occurs type) then beyond := beyond.push x
    else context := context.push x
  return (context, beyond)

/-- The lemma with these facts as its invariant, and the move that applies it to the first state. -/
private def lemmaMove? (goal : GoalInfo) (problem : LoopProblem) (context beyond facts : Array Expr)
    (aim : Expr) : SearchM (Option Move) := do
  let (loop, done) := (problem.loop, problem.done.toArray)
  let carried ← (← loop.state.filterM (isProof ·)).mapM (inferType ·)
  let stated := facts.filter (!carried.contains ·)
  let owner := (← Elab.Term.getDeclName?).filter (!isExampleName ·)
  let stem := match loop.helper, owner with
    | some (.str _ helper), _ => s!"{helper}_spec"
    | _, some (.str _ owner) => s!"{owner}_loop"
    | _, _ => "loop_spec"
  withLocalDeclsDND ((← newHypothesisNames stated.size).zip stated) fun assumed => do
    let given ← context.filterM fun x =>
      notM (mentionsOnlyParameters x) <&&> notM x.fvarId!.isLetVar
    let claim ← zetaReduce (← mkForallFVars (done ++ loop.state ++ assumed) aim)
    let statement ← mkForallFVars given claim
    let opening := inductionOnRounds loop done aim.getNumHeadForalls
    let some new ← lemmaFor? statement goal.within stem (opening := opening) | return none
    let explicit ← (← parametersOf statement).filterM fun x =>
      notM (isType x) <&&> return (← isClass? (← inferType x)).isNone
    let shown (terms : Array Expr) := terms.mapM fun term => do
      if ← pure !term.isFVar <&&> isProof term then pure "_" else argument term
    let words := #[if stated.isEmpty then "exact" else "refine", new.name] ++
      (← shown (explicit ++ given)) ++ done.map (fun _ => "[]") ++ (← shown loop.start) ++
      stated.map (fun _ => "?_") ++ (← shown beyond)
    let call := citing new.name fun _ => " ".intercalate words.toList
    return some { call, marks := [.invariant, .obligation], isPlanned := true }

/-- The targets for which an invariant has been looked for, by the loop's call. -/
private structure Attempts where
  targets : Std.HashMap Expr (Array Expr) := {}
  deriving TypeName

/-- If the whole specification has no invariant, some of its conjuncts may. -/
private def mostAttempts : Nat := 6

private def invariantMoves (goal : GoalInfo) (call : Expr) : SearchM (Array Move) := do
  let targets := ((← remembered? Attempts).getD {}).targets
  let tried := targets.getD call #[]
  if tried.size == mostAttempts || tried.contains goal.target then return #[]
  keep { targets := targets.insert call (tried.push goal.target) : Attempts }
  let (context, beyond) ← dividedAt goal call
  let claim ← instantiateMVars (← mkForallFVars beyond goal.target)
  controlAt MetaM fun run => withLoop call fun loop => run do
    let withDone (continue_ : Option Expr → SearchM (Array Move)) := do
      let some rest := loop.consumed | continue_ none
      withFreshLocal `done (← inferType rest) (continue_ ·)
    withDone fun done => do withLocalDeclD `result (← inferType call) fun result => do
      let specification ← spelledOut (replaced claim call result)
      let problem : LoopProblem := { loop, done, result, specification }
      let aim := replaced claim call loop.call
      let found ← problem.invariants (← read).explorer.tester context aim
      let moves ← found.filterMapM (lemmaMove? goal problem context beyond · aim)
      return moves.mapIdx fun rank move => { move with rank }

/-- The loops to find an invariant for, the likeliest first. -/
private def loopsOf (goal : GoalInfo) : MetaM (Array Expr) := do
  if let some ih ← inductionHypothesis? then
    let isRunning := (← loopsIn #[goal.target]).any (·.getAppFn.occurs ih.type)
    if isRunning || goal.mentions iterators then return #[]
  let facts := goal.terms.extract 1
  -- Inside an invariant, a fold is the specification's, and a `for` over nothing has ended.
  let isInner (call : Expr) := !call.isAppOf ``List.foldl &&
    !(call.isAppOf ``Id.run && call.appArg!.getAppArgs.any (·.isAppOf ``List.nil))
  let loops := (← loopsIn goal.terms).filter (!goal.isInInvariant || isInner ·)
  let (described, fresh) := loops.partition (facts.any ·.occurs)
  let (inner, outer) := fresh.partition fun call => (fresh.erase call).any call.occurs
  let hasResult (call : Expr) := facts.any (·.eq?.any (call.occurs ·.2.1))
  return if fresh.isEmpty then (described.filter (!goal.isInInvariant || hasResult ·)).take 1
    else outer ++ inner

/--
The call is in a branch of an `if` or a `match` that does not wait for it, or the `match` is one
that `do` made, which cannot be written down.
-/
private def isInBranch (env : Environment) (claim call : Expr) : Bool :=
  Option.isSome <| claim.find? fun part =>
    let tested := if part.isAppOf ``ite || part.isAppOf ``dite then part.getAppArgs.take 3
      else (isMatcherAppCore? env part).elim part.getAppArgs (part.getAppArgs.take ·.getFirstAltPos)
    let isFromDo := isMatcherAppCore env part && !isUsersOwn env part.getAppFn.constName!
    tested.size < part.getAppNumArgs && call.occurs part && (isFromDo || !tested.any call.occurs)

/-- A step that has to come before the goal is about one loop that surely runs. -/
private def preparation? (goal : GoalInfo) (loops : Array Expr) : MetaM (Option Call) := do
  let env ← getEnv
  let some first := loops[0]?
    -- A loop over what a pattern binds comes into sight only in that case.
    | let hidesLoop (part : Expr) := isMatcherAppCore env part && !part.hasLooseBVars &&
        part.getUsedConstants.any fun name => iterators.contains name || isOwnRecursive env name
      let isHidden := goal.marks == [.opened] && (goal.target.find? hidesLoop).isSome
      return if isHidden then some "split" else none
  if isInBranch env goal.target first then return some "split"
  if let some decl := (← namedFacts).find? (isInBranch env ·.type first) then
    return some s!"split at {decl.userName}"
  -- With several loops, what the goal says of an inner one alone is shown first.
  let all := conjunctsOf (← spelledOut goal.target)
  (loops.extract 1).findSomeRevM? fun call => do
    let own := all.filter fun part => call.occurs part && !(loops.erase call).any (·.occurs part)
    if own.isEmpty || own.size == all.size then return none
    return some s!"have {← newHypothesisName} : {← termText (mkAndN own.toList)} := ?_"

def invariant : Rule where
  name := "invariant"
  isForced goal := goal.isInInvariant || !goal.hasDescribedHelper &&
    (goal.marks.contains .opened || goal.isOpening && !goal.isSimplified)
  phase := .safe
  suits goal := (goal.isMain || goal.isInInvariant && goal.within.length == 1) &&
    (!goal.definitions.isEmpty || goal.mentions iterators)
  cost := .moderate
  moves goal := do
    if (← renaming? goal.id).isSome then return #[]
    let loops ← loopsOf goal
    if let some call ← preparation? goal loops then
      return #[{ call, phase := some .normalise, kind := .simplify }]
    for call in ← best 4 loops do
      let moves ← invariantMoves goal call
      unless moves.isEmpty do return moves
    if loops.isEmpty || goal.isInInvariant then return #[]
    let holes := (conjunctsOf (← spelledOut goal.target)).toList.map fun _ => "?_"
    if holes.length == 1 then return #[]
    return #[{
      call := s!"refine ⟨{", ".intercalate holes}⟩", otherwise := ["constructor"]
      marks := [.opened] }]

end Sidelemma.Rules
