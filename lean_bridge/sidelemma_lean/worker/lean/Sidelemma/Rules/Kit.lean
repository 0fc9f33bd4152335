import Sidelemma.Goal.Monadic
import Sidelemma.Rules.Direction

/-! The names to give `simp_all` and `grind` on a goal. Most rules end in those two. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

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
  return isOpen (← getEnv) name && (← isInductivePredicate name) && !isClass (← getEnv) name

def isAboutOwn (goal : GoalInfo) : MetaM Bool :=
  pure !goal.definitions.isEmpty <||> goal.constants.anyM isOwnPredicate

/-- The laws of the user's own classes that the goal has an instance of. -/
def classLaws : MetaM (Array Name) := do
  let env ← getEnv
  let classes := (← getLocalInstances).map (·.className)
    |>.filter fun name => isOpen env name && isStructure env name
  classes.flatMapM fun name =>
    (getStructureFieldsFlattened env name false).filterMapM fun field => do
      let some projection := (findField? env name field).bind (getProjFnForField? env · field)
        | return none
      return if ← isProp (← getConstInfo projection).type then some projection else none

/-- The goal's constants, and those in the definitions that it leads to. -/
def reachedConstants (goal : GoalInfo) : MetaM (Array Name) := do
  let inside ← goal.definitions.flatMapM (bodyConstants ·)
  return (goal.constants ++ inside).toList.eraseDups.toArray

/-- Laws of the library that `grind` is not told of, by the constant that they are about. -/
private def dataLaws : List (Name × List String) := [
  (``List.Pairwise, ["List.pairwise_cons", "List.Pairwise.nil"]),
  (``List.isPerm, ["List.isPerm_iff"]),
  (``List.take, ["List.take_add_one", "List.take_of_length_le"]),
  (``List.drop, ["List.drop_eq_getElem_cons", "List.drop_of_length_le"]),
  (``Option.bind, ["Option.bind_eq_some_iff"]),
  (``Bool.toNat, ["Bool.toNat"]),
  (``List.range, ["List.range_succ"]),
  (``ByteArray.data, ["ByteArray.getElem_eq_getElem_data", "ByteArray.size_data",
    "ByteArray.data_push", "ByteArray.data_append", "ByteArray.data_extract"])]

def lawsAbout (constants : Array Name) : Array String :=
  ((dataLaws.filter (constants.contains ·.1)).flatMap (·.2)).toArray

