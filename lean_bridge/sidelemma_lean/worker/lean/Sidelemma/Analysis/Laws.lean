import Sidelemma.Analysis.Numeric

/-! Using a theorem of the library at the terms in sight, with tactics for its side conditions. -/
open Lean Elab Meta

namespace Sidelemma.Analysis

structure ProvedClaim where
  /-- A term that needs no expected type. -/
  proof : String
  claim : Expr
  deriving Inhabited

def enclosed (text : String) : String := if text.contains ' ' then s!"({text})" else text

def textOf (term : Expr) : TermElabM String := do
  if term.isFVar then showTerm term else (← faithfulText? term).getDM (showTerm term)

/-- The proof that the tactic gives. It has the effort that a small claim needs. -/
def proofBy? (tactic : String) (claim : Expr) : TermElabM (Option Expr) :=
  Except.toOption <$> limited { ms := 1000, heartbeats := 6000 } do
    let goal ← mkFreshExprSyntheticOpaqueMVar claim
    guard (← runTactic {} goal.mvarId! tactic).isEmpty
    instantiateMVars goal

/-- The special terms in these, each after those inside it. -/
def specialsIn (terms : Array Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef #[]
  for term in terms do
    term.forEachWhere isSpecial fun part => do
      unless part.hasLooseBVars do found.modify (·.push part)
  return (← found.get).toList.eraseDups.toArray.insertionSort (·.approxDepth < ·.approxDepth)

structure Knowledge where
  facts : Array ProvedClaim := #[]
  /-- The side conditions that were tried, each with its proof if one was found. -/
  conditions : List (Expr × Option String) := []

abbrev FactM := StateRefT Knowledge TermElabM

private def findCondition? (claim : Expr) (mayMultiply : Bool) : FactM (Option String) := do
  if holds? claim == some false then return none
  if let some known ← withReducible (findLocalDeclWithType? claim) then
    if ← isAccessible (← known.getDecl) then return toString (← known.getUserName)
  let inside ← specialsIn #[claim]
  let hints := (← get).facts.filter fun fact =>
    (constraint? fact.claim).any (·.isOrder) && inside.any (·.occurs fact.claim)
  let listed := s!" [{", ".intercalate (hints.map (·.proof)).toList}]"
  let isSign := (constraint? claim).any fun one => [one.left, one.right].any (·.nat? == some 0)
  let isOrder := (constraint? claim).any (·.isOrder)
  let tactics := [("norm_num", !claim.hasFVar), ("positivity", isSign), ("linarith", isOrder),
    (s!"linarith{listed}", isOrder && !hints.isEmpty),
    ("intro h; linarith", !isOrder && claim.hasFVar),
    ("nlinarith", isOrder && mayMultiply && hasProduct claim)]
  let found? ← tactics.findM? fun (tactic, suits) =>
    pure suits <&&> Option.isSome <$> proofBy? tactic claim
  return found?.map (s!"by {·.1}")

/-- A proof of a side condition, as a term for a place where that claim is expected. -/
def condition? (claim : Expr) (mayMultiply := false) : FactM (Option String) := do
  if let some known := (← get).conditions.lookup claim then return known
  let found? ← findCondition? claim mayMultiply
  modify fun state => { state with conditions := (claim, found?) :: state.conditions }
  return found?

/-- A theorem with unknowns for its variables. -/
structure Opened where
  name : Name
  binders : Array (Expr × BinderInfo)
  conclusion : Expr

/-- None if the imports lack the theorem. -/
def opened? (name : Name) : MetaM (Option Opened) := do
  unless (← getEnv).contains name do return none
  let (binders, kinds, conclusion) ←
    forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels name))
  return some { name, binders := binders.zip kinds, conclusion }

/--
The theorem's explicit arguments as text, once unification has determined its variables. `given`
has the proofs of some hypotheses. With `isStated`, the others say what they prove.
-/
def Opened.arguments? (law : Opened) (given : List (Expr × String) := []) (isStated := false)
    (mayMultiply := false) : FactM (Option (Array String)) := OptionT.run do
  for (binder, kind) in law.binders do
    if kind.isInstImplicit && (← instantiateMVars binder).isMVar then
      let .some found ← trySynthInstance (← inferType binder) | failure
      guard (← isDefEq binder found)
  guard !(← instantiateMVars law.conclusion).hasExprMVar
  (law.binders.filter (·.2.isExplicit)).mapM fun (binder, _) => do
    if let some proof := given.lookup binder then return enclosed proof
    let type ← instantiateMVars (← inferType binder)
    unless ← isProp type do return enclosed (← textOf (← instantiateMVars binder))
    guard !type.hasExprMVar
    let proof ← OptionT.mk (condition? type mayMultiply)
    if isStated && proof.startsWith "by " then return s!"(show {← textOf type} {proof})"
    return enclosed proof

def applied (function : String) (arguments : Array String) : String :=
  " ".intercalate (function :: arguments.toList)

end Sidelemma.Analysis
