import Sidelemma.Search.State

/-! What holds of the graph between any two rounds. The tests check it after each search. -/
open Lean

namespace Sidelemma.Search

/-- Following winners from a solved node ends, and meets only solved nodes. -/
private partial def isGrounded (nodes : Array Node) (path : List Nat) (id : Nat) : Bool :=
  !path.contains id && nodes[id]!.winner.any (·.needs.all (isGrounded nodes (id :: path)))

def checkInvariants : SearchM Unit := do
  let { nodes, lemmas, proved, merged, .. } ← get
  for current in nodes, id in [0:nodes.size] do
    let require (holds : Bool) (claim : String) : SearchM Unit :=
      unless holds do throwError "goal {id}: it is not true that {claim}"
    let needs := current.expansions.flatMap (·.needs)
    require (needs.all (· < nodes.size)) "its subgoals exist"
    require (current.expansions.all (·.children.all (·.2 != id))) "no move gives it back"
    require (current.goal.closed.hasMVar → nodes[0]!.goal.closed.hasMVar) "it is fully known"
    require ((current.agenda.zip current.agenda.tail).all fun (a, b) => a.price ≤ b.price)
      "its agenda is in order"
    require (current.winner.isNone || isGrounded nodes [] id) "its proof is finished"
    require (current.winner.isSome ||
      !current.expansions.any (·.needs.all (nodes[·]!.winner.isSome))) "it knows that it is solved"
    require (!current.isDead || current.winner.isNone &&
      current.expansions.all (·.needs.any (nodes[·]!.isDead))) "it is dead only with no way left"
    require (current.expansions.all fun one => one.move.inPhase != .closer || one.children.isEmpty)
      "its closers leave no goal"
  unless proved.all fun number => nodes[lemmas[number]!.node]!.winner.isSome do
    throwError "a lemma counts as proved and is not"
  unless merged.values.eraseDups.length == merged.size do throwError "two goals share a node"

end Sidelemma.Search
