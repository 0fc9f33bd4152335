import Sidelemma.Assist.Library
import Sidelemma.Assist.Lookup
import Sidelemma.Assist.Requests
import Sidelemma.Certify.Decide
import Sidelemma.Check.Dependencies
import Sidelemma.Check.Inspect
import Sidelemma.Check.Requests
import Sidelemma.Explain.Requests
import Sidelemma.Guard.Requests
import Sidelemma.Refute.Requests
import Sidelemma.Rules.All
import Sidelemma.Search.GrindPatterns
import Sidelemma.Server.Driver
import Sidelemma.Server.Parts
import Sidelemma.Server.Requests
import Sidelemma.Shorten.Requests

/-! The worker's loop: one JSON request a line in, one marked reply a line out. -/
open Lean Sidelemma

/-- Code in the user's file can write to our standard output, so replies carry a mark. -/
private def reply (mark : String) (json : Json) : IO Unit := do
  let stdout ← IO.getStdout
  stdout.putStr s!"\n{mark}{json.compress}\n"
  stdout.flush

private def answer (handlers : Requests) (line : String) : SessionM Json := do
  let request ← IO.ofExcept (Json.parse line)
  let some handler := handlers.lookup (← field request "op") | throw (.userError "unknown request")
  handler request

/--
Reads on a thread of its own, so that a running request can be cancelled, and so that the worker
ends with its parent, however that dies and whatever Lean is doing.
-/
private def listen (inbox : Std.CloseableChannel.Sync (String × IO.CancelToken)) : IO Unit := do
  let stdin ← IO.getStdin
  let mut running ← IO.CancelToken.new
  repeat
    let line ← stdin.getLine.catchExceptions fun _ => pure ""
    if line.isEmpty then exitNow 0
    if line.startsWith "cancel" then running.set
    else if line.startsWith "core" then isCoreSpare.set (line.startsWith "core spare")
    else if line.startsWith "answer" then lastAnswer.set line
    else
      running ← IO.CancelToken.new
      inbox.send (line, running)

def main (arguments : List String) : IO Unit := do
  let [sysroot, mark] := arguments | throw (.userError "usage: worker SYSROOT MARK")
  initSearchPath sysroot
  installCapture
  keepTacticInfo
  for install in (built% [Search.keepGrindPatterns] : Array (IO Unit)) do install
  let parts : Array (IO Requests) := built% [pure libraryRequests, pure lookupRequests,
    pure assistRequests, pure decideRequests, pure dependencyRequests, pure inspectRequests,
    pure checkRequests, pure explainRequests, pure refuteRequests, searchRequests Rules.book,
    shortenRequests, pure guardRequests]
  let handlers ← parts.foldlM (init := basicRequests) fun all part => return all ++ (← part)
  let session ← IO.mkRef ({} : Session)
  let inbox ← Std.CloseableChannel.Sync.new
  discard <| IO.asTask (listen inbox) .dedicated
  repeat
    let some (line, token) ← inbox.recv | break
    match ← (watched token (answer handlers line session)).toBaseIO with
    | .ok value => reply mark (json% { ok: $value })
    | .error error => reply mark (json% { error: $(toString error) })
