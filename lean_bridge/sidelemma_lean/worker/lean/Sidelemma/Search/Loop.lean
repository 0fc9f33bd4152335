import Sidelemma.Search.Attempt
import Sidelemma.Search.Instances
import Sidelemma.Search.Knowledge
import Sidelemma.Search.Structural

/-!
Best-first search with fair shares.

Each round walks down from the root and makes one move. At a goal it goes to whichever is least
overdrawn: an expansion, by the effort that it has had times its weight, or the next untried move.
Among an expansion's goals it goes to the one that has had least. So no line can starve another,
and the search can stop and resume after any round.
-/
open Lean Elab Meta

namespace Sidelemma.Search

private def list (id : Nat) (moves : MVarId → SearchM (Array Move)) (limit : Ticks := 3000) :
    SearchM Unit := do
  -- If listing fails, the axioms of its conjectures are undone, so they are forgotten too.
  let lemmas := (← get).lemmas
  match ← (← node id).goal.enter fun goal => bounded limit (moves goal) with
  | some moves => plan id moves
  | none => modify ({ · with lemmas })

private def perform (id : Nat) : Action → SearchM Unit
  | .tactic move => discard (attempt id move)
  | .grindWith names => list id fun goal => return #[closer 0 (← (← kitFor goal).grind names) 80]
  | .stage .structural => list id (structuralMoves id)
  | .stage .premises => list id premiseMoves
  | .stage (.conjectures depth) => list id (conjectureMoves id · depth)
  | .stage .instances => list id instanceMoves
  | .stage .laws => list id (lawMoves id)
  | .stage .generalisation => list id (generalisationMoves id)
  | .stage .witnesses => list id witnessMoves

private def kindOf : Action → String
  | .tactic move => (wordsOf move.call.head).headD ""
  | .grindWith _ => "probing"
  | .stage which => ((reprStr which).splitOn ".").getLastD ""

private def timed (kind : String) (action : SearchM Unit) : SearchM Unit := do
  let start ← IO.monoNanosNow
  action
  let cost := (← IO.monoNanosNow) - start
  modify fun state =>
    { state with costs := state.costs.insert kind (state.costs.getD kind 0 + cost) }

/-- Marks the node solved or dead if it now is, and says whether it is either. -/
private def settleNode (id : Nat) : SearchM Bool := do
  let { nodes, lemmas, .. } ← get
  let current := nodes[id]!
  if current.winner.isSome || current.isDead then return true
  let winner := current.expansions.find? (·.needs.all (nodes[·]!.winner.isSome))
  let isDead := winner.isNone && current.isStarted && current.moves.isEmpty &&
    current.expansions.all (·.needs.any (nodes[·]!.isDead))
  modifyNode id ({ · with winner, isDead })
  if let (true, some number) := (winner.isSome, lemmas.findIdx? (·.node == id)) then
    modify fun state => { state with proved := state.proved.push number }
  return winner.isSome || isDead

/-- Lemmas proved since this goal was last tried may close it now. -/
private def refresh (id : Nat) : SearchM Unit := do
  let (current, proved) := (← node id, (← get).proved.size)
  modifyNode id ({ · with isStarted := true, lemmasSeen := proved })
  if !current.isStarted then list id (openingMoves id)
  else if current.lemmasSeen < proved then
    list id fun goal => do closingMoves (← kitFor goal) (current.spent.toFloat + 10)

/-- A conjecture about the user's imported definitions may be a theorem of their project already. -/
private def needsIndex (goal : Goal) : Action → SearchM Bool
  | .stage .premises => return true
  | .stage (.conjectures _) | .stage .laws | .stage .generalisation => do
    let env ← getEnv
    return goal.closed.getUsedConstants.any fun name =>
      env.isImportedConst name && isUsersOwn env name
  | _ => return false

/-- Makes one move at or below the node. False if there is none to make, on this path. -/
private partial def advance (id : Nat) (path : List Nat) : SearchM Bool := do
  if ← settleNode id then return true
  let start ← effort
  timed "opening" (refresh id)
  let (current, nodes) := (← node id, (← get).nodes)
  let options := current.expansions.zipIdx.filterMap fun (expansion, index) => do
    let pending := expansion.needs.filter (nodes[·]!.winner.isNone)
    guard (path.length < 40 && !pending.any fun child =>
      nodes[child]!.isDead || child == id || path.contains child)
    -- An expansion is worth less the more goals it has open, and most if only lemmas are left.
    let crowding :=
      if pending.all expansion.assumes.contains then 0.3 else 1 + 0.3 * (pending.size - 1).toFloat
    let score := (expansion.spent + 4).toFloat * expansion.weight * expansion.weight * crowding
    return (score, index, pending)
  let mut moved := false
  for (score, index, pending) in options.insertionSort (·.1 < ·.1) do
    if current.moves.head?.any (·.due ≤ score) then break
    let some child := (pending.insertionSort (nodes[·]!.spent < nodes[·]!.spent))[0]? | continue
    moved ← advance child (id :: path)
    let cost := (← effort) - start + 1
    modifyNode id fun node => { node with
      expansions := node.expansions.modify index fun e => { e with spent := e.spent + cost } }
    if moved then break
  if let (false, next :: later) := (moved, current.moves) then
    -- Waiting costs the node its turn, so that a costly move here comes after cheap ones elsewhere.
    let early := next.due.toUInt64.toNat - current.spent
    if early > 4 then
      modify fun state => { state with waited := state.waited + min early (8 + current.spent / 2) }
    else if (← libraryIndex.get).isNone && (← needsIndex current.goal next.action) then
      modify ({ · with needsIndex := true })
    else
      modifyNode id ({ · with moves := later })
      timed (kindOf next.action) (perform id next.action)
    moved := true
  let cost := (← effort) - start + 1
  modifyNode id fun node => { node with spent := node.spent + cost }
  return (← settleNode id) || moved

inductive Stop where
  | solved | exhausted | outOfTime | needsIndex
  deriving ToJson

/--
Conjectures are worked on for their own sake too, the small and wanted ones most. A proved lemma
helps everywhere, and one that is needed deep in the graph would get too little by way of its users.
-/
private def advanceLemmas : SearchM Bool := do
  let { nodes, lemmas, lemmaEffort, .. } ← get
  let pending := lemmas.filter fun one => nodes[one.node]!.winner.isNone && !nodes[one.node]!.isDead
  let score (one : Lemma) :=
    (nodes[one.node]!.spent + 10) * one.size * one.size / (1 + min one.demand 6)
  let some next := (pending.insertionSort (score · < score ·))[0]? | return false
  if 2 * lemmaEffort > 100 + nodes[0]!.spent then return false
  let start ← effort
  let moved ← advance next.node []
  let cost := (← effort) - start + 1
  modify fun state => { state with lemmaEffort := state.lemmaEffort + cost }
  return moved

/-- Searches from the root, node 0, until the monotonic clock reaches `pause`. -/
def run (pause : Nat) : SearchM Stop := do
  modify ({ · with needsIndex := false })
  while (← IO.monoMsNow) < pause do
    let moved ← advanceLemmas <||> advance 0 []
    if (← node 0).winner.isSome then return .solved
    if !moved || (← node 0).isDead then return .exhausted
    if (← get).needsIndex then return .needsIndex
  return .outOfTime

/-- Gives up the root's proof, which did not hold in its place, so that search can go on. -/
def discardProof : SearchM Unit := modifyNode 0 fun root =>
  { root with
    winner := none,
    expansions := root.expansions.filter (some ·.call != root.winner.map (·.call)) }

end Sidelemma.Search
