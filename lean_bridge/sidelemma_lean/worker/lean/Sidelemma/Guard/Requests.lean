import Sidelemma.Guard.Digest
import Sidelemma.Server.Requests

/-! Compiling a whole file for the guard, which compares two such runs. -/
open Lean

namespace Sidelemma.Guard

/-- An example has no name. -/
private def meaningsOf (step : Step) : Array Json :=
  let entry (name : String) (digest : UInt64) := json% { name: $name, digest: $(toString digest) }
  let env := step.after.env
  let written := (constantsAdded step.before.env env).filter fun info =>
    isWritten env info.name && !info.name.hasMacroScopes
  let digests := (written.mapM (digestOf env)).run' {} |>.run
  let examples := step.examples.filterMap fun (name, env) =>
    (env.toKernelEnv.find? name).map fun info => entry "" ((digestOf env info).run' {}).run
  (written.zip digests).map (fun (info, digest) =>
    entry (toString (privateToUserName info.name)) digest) ++ examples

/-- The module is saved even if it has errors, so that its importers can be compiled. -/
private def compile (request : Json) : SessionM Json := do
  let document ← finishInFull
  if let .ok (path : String) := request.getObjValAs? _ "saveTo" then
    writeModule document.state.env path
  toJson <$> document.steps.mapM fun step => do
    return json% {
      span: $(step.span.stretch document.input), errors: $(← step.errors.mapM (messageJson ·)),
      meanings: $(meaningsOf step) }

end Guard

def guardRequests : Requests := [("compile", Guard.compile)]

end Sidelemma
