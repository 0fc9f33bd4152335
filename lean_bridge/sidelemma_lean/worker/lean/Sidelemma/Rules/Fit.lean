import Sidelemma.Goal.Polynomials
import Sidelemma.Goal.Resolution
import Sidelemma.Rules.Writing

/-! How a known theorem bears on a goal: whether it concludes it, or rewrites a part of it. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- What can be said of a theorem whatever the goal is. -/
structure Premise where
  constant : Name
  symbols : Array Name
  isEquation : Bool
  isSimpLemma : Bool
  isRoutine : Bool
  /-- Using it leaves new claims to prove, which may be false. -/
  hasConditions : Bool
  /-- It fits any goal of its relation, as `a = b ↔ a ≤ b ∧ b ≤ a` does. -/
  isGeneric : Bool
  deriving TypeName

def premiseOf (constant : Name) : SearchM Premise := once constant <| withoutModifyingMCtx do
  let (env, statement) := (← getEnv, (← getConstInfo constant).type)
  let (unknowns, _, conclusion) ← forallMetaTelescope statement
  let conclusion := conclusion.cleanupAnnotations
  let symbols := Premises.symbolsOf env statement
  return {
    constant, symbols, isRoutine := Premises.areLinear symbols
    isEquation := conclusion.isEq || conclusion.iff?.isSome
    isSimpLemma := (← getSimpTheorems).isLemma (.decl constant)
    hasConditions := ← unknowns.anyM (isCondition ·)
    isGeneric := conclusion.iff?.any (·.1.isMVar) ||
      (constraint? ((conclusion.iff?.map (·.1)).getD conclusion)).any fun claim =>
        claim.left.isMVar && claim.right.isMVar }

structure Fit extends Premise where
  name : String
  evidence : Premises.Evidence
  concludes : Bool
  forward : Bool
  backward : Bool
  /-- Its left side comes back on its right, as in a commutative law. -/
  isEndless : Bool
  /-- Its left side is one call inside another, and does not come back on its right. -/
  isExact : Bool
  /-- It brings a symbol that the goal does not have. -/
  isForeign : Bool

/-- To find it in a goal says something, unlike a constant or a bare `?a ≤ ?b`. -/
private def isTelling (pattern : Expr) : Bool :=
  let isBare := [``Eq, ``Ne, ``LE.le, ``LT.lt].any pattern.isAppOf && pattern.getAppNumArgs ≥ 2 &&
    pattern.appArg!.isMVar && pattern.appFn!.appArg!.isMVar
  pattern.hasExprMVar && pattern.nat?.isNone && !isBare

private def occursIn (pattern : Expr) (places : Array Expr) : MetaM Bool :=
  pure !pattern.getAppFn.isMVar <&&> places.anyM fun place =>
    withoutModifyingMCtx do return (← kabstract place pattern).hasLooseBVars

private def comesBack (equation : Expr) : MetaM Bool := forallTelescope equation fun _ claim => do
  let left := (← forallMetaTelescope equation).2.2.cleanupAnnotations.appFn!.appArg!
  occursIn left #[claim.cleanupAnnotations.appArg!]

private def isNested (call : Expr) : MetaM Bool := call.getAppArgs.anyM fun argument =>
  pure argument.getAppFn.isConst <&&> do isDataType (← inferType argument)

private def fitOf (goal : GoalInfo) (present : NameSet) (premise : Premise)
    (evidence : Premises.Evidence) : MetaM Fit :=
  withoutModifyingMCtx <| withReducibleAndInstances do
    let env ← getEnv
    let statement ← inferType (← mkConstWithFreshMVarLevels premise.constant)
    let (unknowns, _, conclusion) ← forallMetaTelescope statement
    let conclusion := conclusion.cleanupAnnotations
    let sides := (conclusion.eq?.map (·.2) <|> conclusion.iff?).toList
    let isForeign := premise.symbols.any fun name => !present.contains name && !isClass env name
    let size (side : Expr) := (Premises.flatten env side).countP (·.1 != 0)
    let isIn (side : Expr) (places : Array Expr) :=
      pure (side.getAppFn.constName?.all present.contains) <&&> occursIn side places
    let forward ← sides.anyM (isIn ·.1 goal.terms)
    -- Any term can be made larger in many ways.
    let backward ← sides.anyM fun (left, right) =>
      pure (isTelling right && !premise.isRoutine && (!isForeign || size left < size right)) <&&>
        isIn right #[goal.target]
    let isEndless ← pure (forward || backward) <&&> comesBack statement
    let isExact ← pure (forward && !isEndless) <&&> sides.anyM (isNested ·.1)
    let concludes ← pure (!conclusion.getAppFn.isMVar && !premise.isRoutine) <&&>
      isDefEq conclusion goal.target <&&> settledBy ((← namedFacts).map (·.toExpr)) unknowns
    return { premise with
      name := ← shortName premise.constant, evidence, concludes, forward
      backward := backward && !isEndless, isEndless, isExact, isForeign }

def fitsOf (goal : GoalInfo) (ranked : Array (Name × Premises.Evidence)) : SearchM (Array Fit) :=
  let present := nameSet goal.constants
  ranked.filterMapM fun (name, evidence) => do
    bounded Cost.instant.ticks (fitOf goal present (← premiseOf name) evidence)

def Fit.phase (fit : Fit) : Phase := if fit.hasConditions then .risky else .safe

def Fit.traits (fit : Fit) (way : String) : List Feature :=
  [(way : Feature), ⟨"score", fit.evidence.score / 4⟩, ⟨"in_project", fit.evidence.inProject⟩] ++
    flags [("simp_lemma", fit.isSimpLemma), ("few_symbols", fit.symbols.size ≤ 3),
      ("generic", fit.isGeneric), ("endless", fit.isEndless), ("conditions", fit.hasConditions),
      ("nested", fit.isExact), ("foreign", fit.isForeign)]

end Sidelemma.Rules
