import Sidelemma.Discover.Loops.Invariants
import Sidelemma.Refute.Negation
import Sidelemma.Rules.Kit

/-!
Programs with loops. The loop is brought into sight, and the goal becomes a lemma about the loop from
any state that meets an invariant. That lemma is proved round by round.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def iterators : List Name := [``List.foldl, ``Array.foldl, ``forIn]

/-- It does not recurse, but calls something that loops, by itself or through others like it. -/
private partial def wrapsLoop (name : Name) : MetaM Bool := do
  let env ← getEnv
  unless isOpen env name && !isRecursive env name && (← isUnfoldable name) do return false
  if ← forallTelescopeReducing (← getConstInfo name).type fun _ result => pure result.isSort then
    return false
  (← bodyConstants name).anyM fun inner => pure (iterators.contains inner) <||>
    pure (isOpen env inner) <&&> (isRecursiveDefinition inner <||> wrapsLoop inner)

/-- These leave a fold or a `for` over a list or a `List.range'`. -/
private def overLists (constants : Array Name) : Array String :=
  let laws := [(``Array.foldl, "← Array.foldl_toList"), (``Array, "← Array.foldl_toList"),
    (``Array, "← Array.forIn_toList"),
    (``List.range, "List.range_eq_range'"), (``forIn, "← apply_ite pure"),
    (``forIn, "← apply_ite ForInStep.yield")]
  union #[] ((laws.filter (constants.contains ·.1)).toArray.map (·.2))

def openProgram : Rule where
  name := "open_program"
  phase := .safe
  suits goal := goal.isMain && !goal.definitions.isEmpty && !goal.isSimplified
  turn _ := .now
  cost := .moderate
  moves goal := do
    let env ← getEnv
    let direct ← goal.constants.filterM (wrapsLoop ·)
    let wrappers ← (← ownDefinitions (direct.map mkConst) (isFollowed := fun env name =>
      isOpen env name && !isRecursive env name)).filterM (wrapsLoop ·)
    if wrappers.isEmpty then return #[]
    let inside := (← wrappers.flatMapM (bodyConstants ·))
    let names ← wrappers.mapM (shortName ·)
    let specifications ← (goal.target.getUsedConstants.filter fun name =>
      goal.definitions.contains name && !wrappers.contains name && !isRecursive env name).mapM (shortName ·)
    let call : Call :=
      if inside.contains ``forIn then simp (names ++ overLists inside ++ specifications.map (s!"-{·}"))
      else if inside.any iterators.contains then
        { head := "simp only", arguments := names ++ overLists (inside.erase ``Array) }
      else { head := "simp only", arguments := names }
    let isWrapped (claim : Expr) := claim.getUsedConstants.any direct.contains
    let facts := ((← namedFacts).filter (isWrapped ·.type)).map (·.userName)
    let location := if facts.isEmpty || !isWrapped goal.target then spaced facts else s!"{spaced facts} ⊢"
    return #[{ call := { call with location }, otherwise := [{ simp names with location }], marks := [.opened] }]

/--
The call is in a branch of an `if` or a `match` that does not wait for it, or the `match` is one that
`do` made, which cannot be written down.
-/
private def isInBranch (env : Environment) (target call : Expr) : Bool :=
  Option.isSome <| target.find? fun part =>
    let tested := if part.isAppOf ``ite || part.isAppOf ``dite then part.getAppArgs.take 3
      else (isMatcherAppCore? env part).elim part.getAppArgs (part.getAppArgs.take ·.getFirstAltPos)
    let isFromDo := isMatcherAppCore env part && !isUsersOwn env part.getAppFn.constName!
    tested.size < part.getAppNumArgs && call.occurs part && (isFromDo || !tested.any call.occurs)

