import Lean

/-! What Lean knows of the place of an error, for the part that mends it. -/
open Lean Elab

namespace Sidelemma

/-- The edit that a hint offers. Old releases keep theirs in another form. -/
def hintedEdit? : Info → Option Lsp.TextEdit := by first
  | exact fun
    | .ofCustomInfo custom => (custom.value.get? Meta.Tactic.TryThis.TryThisInfo).map (·.edit)
    | _ => none
  | exact fun _ => none

/-- A `def` that stands here needs `@[expose]`, or its importers cannot unfold it. -/
def hidesBodies (state : Command.State) : Bool := by first
  | exact state.env.header.isModule &&
      !state.scopes.head!.attrs.any fun given =>
        (given.raw.find? (·.getId.eraseMacroScopes == `expose)).isSome
  | exact state.env.header.isModule

end Sidelemma
