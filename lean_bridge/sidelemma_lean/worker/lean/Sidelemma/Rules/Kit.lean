import Sidelemma.Search.Attempt
import Sidelemma.Search.Lemmas
import Sidelemma.Sketch.Marks

/-! `simp_all` and `grind`, which most rules end in, and the names to give them on a goal. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The goals show that an invariant holds, or that it is enough. -/
def _root_.Sidelemma.Search.Mark.invariant : Mark := { name := "invariant" }

/-- Each goal is such a claim as a whole. -/
def _root_.Sidelemma.Search.Mark.obligation : Mark := { name := "obligation", isInherited := false }

def _root_.Sidelemma.Search.GoalInfo.isInInvariant (goal : GoalInfo) : Bool :=
  goal.marks.contains .invariant

/-- A derivation has been taken apart on the way to the goal. -/
def _root_.Sidelemma.Search.Mark.inverting : Mark := { name := "inverting" }

def _root_.Sidelemma.Search.GoalInfo.isOnRelations (goal : GoalInfo) : Bool :=
  goal.hasDerivation || goal.wantsDerivation || goal.marks.contains .inverting

/-- The lemma is one of those that a person would state about a function. -/
def _root_.Sidelemma.Search.Mark.property : Mark := { name := "property" }

def simpAll (arguments : Array String := #[]) : Call :=
  { head := "simp_all", arguments, style := .rewriting, lighter := "simp" }

def simp (arguments : Array String := #[]) : Call :=
  { head := "simp", arguments, style := .rewriting }

def grind (arguments : Array String := #[]) : Call :=
  { head := "grind", arguments, style := .saturating }

/-- A tactic that names one theorem or definition, as in `rw [name]`. -/
def citing (name : String) (text : String → String) : Call :=
  { head := text name, cites := #[name] }

/-- The call after some tactics, each on a line of its own. -/
def after (lines : Array String) (call : Call) : Call :=
  { call with head := "\n".intercalate (lines.push call.head).toList, lighter := none }

def union (xs ys : Array String) : Array String := (xs ++ ys).toList.eraseDups.toArray

/-- The one way to put a term into a move. If its usual printing loses something, it shows more. -/
def termText (term : Expr) : MetaM String := do
  if term.isFVar then return ← showTerm term
  (← (faithfulText? term).run').getDM (showTerm term)

/-- A term as it can stand after a function. -/
def argument (term : Expr) : MetaM String := do
  let text ← termText term
  return if !text.contains ' ' then text else s!"({text})"

def newHypothesisName : MetaM Name := return (← freshNames #[(mkConst ``True, .anonymous)])[0]!

def newHypothesisNames (count : Nat) : MetaM (Array Name) :=
  freshNames (.replicate count (mkConst ``True, .anonymous))

/-- Whether these tactics run on the goal without an error. They need not close it. -/
def runs (goal : GoalInfo) (text : String) (cost : Cost) : SearchM Bool :=
  return (← runOn (← node goal.node).goal text cost.ticks).isSome

/-- Of the target and the hypotheses, outermost first. -/
def partsOf (goal : GoalInfo) : MetaM (Array Expr) :=
  allSubterms goal.terms

/-- The hypotheses that are propositions and can be named. -/
def namedFacts : MetaM (Array LocalDecl) := do
  (← hypotheses).filterM fun decl => isProp decl.type <&&> isAccessible decl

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
  (``List.range, ["List.range_succ"])]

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
  let forms ← if isProgram then currentForms reached else pure #[]
  let whole : Kit := {
    rewrites := simple ++ (lemmas.filter (·.rewrites)).map (·.name) ++ forms ++
      if goal.isInInvariant then laws.filter (!·.endsWith "getElem_cons") else #[]
    facts := (← all.mapM (shortName ·)) ++ lemmas.map (·.name) ++ laws }
  let kit ← whole.beside goal lemmas
  modifyNode goal.node ({ · with kit })
  return kit

def simpAllOn (goal : GoalInfo) (more : Array String := #[]) : SearchM Call := do
  let options := if (← hypotheses).any (·.isLet) && goal.inInduction then "+zetaDelta" else ""
  return { simpAll (union (← kitFor goal).rewrites more) with options }

def grindOn (goal : GoalInfo) (more : Array String := #[]) : SearchM Call :=
  return grind (union (← kitFor goal).facts more)

end Sidelemma.Rules
