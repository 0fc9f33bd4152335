import Sidelemma.Discover.Loops.Conditions
import Sidelemma.Rules.Kit

/-! Programs in a monad, by `mvcgen`. If there is one loop, its invariant is filled in. -/
open Lean Elab Meta Sidelemma.Search

namespace Sidelemma.Rules

private def isRun (env : Environment) (name : Name) : Bool :=
  (writtenValue? env name).any (·.getUsedConstants.contains ``Id.run)

/-- The goal's definitions that `mvcgen` can look into. -/
private def programsOf (goal : GoalInfo) : MetaM (Array Name) :=
  goal.definitions.filterM fun name => do
    if isRecursive (← getEnv) name then return false
    pure (isRun (← getEnv) name) <||> forallTelescope (← getConstInfo name).type fun _ result =>
      try return (← synthInstance? (← mkAppM ``Monad #[result.getBoundedAppFn 1])).isSome
      catch _ => return false

/-- The tactics that end in `mvcgen`, for a triple or for a claim about a call of `Id.run do …`. -/
private def towardsConditions? (goal : GoalInfo) : MetaM (Option String) := do
  let (env, programs) := (← getEnv, ← programsOf goal)
  if goal.target.isAppOf `Std.Do.Triple then
    return { head := "mvcgen", arguments := ← programs.mapM (shortName ·) : Call }.text
  let isRun (name : Name) := programs.contains name && isRun env name
  let some call := (← subterms goal.target).find? (·.getAppFn.constName?.any isRun) | return none
  let #[name, result] ← freshNames #[(mkConst ``True, .anonymous), (← inferType call, `r)] | failure
  return "\n".intercalate [s!"generalize {name} : {← termText call} = {result}",
    s!"apply Id.of_wp_run_eq {name}", s!"clear {name}", "mvcgen"]

private partial def componentsOf (type : Expr) : Array Expr :=
  (type.app2? ``Prod <|> type.app2? ``MProd).elim #[type] fun (a, b) => #[a] ++ componentsOf b

/-- The types of a monad's states, outermost first. -/
private partial def statesOf (shape : Expr) : Array Expr :=
  if shape.isAppOfArity `Std.Do.PostShape.arg 2 then #[shape.getArg! 0] ++ statesOf shape.appArg!
  else if shape.isAppOfArity `Std.Do.PostShape.except 2 then statesOf shape.appArg! else #[]

