import Sidelemma.Analysis.Recurrence
import Sidelemma.Rules.Writing

/-! A far term of a sequence that hypotheses define, by induction on its pattern. -/
open Lean Meta Sidelemma.Search Sidelemma.Analysis

namespace Sidelemma.Rules

private def longestPeriod := 11

/-- The sequence and the index, if that is too large for the terms to be gone through. -/
private def farTerm? (term : Expr) : Option (Expr × Nat) := do
  let .app sequence@(.fvar _) index := term | none
  return (sequence, ← index.nat?.filter (· > longestPeriod))

/-- Lines that state the hypotheses which give these terms, at their values and the `shift`. -/
private def sourcesOf (terms : SequenceTerms) (first count : Nat) (shift : String) : List String :=
  let sources := ((terms.extract first (first + count)).filterMap (·.bind (·.source))).toList
  let names := (sources.map (toString ·.1)).eraseDups
  sources.map (fun (name, n) => s!"have := {name} ({shift}{n})") ++
    if names.isEmpty then [] else [s!"clear {" ".intercalate names}"]

private def times (factor m : String) : String := if factor == "1" then m else s!"{factor} * {m}"

/-- With each way to finish the cases of the induction. -/
private def byPattern (name : String) (terms : SequenceTerms) (indices : Array Nat)
    (start period : Nat) : MetaM (List Call) := do
  let some progressions := progressions? terms start period | return []
  let (pattern, m) := (← newHypothesisName, spaced (← freshNames #[(mkConst ``Nat, `m)]))
  let shift := s!"{times (toString period) m} + "
  let claims := progressions.mapIdx fun place (first, growth) =>
    s!"{name} ({shift}{start + place}) = {first}\
      {if growth == "0" then "" else s!" + {times growth m}"}"
  let uses := indices.map fun index => s!"have := {pattern} {(index - start) / period}"
  let hasFractions := progressions.any (·.1.contains '/')
  let computing := ["simp [Nat.mul_succ, Nat.add_assoc] at *", "norm_num [*]"]
  let endings := if hasFractions then [computing, ["grind"]] else [["grind"]]
  return endings.map fun ending =>
    let proof (first : Nat) (shift : String) :=
      String.join ((sourcesOf terms first period shift ++ ending).map (s!"\n    {·}"))
    let lines := #[s!"have {pattern} ({m} : ℕ) :\n    {" ∧\n    ".intercalate claims} := by",
      s!"  induction {m} with", s!"  | zero =>{proof start ""}",
      s!"  | succ {m} _ =>{proof (start + period) shift}"]
    after (lines ++ uses.pop) uses.back!

def recurrences : Rule where
  name := "recurrences"
  phase := .safe
  needs := [.tactic "norm_num"]
  suits goal := (goal.terms.extract 1).any (·.isForall) &&
    (goal.target.find? (farTerm? · |>.isSome)).isSome && goal.isAsStated
  isForced _ := true
  cost := .huge
  moves goal := do
    let far := (← subterms goal.target).filterMap farTerm?
    let some (sequence, _) := far[0]? | return #[]
    let facts ← (← namedFacts).mapM fun decl => return (decl.userName, ← instantiateMVars decl.type)
    let terms := firstTerms sequence facts
    let some start := terms.findIdx? (·.isSome) | return #[]
    let indices := (far.filter (·.1 == sequence)).map (·.2)
    let calls ← (List.range' 1 longestPeriod).flatMapM fun period => do
      byPattern (← termText sequence) terms indices start period
    let call :: otherwise := calls.take 3 | return #[]
    return #[{ call, otherwise, isPlanned := true }]

end Sidelemma.Rules
