import Sidelemma.Goal.Polynomials
import Sidelemma.Rules.Kit

/-!
Single tactics that may close a goal, from cheap to costly. Most are tried on the hole's goal before
any search, and all on each goal at their price. One that the imports do not provide is left out.

`ladder.py` reads the tactics from the rows below, for the back end that has no worker.
-/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

/-- It suits a goal that mentions something from each of the lists in `mentioning`. -/
def single (tactic : String) (cost : Cost) (mentioning : List (List Name) := [])
    (suits : GoalInfo → Bool := fun _ => true) : Rule where
  name := tactic
  phase := .closer
  needs := [.tactic tactic]
  suits goal := mentioning.all goal.mentions && suits goal
  cost := cost
  moves _ := return #[{ call := if tactic == "simp_all" then simpAll else tactic }]
  isOnLadder := true

private def arithmetic :=
  [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HPow.hPow, ``Neg.neg, ``HSMul.hSMul]
private def order := [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt]
private def division := [``HDiv.hDiv, `Inv.inv]

private def quotientCount (goal : GoalInfo) : Nat := runST fun σ => do
  let found ← ST.mkRef (σ := σ) ({} : Std.HashSet Expr)
  let isQuotient (part : Expr) := [``HDiv.hDiv, ``HMod.hMod].any (part.isAppOfArity · 6)
  for term in goal.terms do
    term.forEachWhere isQuotient fun part => (found.modify (·.insert part) : ST σ Unit)
  return (← found.get).size

/-- The target compares numbers, and some comparison passes the test. `ring` needs no hypothesis. -/
private def compares (goal : GoalInfo) (test : Expr → Bool) : Bool :=
  let comparisons := goal.terms.filter (constraint? · |>.isSome)
  (goal.target.isFalse || comparisons.contains goal.target) && comparisons.any test &&
    (comparisons.size > 1 || !goal.target.isEq)

/-- It is too slow to come before the search, which finds most of its proofs sooner. -/
private def inSearch (rule : Rule) : Rule := { rule with isOnLadder := false }

/-- Where the tactic fails it still works out advice, so one that fails at once is asked first. -/
private def ifRuns (probe : String) (rule : Rule) : Rule :=
  { rule with moves := fun goal => do
      let isKnown := (← parseWith Parser.Tactic.tacticSeq probe).toBool
      if ← pure !isKnown <||> runs goal probe rule.cost then rule.moves goal else pure #[] }

/-- It is closed, and has no power of a power, which the kernel could not be stopped on. -/
private def isComputable (goal : GoalInfo) : Bool :=
  let isPower (term : Expr) := term.isAppOfArity ``HPow.hPow 6
  !goal.target.hasFVar &&
    (goal.target.find? fun part => isPower part && (part.appArg!.find? isPower).isSome).isNone

/-- On subgoals, `simplify` does what `assumption`, `simp` and `simp_all` do. -/
def coreLadder : Array Rule := #[
  single "rfl" .instant,
  single "assumption" .instant (suits := (·.isRoot)),
  { single "omega" .moderate with
    suits := fun on => on.isRoot || on.mentions [``Nat, ``Int]
    -- Eliminating quotients can take exponential time.
    moves := fun on => return #[{ call := "omega", isLastResort := quotientCount on > 6 }] },
  single "decide" .quick (suits := fun on => on.isRoot || !on.target.hasFVar),
  single "simp" .instant (suits := (·.isRoot)),
  single "simp_all" .instant (suits := (·.isRoot)),
  single "decide +kernel" .heavy (suits := isComputable) |> inSearch]

/-- From the setting `tactics`. Nothing is known of them, so they suit every goal. -/
def projectLadder (tactics : Array String) : Array Rule := tactics.map (single · .heavy)

def libraryLadder : Array Rule := #[
  single "decreasing_tactic" .heavy [[``Prod.Lex, ``InvImage, ``WellFoundedRelation.rel]],
  single "ac_rfl" .quick [[``HAdd.hAdd, ``HMul.hMul]] (·.target.isEq) |> inSearch,
  single "norm_num" .moderate [[``OfNat.ofNat, ``OfScientific.ofScientific]],
  single "ring" .moderate [arithmetic] (·.target.isEq) |> ifRuns "ring1",
  single "linarith" .moderate [order ++ arithmetic] (compares · fun _ => true),
  single "positivity" .moderate [[``OfNat.ofNat]] fun on =>
    (constraint? on.target).any fun claim => [claim.left, claim.right].any (·.nat? == some 0),
  single "abel" .moderate [[``HAdd.hAdd, ``HSub.hSub]] (·.target.isEq) |> inSearch,
  single "group" .moderate [[`Group], [``Inv.inv]] (·.target.isEq),
  single "noncomm_ring" .moderate [[`Ring], arithmetic] (·.target.isEq) |> inSearch,
  single "field_simp <;> ring" .slow [division] (·.target.isEq) |> inSearch,
  single "nlinarith" .heavy [order] (compares · hasProduct) |> inSearch,
  single "order" .moderate [order, [`Preorder]] |> inSearch,
  single "fun_prop" .heavy
    [[`Continuous, `ContinuousAt, `ContinuousOn, `Measurable, `Differentiable, `DifferentiableAt]],
  single "bound" .slow [order, [`Real]] (fun on => (constraint? on.target).any (·.isOrder))
    |> inSearch,
  single "tauto" .moderate [[``And, ``Or, ``Iff, ``Not]] |> inSearch,
  single "aesop" .slow |> inSearch]

end Sidelemma.Rules
