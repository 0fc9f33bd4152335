import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Logic

/-!
Arguments with ε, through whatever definitions of a limit the user has. Each hypothesis of the form
`∀ ε > 0, ∃ …` is used at a share of the error that the goal allows. The goal's `N` is the greatest
of those that they give, and its `δ` the least. `Estimates` goes on from there.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The hypotheses have been used, and the goal's witness is chosen. -/
def _root_.Sidelemma.Search.Mark.chosen : Mark := { name := "chosen" }

private def isZero (term : Expr) : Bool := term.nat? == some 0

/-- For `∀ ε > 0, ∃ w, p w`, perhaps behind definitions: `p`, with loose variables. -/
def promise? (claim : Expr) : MetaM (Option Expr) := do
  let .forallE _ type (.forallE _ positive body _) _ ← whnfD claim | return none
  unless !isWholeNumberType type && (constraint? positive).any fun { relation, left, right, .. } =>
    relation == .lt && isZero left && right.isBVar do return none
  return (body.app2? ``Exists).map (·.2)

/-- A hypothesis that gives a witness for any error. -/
private structure Supplier where
  name : Name
  promise : Expr

private def suppliers : MetaM (Array Supplier) := do
  (← namedFacts).filterMapM fun decl => return (← promise? decl.type).map (⟨decl.userName, ·⟩)

/-- The witness comes with its sign, as in `∃ δ > 0, …`. -/
private def isRadius (predicate : Expr) : Bool :=
  predicate.isLambda && !isWholeNumberType predicate.bindingDomain! &&
    predicate.bindingBody!.isAppOf ``And

/-- The function whose values the claim estimates. -/
private def subject? (claim : Expr) : Option Expr :=
  let isCall (part : Expr) := part.isApp && part.getAppFn.isFVar && part.hasLooseBVars
  (claim.find? isCall).map (·.getAppFn)

