import Sidelemma.Rules.Fit
import Sidelemma.Rules.Ranking

/-! Theorems that are known already, from the file, the project and the libraries. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def steps (goal : GoalInfo) (fits rewriting : Array Fit) : SearchM (Array Move) := do
  let applied := (← best 12 (fits.filter (·.concludes))).mapIdx fun rank fit =>
    let apply (rest : String) := citing fit.name (s!"apply {·}{rest}")
    { call := apply "", traits := fit.traits "apply", rank
      otherwise := ["assumption", "solve_by_elim", "try assumption"].map
        (apply s!" <;> {·}") : Move }
  let forward ← (← best 12 (rewriting.filter (·.forward))).mapIdxM fun rank fit => do
    let call ← simpAllOn goal #[fit.name]
    let move : Move := { call, traits := fit.traits "forward", rank, phase := some .closer }
    if fit.isRoutine then return move
    return { move with otherwise := [citing fit.name (s!"rw [{·}]")], phase := fit.phase }
  -- `simp` gives up on a condition that it cannot prove, where `rw` leaves it as a goal.
  let guarded := fits.filter fun fit => fit.forward && fit.hasConditions && !fit.isRoutine
  let conditional := (← best 4 guarded).mapIdx fun rank fit =>
    { call := citing fit.name (s!"rw [{·}]"), traits := fit.traits "forward", rank : Move }
  let backward := (← best 6 (fits.filter (·.backward))).mapIdx fun rank fit =>
    { call := citing fit.name (s!"rw [← {·}]"), traits := fit.traits "backward", rank
      isSimplified := true, phase := fit.phase : Move }
  let closing ← (← best 4 (fits.filter (·.backward))).mapIdxM fun rank fit =>
    return { call := ← simpAllOn goal #[s!"← {fit.name}"], traits := fit.traits "backward", rank
             phase := some .closer, cost := some .instant : Move }
  return applied ++ forward ++ conditional ++ backward ++ closing

/-- Each premise that is not needed makes these tactics slower, so there are several sizes. -/
private def closers (goal : GoalInfo) (fits rewriting : Array Fit) (all : Array Name) :
    SearchM (Array Move) := do
  let own := all.filter (isUsersOwn (← getEnv))
  let bearing ← (fits.filter fun fit => fit.forward || fit.concludes || !fit.isEquation).filterM
    (Premises.isNewToGrind ·.constant)
  let equations := rewriting.filter fun fit => fit.isEquation && !fit.isGeneric && !fit.isEndless
  let kit ← kitInSight goal
  let saturating (names : Array String) := grind (union kit.facts names)
  let simplifying (names : Array String) := simpAll (union kit.rewrites names)
  let backwards (arguments : Array String) : Call := { head := "solve_by_elim", arguments }
  let slices : Array (String × Array String × Array Nat × (Array String → Call)) := #[
    ("bearing", ← (← best 32 bearing).mapM (forGrind ·.constant), #[8, 32], saturating),
    ("equations", equations.map (·.name), #[4, 12, 32], simplifying),
    ("own", ← (← best 12 own).mapM (shortName ·), #[12], backwards)]
  (slices.filter (!·.2.1.isEmpty)).flatMapM fun (ranking, names, sizes, calling) =>
    sizes.mapM fun size => do
      let call := calling (← best size names)
      return { call, traits := [s!"{call.head} {ranking} {size}"], phase := some .closer
               cost := some (if call.style == .plain then .quick
                 else if size < 32 then .moderate else .slow) }

def premises : Rule where
  name := "premises"
  listsAside := true
  phase := .risky
  wantsIndex _ := true
  moves goal := do
    let all := (← rankingOf goal).premises
    let fits ← fitsOf goal (← best 90 all)
    -- A law of logic, such as symmetry, would only restate the goal.
    let (idle, others) := (fits.filter (!·.symbols.isEmpty)).partition fun fit =>
      fit.isGeneric || fit.isEndless
    let fits := others ++ idle
    let rewriting := fits.filter (!·.isSimpLemma)
    return (← steps goal fits rewriting) ++ (← closers goal fits rewriting (all.map (·.1)))

/--
Whoever wrote lemmas above a theorem most likely means them for its cases, beside the library's
equations for the calls that those cases bring.
-/
def withLemmasAbove : Rule where
  name := "lemmas_above"
  listsAside := true
  phase := .closer
  suits goal := goal.hasLemmasAbove
  cost := .slow
  wantsIndex goal := goal.inInduction
  moves goal := do
    let above ← lemmasAbove goal
    if above.isEmpty then return #[]
    let env ← getEnv
    let library ← if goal.inInduction then best 90 (← rankingOf goal).premises else pure #[]
    let fits ← fitsOf goal <| ← library.filterM fun (name, _) =>
      pure !isUsersOwn env name <&&> return !(← premiseOf name).isSimpLemma
    let exact ← best 4 (fits.filter fun fit => fit.forward && fit.isExact && !fit.hasConditions)
    let rewrite ← simpAllOn goal ((← equationsAmong above) ++ exact.map (·.name))
    let finish ← grindOn goal (← above.mapM forGrind)
    return #[{ call := finish, before := #[rewrite], traits := ["simplifies_first"] },
      { call := finish }]

end Sidelemma.Rules
