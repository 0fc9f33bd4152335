import Sidelemma.Search.State

/-! What the prices are told of a goal, of a move, and of the goals that a move has left. -/
open Lean

namespace Sidelemma.Search

private def shapeOf (target : Expr) : String :=
  if target.isForall then "target_forall" else
  match target.getAppFn.constName? with
  | some ``Eq => "target_eq"
  | some ``Iff => "target_iff"
  | some ``And => "target_and"
  | some ``Or => "target_or"
  | some ``Exists => "target_exists"
  | some ``False => "target_false"
  | some ``Not | some ``Ne => "target_not"
  | some ``LE.le | some ``LT.lt | some ``GE.ge | some ``GT.gt => "target_order"
  | _ => "target_predicate"

private def Goal.facts (goal : Goal) : List Expr := goal.lctx.foldr (·.type :: ·) []

private def originOf? (id : Nat) : SearchM (Option Node) := do (← node id).origin.mapM node

def goalFeatures (goal : GoalInfo) : SearchM (List Feature) := do
  let { size, depth, cameBy, goal := own, .. } ← node goal.node
  let origin? ← originOf? goal.node
  let env ← getEnv
  -- With Mathlib's tactics at hand, the search of a library is seldom the way to such a goal.
  let isOnNumbers := env.contains `Monoid && !goal.constants.any (isUsersOwn env) &&
    goal.mentions [``Nat, ``Int, `Rat, `Real, `Complex] && goal.mentions [``OfNat.ofNat]
  let scaled := [⟨"size", ((size.whole + 1).toFloat / 100).log / 2⟩, counted "depth" depth]
  return (shapeOf goal.target : Feature) :: scaled ++ goal.marks.map ({ name := ·.name }) ++ flags [
    ("root", goal.isRoot), ("main", goal.isMain), ("opening", goal.isMain && goal.isOpening),
    ("in_induction", goal.inInduction), ("in_two_inductions", goal.inductions > 1),
    ("in_lemma", !goal.within.isEmpty), ("simplified", goal.isSimplified),
    ("real", goal.mentions [`Real, `Complex]), ("numbers", isOnNumbers),
    ("calculation", goal.isCalculation), ("definitions", !goal.definitions.isEmpty),
    ("interface", goal.hasInterface), ("lemmas_above", goal.hasLemmasAbove),
    ("has_derivation", goal.hasDerivation), ("wants_derivation", goal.wantsDerivation),
    (s!"after {cameBy}", !cameBy.isEmpty), ("described_helper", goal.hasDescribedHelper),
    ("own_imports", goal.hasOwnImports), ("no_premises", !goal.hasPremises),
    ("same_target", origin?.any (·.goal.type == own.type)),
    ("same_facts", origin?.any (·.goal.facts == own.facts))]

/-- How a rule, or one tactic, has done on the other goals of this search. -/
private def faredFeatures (subject key : String) : SearchM (List Feature) := do
  let some fared := (← get).fared[key]? | return []
  return [(" closed", fared.closed), (" failed", fared.failed),
      (" ran out", fared.ranOut)].filterMap
    fun (ending, count) =>
      if count == 0 then none else some ⟨subject ++ ending, (counted "" count).value / 2⟩

/-- The same tactic takes ten times as long in one development as in another. -/
private def paceFeatures (name key : String) : SearchM (List Feature) :=
  return (← get).paces[key]?.toList.flatMap fun { count, spent } =>
    [(s!"{name} known" : Feature), ⟨name, ((spent + 1).toFloat / count.toFloat / 8).log⟩]

/-- Tactics of one style tend to fail together on a goal, whatever lemmas they are given. -/
private def triedFeatures (id : Nat) (subject : String) (styles : List Style) :
    SearchM (List Feature) := do
  let tried := (← node id).styles
  return (styles.filter tried.contains).map fun style =>
    counted s!"{subject} after {style.name}" (tried.count style)

/-- What the search has learnt that bears on asking the rule about this goal. -/
def askHistory (id : Nat) (rule : String) : SearchM (List Feature) := do
  let before? := (← originOf? id).bind (·.asked[rule]?)
  return (← faredFeatures "rule" rule) ++ (← paceFeatures "pace" rule) ++
    (← triedFeatures id "ask" [.plain, .saturating]) ++
    flags [("had_moves_before", before? == some true), ("no_moves_before", before? == some false)]

def moveHistory (id : Nat) (move : Try) : SearchM (List Feature) := do
  let style := move.call.style
  -- A move that could be made a step earlier mostly gives the same goals in another order.
  let before? := ((← originOf? id).bind (·.tried[move.text]?)).map (·.2.line.isSome)
  return (← faredFeatures "rule" move.rule) ++ (← faredFeatures "tactic" move.text) ++
    (← paceFeatures s!"pace {style.name}" style.name) ++
    (← triedFeatures id style.name [style, .saturating].eraseDups) ++
    flags [("worked_before", before? == some true), ("failed_before", before? == some false)]

def moveFeatures (move : Try) : List Feature :=
  let arguments := move.call.arguments.size + move.call.facts.size
  [counted "rank" move.rank, ⟨"arguments", (counted "" arguments).value / 2⟩] ++ move.traits ++
    flags [("closer", move.inPhase == .closer), ("risky", move.inPhase == .risky),
      ("normalises", move.inPhase == .normalise), ("induction", move.kind.isInduction),
      ("cases", move.kind matches .cases _), ("planned", move.isPlanned),
      ("spells_out", move.spellsOut),
      ("rewriting", move.call.style == .rewriting), ("saturating", move.call.style == .saturating)]

/-- These change as the line is worked on. -/
def lineFeatures (id : Nat) (line : Expansion) : SearchM (List Feature) := do
  let nodes := (← get).nodes
  let children := line.children.map (nodes[·.2]!)
  let growth (name : String) (part : Size → Nat) : Feature :=
    let largest := children.foldl (fun most child => max most (part child.size)) 0
    let ratio := (largest + 5).toFloat / (part nodes[id]!.size + 5).toFloat
    ⟨name, if children.isEmpty then 0 else max (-1) (min 1 ratio.log)⟩
  let (parent, env) := (nodes[id]!, ← getEnv)
  let new := (children.flatMap (·.symbols)).toList.eraseDups.filter (!parent.symbols.contains ·)
  let lost := parent.symbols.filter fun name => children.all (!·.symbols.contains name)
  let (own, others) := new.partition (isUsersOwn env)
  let pending := children.filter (·.winner.isNone)
  return [counted "new_own_symbols" own.length, counted "new_symbols" others.length,
    counted "lost_own_symbols" (lost.countP (isUsersOwn env)),
    counted "lost_symbols" (lost.countP (!isUsersOwn env ·)),
    counted "goals" children.size, counted "lemmas" line.assumes.size,
    growth "target_growth" (·.target), growth "goal_growth" (·.whole),
    ⟨"share_solved", line.solved.toFloat / line.needs.size.toFloat⟩] ++
    line.seconders.map (fun rule => (s!"seconded by {rule}" : Feature)) ++
    flags [("only_lemmas", children.all (·.winner.isSome)), ("leads_to_plan", line.leadsToPlan),
      ("undone", line.isUndone), ("keeps_target", pending.any (·.goal.type == parent.goal.type)),
      ("keeps_facts", pending.all (·.goal.facts == parent.goal.facts)),
      ("leaves_false", pending.any (·.goal.type.isFalse) && !parent.goal.type.isFalse)]

end Sidelemma.Search