/-- How many errors add up in the term, and how many times the distance of its variable. -/
private partial def weights (term : Expr) : Nat × Nat :=
  let sum (a b : Expr) := ((weights a).1 + (weights b).1, (weights a).2 + (weights b).2)
  let scaled (factor a : Expr) :=
    let size := (factor.int?.map Int.natAbs).getD 1
    (size * (weights a).1, size * (weights a).2)
  if !term.hasLooseBVars then (0, 0) else
  match term.headBeta.getAppFnArgs with
  | (``HAdd.hAdd, #[_, _, _, _, a, b]) | (``HSub.hSub, #[_, _, _, _, a, b]) => sum a b
  | (``HAdd.hAdd, #[_, _, _, _, f, g, x]) | (``HSub.hSub, #[_, _, _, _, f, g, x]) =>
    sum (f.app x) (g.app x)
  | (``HMul.hMul, #[_, _, _, _, a, b]) => if a.hasLooseBVars then scaled b a else scaled a b
  | (``HDiv.hDiv, #[_, _, _, _, a, _]) | (``Neg.neg, #[_, _, a]) => weights a
  | (`abs, #[_, _, _, a]) => weights a
  | (``LT.lt, #[_, _, a, b]) | (``LE.le, #[_, _, a, b]) => sum a b
  | (_, arguments) =>
    -- An operator such as a sum is taken to be linear in its function.
    if let some function := arguments.find? (·.isLambda) then weights function.bindingBody!
    else if term.headBeta.isBVar then (0, 1) else (1, 0)

/-- What the claim finally says, after its quantifiers and the sign of its witness. -/
private partial def estimateIn : Expr → Expr
  | .forallE _ _ body _ | .lam _ _ body _ | .mdata _ body => estimateIn body
  | claim => match claim.and? <|> claim.app2? ``Exists with
    | some (_, rest) => estimateIn rest
    | none => claim

/-- The quantities that the hypotheses make positive, the latest first. -/
private def gaps : MetaM (Array String) := do
  (← namedFacts).reverse.filterMapM fun decl => do
    let some { relation, type, left, right } := constraint? (← instantiateMVars decl.type)
      | return none
    if isWholeNumberType type then return none
    let difference := s!"{← argument right} - {← argument left}"
    match relation with
    | .lt => if isZero left then some <$> termText right else return difference
    | .ne => return s!"|{difference}|"
    | _ => return none

private def enclosed (text : String) : String :=
  if text.contains ' ' && !(text.startsWith "|" && text.endsWith "|") then s!"({text})" else text

private def nested? (operator : String) : List String → Option String
  | [] => none
  | first :: rest =>
    (nested? operator rest).elim first (s!"{operator} {enclosed first} {enclosed ·}")

/-- A name that the context does not have. Where there are several, they are numbered. -/
private def nameFor (stem : String) (place count : Nat) : MetaM String := do
  let stem := if count > 1 then stem ++ (place + 1).toSubscriptString else stem
  let isTaken (name : String) := return (← getLCtx).usesUserName (.mkSimple name)
  let names := (List.range 9).map fun primes => stem.pushn '\'' primes
  return (← names.findM? fun name => notM (isTaken name <||> isTaken s!"h{name}")).getD stem

/-- Each supplier at `error`; but an inner function at the radius of the one around it. -/
private def supplied (target : Expr) (error : String) :
    MetaM (Array String × List String × List String) := do
  let outer? (inner : Expr) := (target.find? fun part =>
    part.isApp && part.getAppFn.isFVar && inner.occurs part.appArg!).map (·.getAppFn)
  let (near, late) := (← suppliers).partition (isRadius ·.promise)
  let (inner, outer) := near.partition fun one => ((subject? one.promise).bind outer?).isSome
  let near := outer ++ inner
  let mut (lines, radii, indices) := (#[], (#[] : Array (Option Expr × String)), #[])
  for { name, promise } in near ++ late, place in [0:near.size + late.size] do
    let around? := ((subject? promise).bind outer?).bind fun (outer : Expr) =>
      radii.find? (·.1 == some outer)
    let given := around?.elim error fun (_, radius) => s!"{radius} {radius}_pos"
    radii := radii.filter (some · != around?)
    if place < near.size then
      let radius ← nameFor "δ" place near.size
      lines := lines.push s!"obtain ⟨{radius}, {radius}_pos, h{radius}⟩ := {name} {given}"
      radii := radii.push (subject? promise, radius)
    else
      let index ← nameFor "N" (place - near.size) late.size
      lines := lines.push s!"obtain ⟨{index}, h{index}⟩ := {name} {given}"
      indices := indices.push index
  return (lines, (radii.map (·.2)).toList, indices.toList)

/-- The step that uses every supplier at this share of the gap, and gives the target its witness. -/
private def choosing (goal : GoalInfo) (gap : String) (parts : Nat) : SearchM (Option Call) := do
  let target ← Core.betaReduce goal.target
  let error := if parts ≤ 1 then gap else s!"{enclosed gap} / {parts}"
  let signs := (← namedFacts).filter fun decl => (constraint? decl.type).any (isZero ·.left)
  let proofs :=
    signs.map (toString ·.userName) ++ #["(by positivity)", "(by linarith)", "(by grind)"]
  -- A numeral has the type of the errors only where one is expected.
  let using_ (proof : String) : MetaM String := do
    let some first := (← suppliers)[0]? | return s!"have : 0 < {error} := {proof}"
    return s!"have := {first.name} {enclosed error} {proof}"
  let some positive ← proofs.findM? fun proof => do runs goal (← using_ proof) .moderate
    | return none
  let (lines, radii, indices) ← supplied target s!"{enclosed error} {positive}"
  let witness? := (target.app2? ``Exists).map fun (_, predicate) =>
    if isRadius predicate then
      let own := if (weights (estimateIn target)).2 > 0 then [error] else []
      s!"refine ⟨{(nested? "min" (radii ++ own)).getD "1"}, by positivity, ?_⟩"
    else s!"refine ⟨{(nested? "max" indices).getD "0"}, ?_⟩"
  let lines := lines ++ witness?.toArray
  return lines.back?.map fun last => after lines.pop last

/-- A step towards a goal whose hypotheses and target have no definition of a limit around them. -/
private def unwrapping? (goal : GoalInfo) : MetaM (Option Call) := do
  let isWrapped (claim : Expr) := claim.getAppFn.constName?.any goal.definitions.contains
  if isWrapped goal.target then
    let target ← whnfD goal.target
    if let some text ← introduction? (← mkFreshExprMVar target).mvarId! then return text
  for decl in ← namedFacts do
    if isWrapped decl.type then
      if let some call ← unpacking? (decl.setType (← whnfD decl.type)) then return call
  let isComparison := (constraint? goal.target).any fun claim =>
    claim.relation != .ne && !isWholeNumberType claim.type
  if isComparison then return some s!"by_contra! {← newHypothesisName}" else return none

private def isAboutEpsilon (goal : GoalInfo) : MetaM Bool := do
  let isPromise (part : Expr) := match part with
    | .forallE _ type (.forallE _ positive body _) _ => !isWholeNumberType type &&
      body.isAppOf ``Exists && (constraint? positive).any (isZero ·.left)
    | _ => false
  let terms := goal.terms ++ goal.definitions.filterMap (writtenValue? (← getEnv))
  return terms.any fun term => (term.find? isPromise).isSome

def epsilon : Rule where
  name := "epsilon"
  phase := .safe
  needs := [.tactic "positivity", .tactic "linarith", .tactic "by_contra!"]
  suits goal := goal.isMain && !goal.marks.contains .chosen && !goal.isSimplified &&
    (!goal.definitions.isEmpty || goal.mentions [``Exists]) && !goal.target.isForall
  isForced _ := true
  cost := .moderate
  moves goal := do
    unless ← pure (goal.target.isAppOf ``Exists && goal.mentions [`abs]) <||> isAboutEpsilon goal do
      return #[]
    if let some call ← unwrapping? goal then return #[{ call, isPlanned := true }]
    let (errors, distances) := weights (estimateIn goal.target)
    let estimates := (← suppliers).map (estimateIn ·.promise)
    let count := if goal.target.isAppOf ``Exists then errors + distances else estimates.size
    -- Bounds that may be reached do not add up to one that may not.
    let isWeak (claim : Expr) := (constraint? claim).any (·.relation == .le)
    let parts := max 1 count + (estimates.any isWeak && !isWeak (estimateIn goal.target)).toNat
    let choices := ((← best 2 (← gaps)).push "1").flatMap fun gap =>
      #[(gap, parts), (gap, 2 * parts)]
    let calls ← choices.filterMapM fun (gap, parts) => choosing goal gap parts
    return calls.mapIdx fun rank call => { call, rank, marks := [.chosen], isPlanned := true }

end Sidelemma.Rules
