import Sidelemma.Check.World

/-! Sending a project's constants through the kernel again. One rejection does not stop the rest. -/
open Lean

namespace Sidelemma.Check

private structure Replaying where
  env : Environment
  seen : Std.HashSet Name := {}
  /-- For each constant, why the kernel rejects it, if it does. -/
  verdicts : Array (Name × Task (Option String)) := #[]

private def objection (attempt : IO α) : BaseIO (Option String) := do
  let .error error ← attempt.toBaseIO | return none
  return toString error

private def assuming (env : Environment) (declaration : Declaration) : Environment :=
  (env.toKernelEnv.addDeclWithoutChecking declaration).toOption.elim env .ofKernelEnv

/--
A theorem is checked on another thread, against the environment before it. What is rejected stays
as an assumption, so that the constants above it are still judged.
-/
private def admit (group : Array ConstantInfo) (isReplayed : Bool) :
    StateRefT Replaying IO Unit := do
  let env := (← get).env
  let (env, verdict) ← if let #[.thmInfo info] := group then
      let verdict ← if isReplayed then pure (.pure none)
        else BaseIO.asTask (objection (kernelAccepts env (.thmDecl info)))
      pure (assuming env (.thmDecl info), verdict)
    else match ← (replay env group).toBaseIO with
      | .ok env => pure (env, Task.pure none)
      | .error error =>
        let assume (env : Environment) (info : ConstantInfo) :=
          assuming env (.axiomDecl { info.toConstantVal with isUnsafe := false })
        pure (group.foldl assume env, .pure (some (toString error)))
  modify fun state =>
    { state with env, verdicts := state.verdicts ++ group.map (·.name, verdict) }

/-- Unsafe constants are left out, so the kernel rejects anything safe that mentions one. -/
private partial def visit (families : Std.HashMap Name (Array ConstantInfo)) (world : World)
    (isReplayed : Bool) (name : Name) : StateRefT Replaying IO Unit := do
  let some own := world.own[name]? | return
  let head := World.family world.find? own.info
  let some group := families[head]? | return
  if (← get).seen.contains head then return
  modify fun state => { state with seen := state.seen.insert head }
  for info in group do
    for used in info.getUsedConstantsAsSet do visit families world isReplayed used
  admit (group.filter fun info => !(info.isUnsafe || info.isPartial)) isReplayed

/-- The environment with every constant, and the kernel's words on those that it rejects. -/
def replayAll (world : World) (sources : Array Source) :
    IO (Environment × Std.HashMap Name String) := do
  let all : StateRefT Replaying IO Unit := do
    for source in sources, names in world.constants do
      let families := (names.filterMap world.find?).groupByKey (World.family world.find?)
      modify ({ · with seen := {} })
      names.forM (visit families world source.isReplayed)
  let (_, state) ← all.run { env := world.libraries }
  let rejections := state.verdicts.filterMap fun (name, verdict) => verdict.get.map (name, ·)
  return (state.env, Std.HashMap.ofList rejections.toList)

end Sidelemma.Check
