import Sidelemma.Search.Attempt
import Sidelemma.Search.Lemmas

/-! A goal as a lemma of its own, with just the hypotheses that it needs. -/
open Lean Elab Meta

namespace Sidelemma.Search

private def isFact (decl : LocalDecl) : MetaM Bool :=
  isProp decl.type <&&> return (← isClass? decl.type).isNone

/-- The claim under these facts. Local definitions are put in, so that binders are all it has. -/
private def closure (claim : Expr) (facts : Array Expr) : MetaM (Expr × Array Expr) := do
  let all ← variablesOf (facts ++ (← parametersOf (← mkForallFVars facts claim)) |>.push claim)
  let rec flatten : Nat → Expr → Expr
    | count + 1, .letE _ _ value body _ => flatten count (body.instantiate1 value)
    | count + 1, .forallE name type body info =>
      let isType := type.getForallBody.isSort && !type.getForallBody.isProp
      let info := if info.isInstImplicit then info else if isType then .implicit else .default
      .forallE name type (flatten count body) info
    | _, rest => rest
  let closed ← instantiateMVars (← mkForallFVars all claim (usedLetOnly := false))
  return (flatten all.size closed, ← all.filterM (notM <| ·.fvarId!.isLetVar))

/-- The facts that share a variable or one of the user's constants with the claim, in turn. -/
private def connected (claim : Expr) (facts : Array Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  let subjects (term : Expr) : MetaM (Array Name) := do
    let values ← (← variablesOf #[term]).filterM fun x =>
      notM (isType x) <&&> return (← isClass? (← inferType x)).isNone
    return values.map (·.fvarId!.name) ++ term.getUsedConstants.filter (isUsersOwn env)
  let about ← facts.mapM fun fact => do subjects (← instantiateMVars (← inferType fact))
  let mut reached ← subjects claim
  if reached.isEmpty then return facts
  for _ in facts do
    for names in about do
      if names.any reached.contains then reached := reached ++ names.filter (!reached.contains ·)
  return (facts.zip about).filterMap fun (fact, names) =>
    if names.isEmpty || names.any reached.contains then some fact else none

/--
A fact goes if it is unrelated, or if tests show it to be a restriction that the claim does without.
One that follows from the others stays: it is an induction hypothesis, or someone's work.
-/
private def neededFacts (claim : Expr) (facts : Array Expr) : SearchM (Array Expr) := do
  let tester := (← read).explorer.tester
  let judge (kept : Array Expr) (claim : Expr) (trials := 1000) :=
    bounded 1000 do tester.judge (← closure claim kept).1 trials (some (100 + trials / 50))
  let fails (kept : Array Expr) (claim : Expr) (trials := 1000) :=
    return (← judge kept claim trials) matches some .false
  let near ← connected claim facts
  let start := if ← fails near claim then facts else near
  let fewest ← start.reverse.foldlM (init := start) fun kept fact => do
    let (fewer, type) := (kept.erase fact, ← instantiateMVars (← inferType fact))
    -- Tests try few large values.
    if (type.find? fun part => part.rawNatLit?.any (· > 8)).isSome then return kept
    unless (← judge fewer claim) matches some (.plausible _) do return kept
    return if ← fails fewer type then fewer else kept
  return if fewest != facts && (← fails fewest claim 20000) then facts else fewest

/--
Declares the goal as a lemma, and gives the tactics that close the goal with it. There is none if
it would restate the search's goal. Without `stem`, the lemma is not meant to be shown.
-/
def extract? (goal : Goal) (stem? : Option String) :
    SearchM (Option (String × String)) := goal.enter fun main => do
  let (opening, main) ← if stem?.isSome then openGoal main else pure (#[], main)
  let (name, use) ← main.withContext do
    let claim ← instantiateMVars (← main.getType)
    let cited ← (← get).lemmas.mapM fun one => return (← getConstInfo one.constant).type
    let facts := (← (← hypotheses).filterM fun decl =>
      isFact decl <&&> return !cited.contains (← instantiateMVars decl.type)).map (·.toExpr)
    let kept ← if stem?.isSome then neededFacts claim facts else pure facts
    let (statement, arguments) ← closure claim kept
    let some stated ← stateLemma? statement stem? | return ("", "")
    let use := mkAppN (← mkConstWithLevelParams stated.constant) arguments
    return (stated.name, ← withOptions (pp.proofs.set · true) (showTerm use))
  if name.isEmpty then return none
  let options := [s!"exact {use}", s!"apply {name} <;> assumption"].map fun closing =>
    "\n".intercalate (opening.push closing).toList
  let script? ← options.findM? fun text => return (← runOn goal text 500).any (·.children.isEmpty)
  return script?.map (name, ·)

end Sidelemma.Search