/-- The hypotheses that say nothing of the loop's input, or that speak of its result. -/
private def beyondLoop (call : Expr) : MetaM (Array Expr) := do
  let needed ← variablesOf #[call]
  (← hypotheses).foldlM (init := #[]) fun beyond decl => do
    let type ← instantiateMVars decl.type
    let isOwnVariable ← pure (!needed.contains decl.toExpr && !decl.isLet) <&&> isDataType type
    let isBeyond := isOwnVariable || call.occurs type || beyond.any (·.occurs type)
    return if isBeyond then beyond.push decl.toExpr else beyond

private def abstracted (term call value : Expr) : Expr :=
  term.replace fun part => if part == call then some value else none

/-- What is assumed of the loop's result goes back into the target, where each round is run. -/
private def firstStep (loop : Search.Loop) (done : Option Expr) (results : Array Name) :
    SearchM Call := inOuterScope do
  let names (terms : Array Expr) := terms.mapM (·.fvarId!.getUserName)
  let before := if results.isEmpty then "" else s!"revert {spaced results}\n"
  if loop.kind == .helper then
    let call ← withOptions (pp.fieldNotation.set · false) (showTerm loop.call)
    return { head := s!"{before}fun_induction {call}", generalized := ← names done.toArray }
  return { head := s!"{before}induction {← showTerm loop.state[0]!}", hasAlternatives := true
           generalized := ← names (done.toArray ++ loop.state.extract 1) }

private def lemmaMove? (goal : GoalInfo) (problem : Problem) (context beyond facts : Array Expr)
    (aim : Expr) (stem : String) : SearchM (Option Move) := do
  let loop := problem.loop
  let stated := facts.filter (!(← (← loop.state.filterM (isProof ·)).mapM (inferType ·)).contains ·)
  let names ← newHypothesisNames stated.size
  withLocalDeclsDND (names.zip stated) fun assumed => do
    let claim ← mkForallFVars (problem.done.toArray ++ loop.state ++ assumed) aim
    let given ← context.filterM fun x => notM (mentionsOnlyParameters x) <&&> notM x.fvarId!.isLetVar
    let statement ← mkForallFVars given (← zetaReduce claim)
    let some new ← lemmaFor? statement goal.within stem .invariant | return none
    let own := (← node new.node).goal.lctx.foldl (·.push ·) #[] |>.reverse.take aim.getNumHeadForalls
    let results := (own.reverse.filter (loop.call.getAppFn.occurs ·.type)).map (·.userName)
    let opening : Try := {
      call := ← firstStep loop problem.done results, kind := .induction, rule := "invariant"
      marks := [.invariant, .obligation], inPhase := .normalise, limit := Cost.heavy.ticks, weight := 1 }
    if (← node new.node).info.isNone then plan new.node #[{ due := 0, action := .make opening }]
    let explicit ← (← parametersOf statement).filterM fun x =>
      notM (isType x) <&&> return (← isClass? (← inferType x)).isNone
    let shown (terms : Array Expr) := terms.mapM fun term => do
      if ← pure !term.isFVar <&&> isProof term then pure "_" else argument term
    let arguments := (← shown (explicit ++ given)) ++ problem.done.toArray.map (fun _ => "[]") ++
      (← shown loop.start) ++ stated.map (fun _ => "?_") ++ (← shown beyond)
    let text := " ".intercalate (new.name :: arguments.toList)
    let call := citing new.name fun _ => s!"{if stated.isEmpty then "exact" else "refine"} {text}"
    return some { call, marks := [.invariant, .obligation] }

private def invariantMoves (goal : GoalInfo) (call : Expr) : SearchM (Array Move) := do
  let beyond ← beyondLoop call
  let context := ((← hypotheses).map (·.toExpr)).filter (!beyond.contains ·)
  let used ← variablesOf (goal.terms.filter fun term => term == goal.target || call.occurs term)
  let beyond ← beyond.filterM fun x => do
    let type ← instantiateMVars (← inferType x)
    return used.contains x || call.occurs type || beyond.any fun y => used.contains y && y.occurs type
  let claim ← instantiateMVars (← mkForallFVars beyond goal.target)
  let tester := (← read).explorer.tester
  let owner := (← Elab.Term.getDeclName?).elim "" fun name => name.componentsRev.headD .anonymous |>.toString
  controlAt MetaM fun run => withLoop call fun loop => run do
    let withDone (continue_ : Option Expr → SearchM (Array Move)) := do
      let some rest := loop.consumed | continue_ none
      let type ← inferType rest
      withLocalDeclD (← freshNames #[(type, `done)])[0]! type (continue_ ·)
    withDone fun done => do withLocalDeclD `result (← inferType call) fun result => do
      let specification ← spelledOut (abstracted claim call result)
      let (problem, aim) : Problem × Expr :=
        ({ loop, done, result, specification }, abstracted claim call loop.call)
      let found ← problem.invariants tester context aim
      let stem := if loop.kind == .helper then s!"{loop.name}_spec"
        else if owner.all isIdRest && !owner.startsWith "_" then s!"{owner}_loop" else "loop_spec"
      found.zipIdx.filterMapM fun (facts, rank) => do
        let move? ← lemmaMove? goal problem context beyond facts aim stem
        return move?.map fun move =>
          { move with promise := .planned, turn := #[Turn.now, .late][rank]?.getD .later }

/-- With several loops, what the goal says of this one alone is shown first. -/
private def partAbout? (goal : GoalInfo) (call : Expr) (others : Array Expr) : MetaM (Option Expr) := do
  let all := conjunctsOf (← spelledOut goal.target)
  let own := all.filter fun part => call.occurs part && !others.any (·.occurs part)
  return if own.isEmpty || own.size == all.size then none else mkAndN own.toList

private def hypothesisForNextRound? : MetaM (Option LocalDecl) :=
  return (← namedFacts).find? (·.userName.toString.startsWith "ih")

def invariant : Rule where
  name := "invariant"
  phase := .safe
  suits goal := (goal.isMain || goal.isInInvariant && goal.within.length == 1) &&
    (!goal.definitions.isEmpty || goal.mentions iterators)
  turn goal :=
    if goal.marks.contains .opened || goal.isInInvariant || goal.isOpening && !goal.isSimplified then .now
    else .later
  cost := .moderate
  moves goal := do
    if (← renaming? goal.id).isSome then return #[]
    if let some ih ← hypothesisForNextRound? then
      if goal.mentions iterators || (← loopsIn #[goal.target]).any (·.getAppFn.occurs ih.type) then return #[]
    -- A fold inside an invariant is the specification's, and no inner loop.
    let loops := (← loopsIn goal.terms).filter fun call => !goal.isInInvariant ||
      !call.isAppOf ``List.foldl && !(call.isAppOf ``Id.run && call.appArg!.getAppArgs.any (·.isAppOf ``List.nil))
    let env ← getEnv
    let isDescribed (call : Expr) := (goal.terms.extract 1).any call.occurs
    let fresh := loops.filter (!isDescribed ·)
    let isOutermost (call : Expr) := !fresh.any fun other => other != call && call.occurs other
    -- A loop over what a pattern binds comes into sight only in that case.
    let hidesLoop (part : Expr) := isMatcherAppCore env part && !part.hasLooseBVars &&
      part.getUsedConstants.any fun name => iterators.contains name || isOpen env name && isRecursive env name
    if loops.isEmpty && goal.marks.contains .opened && !goal.isInInvariant && (goal.target.find? hidesLoop).isSome then
      return #[{ call := "split", phase := some .normalise, kind := .simplify }]
    let hasResult (call : Expr) := (goal.terms.extract 1).any (·.eq?.any (call.occurs ·.2.1))
    let some outermost := fresh.find? isOutermost <|> loops.find? (!goal.isInInvariant || hasResult ·)
      | return #[]
    let places := #[("", goal.target)] ++ (← namedFacts).map fun decl => (s!" at {decl.userName}", decl.type)
    if let some (place, _) := places.find? (isInBranch env ·.2 outermost) then
      return #[{ call := s!"split{place}", phase := some .normalise, kind := .simplify }]
    for call in (fresh.erase outermost).reverse do
      if let some part ← partAbout? goal call (fresh.erase call) then
        let call : Call := s!"have {← newHypothesisName} : {← showTerm part} := ?_"
        return #[{ call, phase := some .normalise, kind := .simplify }]
    let parts := conjunctsOf (← spelledOut goal.target)
    let apart : Array Move := if parts.size == 1 || goal.isInInvariant then #[] else #[{
      call := s!"refine ⟨{", ".intercalate (List.replicate parts.size "?_")}⟩", otherwise := ["constructor"]
      marks := [.opened] }]
    (·.getD apart) <$> (← best .few (#[outermost] ++ fresh.erase outermost)).findSomeM? fun call => do
      let tried := (← get).loops.getD call #[]
      if tried.size == Schedule.triesAtInvariant || tried.contains goal.target then return none
      modify fun state => { state with loops := state.loops.insert call (tried.push goal.target) }
      let moves ← invariantMoves goal call
      return if moves.isEmpty then none else some moves

/-- The hypothesis for the next round, with the part that is then done, if it fits the target. -/
private def nextRound? (goal : GoalInfo) (decl : LocalDecl) : MetaM (Option String) :=
  withoutModifyingMCtx do
    let (unknowns, _, conclusion) ←
      forallMetaBoundedTelescope decl.type (decl.type.getNumHeadForalls - goal.target.getNumHeadForalls)
    -- A proof of termination gives each `if` of the hypothesis a name for its condition.
    let unnamed (claim : Expr) := Core.transform claim (post := fun part => do
      let (``dite, #[type, test, decision, .lam _ _ yes _, .lam _ _ no _]) := part.getAppFnArgs | return .done part
      if yes.hasLooseBVar 0 || no.hasLooseBVar 0 then return .done part
      return .done (mkApp5 (.const ``ite part.getAppFn.constLevels!) type test decision
        (yes.lowerLooseBVars 1 1) (no.lowerLooseBVars 1 1)))
    unless ← withReducibleAndInstances (isDefEq (← unnamed conclusion) (← unnamed goal.target)) do return none
    let some place ← unknowns.findIdxM? fun x => notM x.mvarId!.isAssigned <&&> notM (isProof x)
      | return s!"{decl.userName}"
    let split? (claim : Expr) := claim.eq?.bind fun (_, _, parts) =>
      if parts.isAppOfArity ``HAppend.hAppend 6 then some (parts.appFn!.appArg!, parts.appArg!) else none
    let premises ← unknowns.mapM fun x => do instantiateMVars (← inferType x)
    let some (_, later) := premises.findSome? split? | return none
    let some (done, rest) := (goal.terms.extract 1).findSome? split? | return none
    let mut (rest, taken) := (rest, #[])
    while rest != later && rest.isAppOfArity ``List.cons 3 do
      (rest, taken) := (rest.appArg!, taken.push (← showTerm rest.appFn!.appArg!))
    let more := if taken.isEmpty then "" else s!" ++ [{", ".intercalate taken.toList}]"
    return s!"{decl.userName}{String.join (.replicate place " _")} ({← showTerm done}{more})"

/-- A `while` loop whose state is still the lemma's variables. -/
private def isWhileAtStart (term : Expr) : MetaM Bool := do
  unless term.isAppOf ``forIn && term.getAppNumArgs > 3 do return false
  return (term.getRevArg! 2).isConstOf ``Lean.Loop.mk &&
    (← subterms (term.getRevArg! 1)).all fun part => part.isFVar || part.isAppOf ``Prod.mk

/-- Most parts of an invariant need no more than this, and simplifying first can hide what it needs. -/
def keepsInvariant : Rule where
  name := "keeps_invariant"
  phase := .closer
  suits goal := goal.marks.contains .obligation
  turn _ := .now
  moves goal := return #[{ call := ← grindOn goal, cost := some .moderate }]

/-- In the proof of an invariant's lemma: one round is run, and the rest is left to the hypothesis. -/
def nextRound : Rule where
  name := "next_round"
  phase := .normalise
  suits goal := goal.isInInvariant && goal.inInduction
  turn _ := .now
  cost := .moderate
  moves goal := do
    let step (call : Call) : Array Move := #[{ call, marks := [.obligation] }]
    let has (test : Expr → Bool) := (goal.target.find? test).isSome
    let some ih ← hypothesisForNextRound? | return #[]
    let env ← getEnv
    -- What the body of a `for` answers, where that still waits for a test.
    let answer? (part : Expr) : Option Expr := do
      let answer ← if part.isAppOfArity ``bind 6 then some part.appFn!.appArg!
        else (isMatcherAppCore? env part).bind (part.getAppArgs[·.getFirstDiscrPos]?)
      guard (!answer.hasLooseBVars && answer.getUsedConstants.contains ``ForInStep)
      guard (answer.isAppOf ``ite || answer.isAppOf ``dite || isMatcherAppCore env answer)
      return answer
    if let some answer := (goal.target.find? (answer? · |>.isSome)).bind answer? then
      unless answer.isAppOf ``ite do return step "split"
      let name ← newHypothesisName
      return step s!"by_cases {name} : {← showTerm (answer.getArg! 1)} <;> simp only [{name}, ↓reduceIte]"
    let isLazy (part : Expr) := [``and, ``or].any (part.isAppOfArity · 2) && !part.hasLooseBVars &&
      part.appArg!.getAppFn.constName?.any (isRecursive env) && part.appArg!.occurs ih.type &&
        !part.occurs ih.type
    if let some part := goal.target.find? isLazy then
      let laws := if part.isAppOf ``or then "Bool.true_or, Bool.false_or" else "Bool.true_and, Bool.false_and"
      return step s!"cases {← newHypothesisName} : {← showTerm part.appFn!.appArg!} <;> simp only [{laws}]"
    let isStarted (source : Expr) := source.isAppOf ``List.cons ||
      source.isAppOfArity ``List.range' 3 && (source.getArg! 1).isAppOf ``HAdd.hAdd
    if has fun part => part.isAppOf ``bind && !part.hasLooseBVars then return step "simp only [pure_bind]"
    let isNext (part : Expr) := iterators.any part.isAppOf && part.getAppArgs.any isStarted && !part.occurs ih.type
    if let some loop := goal.target.find? isNext then
      let counted := if loop.getAppArgs.any (·.isAppOf ``List.range') then "List.range'_succ, " else ""
      return step s!"simp only [{counted}List.{if loop.isAppOf ``forIn then "forIn" else "foldl"}_cons]"
    if ← (← subterms goal.target).anyM (isWhileAtStart ·) then
      return step s!"rw [{unrollWhile}]"
    let some use ← nextRound? goal ih | return #[]
    return step s!"apply {use} <;> clear {ih.userName}"

end Sidelemma.Rules
