import Sidelemma.Rules.Kit

/-! The arithmetic of programs: quotients, signs and predecessors. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- What linear arithmetic knows of division by a numeral, for division by anything else. -/
def quotients : Rule where
  name := "quotients"
  phase := .closer
  suits goal := goal.mentions [``HDiv.hDiv, ``HMod.hMod]
  cost := .slow
  moves goal := do
    let divisions := (← partsOf goal).filter fun part =>
      [``HDiv.hDiv, ``HMod.hMod].any (part.isAppOfArity · 6) && part.appArg!.hasFVar
    let facts ← (← best 4 divisions).flatMapM fun part => do
      let both := s!"{← argument part.appFn!.appArg!} {← argument part.appArg!}"
      let laws := match part.getArg! 0 with
        | .const ``Nat _ => #["Nat.div_add_mod", "@Nat.mod_lt"]
        | .const ``Int _ =>
          #["Int.mul_ediv_add_emod", "@Int.emod_lt_of_pos", "@Int.emod_nonneg", "@Int.ediv_nonneg"]
        | _ => #[]
      return laws.map (s!"{·} {both}")
    if facts.isEmpty then return #[]
    let call ← grindOn goal
    return #[{ call := { call with facts := union facts #[] } }]

/-- The sign of a product of integers follows from those of its factors. -/
def signs : Rule where
  name := "signs"
  phase := .closer
  suits goal := [[``HMul.hMul], [``Int], [``LT.lt, ``LE.le]].all goal.mentions
  cost := .moderate
  moves goal := do
    let products := (← partsOf goal).filter fun part => part.isAppOfArity ``HMul.hMul 6 &&
      (part.getArg! 0).isConstOf ``Int && part.appArg!.hasFVar && part.appFn!.appArg!.hasFVar
    let laws := #["mul_pos", "mul_pos_of_neg_of_neg", "mul_neg_of_neg_of_pos",
      "mul_neg_of_pos_of_neg", "mul_nonneg", "mul_nonneg_of_nonpos_of_nonpos",
      "mul_nonpos_of_nonneg_of_nonpos", "mul_nonpos_of_nonpos_of_nonneg"]
    let call ← grindOn goal
    (← best 4 products).mapIdxM fun rank part => do
      let both := s!"{← argument part.appFn!.appArg!} {← argument part.appArg!}"
      return { call := { call with facts := laws.map (s!"@Int.{·} {both}") }, rank }

/-- A difference of natural numbers, as in `n - 1`, is exact but for the smallest values. -/
def smallValues : Rule where
  name := "small_values"
  phase := .closer
  suits goal := goal.mentions [``HSub.hSub] && goal.inInduction &&
    goal.mentions [``HMul.hMul, ``List.take, ``List.range]
  cost := .slow
  moves goal := do
    let isOn (operator : Name) (part : Expr) :=
      part.isAppOfArity operator 6 && (part.getArg! 0).isConstOf ``Nat
    let parts ← subterms goal.target
    let differences := parts.filter fun part => isOn ``HSub.hSub part && part.appArg!.nat?.isSome
    let some x := (← variablesOf differences)[0]? | return #[]
    let name ← termText x
    let isNested := parts.any fun part => isOn ``HMul.hMul part && part.appFn!.appArg!.hasFVar &&
      differences.any (·.occurs part)
    let split := s!"rcases {name} with {if isNested then "_ | " else ""}_ | {name}"
    let laws := if isNested then #["Nat.mul_add"] else lawsAbout goal.constants
    unless isNested || goal.mentions [``List.take, ``List.range] do return #[]
    return #[{ before := #[split, ← simpAllOn goal laws], call := grind }]

end Sidelemma.Rules
