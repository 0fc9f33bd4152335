import Sidelemma.Discover.Loops.Loop
import Sidelemma.Search.Lemmas
import Sidelemma.Search.Proof

/-! A goal as a lemma of its own, with every hypothesis that it may need. -/
open Lean Elab Meta

namespace Sidelemma.Search

/-- The claim under these binders. Local definitions are put in, so that binders are all it has. -/
private def closure (claim : Expr) (kept : Array Expr) : MetaM (Expr × Array Expr) := do
  let all ← variablesOf (kept.push claim)
  let rec flatten : Nat → Expr → Expr
    | count + 1, .letE _ _ value body _ => flatten count (body.instantiate1 value)
    | count + 1, .forallE name type body info =>
      let isType := type.getForallBody.isSort && !type.getForallBody.isProp
      let info := if info.isInstImplicit then info else if isType then .implicit else .default
      .forallE name type (flatten count body) info
    | _, rest => rest
  let closed ← instantiateMVars (← mkForallFVars all claim (usedLetOnly := false))
  return (flatten all.size closed, ← all.filterM (notM <| ·.fvarId!.isLetVar))

private def attempts (ways : List (MetaM Expr)) : MetaM (List Expr) :=
  ways.filterMapM fun way => try some <$> way catch _ => pure none

/-- Some terms of this type. A proposition has one if it evaluates to true. -/
private def inhabitants (type : Expr) : MetaM (List Expr) := do
  let atHand := attempts [do return .fvar (← (← findLocalDeclWithType? type).getDM failure)]
  if (← isClass? type).isSome then return ← attempts [synthInstance type]
  if ← isProp type then
    return ← attempts [do
      guard ((← withDefault (whnf (← mkDecide type))).isConstOf ``true)
      mkDecideProof type]
  let numerals ← attempts ((List.range 4).map (mkNumeral type))
  if !numerals.isEmpty then return numerals
  return (← atHand) ++ (← attempts [mkDefault type <|> mkOfNonempty type])

/-- Whether values and proofs can be given for all the binders. -/
private partial def canBeMet : Expr → MetaM Bool
  | .forallE _ type rest _ => do (← inhabitants type).anyM (canBeMet <| rest.instantiate1 ·)
  | .letE _ _ value rest _ => canBeMet (rest.instantiate1 value)
  | _ => pure true

