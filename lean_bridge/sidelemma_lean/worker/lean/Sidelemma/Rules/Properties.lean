import Sidelemma.Discover.Properties
import Sidelemma.Rules.Conjectures
import Sidelemma.Rules.Subjects

/-! The lemmas that a person would state about the goal's functions and predicates. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The properties of the goal's functions have been conjectured. -/
private structure Conjectured where
  deriving TypeName

/-- They are stated once, before any induction, so that its cases find them there. -/
def properties : Rule where
  name := "properties"
  isForBlueprints := true
  phase := .closer
  suits goal := goal.isMain && !goal.isCalculation && !goal.isInInvariant
  cost := .slow
  wantsSimplified := true
  wantsIndex goal := goal.hasOwnImports && !goal.definitions.isEmpty
  moves goal := do
    if (← remembered? Conjectured).isSome || !(← isAboutOwn goal) then return #[]
    keep ({} : Conjectured)
    let found ← propertiesOf (← read).explorer.tester (← vocabularyAt goal) goal.terms
    let lemmas ← found.filterMapM fun one =>
      lemmaFor? one.statement goal.within one.name [.property]
    if lemmas.isEmpty then return #[]
    let laws := lawsAbout (found.flatMap (·.statement.getUsedConstants))
    let kit ← (← kitFor goal).beside goal lemmas
    let calls := #[grind (union kit.facts (lemmas.map (·.name) ++ laws)),
      simpAll (union kit.rewrites ((lemmas.filter (·.rewrites)).map (·.name)))]
    return calls.map ({ call := ·, isPlanned := true })

/-- A property is proved along the calls of its function. -/
private def alongCalls (goal : GoalInfo) : SearchM (Array Move) := do
  let uses := (← usesIn goal).filter fun use => use.isOwn && use.isOnVariables
  let (stated, assumed) := uses.partition (·.call.occurs goal.target)
  let some use := stated.find? (·.isRecursive) <|> stated[0]? | return #[]
  let planned (call : Call) : Array Move :=
    #[{ call, kind := .induction, phase := some .safe, isPlanned := true, cost := some .heavy }]
  -- Of two calls of one function, that in a hypothesis leads, and the other follows it.
  if let some leader := assumed.find? (·.name == use.name) then
    let fuel ← leader.matched[0]?.getM
    let induction : Call :=
      { head := s!"induction {← termText fuel}", generalized := ← othersThan goal #[fuel] }
    let splits ← use.matched.mapM fun subject => return (s!"cases {← termText subject}" : Call)
    -- `grind` could unfold the function for ever, so `simp_all` does that.
    let kit := (← kitFor goal).facts.filter (· != (← shortName use.name))
    let whole : Move := {
      before := #[induction] ++ splits ++ #[← simpAllOn goal], call := grind kit
      cost := some .huge }
    return #[whole]
  return planned (← if use.isRecursive then use.induction else do pure s!"fun_cases {← use.text}")

/-- A property rests only on those before it, which are about the functions that its own calls. -/
def withProperties : Rule where
  name := "with_properties"
  isForBlueprints := true
  phase := .closer
  suits goal := !goal.isMain && !goal.definitions.isEmpty
  cost := .moderate
  isRepeated := true
  wantsSimplified := true
  moves goal := do
    let (env, lemmas) := (← getEnv, (← get).lemmas)
    unless goal.inInduction do
      let isProperty := (goal.within.head?.bind (lemmas[·]?)).any (·.marks.contains .property)
      return ← (if isProperty then alongCalls goal else pure #[])
    let present ← reachedConstants goal
    let usable := (lemmas.take (goal.within.min?.getD lemmas.size)).filter fun one =>
      one.marks.contains .property &&
        one.symbols.all fun name => present.contains name || !isOpen env name
    if usable.isEmpty then return #[]
    let names := usable.map (·.name)
    let laws := if present.contains ``List.Pairwise then #["List.pairwise_append"] else #[]
    let kit ← (← kitFor goal).beside goal usable
    let rewrite := simpAll (union kit.rewrites (names ++ laws))
    return #[{ call := rewrite, phase := some .safe, isSimplified := true },
      { call := grind (union kit.facts names), isPlanned := true }]

/-- The goal with the properties of a helper's result as hypotheses, and if possible no call. -/
def byContract : Rule where
  name := "contract"
  phase := .safe
  suits goal := goal.isMain && !goal.definitions.isEmpty && goal.marks.all (· == .opened)
  wantsSimplified := true
  moves goal := do
    let known := (← get).lemmas.filter (·.marks.contains .property)
    if known.isEmpty then return #[]
    let found? ← (← usesIn goal).findSomeM? fun { call, isOwn, .. } => do
      let (true, some (_, data)) := (isOwn && call.occurs goal.target, ← symbolOf? call)
        | return none
      let uses ← known.filterMapM fun one => liftM (m := MetaM) <| observing? do
        let use ← mkAppM one.constant data
        guard (call.occurs (← inferType use) && !(← inferType use).isArrow)
        termText use
      return if uses.isEmpty then none else some (call, uses)
    let some (call, uses) := found? | return #[]
    let lines := (← newHypothesisNames uses.size).zipWith (s!"have {·} := {·}") uses
    let result := (← freshNames #[(← inferType call, `result)])[0]!
    let hidden := after lines s!"generalize {← termText call} = {result} at *"
    return #[{ call := hidden, phase := some .risky, marks := [.contract] },
      { call := after lines.pop lines.back!, marks := [.contract] }]

end Sidelemma.Rules
