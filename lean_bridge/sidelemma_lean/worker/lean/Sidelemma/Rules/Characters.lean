import Sidelemma.Rules.Kit

/-! A claim about one character. Lean's own tests and conversions concern only the ASCII ones. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- The last hypothesis says whether the character is one of those. -/
private def ascii : Mark := { name := "ascii", isInherited := false }

/-- The library's functions on characters that the goal leads to. -/
private def functionsIn (goal : GoalInfo) : MetaM (Array String) := do
  let isFunction (name : Name) := pure (name.getPrefix == ``Char &&
    ![``Char.ofNat, ``Char.toNat].contains name) <&&> isUnfoldable name
  let mut found ← (← reachedConstants goal).filterM isFunction
  for _ in [0:2] do found := found ++ (← (← found.flatMapM bodyConstants).filterM isFunction)
  return union (found.map toString) #[]

private def inEitherCase (goal : GoalInfo) (char : Name) : SearchM (Array Move) := do
  let some bound := (← namedFacts).back? | return #[]
  if bound.type.isAppOf ``Not then
    let laws := #["UInt32.le_iff_toNat_le", "Char.le_def", "Char.lt_def", "UInt32.lt_iff_toNat_lt"]
    return #[{ call := ← simpAllOn goal ((← functionsIn goal) ++ laws), isSure := true }]
  let others := ((← namedFacts).pop.map (s!"revert {·.userName}")).reverse
  let number := (← freshNames #[(mkConst ``Nat, .anonymous)])[0]!
  let lines := others ++ #[s!"rw [← Char.ofNat_toNat {char}]",
    s!"generalize {char}.toNat = {number} at {bound.userName}", s!"revert {number}"]
  return #[{ call := after lines "decide +kernel", phase := some .closer, cost := some .huge }]

def characters : Rule where
  name := "characters"
  phase := .safe
  suits goal := goal.mentions [``Char] && (goal.isAsStated || goal.marks.contains ascii)
  isForced _ := true
  cost := .heavy
  moves goal := do
    let #[char] ← (← hypotheses).filterM (notM <| isProp ·.type) | return #[]
    unless char.type.isConstOf ``Char && !goal.target.isForall do return #[]
    if goal.marks.contains ascii then return ← inEitherCase goal char.userName
    let call := s!"by_cases {← newHypothesisName} : {char.userName}.toNat < 128"
    return #[{ call, marks := [ascii] }]

end Sidelemma.Rules