/--
The hypotheses and variables that stay. One goes, with those that mention it, only if they can all
be supplied from the rest: then the lemma without them follows from the goal. A test would not do,
since a hypothesis that no test meets can be what makes the goal true.
-/
private def needed (claim : Expr) (given : Array Expr) : SearchM (Array Expr) := do
  let used ← variablesOf #[claim]
  given.reverse.foldlM (init := given) fun kept candidate => do
    if used.contains candidate || !kept.contains candidate then return kept
    let group ← kept.filterM fun other => return (← variablesOf #[other]).contains candidate
    let (binders, rest) := (← mkForallFVars group (mkConst ``True), kept.filter (!group.contains ·))
    let lctx ← getLCtx
    let others := (lctx.getFVars.filter (!rest.contains ·)).foldl (·.erase ·.fvarId!) lctx
    let instances := (← getLocalInstances).filter (rest.contains ·.fvar)
    let isMet ← bounded Cost.moderate.ticks (withLCtx others instances (canBeMet binders))
    return if isMet == some true then rest else kept

/--
The first whole proof in `term` that rests on a theorem which a tactic has made for itself. Text
cannot name such a theorem.
-/
private def hiddenProof? (term : Expr) : MetaM (Option Expr) := do
  let env ← getEnv
  let isHidden (part : Expr) := part.constName?.any fun name =>
    (privateToUserName name).isInternalDetail && env.find? name matches some (.thmInfo _)
  let rec within (part : Expr) : MetaM (Option Expr) := do
    if (part.find? isHidden).isNone then return none
    if ← pure !part.hasLooseBVars <&&> isProof part then return part
    match part with
    | .app a b | .lam _ a b _ | .forallE _ a b _ => do (← within a).elim (within b) (pure ·)
    | .letE _ _ a b _ => do (← within a).elim (within b) (pure ·)
    | .mdata _ a | .proj _ _ a => within a
    | _ => return none
  within term

/--
The statement with an implicit hypothesis for each such proof in it, and its arguments. `locals`
are the binders that have been passed, and `values` their arguments.
-/
private partial def withoutHiddenProofs (statement : Expr) (arguments : List Expr)
    (locals values : Array Expr := #[]) : MetaM (Expr × Array Expr) := do
  let next := if arguments.isEmpty then statement else statement.bindingDomain!
  if let some proof ← hiddenProof? next then
    let name := (← getLCtx).getUnusedName `h
    let general ← withLocalDecl name .implicit (← inferType proof).headBeta fun assumed =>
      mkForallFVars #[assumed] (statement.replace (if · == proof then assumed else none))
    let argument := proof.replaceFVars locals values
    return ← withoutHiddenProofs general (argument :: arguments) locals values
  match statement, arguments with
  | .forallE name type body info, argument :: later =>
    withLocalDecl name info type fun x =>
      withoutHiddenProofs (body.instantiate1 x) later (locals.push x) (values.push argument)
  | _, _ => return (← mkForallFVars locals statement, values)

/--
Declares the goal as a lemma, and gives the tactics that close the goal with it. There is none if
it would restate the search's goal. Without `stem`, the lemma is not meant to be shown.
-/
private def extract? (goal : Goal) (stem? : Option String) :
    SearchM (Option (String × String)) := goal.enter fun main => do
  let (opening, main) ← if stem?.isSome then openGoal main else pure (#[], main)
  let (name, use) ← main.withContext do
    let claim ← instantiateMVars (← main.getType)
    let cited ← (← get).lemmas.mapM fun one => return (← getConstInfo one.constant).type
    let given := (← (← hypotheses).filterM fun decl =>
      return !cited.contains (← instantiateMVars decl.type)).map (·.toExpr)
    let kept ← if stem?.isSome then needed claim given else pure given
    let (closed, arguments) ← closure claim kept
    let (statement, arguments) ←
      if stem?.isSome then withoutHiddenProofs closed arguments.toList else pure (closed, arguments)
    let some stated ← stateLemma? statement stem? | return ("", "")
    let use := mkAppN (← mkConstWithLevelParams stated.constant) arguments
    return (stated.name, ← withOptions (pp.proofs.set · true) (showTerm use))
  if name.isEmpty then return none
  let options := [s!"exact {use}", s!"apply {name} <;> assumption"].map fun closing =>
    "\n".intercalate (opening.push closing).toList
  let script? ← options.findM? fun text =>
    return (← runOn goal text Cost.heavy.ticks).any (·.children.isEmpty)
  return script?.map (name, ·)

/-- Takes the node as solved by such a lemma, and gives those tactics. -/
def closeByLemma? (id : Nat) (stem? : Option String) : SearchM (Option String) := do
  (← extract? (← node id).goal stem?).mapM fun (name, closing) => do
    modifyNode id ({ · with winner := some (.citing { head := closing, cites := #[name] }) })
    return closing

/-- For a claim about a helper that loops. -/
private def nameByHelper? (goal : MVarId) : MetaM (Option String) := do
  let target ← instantiateMVars (← goal.getType)
  let some call := (← loopsIn #[target])[0]? | return none
  let some (Name.str _ helper) ← withLoop call (pure ·.helper) | return none
  nameAfter helper target

/-- The search's goal itself as a lemma, whose name begins with `stem`. -/
def extractedProof? (stem : String) : SearchM (Option Proof) := do
  modify ({ · with rootKey := default })
  let name := (← (← node 0).goal.enter (nameByHelper? ·)).getD s!"{stem}_step"
  (← closeByLemma? 0 name).mapM fun _ => proofBy rawScript

end Sidelemma.Search
