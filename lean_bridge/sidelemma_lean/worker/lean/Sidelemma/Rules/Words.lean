import Sidelemma.Rules.Logic

/-! Numbers of a fixed size: machine words, bit vectors and `Fin`. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def words : List Name := [``UInt8, ``UInt16, ``UInt32, ``UInt64]

private def comparesWords (word : Name) (term : Expr) : Bool :=
  Option.isSome <| term.find? fun part =>
    [``Eq, ``Ne, ``BEq.beq, ``bne, ``LT.lt, ``LE.le, ``GT.gt, ``GE.ge].any part.isAppOf &&
      part.getAppArgs[0]?.any (·.isConstOf word)

/-- Comparisons of words become comparisons of natural numbers, which `omega` decides. -/
def wordsAsNumbers : Rule where
  name := "words_as_numbers"
  phase := .safe
  suits goal := goal.mentions words
  moves goal := do
    let terms := goal.terms ++ goal.definitions.filterMap (writtenValue? (← getEnv))
    (words.filter fun word => terms.any (comparesWords word)).toArray.mapM fun word => do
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
    let atEachBit : Move := {
      before := #[opening, rewrite, "apply BitVec.eq_of_getLsbD_eq"]
      call := simp #["Nat.forall_lt_succ_right"], phase := some .closer, cost := some .huge }
    let solving (more : Array Call) : Move :=
      { before := #[(opening : Call), rewrite] ++ more, call := grind, phase := some .closer }
    return #[solving #[], solving #[s!"ext {index}", simp], atEachBit]

private def masking : List Name := [``HAnd.hAnd, ``HOr.hOr]

/-- The law for a mask of the lowest bits, as `x &&& 255`. -/
private def maskLaw? (term : Expr) : Option String := do
  let mask ← (← naturalOperands? ``HAnd.hAnd term).2.nat?
  let width := (mask + 1).log2
  guard (2 ^ width == mask + 1)
  return s!"show ∀ n : Nat, n &&& {mask} = n % {mask + 1} from \
    (Nat.and_two_pow_sub_one_eq_mod · {width})"

/-- A mask is a remainder, and fields that do not overlap are added, which `omega` understands. -/
def masks : Rule where
  name := "masks"
  phase := .safe
  suits goal := goal.mentions masking && goal.mentions [``Nat]
  cost := .slow
  moves goal := do
    let parts ← partsOf goal
    let hasFields := parts.any fun part => part.isAppOfArity ``HOr.hOr 6 &&
      (part.getArg! 0).isConstOf ``Nat && part.getUsedConstants.contains ``HShiftLeft.hShiftLeft
    let arguments := union (parts.filterMap maskLaw?) <| if !hasFields then #[]
      else #["Nat.mod_eq_of_lt", "← Nat.shiftLeft_add_eq_or_of_lt", "Nat.or_comm _ (_ <<< _)"]
    if arguments.isEmpty then return #[]
    let isInFacts := (goal.terms.extract 1).any (·.getUsedConstants.any masking.contains)
    let call : Call := {
      head := "simp", options := if hasFields then "(disch := omega) only" else "only", arguments
      location := if isInFacts then "*" else "" }
    return #[{ before := #[call], call := "omega", phase := some .closer },
      { call, isSimplified := true }]

/-- Lean has few lemmas about a `ByteArray`, and many about the array inside it. -/
def bytes : Rule where
  name := "bytes"
  phase := .safe
  suits goal := goal.mentions [``ByteArray] && goal.mentions [``getElem, ``getElem!]
  needs := [.constant `ByteArray.size_data]
  cost := .moderate
  moves goal := return #[
    { call := ← simpAllOn goal #["← ByteArray.size_data", "ByteArray.getElem_eq_getElem_data"]
      isSimplified := true }]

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
