import Sidelemma.Discover.Conjecture

/-! Guessing a lemma by making the stuck goal itself more general. -/
open Lean Meta

namespace Sidelemma.Search
open Test

/-- A more general form of a goal, with the terms and proofs that give the goal back. -/
structure Generalisation where
  statement : Expr
  arguments : Array Expr
  /-- It says that the goal's hypotheses contradict each other. -/
  isAbsurdity : Bool
  /-- Some term became a variable; otherwise only hypotheses were dropped. -/
  isWider : Bool
  /-- Its equation is the goal's turned round, so that it rewrites towards the simpler side. -/
  isFlipped : Bool

private structure Draft where
  /-- Each with the hypothesis of the goal that it came from. -/
  assumptions : Array (Expr × Expr)
  conclusion : Expr
  /-- New variables, and the terms that they stand for. -/
  replaced : Array (Expr × Expr) := #[]

private def Draft.finish (draft : Draft) : MetaM (Expr × Array Expr) := do
  let body :=
    draft.assumptions.foldr (fun (_, type) rest => .forallE `h type rest .default) draft.conclusion
  let data ← (← variablesOf #[body]).filterM (notM <| mentionsOnlyParameters ·)
  let original (x : Expr) :=
    draft.replaced.foldr (fun (new, old) term => term.replaceFVar new old) x
  return (← mkForallFVars data body, data.map original ++ draft.assumptions.map (·.1))

private def Draft.result (draft : Draft) (isAbsurdity : Bool) : MetaM Generalisation := do
  let env ← getEnv
  let isSimple (side : Expr) := side.isFVar || side.getAppFn.constName?.any env.isConstructor
  let isBackwards : Expr × Expr × Expr → Bool := fun (_, left, right) =>
    left.occurs right || isSimple left && !isSimple right
  let flipped? ← (draft.conclusion.eq?.filter isBackwards).mapM fun (_, left, right) =>
    mkEq right left
  let (statement, arguments) ← { draft with conclusion := flipped?.getD draft.conclusion }.finish
  return {
    statement, arguments, isAbsurdity, isWider := !draft.replaced.isEmpty,
    isFlipped := flipped?.isSome }

private def Draft.swap (draft : Draft) (term x : Expr) : Draft :=
  let swap (inside : Expr) := inside.replace fun part => if part == term then some x else none
  { assumptions := draft.assumptions.map fun (proof, type) => (proof, swap type)
    conclusion := swap draft.conclusion, replaced := draft.replaced.push (x, term) }

/-- The calls in `terms` that could become variables, the largest first. -/
private def callsIn (terms : Array Expr) : MetaM (List Expr) := do
  let parts ← allSubterms terms
  let calls ← parts.filterM fun part => pure (part.isApp && part.hasFVar) <&&> do
    let some (symbol, data) ← symbolOf? part | return false
    return !data.isEmpty && !symbol.output.isConstOf ``Bool
  return (calls.insertionSort (·.sizeWithoutSharing > ·.sizeWithoutSharing) |>.take 14).toList

/-- Where nothing can be tested: an equation with what its two sides share made variable. -/
private partial def byCommonTerms (draft : Draft) : MetaM (Option Generalisation) := do
  let some (_, left, right) := draft.conclusion.eq? | return none
  if let some term := (← callsIn #[left]).find? (·.occurs right) then
    return ← withLocalDeclD `x (← inferType term) fun x => byCommonTerms (draft.swap term x)
  let found ← draft.result (isAbsurdity := false)
  return if found.isWider && (← isTypeCorrect found.statement) then some found else none

/-- Replaces subterms by variables and drops hypotheses, for as long as the tests still pass. -/
partial def Explorer.generalise (explorer : Explorer) (goal : MVarId) :
    MetaM (Option Generalisation) := goal.withContext do
  let facts ← (← hypotheses).filterM fun decl =>
    isProp decl.type <&&> return (← isClass? decl.type).isNone
  let assumptions ← facts.mapM fun decl => return (decl.toExpr, ← instantiateMVars decl.type)
  -- After `split`, the lemma will be a plainer one.
  if (← instantiateMVars (← goal.getType)).getUsedConstants.contains ``ite then return none
  let whole : Draft := { assumptions, conclusion := ← instantiateMVars (← goal.getType) }
  let passes? (draft : Draft) (trials := 90) : MetaM (Option Nat) := do
    let statement := (← draft.finish).1
    unless ← isTypeCorrect statement do return none
    let .plausible passed ← explorer.tester.judge (← closeOverParameters statement) trials
      | return none
    return passed
  let plain :=
    { whole with assumptions := assumptions.filter fun (_, type) => !type.isForall || type.isArrow }
  let some (start, passed) ← [plain, whole].findSomeM? fun draft =>
      return (← passes? draft).map (draft, ·)
    | byCommonTerms { whole with assumptions := #[] }
  let isAbsurdity := passed == 0
  let start := if isAbsurdity then { start with conclusion := mkConst ``False } else start
  let holds (draft : Draft) := return (← passes? draft).any fun passed => isAbsurdity || passed ≥ 4
  let dropAssumptions (draft : Draft) : MetaM Draft :=
    let largestFirst :=
      draft.assumptions.reverse.insertionSort (·.2.sizeWithoutSharing > ·.2.sizeWithoutSharing)
    largestFirst.foldlM (init := draft) fun draft (proof, _) => do
      let fewer := { draft with assumptions := draft.assumptions.filter (·.1 != proof) }
      return if ← holds fewer then fewer else draft
  let rec replace (draft : Draft) : List Expr → MetaM (Option Generalisation)
    | [] => do
      let draft ← dropAssumptions draft
      -- A goal that has merely lost its induction hypothesis is no easier than it was.
      let isLong := draft.assumptions.isEmpty ||
        (← callsIn (draft.assumptions.map (·.2) |>.push draft.conclusion)).length > 1
      if draft.replaced.isEmpty && (isLong || draft.assumptions.size == assumptions.size) then
        return none
      if draft.assumptions.size > 3 || (← passes? draft 500).isNone then return none
      draft.result isAbsurdity
    | term :: rest => do
      unless (draft.assumptions.map (·.2) |>.push draft.conclusion).any (term.occurs ·) do
        return ← replace draft rest
      withLocalDeclD `x (← inferType term) fun x => do
        let wider := draft.swap term x
        replace (if ← holds wider then wider else draft) rest
  let start ← if isAbsurdity then dropAssumptions start else pure start
  replace start
    (← callsIn (if isAbsurdity then start.assumptions.map (·.2) else #[start.conclusion]))

end Sidelemma.Search
