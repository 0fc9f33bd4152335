import Sidelemma.Goal.Facts

/-! Terms as text that Lean reads back as the same term. Its usual printing loses information. -/
open Lean Elab Meta

namespace Sidelemma

/-- From what a person would write to what always works. -/
def printingStyles : List (Options → Options) :=
  let typed (options : Options) := pp.coercions.types.set (pp.funBinderTypes.set options true) true
  let explicit := typed ∘ (pp.explicit.set · true)
  let styles := [id, typed, (pp.coercions.set · false), typed ∘ (pp.numericTypes.set · true),
    (pp.analyze.set · true), (pp.instances.set · false), explicit ∘ (pp.instances.set · false),
    explicit]
  styles.map fun style options => style (pp.proofs.set (pp.deepTerms.set options true) true)

/-- Whether `read` elaborates to `term`, with nothing left for its surroundings to determine. -/
def readsBackAs (term : Expr) (read : TermElabM Expr) : TermElabM Bool := do
  let outcome ← limited { ms := 2000, heartbeats := 2000 } do
    let found ← Term.withoutErrToSorry <| Term.withoutAutoBoundImplicit <| Term.withSynthesize read
    let found ← instantiateMVars found
    pure (!found.hasMVar && !found.hasSyntheticSorry) <&&>
      withReducible (isDefEq found term)
  return outcome.toOption.getD false

/-- Lean prints `[inst : Group G]`, and its linter then says that `inst` is unused. -/
private def withoutInstanceNames (text : String) : String :=
  let names := "inst" :: (List.range 20).map (s!"inst_{·}")
  names.foldl (fun text name => text.replace s!"[{name} : " "[") text

/-- In the first style that reads back, where a term of its type is expected or where none is. -/
def faithfulText? (term : Expr) (isTypeExpected := true) : TermElabM (Option String) :=
  printingStyles.findSomeM? fun style => do
    let printed ← withOptions style (showTerm term)
    [withoutInstanceNames printed, printed].eraseDups.findM? fun text => readsBackAs term do
      let expected? ← if isTypeExpected then some <$> inferType term else pure none
      Term.elabTermEnsuringType (← ofExcept (← parseWith Parser.termParser text)) expected?

def usesClassicalInstance (term : Expr) : Bool :=
  term.getUsedConstants.contains ``Classical.propDecidable

/-- With the namespace `Classical` open, if `term` has one of the instances that this brings. -/
def withInstancesOf [Monad m] [MonadEnv m] [MonadFinally m] [MonadLiftT CoreM m] (term : Expr)
    (action : m α) : m α := do
  unless usesClassicalInstance term do return ← action
  withoutModifyingEnv ((activateScoped `Classical : CoreM _) >>= fun _ => action)

end Sidelemma
