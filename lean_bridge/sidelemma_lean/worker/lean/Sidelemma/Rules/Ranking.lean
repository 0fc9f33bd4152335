import Sidelemma.Rules.Kit

/-! Which known theorems a goal's proof is likely to name. Each list is made once for a goal. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def queryFor (goal : GoalInfo) : SearchM Premises.Query := do
  let name? := (← Elab.Term.getDeclName?).filter fun _ => goal.within.isEmpty
  Premises.Query.of goal.terms (name?.getD .anonymous)

structure Ranking where
  /-- The theorems that the goal's proof may name, the likeliest first. -/
  premises : Array (Name × Premises.Evidence)
  /-- Those of the imports that look most like the goal. -/
  alikeImported : Array (Name × Premises.Evidence)
  deriving TypeName

/-- For a rule that `wantsIndex`. -/
def rankingOf (goal : GoalInfo) : SearchM Ranking := once goal.key do
  let env ← getEnv
  let candidates := (← premiseIndex).candidates env (← queryFor goal)
  let imported := candidates.filter fun (name, evidence) =>
    evidence.likeness > 0.2 && env.isImportedConst name
  return {
    premises := ← best 128 (Premises.likeliest candidates)
    alikeImported := ← best 16 (Premises.mostAlike imported) }

/-- About one in five of these fits the goal as it stands. -/
def ranked (goal : GoalInfo) : SearchM (Array Name) := do
  best 90 ((← rankingOf goal).premises.map (·.1))

/-- The file's own theorems, with what speaks for each. They need no index. -/
def candidatesAbove (goal : GoalInfo) : SearchM (Array (Name × Premises.Evidence)) := do
  return Premises.Index.candidates { file := ← theoremsAbove } (← getEnv) (← queryFor goal)

private structure RankedAbove where
  names : Array Name
  deriving TypeName

private def rankedAbove (goal : GoalInfo) : SearchM RankedAbove := once goal.key do
  let env ← getEnv
  let own := (goal.definitions ++ goal.constants).filter fun name =>
    isUsersOwn env name && !isInstanceCore env name
  let near ← (← best 20 (Premises.likeliest (← candidatesAbove goal))).filterM fun (name, _) =>
    return (← getConstInfo name).type.getUsedConstants.any own.contains && !env.isProjectionFn name
  let isFunction (name : Name) := !env.isProjectionFn name && !isInstanceCore env name &&
    (env.find? name).any fun info => info.type.getForallBody.isProp ||
      info.isDefinition && !info.type.getForallBody.isSort
  let fitting ← lemmasAbout goal isFunction
  let inTurn := (Array.range near.size).flatMap fun place =>
    (near[place]?.map (·.1)).toArray ++ fitting[place]?.toArray
  return ⟨union inTurn (← best 20 fitting)⟩

/-- The user's theorems about what the goal leads to, from the file and its imports, best first. -/
def lemmasAbove (goal : GoalInfo) (count := 8) : SearchM (Array Name) := do
  best count (← rankedAbove goal).names

/--
The goal's kit, without the definitions that it reaches only through others, or that the proofs
above leave folded. Nor does it have those that `grind` would unfold until its effort is used up.
-/
def kitInSight (goal : GoalInfo) : SearchM Kit := do
  let { rewrites, facts } ← kitFor goal
  let hidden ← goal.definitions.filterMapM fun name => do
    let short ← shortName name
    let isKept := goal.constants.contains name && !goal.doubtful.contains name
    return if isKept && rewrites.contains short then none else some short
  return ⟨rewrites.filter (!hidden.contains ·), facts.filter (!hidden.contains ·)⟩

/-- The short names of those theorems that `simp` can rewrite with. -/
def equationsAmong (theorems : Array Name) : MetaM (Array String) :=
  theorems.filterMapM fun name => do
    let claim := (← getConstInfo name).type.getForallBody
    if claim.isEq || claim.iff?.isSome then some <$> shortName name else pure none

end Sidelemma.Rules
