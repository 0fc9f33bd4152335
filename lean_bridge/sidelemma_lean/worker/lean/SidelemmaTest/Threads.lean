import SidelemmaTest.Harness

open Lean Elab Sidelemma Sidelemma.Search

private def never : Nat := 10 ^ 15

-- A job gives the same here and on a thread, and its changes stay with it.
#eval show TermElabM Unit from do
  let job ← Job.of do
    addDecl <| .axiomDecl { name := `made, levelParams := [], type := mkSort 0, isUnsafe := false }
    mkFreshFVarId
  let here ← job (← IO.CancelToken.new) never
  let there ← (← job.start .default never).wait
  guard (here.isSome && here == there && here != some (← mkFreshFVarId))
  guard !(← getEnv).contains `made

-- Cancelling a thread also stops what runs under a limit of its own there.
#eval show TermElabM Unit from do
  let hasBegun ← IO.Promise.new (α := Unit)
  let job ← Job.of do
    discard <| limited { ms := never, heartbeats := 0 } do
      hasBegun.resolve ()
      repeat Core.checkInterrupted
    Core.checkInterrupted
  let thread ← job.start .dedicated never
  discard (IO.wait hasBegun.result?)
  thread.cancel
  guard (← thread.wait).isNone
