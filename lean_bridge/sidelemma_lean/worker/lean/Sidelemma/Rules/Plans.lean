import Sidelemma.Rules.Properties

/-!
The blueprint for a program that search could not prove: what each of its helpers does, and each
part of its specification. An induction on the input of such a program is never the plan.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The functions of the target that do not recurse, and leave their work to one that does. -/
private def programsIn (goal : GoalInfo) : MetaM (Array Name) := do
  let env ← getEnv
  (goal.target.getUsedConstants.filter goal.definitions.contains).filterM fun name => do
    if isRecursive env name || (← isTypeFormerType (← getConstInfo name).type) then return false
    let inside ← (← ownDefinitions #[mkConst name]).flatMapM bodyConstants
    return inside.any fun one => isOwnRecursive env one || [``List.foldl, ``forIn].contains one

/-- The step to one goal for each part of the specification, if each can be written plainly. -/
private def apart? (target : Expr) : SearchM (Option Call) := do
  let parts := conjunctsOf (← spelledOut target)
  let isPlain (part : Expr) := do
    let text ← termText part
    readsBackAs part do Elab.Term.elabType (← ofExcept (← parseWith Parser.termParser text))
  unless parts.size > 1 && (← parts.allM (isPlain ·)) do return none
  return some s!"refine ⟨{", ".intercalate (parts.toList.map fun _ => "?_")}⟩"

def programPlan : Rule where
  name := "plan"
  phase := .safe
  suits _ := false
  isForBlueprints := true
  cost := .heavy
  moves goal := do
    let programs ← programsIn goal
    if programs.isEmpty then return #[]
    let terms ← goal.terms.mapM (deltaExpand · programs.contains)
    -- The specification's own functions need no lemmas of this kind.
    let used ← ownDefinitions (programs.map mkConst)
    let helpers := (← vocabularyOf terms).filter fun { name, .. } =>
      !programs.contains name && (used.contains name || !goal.definitions.contains name)
    let found ← propertiesOf (← read).explorer.tester helpers terms (isThorough := true)
    for one in ← best 6 found do discard (lemmaFor? one.statement [] one.name [.property])
    let opened : Call := { head := "simp only", arguments := ← programs.mapM (shortName ·) }
    -- A `match` that carries a proof along cannot be written in a lemma, but its cases can.
    let env ← getEnv
    let byCases ← ((← usesIn goal).filter fun use => programs.contains use.name &&
      (writtenValue? env use.name).any (·.getUsedConstants.any (isMatcherCore env))).mapM fun use =>
        return (s!"fun_cases {← use.text}" : Call)
    let calls := (← apart? goal.target).toList ++ byCases.toList ++ [opened]
    return #[{ call := calls.head!, otherwise := calls.tail, isPlanned := true }]

end Sidelemma.Rules
