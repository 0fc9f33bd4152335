import Sidelemma.Premises.Rank
import Sidelemma.Server.Requests

/-! The requests about the index of theorems, which both the search and looking up need. -/
open Lean Elab Meta

namespace Sidelemma

private def index (request : Json) : SessionM Json := do
  Premises.loadIndex (← current).initial.env (← field request "folder" : String)
  return .null

private def queryAt (capture : Capture) (goal : MVarId) : MetaM Premises.Query := do
  Premises.Query.of (← goalTerms goal) (capture.term.declName?.getD .anonymous)

/-- The theorems that a proof of the goal is likeliest to use, the best first. -/
def premisesOf (capture : Capture) (goal : MVarId) (count : Nat) : TermElabM (Array Name) := do
  let index ← Premises.Index.withFile (← Premises.filePart)
  return (index.rank (← getEnv) (← queryAt capture goal)).take count

/-- With what they are weighed by, as `scripts/fit_ranking.py` reads it. -/
private def premises (request : Json) : SessionM Json := onGoal request fun capture goal => do
  let index ← Premises.Index.withFile (← Premises.filePart)
  let ranked := Premises.likeliest (index.candidates (← getEnv) (← queryAt capture goal))
  return toJson <| (ranked.take (← field request "count")).map describe
where describe : Name × Premises.Evidence → Json := fun (name, evidence) =>
  let signs := if evidence.origin == .library then [] else evidence.signs
  json% { name: $name, score: $(evidence.score), isInFile: $(evidence.origin == .file),
    signs: $signs }

/-- For a broken step: those that match the goal, or are the user's own, before the rest. -/
private def fitting (request : Json) : SessionM Json := onGoal request fun capture goal => do
  let (env, terms, simps) := (← getEnv, ← goalTerms goal, ← getSimpTheorems)
  let index ← Premises.Index.withFile (← Premises.filePart)
  let ranked := index.rank env (← queryAt capture goal)
  let matching := nameSet <| (·.map (·.1)) <| index.matches env .conclusion terms[0]! ++
    (Premises.callsIn terms env).flatMap (index.matches env .left)
  let user : String ← field request "user"
  let known ← (ranked.take 200).filterM fun name =>
    if user == "grind" then Premises.isNewToGrind name
    else pure (user != "simp" || !simps.isLemma (.decl name))
  let (own, others) := known.partition (isUsersOwn env)
  let ordered := (own.filter matching.contains).take 8 ++
    (others.filter matching.contains).take 6 ++ (own.filter (!matching.contains ·)).take 8
  -- `grind` also uses lemmas about terms that only arise as it runs.
  let further := if user == "grind" then (others.filter (!ordered.contains ·)).take 24 else #[]
  toJson <$> (ordered ++ further).mapM (shortName ·)

def premiseRequests : Requests :=
  [("index", index), ("premises", premises), ("fitting", fitting)]

end Sidelemma
