import Sidelemma.Goal.Resolution
import Sidelemma.Rules.Logic

/-!
Proofs about the user's relations, such as those of a type system or a semantics. A derivation
whose indices leave it few rules is taken apart, to the end, as a person does without thinking.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- A derivation that several rules fit has been taken apart. A second could go on for ever. -/
private def branched : Mark := { name := "branched" }

/-- A hypothesis of one of the user's relations. -/
private structure Derivation where
  decl : LocalDecl
  info : InductiveVal
  /-- The rules that it may end in. -/
  rules : Array Name

private def Derivation.isSpecific (one : Derivation) : Bool := one.rules.size < one.info.numCtors

private def Derivation.cases (one : Derivation) : Move :=
  { call := s!"cases {one.decl.userName}", kind := .cases one.decl.userName, marks := [.inverting] }

/-- It holds by one rule that has no premise, so there is nothing to learn from it. -/
private def Derivation.isTrivial (one : Derivation) : MetaM Bool := withoutModifyingMCtx do
  one.rules.anyM fun rule => do
    let left? ← Fact.apply? { source := mkConst rule } (← mkFreshExprMVar one.decl.type).mvarId!
    return left?.any (·.isEmpty)

/-- It says which shapes a variable can have, and another derivation rules out some of them. -/
private def Derivation.isCutDownBy (one : Derivation) (all : Array Derivation) : Bool :=
  let isShape := !one.info.isRec || one.info.numIndices == 1
  isShape && one.rules.size > 1 && one.decl.type.getAppArgs.any fun index =>
    index.isFVar && all.any fun other => other.info.name != one.info.name && other.info.isRec &&
      other.decl.type.getAppArgs.contains index && (other.isSpecific || !one.info.isRec)

private def derivations : MetaM (Array Derivation) := do
  let env ← getEnv
  let own := (← inductiveFacts).filter fun (_, info) =>
    isUsersOwn env info.name && info.numIndices > 0
  own.mapM fun (decl, info) => return { decl, info, rules := ← rulesFitting info decl.type }

/-- What the claim stands for, if it is a definition of the user's with no recursion. -/
private def spelled (claim : Expr) : MetaM Expr := do
  let (claim, env) := ((← instantiateMVars claim).cleanupAnnotations, ← getEnv)
  let isPlain := claim.getAppFn.constName?.any fun name => isOpen env name && !isRecursive env name
  if isPlain then whnfD claim else return claim

/-- What an induction on a derivation leaves of the indices that it had to generalise. -/
private def tidying? (decl : LocalDecl) : MetaM (Option Call) := do
  let (name, type) := (decl.userName, (← instantiateMVars decl.type).cleanupAnnotations)
  if let some (_, left, right) := type.eq? then
    let env ← getEnv
    let isOwnValue (side : Expr) := side.getAppFn.constName?.any fun head =>
      env.isConstructor head && isUsersOwn env head
    return if isOwnValue left && isOwnValue right then some s!"cases {name}" else none
  let meaning ← spelled type
  if [``And, ``Exists].any meaning.isAppOf then return ← unpacking? (decl.setType meaning)
  let isSettled := type.isArrow && type.bindingDomain!.eq?.any fun (_, left, right) => left == right
  return if isSettled then some s!"specialize {name} rfl" else none

/-- The variables in the term where the pattern has a value of an enumeration, such as `true`. -/
private partial def flagsAgainst (env : Environment) (term pattern : Expr) : Array Expr :=
  if term.isFVar then (if pattern.constName?.any env.isConstructor then #[term] else #[])
  else if term.getAppFn.constName? != pattern.getAppFn.constName? then #[]
  else (term.getAppArgs.zip pattern.getAppArgs).flatMap fun (a, b) => flagsAgainst env a b

/-- Such a variable that decides which rule of a relation in the target applies. -/
private def decidingFlag? (target : Expr) : MetaM (Option Name) := do
  let env ← getEnv
  let flags ← (← target.getUsedConstants.filterM isOwnPredicate).flatMapM fun relation => do
    let arity := (← getConstInfo relation).type.getNumHeadForalls
    let some claim := target.find? (·.isAppOfArity relation arity) | return #[]
    (← getConstInfoInduct relation).ctors.toArray.flatMapM fun rule =>
      return flagsAgainst env claim (← getConstInfo rule).type.getForallBody
  let flag? ← flags.findM? fun flag => do
    (← inferType flag).constName?.elim (pure false) isEnumType
  flag?.mapM (·.fvarId!.getUserName)

/-- A split that the steps after it will cut down again. -/
private def splitting? (goal : GoalInfo) (all : Array Derivation) : MetaM (Option Move) := do
  let facts ← namedFacts
  let lastIh := (facts.findRev? (·.userName.toString.startsWith "ih")).elim 0 (·.index)
  let several := all.findRev? fun one =>
    one.isSpecific && one.rules.size > 1 && lastIh < one.decl.index
  if let (false, some one) := (goal.marks.contains branched, several) then
    return some { one.cases with marks := [.inverting, branched], traits := ["several"] }
  if let some one := all.find? (·.isCutDownBy all) then
    return some { one.cases with isSure := true }
  if let some flag ← decidingFlag? goal.target then
    return some { call := s!"cases {flag}", kind := .cases flag, isSure := true }
  return (← facts.findM? fun decl => return (← spelled decl.type).isAppOf ``Or).map fun decl =>
    let name := decl.userName
    { call := s!"rcases {name} with {name} | {name}", kind := .cases name, isSure := true }

/-- The one rule that can prove the target. -/
private def concluding? (goal : GoalInfo) : MetaM (Option Move) := do
  let some info ← inductiveOf? (← unwrapped goal.target) | return none
  unless isUsersOwn (← getEnv) info.name && info.numIndices > 0 && info.numCtors > 1 do return none
  let #[rule] ← rulesFitting info goal.target | return none
  return some { call := citing (← shortName rule) (s!"apply {·}"), traits := ["target"] }

def inversion : Rule where
  name := "inversion"
  phase := .safe
  suits goal := goal.isOnRelations
  isForced _ := true
  moves goal := do
    if (← renaming? goal.id).isSome || goal.target.isForall then return #[]
    let (all, isBegun) := (← derivations, goal.inInduction || goal.marks.contains .inverting)
    if let some one := all.find? (·.rules.isEmpty) then return #[one.cases]
    if isBegun then
      if let some call ← (← namedFacts).findSomeM? (tidying? ·) then
        return #[{ call, isSure := true }]
    let settled? ← all.findM? fun one => pure (one.isSpecific && one.rules.size == 1) <&&>
      notM one.isTrivial
    if let some one := settled? then return #[{ one.cases with isSure := isBegun }]
    unless isBegun do return #[]
    return (← splitting? goal all).toArray ++ (← concluding? goal).toArray

end Sidelemma.Rules
