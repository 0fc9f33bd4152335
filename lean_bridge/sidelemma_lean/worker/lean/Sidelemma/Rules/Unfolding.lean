import Sidelemma.Rules.Subjects

/-! Definitions that `simplify` leaves closed. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The definitions in the target that pass the test, by their short names. -/
private def closedIn (goal : GoalInfo) (isWanted : Use → Bool) : MetaM (Array String) := do
  let uses := (← usesIn goal).filter fun use => isWanted use && use.call.occurs goal.target
  (uses.map (·.name)).toList.eraseDups.toArray.mapM (shortName ·)

private def isFromCore (use : Use) : Bool := !use.isOwn && !use.isBehindInterface

/-- Lean's own definitions, and one step of those that `simp` would unfold for ever. -/
def unfold : Rule where
  name := "unfold"
  phase := .safe
  cost := .moderate
  moves goal := do
    let once := (← closedIn goal (·.isEndless)).mapIdx fun rank name =>
      { call := citing name (s!"rw [{·}]"), traits := ["once"], rank : Move }
    return once ++ (← closedIn goal isFromCore).mapIdx fun rank name =>
      { call := simpAll #[name], otherwise := [citing name (s!"unfold {·}")], rank }

/-- The theorems above come first, but an interface is seldom complete while it is being written. -/
def unfoldOwn : Rule where
  name := "unfold_own"
  phase := .safe
  cost := .moderate
  moves goal := do
    let reached ← ownDefinitions goal.terms (isFollowed := fun name => (isOpen · name) <$> getEnv)
    let closed ← (reached.filter (!goal.definitions.contains ·)).filterM (notM <| namesAType ·)
    if closed.isEmpty then return #[]
    let direct ← (closed.filter goal.constants.contains).mapM (shortName ·)
    let lists := [direct, ← closed.mapM (shortName ·)].eraseDups.toArray.filter (!·.isEmpty)
    lists.zipIdx.flatMapM fun (names, rank) => return #[
      { call := ← simpAllOn goal names, rank },
      { call := ← grindOn goal names, phase := some .closer, rank }]

/-- Where a library has lemmas for a definition, looking inside it is the last resort. -/
def unfoldLibrary : Rule where
  name := "unfold_library"
  phase := .closer
  cost := .moderate
  moves goal := do
    let all ← ((← usesIn goal).filter (·.isBehindInterface)).mapM (shortName ·.name)
    let each := (← best 4 (← closedIn goal (·.isBehindInterface))).map (#[·])
    ((#[union all #[]] ++ each).filter (!·.isEmpty)).zipIdx.flatMapM fun (names, rank) =>
      return #[{ call := ← simpAllOn goal names, rank }, { call := ← grindOn goal names, rank }]

/-- What an operator means at an instance of the user's own, as in `p + q = ⟨p.x + q.x, ..⟩`. -/
private def meaningOf? (use : Expr) : MetaM (Option (String × Expr)) := do
  let env ← getEnv
  let isOwnOperator (term : Expr) : Bool :=
    (term.getAppFn.constName?.bind env.getProjectionFnInfo?).any fun projection =>
      projection.fromClass && term.getAppArgs[projection.numParams]?.any fun inst =>
        !inst.getUsedConstants.any (·.isInternalDetail) &&
          inst.getUsedConstants.any fun name =>
            isOpen env name && isInstanceCore env name && !env.isProjectionFn name
  unless isOwnOperator use do return none
  let info ← getFunInfoNArgs use.getAppFn use.getAppNumArgs
  let operands := (info.paramInfo.reverse.takeWhile (·.isExplicit)).size
  let operator := use.getBoundedAppFn operands
  forallBoundedTelescope (← inferType operator) operands fun xs _ => do
    let left := mkAppN operator xs
    let mut right := left
    for _ in [0:3] do
      unless isOwnOperator right do break
      right := ((← unfoldProjInst? right).getD right).headBeta
    let isOperator := (right.getAppFn.constName?.bind env.getProjectionFnInfo?).any (·.fromClass)
    if isOperator && xs.all right.getAppArgs.contains || (← isProof left) then return none
    let claim ← if ← isProp left then pure (mkIff left right) else mkEq left right
    let word := operatorWord use.getAppFn.constName!.getString!
    return (s!"{word.decapitalize}_def", ← mkForallFVars xs claim)

/-- `simp` cannot be asked to unfold an instance, so each operator gets a lemma. -/
def ownOperators : Rule where
  name := "own_operators"
  phase := .safe
  cost := .moderate
  moves goal := do
    let meanings ← ((← partsOf goal).filter (·.isApp)).filterMapM (meaningOf? ·)
    let lemmas ← meanings.filterMapM fun (name, claim) => lemmaFor? claim goal.within name
    if lemmas.isEmpty then return #[]
    return #[{ call := ← simpAllOn goal (lemmas.map (·.name)) }]

end Sidelemma.Rules
