import Sidelemma.Compat.Text

/-! What the worker says to its driver in the middle of a request, and what it hears back. -/
open Lean

namespace Sidelemma

/-- Standard output as it was at the start: during a request, it leads nowhere. -/
initialize toDriver : IO.FS.Stream ← IO.getStdout

initialize lastAnswer : IO.Ref String ← IO.mkRef ""

/-- The driver watches the machine's load during a search. -/
initialize isCoreSpare : IO.Ref Bool ← IO.mkRef false

def tellDriver (line : String) : IO Unit := do
  toDriver.putStr s!"\n{line}\n"
  toDriver.flush

/-- The number keeps a late answer from being taken for that to the next question. -/
def askDriver (question : Json) : CoreM Json := do
  let number ← IO.monoNanosNow
  tellDriver s!"asking {number} {question.compress}"
  let opening := s!"answer {number} "
  while !(← lastAnswer.get).startsWith opening do
    Core.checkInterrupted
    IO.sleep 1
  ofExcept (Json.parse (dropStart (← lastAnswer.get) opening.length))

end Sidelemma