/-- A deprecated function has lost its lemmas to the one that replaces it. Strings become lists. -/
private def currentForms (constants : Array Name) : MetaM (Array String) := do
  let renamed ← constants.filterMapM fun old => do
    let some new := Linter.getDeprecatedNewName (← getEnv) old | return none
    let isSame ← withoutModifyingMCtx do
      isDefEq (← mkConstWithFreshMVarLevels old) (← mkConstWithFreshMVarLevels new)
    unless isSame do return none
    return some s!"show @{← shortName old} = @{← shortName new} from rfl"
  let isOnLists := constants.contains ``String.length && constants.contains ``String.toList &&
    (← getEnv).contains `String.length_toList
  return if isOnLists then renamed.push "← String.length_toList" else renamed

/-- Without the helpers that only choose between cases, where these lemmas say what they do. -/
def _root_.Sidelemma.Search.Kit.beside (kit : Kit) (goal : GoalInfo) (lemmas : Array Lemma) :
    MetaM Kit := do
  let env ← getEnv
  let rewriting := lemmas.filter fun one => one.rewrites && one.marks.contains .property
  let described ← goal.definitions.filterM fun name =>
    pure (!isRecursive env name && rewriting.any (·.symbols.contains name)) <&&>
      return (← bodyConstants name).any fun part => isMatcherCore env part || part == ``ite
  let hidden ← described.mapM (shortName ·)
  return ⟨kit.rewrites.filter (!hidden.contains ·), kit.facts.filter (!hidden.contains ·)⟩

/-- The user's theorems about what the goal leads to, if that passes the test; the best first. -/
def lemmasAbout (goal : GoalInfo) (isWanted : Name → Bool) : SearchM (Array Name) := do
  let (env, reached) := (← getEnv, ← reachedConstants goal)
  let subjects := reached.filter fun name => isUsersOwn env name && isWanted name
  return Premises.ownAboutAny env (← theoremsAbove) subjects (nameSet goal.constants)
    (nameSet reached)

private structure MonadLaws where
  names : Array Name
  deriving TypeName

private def monadLaws (goal : GoalInfo) : SearchM (Array String) := do
  let lawsIn (term : Expr) := (·.getD #[]) <$> bounded Cost.moderate.ticks (monadLawsIn term)
  let inside ← goal.definitions.flatMapM fun name => MonadLaws.names <$> once name do
    return ⟨← (writtenValue? (← getEnv) name).elim (pure #[]) lawsIn⟩
  if goal.definitions.isEmpty && !goal.hasLemmasAbove && !goal.inInduction then return #[]
  return union (← (inside ++ (← goal.terms.flatMapM lawsIn)).mapM (shortName ·)) #[]

/-- A function that recurses on a number unfolds at `n + k + 1`, but not at `n + 1 + k`. -/
private def successorsLast (goal : GoalInfo) : MetaM (Array String) := do
  let calls := (← subterms goal.target).filter fun call =>
    call.getAppFn.constName?.any goal.definitions.contains
  let counts ← calls.flatMapM fun call =>
    return (← matchedPositions call.getAppFn.constName!).filterMap (call.getAppArgs[·]?)
  let parts := counts.filterMap fun count => do
    let (left, last) ← naturalOperands? ``HAdd.hAdd count
    let (first, step) ← naturalOperands? ``HAdd.hAdd left
    guard last.nat?.isNone
    return (first, ← step.nat?, last)
  parts.mapM fun (first, step, last) =>
    return s!"Nat.add_right_comm {← argument first} {step} {← argument last}"

def kitFor (goal : GoalInfo) : SearchM Kit := do
  if let some kit := (← node goal.node).kit then return kit
  -- The equations of a large `match` take longer than any move may, and would be begun each time.
  for name in goal.definitions do discard <| bounded Cost.huge.ticks (getEqnsFor? name)
  let reached ← reachedConstants goal
  let lemmas ← provedLemmas reached
  let simple ← (← goal.definitions.filterM (notM <| unfoldsEndlessly ·)).mapM (shortName ·)
  let all := goal.definitions ++ (← reached.filterM (isOwnPredicate ·)) ++ (← classLaws)
  let isProgram := goal.isInInvariant || !goal.definitions.isEmpty
  let laws := if isProgram then lawsAbout reached else #[]
  let forms ← if isProgram then (· ++ ·) <$> currentForms reached <*> successorsLast goal
    else pure #[]
  let aboutCalls ← best 8 (← lemmasAbout goal (Premises.isIntricate (← getEnv)))
  let whole : Kit := {
    rewrites := simple ++ (lemmas.filter (·.rewrites)).map (·.name) ++ forms ++
      (← monadLaws goal) ++
      if goal.isInInvariant then laws.filter (!·.endsWith "getElem_cons") else #[]
    facts := (← all.mapM (shortName ·)) ++ lemmas.map (·.name) ++ laws ++
      (← aboutCalls.mapM forGrind) }
  let kit ← whole.beside goal lemmas
  modifyNode goal.node ({ · with kit })
  return kit

/-- As a rewrite rule it would apply to every term, as `f a = f b → a = b` does. -/
private partial def rewritesAnything (conclusion : Expr) : Bool :=
  if let some (left, right) := conclusion.and? then rewritesAnything left || rewritesAnything right
  else conclusion.eq?.any fun (_, left, _) =>
    left.isBVar || left.isAppOfArity ``Prod.mk 4 && left.appArg!.isBVar

private def runawayFacts : MetaM (Array Name) :=
  return ((← namedFacts).filter (rewritesAnything ·.type.getForallBody)).map (·.userName)

def simpAllOn (goal : GoalInfo) (more : Array String := #[]) : SearchM Call := do
  let options := if (← hypotheses).any (·.isLet) && goal.inInduction then "+zetaDelta" else ""
  let erased := (← runawayFacts).map (s!"-{·}")
  return { simpAll (union (← kitFor goal).rewrites more ++ erased) with options }

def grindOn (goal : GoalInfo) (more : Array String := #[]) : SearchM Call :=
  return grind (union (← kitFor goal).facts more)

end Sidelemma.Rules
