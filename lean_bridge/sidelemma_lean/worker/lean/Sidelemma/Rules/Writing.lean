import Sidelemma.Search.Attempt
import Sidelemma.Search.Lemmas
import Sidelemma.Sketch.Marks

/-! What every rule writes its moves with: the parts of a goal, calls of tactics, and marks. -/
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

def union [BEq α] (xs ys : Array α) : Array α := (xs ++ ys).toList.eraseDups.toArray

/-- Those of an operation on natural numbers. -/
def naturalOperands? (operator : Name) (term : Expr) : Option (Expr × Expr) := do
  guard (term.isAppOfArity operator 6 && (term.getArg! 0).isConstOf ``Nat)
  return (term.appFn!.appArg!, term.appArg!)

/-- The one way to put a term into a move. If its usual printing loses something, it shows more. -/
def termText (term : Expr) : MetaM String := do
  if term.isFVar then return ← showTerm term
  (← (faithfulText? term).run').getDM (showTerm term)

/-- By the term and the names of its variables. Most goals have much of their parent's. -/
private structure Texts where
  known : PHashMap (Expr × Array Name) (Option String) := {}
  deriving TypeName

private def standingText? (term : Expr) : SearchM (Option String) := do
  if term.isConst then return ← shortName term.constName!
  let key := (term, ← (collectFVars {} term).fvarIds.mapM (·.getUserName))
  let known := ((← remembered? Texts).getD {}).known
  (known.find? key).getDM do
    let text? ← faithfulText? term (isTypeExpected := false)
    keep { known := known.insert key text? : Texts }
    return text?

/-- Those that can be written, with their texts. One that cannot would spoil a whole list. -/
def writable (terms : Array Expr) : SearchM (Array (Expr × String)) :=
  terms.filterMapM fun term => return (← standingText? term).map (term, ·)

/-- `grind` refuses a general fact with no pattern in its list, but takes any hypothesis. -/
def _root_.Sidelemma.Search.Call.knowing (call : Call) (proofs : Array (Expr × String)) :
    MetaM Call := do
  let general ← proofs.filterM fun (proof, _) =>
    pure !proof.isConst <&&> return (← instantiateMVars (← inferType proof)).isForall
  let particular := (proofs.filter (!general.contains ·)).map (·.2)
  return { call with arguments := union call.arguments particular, facts := general.map (·.2) }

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

/-- The proofs in the goal's values of a subtype, or of a structure of the user's own. -/
def carriedProofs (goal : GoalInfo) : MetaM (Array Expr) := do
  let env ← getEnv
  (← partsOf goal).flatMapM fun value => do
    let type ← whnfD (← inferType value)
    let .const name _ := type.getAppFn | return #[]
    let isCarrying := name == ``Subtype || isUsersOwn env name && isStructure env name
    if !isCarrying || isClass env name then return #[]
    if ← isProp type <||> isConstructorApp value then return #[]
    (← (getStructureFields env name).mapM (mkProjection value ·)).filterM (isProof ·)

/-- The hypotheses that are propositions and can be named. -/
def namedFacts : MetaM (Array LocalDecl) := do
  (← hypotheses).filterM fun decl => isProp decl.type <&&> isAccessible decl

end Sidelemma.Rules
