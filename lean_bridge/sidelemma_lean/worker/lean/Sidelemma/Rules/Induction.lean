import Sidelemma.Rules.Subjects

/-! Induction on a value, on a derivation, or along the calls of a function. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- If the variables cannot be generalised, the induction is tried without. -/
private def induction (call : Call) (subject : Name := .anonymous) : Move :=
  { call, kind := .induction subject, otherwise := [{ call with generalized := #[] }] }

/--
The term hands `x` on unchanged in every recursion on `major`, and does not relate the two in any
other way.
-/
private partial def keepsFixed (major x term : Expr) : MetaM Bool := do
  unless major.occurs term && x.occurs term do return true
  let (env, name) := (← getEnv, term.getAppFn.constName?.getD .anonymous)
  if let .forallE _ domain body _ := term then return ← [domain, body].allM (keepsFixed major x)
  if name.isAnonymous || isMatcherCore env name then return false
  if [``ite, ``And, ``Or, ``Iff].contains name then
    return ← term.getAppArgs.allM (keepsFixed major x)
  let isRecursion := isRecursive env name
  if ← pure (!isRecursion && isOpen env name) <&&> isUnfoldable name then
    return ← keepsFixed major x (← zetaReduce (← deltaExpand term (· == name))).headBeta
  let changing ← if isRecursion then changingPositions name else pure #[]
  term.getAppArgs.zipIdx.allM fun (argument, place) =>
    if major.occurs argument then keepsFixed major x argument
    else pure (!x.occurs argument || isRecursion && !changing.contains place)

/-- The variables to generalise. Each needless one makes the induction hypothesis harder to use. -/
private def varyingWith (goal : GoalInfo) (major : Expr) : MetaM (Array Name) := do
  (← othersThan goal #[major]).filterM fun name => do
    let x := (← getLocalDeclFromUserName name).toExpr
    notM <| goal.terms.allM fun term =>
      pure (major.occurs term || !x.occurs term) <&&> keepsFixed major x term

def structuralInduction : Rule where
  name := "induction"
  phase := .safe
  opensIdioms := true
  moves goal := do
    (← subjectsOf goal).zipIdx.filterMapM fun ({ decl, info, blocks, isBystander }, rank) => do
      unless info.isRec && !info.isNested && info.all.length == 1 do return none
      let call : Call := {
        head := s!"induction {decl.userName}", generalized := ← varyingWith goal decl.toExpr
        hasAlternatives := ← takesAlternatives info }
      return some { induction call decl.userName with
        rank, traits := flags [("blocks", blocks), ("bystander", isBystander)] }

/-- For a number that a definition halves, or that a predicate's rule steps by more than one. -/
def strongInduction : Rule where
  name := "strong_induction"
  phase := .safe
  suits goal := !goal.inInduction && goal.mentions [``HDiv.hDiv, ``HMod.hMod]
  cost := .slow
  moves goal := do
    unless ← isAboutOwn goal do return #[]
    let numbers := (← subjectsOf goal).filter (·.info.name == ``Nat)
    (← best 4 numbers).zipIdx.flatMapM fun ({ decl, .. }, rank) => do
      let call : Call := {
        head := s!"induction {decl.userName} using Nat.strongRecOn"
        generalized := ← othersThan goal #[decl.toExpr] }
      let lines := #[s!"{call.text} with | _ {decl.userName} ih => ?_"]
      let head := s!"rcases {decl.userName} with _ | _ | {decl.userName} <;> grind"
      let finish := { ← grindOn goal with head }
      return #[{ call := after lines finish, phase := some .closer, rank },
        { induction call decl.userName with rank }]

/--
The member of a mutual block of definitions that recurses on `type`, at the parameters of `call`.
-/
private def siblingCall? (call subject other : Expr) : MetaM (Option Expr) := do
  let some (.defnInfo info) := call.getAppFn.constName?.bind (← getEnv).find? | return none
  info.all.findSomeM? fun name => do
    let sibling := mkAppN (.const name call.getAppFn.constLevels!)
      (call.getAppArgs.map fun a => if a == subject then other else a)
    return if ← isTypeCorrect sibling then some sibling else none

/--
Induction on a nested or mutual type. The claim for each other type is this one, of the sibling
functions.
-/
private def mutualInduction? (goal : GoalInfo) (decl : LocalDecl) (info : InductiveVal) :
    MetaM (Option Call) := do
  let type ← whnfR decl.type
  let recursor ← getConstInfoRec (mkRecName info.name)
  let target := goal.target
  let calls := (← subterms target).filter (·.getAppArgs.contains decl.toExpr)
  let levels :=
    (if recursor.levelParams.length > info.levelParams.length then [Level.zero] else []) ++
      type.getAppFn.constLevels!
  let recursorType ← inferType (mkAppN (.const recursor.name levels) type.getAppArgs)
  forallBoundedTelescope recursorType recursor.numMotives fun motives _ => do
    let mut given := ""
    for motive in motives do
      let domain := (← inferType motive).bindingDomain!
      if domain == type then continue
      let names ← freshNames #[(domain, .anonymous)]
      let some claim ← withLocalDeclD names[0]! domain fun other => do
          let siblings ← calls.mapM (siblingCall? · decl.toExpr other)
          let claim := target.replace fun part => (calls.idxOf? part).bind (siblings[·]!)
          if decl.toExpr.occurs claim then return none
          some <$> mkLambdaFVars #[other] claim
        | return none
      given := given ++ s!" ({← motive.fvarId!.getUserName} := {← termText claim})"
    return some { head := s!"induction {decl.userName} using {← shortName recursor.name}{given}" }

def mutualInduction : Rule where
  name := "mutual_induction"
  phase := .risky
  cost := .slow
  moves goal := do
    (← subjectsOf goal).filterMapM fun { decl, info, .. } => do
      unless info.isNested || info.all.length > 1 do return none
      return (← mutualInduction? goal decl info).map (induction ·)

private def inductionOn (goal : GoalInfo) (decl : LocalDecl) (info : InductiveVal) :
    MetaM Call := do
  let indices := (← unwrapped decl.type).getAppArgs.extract info.numParams
  let loose := indices.filter (!·.isFVar)
  let names ← freshNames (← loose.flatMapM fun index =>
    return #[(← inferType index, .anonymous), (decl.type, `heq)])
  let lines ← loose.mapIdxM fun i index => do
    -- A notation may bind less tightly than the `=` after it.
    let text ← termText index
    let shown := if (← parseWith (Parser.termParser 51) text).toBool then text else s!"({text})"
    return s!"generalize {names[2 * i + 1]!} : {shown} = {names[2 * i]!} at {decl.userName}\n"
  let parameters := (← unwrapped decl.type).getAppArgs.take info.numParams
  -- The variables of an index such as `Δ ++ Γ` may differ in a premise; those of a term do not.
  let inCalls ← loose.filterM fun index => return (← constructorApp'? index).isNone
  return {
    head := s!"{String.join lines.toList}induction {decl.userName}",
    generalized := ← othersThan goal (parameters ++ indices.filter (!inCalls.contains ·)) }

def ruleInduction : Rule where
  name := "rule_induction"
  phase := .safe
  opensIdioms := true
  moves goal := do
    ((← inductiveFacts).filter (·.2.isRec)).mapIdxM fun rank (decl, info) => do
      let call ← inductionOn goal decl info
      let isSpecific := (← rulesFitting info decl.type).size < info.numCtors
      return { induction call decl.userName with
        rank, marks := if isUsersOwn (← getEnv) info.name then [.inverting] else []
        traits := flags [("own", isUsersOwn (← getEnv) info.name), ("specific", isSpecific),
          ("on_variables", !call.head.startsWith "generalize")] }

/--
It has one equation for each constructor of one argument, so `induction` gives the same cases.
-/
private def Use.isStructural (use : Use) : MetaM Bool := do
  let #[subject] := use.matched | return false
  let equations := (← getEqnsFor? use.name).getD #[]
  return !use.isEndless && (← inductiveOf? (← inferType subject)).any (·.numCtors == equations.size)

def functionalInduction : Rule where
  name := "fun_induction"
  isForBlueprints := true
  phase := .safe
  opensIdioms := true
  cost := .heavy
  moves goal := do
    let uses := (← usesIn goal).filter fun use =>
      use.isRecursive && !use.subjects.isEmpty && (use.isOnVariables || use.isEndless)
    let uses ← uses.filterM fun use => pure use.isOwn <||> notM use.isStructural
    uses.mapIdxM fun rank use => do
      let call := { ← use.induction with generalized := ← othersThan goal use.call.getAppArgs }
      let isStructural ← use.isStructural
      return { induction call with
        rank, traits := flags [("structural", isStructural), ("own", use.isOwn)]
        phase := if use.isOnVariables then none else some .risky }

end Sidelemma.Rules
