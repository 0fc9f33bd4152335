import Sidelemma.Discover.Loops.Loop
import Sidelemma.Refute.Negation
import Sidelemma.Rules.Kit

/-!
Proving what a loop does from any state that meets an invariant: one round is run, and the rest is
left to the induction hypothesis. What remains is that the round keeps each part of the invariant.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def iterators : List Name := [``List.foldl, ``Array.foldl, ``forIn]

def inductionHypothesis? : MetaM (Option LocalDecl) :=
  return (← namedFacts).find? (·.userName.toString.startsWith "ih")

/-- The first step of the lemma's proof. Its last `own` binders were the goal's. -/
def inductionOnRounds (loop : Search.Loop) (done : Array Expr) (own : Nat) (goal : Goal) :
    SearchM Try := inOuterScope do
  -- What is assumed of the loop's result goes back into the target, where each round is run.
  let last := ((goal.lctx.foldl (·.push ·) #[]).reverse.take own).reverse
  let results := (last.filter (loop.call.getAppFn.occurs ·.type)).map (·.userName)
  let before := if results.isEmpty then #[] else #[s!"revert {spaced results}"]
  let names (terms : Array Expr) := terms.mapM (·.fvarId!.getUserName)
  let call : Call ← if loop.helper.isSome then
      let call ← withOptions (pp.fieldNotation.set · false) (termText loop.call)
      pure { head := s!"fun_induction {call}", generalized := ← names done }
    else pure {
      head := s!"induction {← termText loop.state[0]!}", hasAlternatives := true
      generalized := ← names (done ++ loop.state.extract 1) }
  return {
    call := after before call, kind := .induction, marks := [.invariant, .obligation]
    isPlanned := true, rule := "invariant", inPhase := .normalise, limit := Cost.heavy.ticks }

/-- Cases on a test that decides whether the loop goes on. -/
private def decision? (target ih : Expr) : MetaM (Option Call) := do
  let (env, name) := (← getEnv, ← newHypothesisName)
  let answer? (part : Expr) : Option Expr := do
    let answer ← if part.isAppOfArity ``bind 6 then some part.appFn!.appArg!
      else (isMatcherAppCore? env part).bind (part.getAppArgs[·.getFirstDiscrPos]?)
    guard (!answer.hasLooseBVars && answer.getUsedConstants.contains ``ForInStep)
    guard (answer.isAppOf ``ite || answer.isAppOf ``dite || isMatcherAppCore env answer)
    return answer
  if let some answer := (target.find? (answer? · |>.isSome)).bind answer? then
    unless answer.isAppOf ``ite do return some "split"
    let test ← termText (answer.getArg! 1)
    return some s!"by_cases {name} : {test} <;> simp only [{name}, ↓reduceIte]"
  let isLazy (part : Expr) := [``and, ``or].any (part.isAppOfArity · 2) && !part.hasLooseBVars &&
    part.appArg!.getAppFn.constName?.any (isRecursive env) &&
      part.appArg!.occurs ih && !part.occurs ih
  let some part := target.find? isLazy | return none
  let (test, word) := (← termText part.appFn!.appArg!, if part.isAppOf ``or then "or" else "and")
  return some s!"cases {name} : {test} <;> simp only [Bool.true_{word}, Bool.false_{word}]"

/-- The rewriting that begins the round of a fold, a `for` or a `while`. -/
private def unrolling? (target ih : Expr) : MetaM (Option Call) := do
  let parts ← subterms target
  if parts.any (·.isAppOf ``bind) then return some "simp only [pure_bind]"
  let isStarted (source : Expr) := source.isAppOf ``List.cons ||
    source.isAppOfArity ``List.range' 3 && (source.getArg! 1).isAppOf ``HAdd.hAdd
  let loops := parts.filter fun part => iterators.any part.isAppOf && part.getAppNumArgs > 3
  if let some loop := loops.find? fun loop => loop.getAppArgs.any isStarted && !loop.occurs ih then
    let isCounted := loop.getAppArgs.any (·.isAppOf ``List.range')
    let counted := if isCounted then "List.range'_succ, " else ""
    let word := if loop.isAppOf ``forIn then "forIn" else "foldl"
    return some s!"simp only [{counted}List.{word}_cons]"
  let isWhile := loops.any fun loop => (loop.getRevArg! 2).isConstOf ``Lean.Loop.mk
  return if isWhile then some s!"rw [{unrollWhile}]" else none

/-- A proof of termination gives each `if` of the hypothesis a name for its condition. -/
private def withPlainIfs (claim : Expr) : CoreM Expr := Core.transform claim (post := fun part => do
  let (``dite, #[type, test, decision, .lam _ _ yes _, .lam _ _ no _]) := part.getAppFnArgs
    | return .done part
  if yes.hasLooseBVar 0 || no.hasLooseBVar 0 then return .done part
  return .done (mkApp5 (.const ``ite part.getAppFn.constLevels!) type test decision
    (yes.lowerLooseBVars 1 1) (no.lowerLooseBVars 1 1)))

/-- The hypothesis, with the part of the list that is then done, if it fits the target. -/
private def application? (goal : GoalInfo) (ih : LocalDecl) : MetaM (Option Call) :=
  withoutModifyingMCtx do
    let (unknowns, _, conclusion) ← forallMetaBoundedTelescope ih.type
      (ih.type.getNumHeadForalls - goal.target.getNumHeadForalls)
    let (conclusion, target) := (← withPlainIfs conclusion, ← withPlainIfs goal.target)
    unless ← withReducibleAndInstances (isDefEq conclusion target) do return none
    let apply (more : String) : Call := s!"apply {ih.userName}{more} <;> clear {ih.userName}"
    let some place ← unknowns.findIdxM? fun x => notM x.mvarId!.isAssigned <&&> notM (isProof x)
      | return apply ""
    let parts? (claim : Expr) := claim.eq?.bind fun (_, _, joined) => do
      guard (joined.isAppOfArity ``HAppend.hAppend 6)
      return (joined.appFn!.appArg!, joined.appArg!)
    let premises ← unknowns.mapM fun x => do instantiateMVars (← inferType x)
    let some (_, later) := premises.findSome? parts? | return none
    let some (done, rest) := (goal.terms.extract 1).findSome? parts? | return none
    let mut (rest, taken) := (rest, #[])
    while rest != later && rest.isAppOfArity ``List.cons 3 do
      (rest, taken) := (rest.appArg!, taken.push (← termText rest.appFn!.appArg!))
    let more := if taken.isEmpty then "" else s!" ++ [{", ".intercalate taken.toList}]"
    return apply s!"{String.join (.replicate place " _")} ({← termText done}{more})"

def nextRound : Rule where
  name := "next_round"
  isForced _ := true
  phase := .normalise
  suits goal := goal.isInInvariant && goal.inInduction
  cost := .moderate
  moves goal := do
    let some ih ← inductionHypothesis? | return #[]
    let call? ← [decision? goal.target ih.type, unrolling? goal.target ih.type,
      application? goal ih].findSomeM? (liftM (m := MetaM) ·)
    return call?.toArray.map ({ call := ·, marks := [.obligation], isPlanned := true })

/-- Most parts of an invariant need no more, and simplifying first can hide what this needs. -/
def keepsInvariant : Rule where
  name := "keeps_invariant"
  isForced _ := true
  phase := .closer
  suits goal := goal.marks.contains .obligation
  cost := .moderate
  moves goal := return #[{ call := ← grindOn goal }]

end Sidelemma.Rules
