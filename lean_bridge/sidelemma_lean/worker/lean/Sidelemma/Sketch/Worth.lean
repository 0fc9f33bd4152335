/-!
What a line of an unfinished search is worth to a reader, from 0 for no progress to 1 for a proof.
-/
namespace Sidelemma.Search.Worth

/-- From 1 for a step that the prices expect to be part of a proof, to 4 for a long shot. -/
def doubtOf (odds : Float) : Float := max 1 (min 4 (1 / (2 * odds)).sqrt)

/-- At least half way there. -/
def isGood (worth : Float) : Bool := worth > 0.5

/-- The goal is as hard as it was. -/
def isStuck (worth : Float) : Bool := worth < 0.1

/-- Less than this is only reshaping, which is no help to a reader. -/
def isWorthShowing (worth : Float) : Bool := worth > 0.05

private def mean (parts : Array Float) : Float :=
  if parts.isEmpty then 1 else parts.sum / parts.size.toFloat

private def stuck (parts : Array Float) : Float := (parts.countP isStuck).toFloat

/-- Conjectures that finish a goal beat an induction, if they are few and small. -/
def ofConjectures (sizes : Array Nat) (parts : Array Float) : Float :=
  if parts.any (· < 0.5) || sizes.size > 3 then 0
  else 0.8 * mean parts - (sizes.map (0.05 + 0.01 * ·.toFloat)).sum

/-- An induction that settles some case is a plan; one on a derivation is nearly always right. -/
def ofInduction (doubt : Float) (isOnDerivation : Bool) (parts : Array Float) : Float :=
  if !parts.any isGood then 0 else
  0.35 + 0.4 * mean parts + (if isOnDerivation then 0.2 else 0) - 0.12 * doubt - 0.03 * stuck parts

/-- Taking a list apart once more only solves the shortest case, so every case must get on. -/
def ofRecursiveCases (parts : Array Float) : Float :=
  if parts.all isGood then 0.6 * parts.foldl min 1 else 0

/-- An invariant is as long as it has to be, but a loop that fills a page is no lemma to read. -/
def ofInvariant (characters : Nat) (parts : Array Float) : Float :=
  0.7 + 0.15 * mean parts - 0.0005 * characters.toFloat

/-- What a helper does, apart from what that is good for, is how a person would split the proof. -/
def ofContract (hidesHelper : Bool) (part : Float) : Float :=
  if hidesHelper then 0.65 + 0.3 * part else 0.7 * part

/-- Each part of a specification, said of the loop, is a lemma that a person would state. -/
def ofSpecification (parts : Array Float) : Float := 0.2 + 0.6 * mean parts

/-- A step that leaves one goal costs a little, unless it is the simplification of a case. -/
def ofStep (doubt : Float) (simplifiesCase : Bool) (part : Float) : Float :=
  part - 0.02 * max 0 (doubt - 1) + if simplifiesCase && doubt == 1 then 0.01 else -0.001

/-- A case that has been rewritten with lemmas shows what they are for. -/
def ofUsingLemmas (part : Float) : Float := 0.2 + 0.7 * part

/-- Any other split is worth the share of its goals that it settles, if it was no long shot. -/
def ofSplit (doubt : Float) (parts : Array Float) : Float :=
  if doubt ≥ 2 then 0
  else 0.75 * (parts.countP isGood).toFloat / parts.size.toFloat - 0.05 * stuck parts

/-- A conjecture that a person will try to prove gets far more tests than one that search will. -/
def trials : Nat := 1000
def testMs : Nat := 80

/-- Hypotheses that few tests met, as those on functions often are not, may hide a false claim. -/
def leastPassed : Nat := 10

/-- In characters. A longer statement is a stuck goal, and no lemma that a person would keep. -/
def longestLemma : Nat := 300

/-- Of the conjectures that a plan could offer, so many are tested at a time. -/
def mostLookedAt : Nat := 16

/-- While it plans, the search pauses this often, so that its new conjectures can be assumed. -/
def planningSliceMs : Nat := 400

/-- For tidying a line that is only shown, and one that goes into the user's file. -/
def showingMs : Nat := 2000
def writingMs : Nat := 4000

end Sidelemma.Search.Worth
