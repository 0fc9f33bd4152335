import Sidelemma.Discover.Loops.Loop
import Sidelemma.Rules.Kit

/-! What to do induction or cases on: the terms that keep a call from being computed. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- A library may define a function by a loop, and give its recursion as a lemma `f_cons`. -/
private def awaitedPositions (name : Name) : MetaM (Array Nat) := do
  let matched ← matchedPositions name
  let (true, some law) := (matched.isEmpty, (← getEnv).find? (name.appendAfter "_cons"))
    | return matched
  let some (_, left, _) := law.type.getForallBody.eq? | return #[]
  return (left.getAppArgs.findIdx? (left.isAppOf name && ·.isAppOf ``List.cons)).toArray

/-- What keeps the calls in `terms` from being computed, most telling first; the target is first. -/
def blockers (terms : Array Expr) : MetaM (Array Expr) := do
  let mut scores : Array (Expr × Nat) := #[]
  for term in terms, place in [0:terms.size] do
    for call in ← subterms term do
      let .const name _ := call.getAppFn | continue
      let blocking ← match ← matchMatcherApp? call with
        | some matcher => inspected matcher
        | none => pure ((← awaitedPositions name).filterMap (call.getAppArgs[·]?))
      for argument in blocking, rank in [0:blocking.size] do
        let (found, worth) ← match ← constructorApp'? argument with
          | some (ctor, fields) =>
            pure (← (fields.extract ctor.numParams).filterM fun field => do
              isDefEq (← inferType field) (← inferType argument), 1)
          | none => pure (#[argument], if rank == 0 then 6 else 4)
        for blocker in found do
          let worth := if place == 0 then 2 * worth else worth
          scores := match scores.findIdx? (·.1 == blocker) with
            | some i => scores.modify i fun (e, n) => (e, n + worth)
            | none => scores.push (blocker, worth)
  return (scores.insertionSort (·.2 > ·.2)).map (·.1)

/--
The variables that alone keep some call from being computed: its other patterns already match. A
natural number less a numeral is such a call.
-/
def lastBlockers (terms : Array Expr) : MetaM (Array Expr) := do
  (← allSubterms terms).flatMapM fun call => do
    let .const name _ := call.getAppFn | return #[]
    if let some (left, right) := naturalOperands? ``HSub.hSub call then
      return ← if right.nat?.isSome then variablesOf #[left] else pure #[]
    let matched := (← matchedPositions name).filterMap (call.getAppArgs[·]?)
    let waiting ← matched.filterM fun argument => return (← constructorApp'? argument).isNone
    if waiting.isEmpty then
      return matched.flatMap fun argument => argument.getAppArgs.filter (·.isFVar) |>.reverse.take 1
    return if waiting.size < matched.size then waiting.filter (·.isFVar) else #[]

/-- It is an index of a relation, or an argument that a recursion changes, as a state is. -/
private def isPassedOn (goal : GoalInfo) (function : Expr) : MetaM Bool := do
  let env ← getEnv
  let calls ← IO.mkRef (← goal.terms.mapM unwrapped)
  for term in goal.terms do
    term.forEachWhere (·.getAppArgs.any function.occurs) fun call => calls.modify (·.push call)
  (← calls.get).anyM fun call => do
    let name := call.getAppFn.constName?.getD .anonymous
    unless isUsersOwn env name do return false
    let places ← match env.find? name with
      | some (.inductInfo info) => pure (Array.range' info.numParams info.numIndices)
      | _ => if isRecursive env name then changingPositions name else pure #[]
    return places.any (call.getAppArgs[·]?.any function.occurs)

/-- The variables that could differ in an induction hypothesis about `majors`. -/
def othersThan (goal : GoalInfo) (majors : Array Expr) : MetaM (Array Name) := do
  let fixed ← variablesOf majors
  let used ← variablesOf goal.terms
  let functions ← (← hypotheses).filterM fun decl =>
    (do return (← whnfD decl.type).isForall) <&&> notM (isProp decl.type)
  let states := (← functions.filterM (isPassedOn goal ·.toExpr)).map (·.type)
  let others ← (← hypotheses).filterM fun decl => do
    if fixed.contains decl.toExpr || !used.contains decl.toExpr || decl.isLet then return false
    -- Lean itself generalises what depends on the subject.
    if majors.any fun major => major.isFVar && major.occurs decl.type then
      return false
    isAccessible decl <&&> (pure (states.contains decl.type) <||> isDataType decl.type)
  return others.map (·.userName)

/-- `with | cons x xs ih` names the explicit fields only, and no field may be solved for. -/
def takesAlternatives (info : InductiveVal) : MetaM Bool :=
  pure (info.numIndices == 0 && info.numCtors > 1) <&&> info.ctors.allM fun ctor => do
    forallTelescope (← getConstInfo ctor).type fun binders _ =>
      (binders.extract info.numParams).allM fun field =>
        return (← field.fvarId!.getBinderInfo).isExplicit

/-- A variable of an inductive type. -/
structure Subject where
  decl : LocalDecl
  info : InductiveVal
  /-- Some call waits for it. -/
  blocks : Bool
  /-- No call waits for it, but one does for another variable, or it is in a polynomial only. -/
  isBystander : Bool

/-- Their constructors only wrap a representation, which no definition looks at. -/
private def primitives : List Name :=
  [``Int, ``Char, ``String, ``BitVec, ``UInt8, ``UInt16, ``UInt32, ``UInt64, `Rat]

/-- It is in an exponent, or in the argument of an unknown function. -/
private def isIndex (terms : Array Expr) (x : Expr) : Bool :=
  terms.any fun term => Option.isSome <| term.find? fun part =>
    (part.isAppOfArity ``HPow.hPow 6 || part.isApp && part.getAppFn.isFVar) && x.occurs part.appArg!

/-- The most promising first. -/
def subjectsOf (goal : GoalInfo) : MetaM (Array Subject) := do
  let (present, blocking) := (← variablesOf goal.terms, ← blockers goal.terms)
  let data ← (← hypotheses).filterM fun decl =>
    pure (!decl.isLet && present.contains decl.toExpr) <&&> isDataType decl.type <&&>
      isAccessible decl
  (data.insertionSort (blocking.idxOf ·.toExpr < blocking.idxOf ·.toExpr)).filterMapM fun decl => do
    let blocks := blocking.contains decl.toExpr
    let isBystander := !blocks &&
      (!blocking.isEmpty || goal.isCalculation && !isIndex goal.terms decl.toExpr)
    let env ← getEnv
    let isWrapper (info : InductiveVal) := primitives.contains info.name ||
      !blocks && info.numCtors == 1 && !info.isRec && isBehindInterface env info.name
    return ((← inductiveOf? decl.type).filter (!isWrapper ·)).map
      ({ decl, info := ·, blocks, isBystander })

/-- The hypotheses of an inductive predicate, less those that other rules take apart. -/
def inductiveFacts : MetaM (Array (LocalDecl × InductiveVal)) := do
  (← namedFacts).filterMapM fun decl =>
    return ((← inductiveOf? (← unwrapped decl.type)).filter fun info =>
      ![``Eq, ``HEq, ``Iff, ``Or, ``Nat.le, ``True].contains info.name).map (decl, ·)

/-- No two constructors clash in them. -/
private partial def mayBeEqual (term pattern : Expr) : MetaM Bool := do
  let some (expected, patterns) ← constructorApp'? pattern | return true
  let isOwn := term.getAppFn.constName?.any (isUsersOwn (← getEnv))
  let some (actual, fields) ← constructorApp'? (← if isOwn then whnfD term else pure term)
    | return true
  pure (actual.name == expected.name) <&&> (fields.zip patterns).allM fun (a, b) => mayBeEqual a b

/-- The constructors that a proof of the claim may end in, as far as its indices tell. -/
def rulesFitting (info : InductiveVal) (claim : Expr) : MetaM (Array Name) := do
  let indices := (← unwrapped claim).getAppArgs
  info.ctors.toArray.filterM fun ctor => do
    forallTelescope (← getConstInfo ctor).type fun _ conclusion =>
      (indices.zip conclusion.getAppArgs).allM fun (index, pattern) => mayBeEqual index pattern

/-- A call of a definition, with all its arguments. -/
structure Use where
  call : Expr
  name : Name
  isOwn : Bool
  isBehindInterface : Bool
  isRecursive : Bool
  /-- The user's own, and `simp` would unfold it for ever. -/
  isEndless : Bool
  /-- The arguments that it takes apart. -/
  matched : Array Expr
  /-- Those, or else all its data. -/
  subjects : Array Expr

def Use.isOnVariables (use : Use) : Bool :=
  use.subjects.all (·.isFVar) && use.subjects.toList.eraseDups.length == use.subjects.size

def Use.text (use : Use) : MetaM String :=
  withOptions (pp.fieldNotation.set · false) (termText use.call)

def Use.induction (use : Use) : MetaM Call :=
  return {
    head := s!"fun_induction {← use.text}", lighter := s!"fun_induction {← shortName use.name}" }

/-- A library's notation and its abbreviations of propositions are left to its `simp` lemmas. -/
def usesIn (goal : GoalInfo) : MetaM (Array Use) := do
  (← partsOf goal).filterMapM fun call => do
    let .const name _ := call.getAppFn | return none
    unless ← isUnfoldable name do return none
    let isOwn := isOpen (← getEnv) name
    if (← inferType call).isForall then return none
    if !isOwn && (name.isAtomic || (← isReducible name) && (← isProp call)) then return none
    let matched := (← matchedPositions name).filterMap (call.getAppArgs[·]?)
    let subjects ←
      if matched.isEmpty then call.getAppArgs.filterM fun a => do isDataType (← inferType a)
      else pure matched
    return some {
      call, name, isOwn, matched, subjects, isRecursive := ← isRecursiveDefinition name
      isBehindInterface := isBehindInterface (← getEnv) name
      isEndless := ← pure isOwn <&&> unfoldsEndlessly name }

end Sidelemma.Rules
