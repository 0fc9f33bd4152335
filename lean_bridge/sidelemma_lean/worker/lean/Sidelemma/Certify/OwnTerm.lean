import Sidelemma.Certify.Assumptions
import Sidelemma.Document.Holes

/-!
The proof term that one stretch of text produced, in its own context. This is what lets a hole be
judged while its neighbours are open.
-/
open Lean Elab Meta

namespace Sidelemma

structure OwnTerm where
  lctx : LocalContext
  type? : Option Expr
  value : Expr
  mctx : MetavarContext
  around : Surroundings

private def OwnTerm.settled (term : OwnTerm) : OwnTerm :=
  let states := term.mctx :: term.around.map (·.mctx)
  { term with
    lctx := settleContext states term.lctx, type? := term.type?.map (settle states)
    value := settle states term.value }

/--
Lean may file a proof under the inside of its parentheses, under its `by`, or under its tactics.
-/
private partial def aliasesOf (stx : Syntax) : List Span :=
  (spanOf? stx).toList ++
    if stx.isOfKind ``Parser.Term.paren then aliasesOf stx[1]
    else if stx.isOfKind ``Parser.Term.byTactic || stx.isOfKind ``Parser.Term.byTactic' then
      [stx[0], stx[1]].filterMap spanOf?
    else if stx.getNumArgs == 1 then aliasesOf stx[0]
    else []

/-- One term for each time that `nodes`, the syntax at `span`, ran and closed its goal. -/
def ownTerms (trees : Array InfoTree) (span : Span) (nodes : Array Syntax) :
    Array OwnTerm := Id.run do
  let places := span :: if let #[node] := nodes then aliasesOf node else []
  let infos := findInfos trees fun info =>
    (info matches .ofTacticInfo _ | .ofTermInfo _) && (spanOf? info.stx).any span.covers
  let mut terms : Array OwnTerm := #[]
  let mut opening : Option TacticInfo := none
  for (info, around) in infos do
    let some place := spanOf? info.stx | continue
    match info with
    | .ofTermInfo term =>
      -- The tactics of a default are also filed as the syntax that Lean stores.
      if places.contains place && term.expectedType? != some (mkConst ``Syntax) &&
          !term.expr.isAppOf ``Syntax.node then
        terms := terms.push
          { lctx := term.lctx, type? := term.expectedType?, value := term.expr,
            mctx := around.final, around }
    | .ofTacticInfo tactic =>
      if places.any (·.start == place.start) then opening := some tactic
      let (true, some first) := (places.any (·.stop == place.stop), opening) | continue
      opening := none
      let goal :: others := first.goalsBefore | continue
      let some decl := first.mctxBefore.findDecl? goal | continue
      if tactic.goalsAfter.all others.contains then
        terms := terms.push
          { lctx := decl.lctx, type? := decl.type, value := .mvar goal,
            mctx := tactic.mctxAfter, around }
    | _ => pure ()
  return terms.map (·.settled) |>.filter fun term =>
    !term.value.hasExprMVar && !term.value.hasSyntheticSorry

/-- Has the kernel check the term as a declaration of its own, and says what that rests on. -/
def OwnTerm.assumptions (term : OwnTerm) (walk : Walk) (index : Nat) (step : Step) (owner : Name)
    (isProof : Bool) : IO Assumptions := do
  let candidates := term.around.map (·.env) ++ step.examples.toList.map (·.2) ++ [step.after.env]
  let used := term.value.getUsedConstants
  let some env := candidates.find? fun env =>
      used.all fun name => (env.toKernelEnv.find? name).isSome
    | throw (.userError "the proof uses a constant that Lean did not keep")
  let close : MetaM _ := withLCtx term.lctx #[] do
    let type ← term.type?.getDM (inferType term.value)
    Closure.mkValueTypeClosure type term.value (zetaDelta := true)
  let closed ← runCore (env.setExporting false) (close.run' {} { mctx := term.mctx })
  let checked ← replay step.before.env (constantsAdded step.before.env env)
  let own : TheoremVal := {
    name := `_sidelemma.hole, levelParams := closed.levelParams.toList
    type := closed.type, value := closed.value }
  kernelAccepts checked <|
    if isProof then .thmDecl own else .opaqueDecl { own with isUnsafe := false }
  let constants := closed.type.getUsedConstants ++ closed.value.getUsedConstants
  let mut assumptions ← walk.ofAll index env (constants.filter (· != ``sorryAx))
  if constants.contains ``sorryAx then assumptions := assumptions ++ { sorries := #[owner] }
  -- A recursive call is only as good as the whole declaration.
  if term.value.hasAnyFVar fun id => (term.lctx.find? id).any (·.isAuxDecl) then
    unless step.errors.isEmpty do
      throw (.userError "a recursive proof needs a declaration with no error")
    for env in #[step.after.env] ++ step.examples.map (·.2) do
      let added := (constantsAdded step.before.env env).map (·.name)
      assumptions := assumptions ++ (← walk.ofAll index env added)
  return assumptions

end Sidelemma