/-- The text before the invariant's variables, and after it. Exceptions are as in `aim`. -/
private def frameFor (aim : Expr) : MetaM (String × String) := do
  if aim.isAppOf `Std.Do.PostCond.mayThrow then return ("⇓?", "")
  let mut (rest, handlers) := (aim, #[])
  while rest.isAppOfArity ``Prod.mk 4 do
    (rest, handlers) := (rest.appArg!, handlers.push (rest.getArg! 2))
  if handlers.size < 2 then return ("⇓", "")
  let texts ← (handlers.extract 1).mapM (termText ·)
  return ("post⟨fun", s!", {", ".intercalate texts.toList}⟩")

/-- The goals that these tactics leave, each as a claim in the present context. -/
private def claimsAfter (target : Expr) (text : String) : SearchM (Array Expr) := do
  let (outer, goal) := (← getLCtx, ← mkFreshExprSyntheticOpaqueMVar target)
  (← runTactic (← read).policy goal.mvarId! text).toArray.mapM fun left => left.withContext do
    let own := (← getLCtx).getFVars.filter (!outer.contains ·.fvarId!)
    let type ← left.getType
    if ← isProp type then zetaReduce (← instantiateMVars (← mkForallFVars own type))
    else instantiateMVars type

/-- Whether `finisher` closes a claim. Most claims are false, or come up again. -/
private def prover (finisher : Call) : SearchM (Expr → SearchM Bool) := do
  let known ← IO.mkRef ({} : Std.HashMap Expr Bool)
  return fun claim => do
    if let some holds := (← known.get)[claim]? then return holds
    let closed ← mkForallFVars (← variablesOf #[claim]) claim
    -- `grind` does not see by itself that the current item is one of the whole.
    let laws := "← Array.mem_toList_iff, or_imp, forall_and"
    let openings := ["intros\n", s!"intros\nsimp_all +zetaDelta [{laws}] <;> "]
    let holds ← notM (failsTests closed) <&&> openings.anyM fun opening =>
      Option.isSome <$> bounded Cost.moderate.ticks do
        guard (← claimsAfter claim (opening ++ finisher.text)).isEmpty
    known.modify (·.insert claim holds)
    return holds

/-- If it is long, each fact has a line of its own. -/
private def conjunctionText (facts : Array Expr) : MetaM String := do
  let whole ← termText (mkAndN facts.toList)
  if whole.length < 64 then return whole
  let lines ← facts.mapM fun fact =>
    if fact.isForall || [``Or, ``Iff].any fact.isAppOf then argument fact else termText fact
  return "\n    " ++ " ∧\n    ".intercalate lines.toList

/-- `mvcgen` with an invariant for the loop whose invariants have this type. -/
private def withInvariant (goal : GoalInfo) (opening : String) (type : Expr) : SearchM Move := do
  let #[_, items, state, shape] := type.getAppArgs | failure
  let (list, held) := (← inferType items, componentsOf state)
  let hints := #[(list, `done), (list, `rest)] ++ held.map (·, `acc) ++ (statesOf shape).map (·, `s)
  let (start, ending) ← frameFor goal.target.appArg!
  withLocalDeclsDND ((← freshNames hints).zip (hints.map (·.1))) fun variables => do
    let written (facts : Array Expr) : MetaM String := do
      let names ← variables.mapM fun x => if facts.any x.occurs then termText x else pure "_"
      let cursor := if names.take 2 == #["_", "_"] then "_" else s!"⟨{names[0]!}, {names[1]!}, _⟩"
      let pattern := ", ".intercalate (cursor :: (names.extract 2 (2 + held.size)).toList)
      let binders := " ".intercalate (s!"⟨{pattern}⟩" :: (names.extract (2 + held.size)).toList)
      let invariant := s!"{start} {binders} => ⌜{← conjunctionText facts}⌝{ending}"
      return s!"{opening} invariants\n  · {invariant}"
    let name := (← freshNames #[(mkSort 0, `P)])[0]!
    withLocalDeclD name (← mkForallFVars variables (mkSort 0)) fun unknown => do
      let claims ← claimsAfter goal.target (← written #[mkAppN unknown variables])
      let programs ← (← programsOf goal).mapM (shortName ·)
      let finisher ← withUsableArguments (← node goal.node).goal
        (grind ((← kitFor goal).facts.filter (!programs.contains ·)))
      let proves ← prover finisher
      let (facts, areEnough) ← controlAt TermElabM fun run =>
        Conditions.invariant { unknown, variables, claims } (run <| proves ·)
      let step ← written facts
      return { call := (step : Call), marks := [.obligation], isPlanned := areEnough }

private def movesBy (goal : GoalInfo) (opening : String) : SearchM (Array Move) := do
  let left ← withoutModifyingMCtx (claimsAfter goal.target opening)
  match left.filter (·.isAppOf `Std.Do.Invariant) with
  | #[] => return #[{ call := opening, marks := [.obligation] }]
  | #[type] => return #[← withInvariant goal opening type]
  | _ => return #[]

/-- A call of `mvcgen` among the user's own `tactics` is made on the hole's goal. -/
private def ownCall? (tactics : Array String) (goal : GoalInfo) : Option String :=
  tactics.find? (goal.isRoot && ·.startsWith "mvcgen")

def verificationConditions (tactics : Array String) : Rule where
  name := "mvcgen"
  phase := .safe
  needs := [.tactic "mvcgen"]
  suits goal := (ownCall? tactics goal).isSome || goal.isAsStated && !goal.definitions.isEmpty
  isForced goal := (ownCall? tactics goal).isSome || goal.target.isAppOf `Std.Do.Triple
  cost := .heavy
  wantsOriginal := true
  moves goal := do
    let usual := do (← towardsConditions? goal).elim (pure #[]) (movesBy goal)
    (ownCall? tactics goal).elim usual (movesBy goal · <|> usual)

end Sidelemma.Rules
