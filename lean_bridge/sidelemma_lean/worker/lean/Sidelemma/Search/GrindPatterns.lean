import Sidelemma.Compat.Hooks

/-!
`grind` infers the patterns of each lemma in its list anew at every call, which often takes longer
than all the rest. Within one search, this elaborator does that once for each lemma.

It acts only under the option `sidelemma.search`, which names the search. So a proof is certified
with Lean's own `grind`.
-/
open Lean Elab Meta Tactic

namespace Sidelemma.Search

private abbrev Argument := TSyntax ``Parser.Tactic.grindParam

private structure Inferred where
  search : String := ""
  /-- By the argument's modifier, its constant and the type of that, since a conjecture may go. -/
  patterns : PHashMap (String × Name × Expr) (Array Grind.EMatchTheorem) := {}
  deriving Inhabited

private initialize inferred : IO.Ref Inferred ← IO.mkRef {}

private def withArgument (params : Grind.Params) (argument : Argument) : TermElabM Grind.Params :=
  elabGrindParams params #[argument] (only := false)

private def patternsOf (params : Grind.Params) (argument : Argument) :
    TermElabM (Array Grind.EMatchTheorem) :=
  (·.extra.toArray) <$> withArgument { params with extra := {} } argument

/--
For a bare name, Lean tries twelve ways so that it can suggest them. It takes the first if that and
the second work, as they mostly do.
-/
private def firstPatternsOf (params : Grind.Params) (name : Ident) :
    TermElabM (Array Grind.EMatchTheorem) := do
  let plain ← `(Parser.Tactic.grindParam| $name:ident)
  if Grind.backward.grind.inferPattern.get (← getOptions) then return ← patternsOf params plain
  try
    withOptions (Grind.backward.grind.inferPattern.set · true) do
      discard (patternsOf params plain)
      patternsOf params (← `(Parser.Tactic.grindParam| ! $name:ident))
  catch _ => patternsOf params plain

private def constantOf? (name : Name) : TermElabM (Option ConstantInfo) := do
  if (← getLCtx).usesUserName name.getRoot then return none
  let [(constant, [])] ← resolveGlobalName name | return none
  return (← getEnv).find? constant

private def withKnownArgument (search : String) (params : Grind.Params) (argument : Argument) :
    TermElabM Grind.Params := do
  let `(Parser.Tactic.grindParam| $[$modifier?:grindMod]? $name:ident) := argument
    | withArgument params argument
  let some info ← constantOf? name.getId | withArgument params argument
  let key := (modifier?.elim "" (toString ·.raw), info.name, info.type)
  let known? := (Option.guard (·.search == search) (← inferred.get)).bind (·.patterns.find? key)
  let patterns ← known?.getDM <| if modifier?.isNone && info matches .thmInfo _ | .axiomInfo _
    then firstPatternsOf params name else patternsOf params argument
  if known?.isNone then
    inferred.modify fun known =>
      let earlier := if known.search == search then known.patterns else {}
      { search, patterns := earlier.insert key patterns }
  if patterns.isEmpty then return ← withArgument params argument
  -- The equations that the patterns name are forgotten with each tactic that fails.
  if info.isDefinition then discard (getEqnsFor? info.name)
  let params := { params with extra := patterns.foldl (·.push ·) params.extra }
  if info.isInductive && modifier?.isNone then
    withArgument params (← `(Parser.Tactic.grindParam| cases $name:ident))
  else pure params

private def grindInSearch : Tactic := fun stx => do
  let search := (← getOptions).get `sidelemma.search ""
  let `(tactic| grind $options:optConfig $[[$arguments?:grindParam,*]]?) := stx | evalGrind stx
  if search.isEmpty then return ← evalGrind stx
  let (config, goal) := (← elabGrindConfig options, ← getMainGoal)
  if config.lax || config.suggestions || config.locals then return ← evalGrind stx
  goal.withContext do
    let arguments := arguments?.elim #[] (·.getElems)
    let params ← (arguments.foldlM (withKnownArgument search) (← Grind.mkDefaultParams config) :
      TermElabM _)
    Grind.withProtectedMCtx config goal fun goal => do
      if (← Grind.main goal params).hasFailed then throwError "`grind` failed"
      replaceMainGoal []

def keepGrindPatterns : IO Unit :=
  replaceTactic ``Parser.Tactic.grind `Sidelemma.grind grindInSearch

end Sidelemma.Search
