import Sidelemma.Compat.Names
import Sidelemma.Document.Holes

/-!
The declarations that a broken command names. Lean stops at a proof's first error, so they are read
from the command's tokens, and not from what was elaborated.
-/
open Lean

namespace Sidelemma

/-- The names that stand on their own, and those that follow a dot, as in `(f x).name`. -/
private def namesAndFields (tokens : Array Syntax) : Array Name × Array Name := Id.run do
  let mut (names, fields, isAfterDot) := (#[], #[], false)
  for token in tokens do
    if token.isIdent then
      if isAfterDot then fields := fields ++ token.getId.components.toArray
      else names := names.push token.getId
    isAfterDot := token.isToken "." || token.isToken "|>."
  return (names, fields)

/-- What a name means, and the fields that follow that. A local name is followed by fields alone. -/
private def resolved (name : Name) : MetaM (List Name × List Name) := do
  match ← resolveQuietly name with
  | [] => return ([], if (← getEnv).isNamespace name.getRoot then [] else name.components.tail)
  | found => return (found.map (·.1), found.flatMap (·.2.map .mkSimple))

/--
Those that the text at `span` names, with what has replaced the deprecated ones, and the
`successors` that the driver knows of. The meaning of a field depends on a type that may never have
been elaborated, so a field names whichever of the constants `cited` it can stand for.
-/
def Step.named (step : Step) (span : Span) (successors cited : Array Name) : IO (Array Name) := do
  let (env, scope) := (step.before.env.setExporting false, step.before.scopes.head!)
  let (names, dotted) := namesAndFields (step.tokensWithin span)
  let declared := ((step.stx.find? (·.isOfKind ``Parser.Command.declId)).getD .missing)[0].getId
  let opened := if (step.stx.find? (·.isToken "open")).isSome then names else #[]
  let inScope (context : Core.Context) := { context with
    currNamespace := scope.currNamespace ++ declared.getPrefix
    openDecls := scope.openDecls ++ (opened.toList.filter env.isNamespace).map (.simple · []) }
  let found ← runCore env <| withReader inScope ((names ++ successors).mapM resolved).run'
  let fields := dotted ++ found.flatMap (·.2.toArray)
  let isField (name : Name) := match privateToUserName name with
    | .str type last => env.contains type && fields.contains (.mkSimple last)
    | _ => false
  let named := found.flatMap (·.1.toArray) ++ cited.filter isField
  return named ++ named.filterMap (Linter.getDeprecatedNewName env)

end Sidelemma
