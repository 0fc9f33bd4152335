import Sidelemma.Rules.Logic

/-! Numbers of a fixed size: machine words, bit vectors and `Fin`. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def words : List Name := [``UInt8, ``UInt16, ``UInt32, ``UInt64]

/-- Comparisons of words become comparisons of natural numbers, which `omega` decides. -/
def wordsAsNumbers : Rule where
  name := "words_as_numbers"
  phase := .safe
  suits goal := goal.mentions words
  moves goal := (words.filter goal.constants.contains).toArray.mapM fun word => do
    let laws := #[s!"{word}.lt_iff_toNat_lt", s!"{word}.le_iff_toNat_le", s!"← {word}.toNat_inj"]
    return { call := ← simpAllOn goal laws, kind := .simplify
             phase := if goal.mentions [word ++ `toNat] then some .normalise else none }

/-- An equation between words holds if it does at each bit. -/
def bits : Rule where
  name := "bits"
  phase := .safe
  suits goal := goal.target.eq?.any (words.any ·.1.isConstOf) &&
    goal.mentions [``HAnd.hAnd, ``HOr.hOr, ``HXor.hXor, ``HShiftLeft.hShiftLeft,
      ``HShiftRight.hShiftRight, ``Complement.complement]
  isForced goal := goal.isAsStated
  cost := .slow
  moves goal := do
    let (env, reached) := (← getEnv, ← reachedConstants goal)
    let used := words.filter fun word => reached.any (·.toString.endsWith word.toString)
    let operations := ["and", "or", "xor", "not", "shiftLeft", "shiftRight", "ofNat"] ++
      used.map (s!"to{·}")
    let laws := used.flatMap fun word =>
      (operations.map (word.str <| "toBitVec_" ++ ·)).filter env.contains
    let opening := s!"apply {goal.target.getArg! 0 |>.constName!}.eq_of_toBitVec_eq"
    let rewrite := { simp ((← kitFor goal).rewrites ++ laws.map toString) with options := "only" }
    let index := (← freshNames #[(mkConst ``Nat, `i)])[0]!
    return #[#[], #[(s!"ext {index}" : Call), simp]].map fun more =>
      { before := #[(opening : Call), rewrite] ++ more, call := grind, phase := some .closer }

/-- The bounds that the variables' types carry. -/
def bounds : Rule where
  name := "bounds"
  phase := .closer
  suits goal := goal.mentions (``Fin :: ``BitVec :: words)
  wantsSimplified := true
  moves goal := do
    let facts := (← hypotheses).filterMap fun decl => do
      let type ← decl.type.getAppFn.constName?
      if words.contains type then some s!"{decl.userName}.toNat_lt"
      else if [``Fin, ``BitVec].contains type then some s!"{decl.userName}.isLt" else none
    if facts.isEmpty then return #[]
    return #[{ call := ← grindOn goal (facts ++ (← hypothesisInstances goal)), cost := some .slow },
      { call := after (facts.map (s!"have := {·}")) "omega" }]

def bitVectorArithmetic : Rule where
  name := "bv_omega"
  phase := .closer
  suits goal := goal.mentions [``BitVec]
  cost := .slow
  moves _ := return #[{ call := "bv_omega" }]

def bitBlast : Rule where
  name := "bv_decide"
  phase := .closer
  needs := [.native, .tactic "bv_decide"]
  suits goal := goal.mentions (``BitVec :: words)
  cost := .huge
  moves _ := return #[{ call := "bv_decide" }]

end Sidelemma.Rules
