import Sidelemma.Server.Requests

/-! Reading what Lake built of some modules. -/
open Lean

namespace Sidelemma

def rangesOf? : Environment → Name → Option DeclarationRanges := recorded? declRangeExt

partial def builtAssumptions (env : Environment) (memo : Memo) (name : Name) : IO Assumptions :=
  assumptionsStep memo env.toKernelEnv.find? (builtAssumptions env memo) name

/-- The result is a fresh string, so that nothing in it points into the files that `env` maps. -/
@[noinline] private def asText (read : Environment → IO Json) (env : Environment) : IO String :=
  return (← read env).compress

/--
Reads built modules and lets go of them again. None of their code runs, so one process reads any
number.
-/
def readingBuilt (request : Json) (action : Environment → IO Json) : SessionM Json := do
  if (← (← read).get).imported.isSome then throw (.userError "this worker has imports of its own")
  let setup ← readSetup (← field request "setup")
  let env ← importWith setup ((← field request "modules" : Array Name).map ({ module := · }))
  let text ← (asText action env).toBaseIO
  unsafe env.freeRegions
  IO.ofExcept (Json.parse (← IO.ofExcept text))

end Sidelemma
