import Sidelemma.Search.Trim

/-!
From what search found to what a maintainer would accept: one line wherever one will do, no step or
argument that is not needed, and no bare `simp` in the middle.
-/
open Lean Elab Meta

namespace Sidelemma.Search

/-- The proof just as search found it. -/
partial def rawScript (id : Nat) : SearchM Script := do
  let some { move, children, .. } := (← node id).winner | return .chain #["sorry"]
  if children.isEmpty then return .chain move.calls
  return .step move.call (← children.mapM fun (label, child) => return (label, ← rawScript child))

/-- The moves of the node's proof, outermost first. -/
partial def winningMoves (id : Nat) : SearchM (Array Try) := do
  let some { move, children, .. } := (← node id).winner | return #[]
  return #[move] ++ (← children.flatMapM (winningMoves ·.2))

/-- The proof of one of the goals that the node's first step left would have done for the node. -/
def beginsNeedlessly (id : Nat) : SearchM Bool := do
  let { goal, winner := some { move, children, .. }, .. } ← node id | return false
  pure (move.price > 0 && move.inPhase != .normalise) <&&>
    (children.reverse.take 2).anyM fun (_, child) => do closes goal (← rawScript child)

/-- Each finisher with those of the names that suit it, and the goal's own definitions. -/
def finishersWith (id : Nat) (calls : Array Call) (spare : String → Bool := fun _ => false) :
    SearchM (Array Call) := do
  let (lemmas, kit) := ((← get).lemmas, (← node id).kit.getD ⟨#[], #[]⟩)
  let lemma? (name : String) := lemmas.find? (·.name == name)
  (← read).finishers.mapM fun finisher => do
    let isRewriting := finisher.style == .rewriting
    let own := (if isRewriting then kit.rewrites else kit.facts).filter (lemma? · |>.isNone)
    let given := calls.flatMap fun call => (call.arguments ++ call.cites).filter fun name =>
      if isRewriting then call.style == .rewriting || (lemma? name).isSome
      else !name.startsWith "-" && !name.startsWith "←"
    let arguments := (own ++ given).toList.eraseDups.toArray.filter (!spare ·)
    withUsableArguments (← node id).goal { finisher with arguments }

/-- The first of these lines that closes the goal, trimmed, if effort is left to look for one. -/
def firstLine? (goal : Goal) (lines : Array (Array Call)) : SearchM (Option Script) :=
  lines.findSomeM? fun calls => do
    unless ← mayShorten do return none
    return (← trimmed? goal calls (Schedule.oneLine calls.size)).map .chain

/--
The node's proof as one line: a finisher alone, or after the proof's first step, or after that and
its first case split.
-/
private def condensed? (id : Nat) : SearchM (Option Script) := do
  let moves ← winningMoves id
  let some first := moves[0]? | return none
  -- A goal that was only stated as a lemma has no proof to condense.
  if moves.any (·.rule.isEmpty) then return none
  if moves.any (·.isPlanned) && moves.size > Schedule.mostCondensed then return none
  let finishers ← finishersWith id (moves.flatMap (·.calls))
  let (rewriting, saturating) := finishers.partition (·.style == .rewriting)
  let isLine (move : Try) := !mentions move.call.head "\n"
  let found := moves.filter fun move => move.inPhase == .closer && move.call.style == .plain &&
    move.call.cites.isEmpty && isLine move
  let plain := (found.map (·.call)).toList.eraseDups.toArray.take 1
  let isBranching := ((← node id).winner.any (·.children.size > 1)) && isLine first
  let splits := (moves.extract 1).filter fun move => move.kind matches .cases (.str ..)
  let mut openings := if moves.any (·.kind.isInduction) then #[] else #[#[]]
  if isBranching then
    openings := openings.push #[first.call] ++ (splits.take 1).map (#[first.call, ·.call])
  else if let some second := moves[1]?.filter (·.kind.isInduction) then
    -- Tidying the goal first is seldom needed for the induction to go through.
    openings := openings.push #[second.call]
  let ending (endings : Array (Array Call)) :=
    openings.flatMap fun start => endings.map (start ++ ·)
  let afterRewriting (last : Array Call) :=
    ending (rewriting.flatMap fun one => last.map (#[one, ·]))
  firstLine? (← node id).goal <| ending ((plain ++ rewriting).map (#[·])) ++
    ending (saturating.map (#[·])) ++ (afterRewriting (plain ++ saturating)).filter (·.size == 3)

/-- A rewriting step in the middle of a proof lists its lemmas, so that the rest stays stable. -/
private def squeezed (goal : Goal) (call : Call) (left : Array Goal)
    (branches : Array (Label × Script)) : SearchM Script := do
  let found? ← (call.lighter.toList ++ [call.head]).findSomeM? fun head => do
    let some arguments ← rewritesUsed? goal #[{ call with head }] 0 | return none
    let options := if call.options.endsWith "only" then call.options
      else trimmed s!"{call.options} only"
    let listed : Call :=
      { head, options, arguments, location := call.location, cites := call.cites }
    let result? ← runOn goal listed.text (Schedule.replay 1)
    let leavesTheSame := result?.any (·.children.map (·.2.key) == left.map (·.key))
    let works ← pure leavesTheSame <||> pure result?.isSome <&&> closes goal (.step listed branches)
    return if works then some (Script.step listed branches) else none
  return found?.getD (.step call branches)

partial def tidyScript (id : Nat) : SearchM Script := do
  let { goal, winner := some { move, children, .. }, .. } ← node id | rawScript id
  if children.isEmpty then
    let isBare := move.calls.all fun call => call.text == call.head && call.lighter.isNone
    if isBare then return .chain move.calls
    -- The last tactic may do without the induction before it.
    let alone? ← if move.before.isEmpty then pure none else firstLine? goal #[#[move.call]]
    return ← alone?.getDM do return .chain ((← trimmed? goal move.calls).getD move.calls)
  if let some line ← condensed? id then return line
  let branches ← children.mapM fun (label, child) => return (label, ← tidyScript child)
  if move.isKept then return .step move.call branches
  if let #[(_, rest)] := branches then
    if ← closes goal rest then return rest
  if move.call.style == .rewriting then
    return ← squeezed goal move.call (← children.mapM ((·.goal) <$> node ·.2)) branches
  return .step (← withoutGeneralizing move.call (closes goal <| .step · branches)) branches

end Sidelemma.Search
