import Sidelemma.Recall.Precedent

/-!
Where precedents come from: the commands above the hole, and the sources of imported modules.
Neither can hold the theorem that is being proved, or anything after it, whatever is on disk.
-/
open Lean Meta

namespace Sidelemma.Recall

private def inScopeOf (space : Name) (opens : List OpenDecl) (action : MetaM α) : MetaM α :=
  withTheReader Core.Context ({ · with currNamespace := space, openDecls := opens }) action

def readCommand? (command : Step) (theorem? : Option Name) : MetaM (Option Precedent) :=
  let scope := command.before.scopes.head!
  let space := theorem?.elim scope.currNamespace (privateToUserName · |>.getPrefix)
  let opens := scope.openDecls ++ [.simple scope.currNamespace []]
  inScopeOf space opens (Precedent.read? command.input.fileMap command.stx theorem?)

/-- None if the module came without its source. -/
def sourceLines (module : Name) : IO (Array String) := do
  let ofProject := System.SearchPath.parse ((← IO.getEnv "LEAN_SRC_PATH").getD "")
  let ofLean := (← searchPathRef.get).map (· / ".." / ".." / "src" / "lean")
  let some path ← SearchPath.findModuleWithExt (ofProject ++ ofLean) "lean" module | return #[]
  return ((← (IO.FS.lines path).toBaseIO).toOption).getD #[]

private def declares (name : Name) (line : String) : Bool :=
  let words := if mentions line name.getString! then line.splitOn else []
  (words.zip words.tail).any fun (keyword, written) =>
    ["theorem", "lemma"].contains keyword && written.toName.isSuffixOf name

/--
The theorem's text is found by a scan, since a `module` is not told where its imports declare
anything. A wrong guess only gives steps that fail.
-/
def readImported? (lines : Array String) (name : Name) : MetaM (Option Precedent) := do
  let some start := lines.findIdx? (declares (privateToUserName name)) | return none
  let rest := (lines.extract (start + 1)).takeWhile fun line =>
    line.isEmpty || line.front == ' ' || line.front == '|'
  let text := "\n".intercalate (lines[start]! :: rest.toList)
  let .ok command ← parseWith Parser.commandParser text | return none
  inScopeOf name.getPrefix (← getOpenDecls) (Precedent.read? text.toFileMap command name)

end Sidelemma.Recall
