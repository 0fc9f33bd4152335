import Sidelemma.Search.Closers

/-! Moves that bring something new to a goal: known theorems, conjectures, and witnesses. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- How a premise bears on a goal. -/
private structure Fit where
  name : String
  isEquation : Bool
  concludes : Bool
  forward : Bool
  backward : Bool

private def fitOf (premise : Name) (terms : Array Expr) : MetaM Fit := withoutModifyingMCtx do
  let (_, _, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels premise))
  let conclusion := conclusion.cleanupAnnotations
  let occurs (side : Expr) (places : Array Expr) : MetaM Bool := do
    if side.getAppFn.isMVar then return false
    places.anyM fun place => withoutModifyingMCtx do return (← kabstract place side).hasLooseBVars
  let unifies (claim : Expr) :=
    withoutModifyingMCtx (withReducibleAndInstances (isDefEq claim terms[0]!))
  let sides := conclusion.eq?.map (·.2) <|> conclusion.iff?
  let (forward, backward) ← match sides with
    | some (left, right) =>
      pure (← occurs left terms, !right.isConst && (← occurs right (terms.take 1)))
    | none => pure (false, false)
  return { name := ← shortName premise, isEquation := sides.isSome, forward, backward
           concludes := !conclusion.getAppFn.isMVar && (← unifies conclusion) }

def premiseMoves (goal : MVarId) : SearchM (Array Move) := do
  let locals ← localsOf
  let kit ← kitFor goal
  let terms ← goalTerms goal
  let background ← kit.definitions.flatMapM fun name => return (← bodyConstants name).push name
  let ranked ← rankPremises ((← libraryIndex.get).getD {}) locals terms background 90
  let fits ← ranked.filterMapM fun name => bounded 20 (fitOf name terms)
  let simpSet ← getSimpTheorems
  let isNew (name : Name) := !simpSet.isLemma (.decl name)
  let fresh ← (ranked.filter isNew).mapM (shortName ·)
  let own ← (ranked.filter (isUsersOwn (← getEnv))).mapM (shortName ·)
  let rewriting := fits.filter fun fit => fit.forward && fresh.contains fit.name
  let mut moves := #[]
  for fit in (fits.filter (·.concludes)).take 10, rank in [0:10] do
    let apply := s!"apply {fit.name}"
    moves := moves.push <| move (10 + 12 * rank.toFloat)
      { call := apply, weight := 2 + rank.toFloat / 2, isRisky := true,
        otherwise := [s!"{apply} <;> assumption", s!"{apply} <;> solve_by_elim"] }
  for fit in rewriting.take 12, rank in [0:12] do
    moves := moves.push <| move (15 + 15 * rank.toFloat)
      { call := kit.simp #[fit.name], weight := 2 + rank.toFloat / 2,
        otherwise := [s!"rw [{fit.name}]"], isRisky := true }
  for fit in (fits.filter (·.backward)).take 6, rank in [0:6] do
    moves := moves.push (move (90 + 40 * rank.toFloat)
      { call := s!"rw [← {fit.name}]", weight := 4 + rank.toFloat, isRisky := true })
  let bearing :=
    fits.filter (fun fit => fit.forward || fit.concludes || !fit.isEquation) |>.map (·.name)
  let selections := [(12, own.take 12), (25, bearing.take 6), (120, (fits.map (·.name)).take 16),
    (500, (bearing.take 20 ++ own.take 20).toList.eraseDups.toArray)]
  for (due, names) in selections do
    unless names.isEmpty do moves := moves.push { due, action := .grindWith names }
  for (due, count) in [(20, 4), (150, 12)] do
    let equations := fits.filter fun fit => fit.isEquation && fresh.contains fit.name
    moves := moves.push (closer due (kit.simp (equations.map (·.name) |>.take count)) 100)
  unless own.isEmpty do
    moves := moves.push (closer 60 { head := "solve_by_elim", arguments := own.take 10 } 200)
  -- Where the user's own definitions are about, they are more likely to be the way forward.
  let delay := if kit.definitions.isEmpty then 1 else 4
  return moves.map fun move => { move with due := delay * move.due }

private def vocabularyAt (goal : MVarId) : SearchM (Array Symbol) := do
  -- Functions that are not in sight any more may still be what a right-hand side needs.
  let known ← (← get).vocabulary.filterM (mentionsOnlyParameters ·.term)
  let own ← vocabularyOf (← goalTerms goal)
  modify fun state =>
    { state with vocabulary := state.vocabulary ++ own.filter (!state.vocabulary.contains ·) }
  return known ++ own.filter (!known.contains ·)

