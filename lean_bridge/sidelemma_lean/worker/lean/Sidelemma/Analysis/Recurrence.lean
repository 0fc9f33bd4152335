import Sidelemma.Analysis.Numeric

/-! The first terms of a sequence that hypotheses define, in floating point, and their pattern. -/
open Lean

namespace Sidelemma.Analysis

structure SequenceTerm where
  value : Float
  /-- The hypothesis that gives it, with the value of its variable, if it has one. -/
  source : Option (Name × Nat) := none

/-- By their indices. -/
abbrev SequenceTerms := Array (Option SequenceTerm)

private def termCount := 48

private def isClose (a b : Float) : Bool := (a - b).abs ≤ 1e-8 * max 1 a.abs

private def index? (argument : Expr) (n : Nat) : Option Nat :=
  (value? argument [n.toFloat]).map (·.toUInt64.toNat)

/-- The one term that the equation has beside those that are known, if it is linear in that. -/
private def solved? (sequence equation : Expr) (n : Nat) (terms : SequenceTerms) :
    Option (Nat × Float) := do
  let (_, left, right) ← equation.eq?
  -- Each term becomes a loose variable, after the equation's own.
  let opened (side : Expr) := side.replace fun part => do
    guard (part.isApp && part.appFn! == sequence)
    return .bvar ((← index? part.appArg! n) + 1)
  let (left, right) := (opened left, opened right)
  let isUsed (index : Nat) := left.hasLooseBVar (index + 1) || right.hasLooseBVar (index + 1)
  let [unknown] := (List.range termCount).filter (fun i => isUsed i && terms[i]!.isNone) | none
  let gap (guess : Float) := do
    let bound := n.toFloat :: terms.toList.map (·.elim guess (·.value))
    return (← value? left bound) - (← value? right bound)
  let value := (← gap 0) / ((← gap 0) - (← gap 1))
  guard (isClose 0 (← gap value))
  return (unknown, value)

/-- From the hypotheses, by their names. -/
def firstTerms (sequence : Expr) (facts : Array (Name × Expr)) : SequenceTerms := Id.run do
  let mut terms : SequenceTerms := .replicate termCount none
  for (_, claim) in facts do
    if let some (index, value) := solved? sequence claim 0 terms then
      terms := terms.set! index (some { value })
  for n in [0:termCount] do
    for (name, claim) in facts do
      let .forallE _ (.const ``Nat _) body _ := claim | continue
      let (conditions, equation) := conditionsOf body
      unless conditions.all (holds? · [n.toFloat] == some true) do continue
      if let some (index, value) := solved? sequence equation n terms then
        terms := terms.set! index (some { value, source := (name, n) })
  return terms

/-- The number as Lean would read it, if its denominator is small. -/
private def fraction? (value : Float) : Option String := do
  let denominator ← (List.range' 1 30000).find? fun d : Nat =>
    let scaled := value * d.toFloat
    (scaled - scaled.round).abs < 1e-7
  let numerator := (value * denominator.toFloat).round
  let whole := s!"{if numerator < 0 then "-" else ""}{numerator.abs.toUInt64}"
  return if denominator == 1 then whole else s!"{whole} / {denominator}"

/--
If the terms from `start` on grow evenly with each `period`: for each place in it, its first term
and its growth.
-/
def progressions? (terms : SequenceTerms) (start period : Nat) : Option (List (String × String)) :=
  (List.range period).mapM fun place => do
    let termAt (round : Nat) := return (← ← terms[start + period * round + place]?).value
    let (first, second) := (← termAt 0, ← termAt 1)
    for round in [2, 3] do
      guard (isClose (← termAt round) (first + round.toFloat * (second - first)))
    return (← fraction? first, ← fraction? (second - first))

end Sidelemma.Analysis