def lawMoves (id : Nat) (goal : MVarId) : SearchM (Array Move) := do
  let kit ← kitFor goal
  let within := (← node id).goal.within
  let relations := (← vocabularyAt goal).filter (kit.definitions.contains ·.name)
  let lemmas ← relations.flatMapM fun relation => do
    let laws ← (← get).laws[relation.term]?.getDM ((← read).explorer.laws relation)
    modify fun state => { state with laws := state.laws.insert relation.term laws }
    laws.filterMapM fun (law, statement) =>
      lemmaFor? statement within
        s!"{relation.name.componentsRev.head!.toString.replace "'" ""}_{law}"
  if lemmas.isEmpty then return #[]
  return #[closer 0 (kit.simp ((lemmas.filter (·.rewrites)).map (·.name))),
    { due := 0, action := .grindWith (lemmas.map (·.name)) }]

def conjectureMoves (id : Nat) (goal : MVarId) (depth : Nat) : SearchM (Array Move) := do
  let terms := (← goalTerms goal).filter fun term => !term.isForall || term.isArrow
  let within := (← node id).goal.within
  let conjectures ← (← read).explorer.rewrites (← vocabularyAt goal) terms depth
  let lemmas ← (conjectures.take 8).filterMapM (lemmaFor? · within)
  if lemmas.isEmpty then return #[]
  let kit ← kitFor goal
  let names := (lemmas.map (·.name)).toList.eraseDups.toArray
  let singly := names.mapIdx fun rank name =>
    move (20 + 25 * rank.toFloat)
      { call := kit.simp #[name], weight := 1.5 + rank.toFloat / 2,
        otherwise := [s!"rw [{name}]"] }
  return #[move 0 { call := kit.simp names, limit := 100, weight := 1.2 },
    { due := 30, action := .grindWith names }] ++ singly

def generalisationMoves (id : Nat) (goal : MVarId) : SearchM (Array Move) := do
  let some found ← (← read).explorer.generalise goal | return #[]
  let some new ← lemmaFor? found.statement (← node id).goal.within | return #[]
  let use := mkAppN (← mkConstWithLevelParams new.constant)
    ((← parametersOf found.statement) ++ found.arguments)
  let text ← withOptions (pp.proofs.set · true) (showTerm use)
  let call : Call := if found.isAbsurdity then s!"exact ({text}).elim"
    else if found.isFlipped then s!"exact ({text}).symm" else s!"exact {text}"
  return #[move 0
    { call, mustClose := true, weight := if found.isWider then 1.2 else 1.8
      otherwise := [s!"apply {new.name} <;> assumption", (← (← kitFor goal).grind #[new.name])] }]

/-- Terms for the witness of `∃`: found by unification, or among small terms by testing. -/
def witnessMoves (goal : MVarId) : SearchM (Array Move) := do
  let some (type, predicate) := (← goal.getType).app2? ``Exists | return #[]
  let tester := (← read).explorer.tester
  let ofType (term : Expr) : MetaM Bool := do withReducible (isDefEq (← inferType term) type)
  let parts ← (← goalTerms goal).foldlM (fun found term => subterms term found)
    ((← hypotheses).map (·.toExpr))
  let atHand ← parts.filterM (ofType ·)
  let built ← (← vocabularyOf ((← goalTerms goal).push type)).flatMapM fun symbol => do
    if symbol.output != type || symbol.inputs.size > 2 then return #[]
    let choices ← symbol.inputs.mapM fun input =>
      (parts.take 30).filterM fun part => return (← inferType part) == input
    let calls := choices.foldl (init := #[#[]]) fun calls options =>
      calls.flatMap fun call => (options.take 5).map call.push
    return calls.map symbol.term.beta
  let values ←
    if type.hasFVar then pure #[]
    else do (← tester.smallest type 60).1.mapM (tester.reify type ·)
  let context := (← hypotheses).map (·.toExpr)
  let mut (tested, untested) := (#[], #[])
  for term in (atHand ++ values.take 4 ++ built.take 60 ++ values.extract 4).toList.eraseDups do
    match ← tester.judge (← mkForallFVars context (predicate.beta #[term])) 60 with
    | .false => pure ()
    | .plausible (_ + 1) => tested := tested.push term
    | _ => untested := untested.push term
    if tested.size == 2 || untested.size == 6 then break
  let unified := ["rfl", "by assumption", "by constructor <;> assumption"].toArray.map fun proof =>
    closer 0 s!"exact ⟨_, {proof}⟩"
  return unified ++ (← (tested ++ untested).mapIdxM fun rank term =>
    return move (5 + 15 * rank.toFloat)
      { call := s!"refine ⟨{← showTerm term}, ?_⟩",
        weight := if rank < tested.size then 1 else 2.5 })

end Sidelemma.Search
