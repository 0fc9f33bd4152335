import Sidelemma.Premises.Evidence
import Sidelemma.Premises.Index

/-!
Premise selection: which known theorems a proof of this goal is likely to name.

The candidates are the theorems that look most like the goal, those that their proofs name (as in
Sledgehammer's MaSh), and those that match the goal or a part of it. `Evidence` is what speaks for
one, and its score is a weighted sum of that.
-/
open Lean Meta

namespace Sidelemma.Premises

structure Query where
  /-- The target, then the types of the hypotheses. -/
  terms : Array Expr
  /-- The constants in the bodies of the user's definitions in the goal. -/
  inBodies : Array Name := #[]
  /-- Those, and the constants of all the definitions that the goal leads to. -/
  background : Array Name := #[]
  /-- Of the theorem that is being proved. -/
  name : Name := .anonymous

def Query.of (terms : Array Expr) (name : Name) : MetaM Query := do
  let definitions ← ownDefinitions terms
  let stated := definitions.filter fun one => terms.any (·.getUsedConstants.contains one)
  return {
    terms, name, inBodies := ← stated.flatMapM bodyConstants
    background := definitions ++ (← definitions.flatMapM bodyConstants) }

/-- So many theorems are looked at for a goal's features, the rarest first, and so many are kept. -/
private def mostLooked : Nat := 40000
private def neighbours : Nat := 160
/-- A match that is not otherwise a candidate is one of these most specific. -/
private def mostMatches : Nat := 200

private def Index.parts (index : Index) : Array Part := #[index.file, index.project, index.library]

/-- The theorem's entry, with the total weights of its features and of its words. -/
private def Index.find? (index : Index) (name : Name) : Option (Entry × Float × Float) :=
  index.parts.findSome? fun part =>
    part.numbers[name]?.map fun number => (part.entries[number]!, part.totals[number]!)

/-- The theorems that share most with these features, by a count that is quick and rough. -/
private def Part.nearest (part : Part) (weights : Array (Feature × Float)) : Array Entry :=
  Id.run do
    let mut (sums, touched, looked) := (Array.replicate part.entries.size 0, #[], 0)
    for (feature, weight) in weights do
      let (having, weight) := (part.filed.getD feature #[], weight.toUInt64.toNat + 1)
      looked := looked + having.size
      if looked > mostLooked && touched.size > neighbours then break
      for number in having do
        if sums[number]! == 0 then touched := touched.push number
        sums := sums.modify number (· + weight)
    let scored := touched.map fun number =>
      (sums[number]! * sums[number]! / (part.entries[number]!.features.size + 10)) <<< 24 + number
    -- Sorting all would take longer than everything else, so a sample says which to drop.
    let step := scored.size / 400 + 1
    let sample := ((Array.range (scored.size / step)).map (scored[· * step]!)).qsort (· > ·)
    let least := sample[2 * neighbours / step + 2]?.getD 0
    let best := ((scored.filter (· ≥ least)).qsort (· > ·)).take neighbours
    return best.map fun score => part.entries[score % (1 <<< 24)]!

/-- The theorems with a side that the term is an instance of, and how specific that side is. -/
def Index.matches (index : Index) (env : Environment) (side : Side) (term : Expr) :
    Array (Name × Nat) :=
  let flat := flatten env term
  index.parts.flatMap fun part => (matching part.tree side flat).map fun pattern =>
    (part.entries[pattern.owner]!.name, pattern.specificity)

def callsIn (terms : Array Expr) (env : Environment) : Array Expr := runST fun σ => do
  let found ← ST.mkRef (σ := σ) (#[] : Array Expr)
  let isCall (part : Expr) := part.getAppFn.constName?.any (!isInstanceCore env ·)
  for term in terms do
    (term.forEach' fun part => do
      if isCall part then found.modify (·.push part)
      return isCall part || !part.getAppFn.isConst : ST σ Unit)
  found.get

private def matchesOf (index : Index) (env : Environment) (terms : Array Expr) :
    Std.HashMap Name Evidence := Id.run do
  let mut found : Std.HashMap Name Evidence := {}
  let calls := callsIn terms env
  let asked := #[(Side.conclusion, #[terms[0]!.getForallBody]), (.left, calls), (.right, calls)]
  for (side, places) in asked do
    for (name, specificity) in places.flatMap (index.matches env side) do
      let more (known : Float) := max known specificity.toFloat
      found := found.alter name fun known => let e := known.getD {}; some <| match side with
        | .conclusion => { e with concludes := more e.concludes }
        | .left => { e with rewrites := more e.rewrites }
        | .right => { e with rewritesBack := more e.rewritesBack }
  return found

private def shared (wanted : Std.HashMap Feature Float) (own : Array Feature) : Float :=
  own.foldl (fun sum feature => sum + wanted.getD feature 0) 0

/-- A symbol that occurs only inside a definition counts this much of one in the goal. -/
private def inDefinition : Float := 0.3

def Index.candidates (index : Index) (env : Environment) (query : Query) :
    Array (Name × Evidence) := Id.run do
  let parts := index.parts
  let weighed (share : Float) (features : Array Feature) :=
    features.map fun feature => (feature, share * weightIn parts feature)
  let table (weights : Array (Feature × Float)) :=
    let map := Std.HashMap.ofList weights.toList
    (map, map.fold (fun sum _ weight => sum + weight) 1)
  let (features, size) := table <| weighed inDefinition (query.background.map (keyOf ·.hash)) ++
    weighed 1 (featuresOf env query.terms)
  let (words, nameSize) := table (weighed 1 (wordsOfNames #[query.name]))
  let (suggested, _) := table <| weighed 1 <| wordsOfNames <|
    (query.terms.flatMap (symbolsOf env)).push query.name
  let rarest := (features.toArray ++ words.toArray).qsort (·.2 > ·.2)
  let matched := matchesOf index env query.terms
  let nearness (name : Name) := index.file.numbers[name]?.elim 0 fun number =>
    1 / (index.file.entries.size - number).toFloat
  let inGoal := nameSet (query.terms.flatMap (·.getUsedConstants))
  let (inBodies, behind) := (nameSet query.inBodies, nameSet query.background)
  let originOf (name : Name) : Origin :=
    if index.file.numbers.contains name then .file
    else if index.project.numbers.contains name && !isInStandardLibrary env name then .project
    else .library
  let placed (e : Evidence) (function : Name) : Evidence :=
    if inGoal.contains function then { e with inGoal := e.inGoal + 1 }
    else if inBodies.contains function then { e with inBodies := e.inBodies + 1 }
    else if behind.contains function then { e with behind := e.behind + 1 }
    else { e with elsewhere := e.elsewhere + 1 }
  let describe (name : Name) : Option Evidence := do
    let (entry, ownSize, ownNameSize) ← index.find? name
    let common := shared features entry.features
    return { entry.functions.foldl placed (matched.getD name {}) with
      likeness := common / (size * ownSize).sqrt, covered := common / ownSize
      nameLikeness := shared words entry.words / (nameSize * ownNameSize).sqrt
      wordsCovered := shared suggested entry.words / ownNameSize, nearness := nearness name
      citations := (parts.map fun part : Part => part.citations.getD name 0).sum.toFloat
      origin := originOf name, isPrivate := isPrivateName name }
  let above := index.file.entries.extract (index.file.entries.size - neighbours)
  let similar := above ++ parts.flatMap (·.nearest rarest)
  let specificity (e : Evidence) := max e.concludes (max e.rewrites (e.rewritesBack - 1))
  -- `qsort` would take quadratic time, since most of these are equal.
  let specific := (matched.toList.map fun (name, e) => (name, (specificity e).toUInt64.toNat))
    |>.mergeSort (·.2 ≥ ·.2) |>.take mostMatches |>.toArray
  let mut found : Std.HashMap Name Evidence := {}
  let mut voters := #[]
  for entry in similar do
    unless found.contains entry.name do
      found := found.insert entry.name ((describe entry.name).getD {})
      voters := voters.push entry
  for name in specific.map (·.1) ++ voters.flatMap (·.uses) do
    unless found.contains name do
      if let some evidence := describe name then found := found.insert name evidence
  for voter in voters do
    let { likeness, nameLikeness, nearness, .. } := found[voter.name]!
    let vote := (2 * likeness + nameLikeness) / 3
    for name in voter.uses do
      found := found.modify name fun e =>
        { e with vote := max e.vote vote, usedNearby := e.usedNearby + nearness.sqrt }
  return found.toArray

private def sortedBy (score : Evidence → Float) (candidates : Array (Name × Evidence)) :
    Array (Name × Evidence) :=
  let scored := candidates.map fun candidate => (candidate, score candidate.2)
  (scored.qsort fun a b => a.2 > b.2 || a.2 == b.2 && a.1.1.quickLt b.1.1).map (·.1)

/-- Those that a proof is likeliest to name come first. -/
def likeliest (candidates : Array (Name × Evidence)) : Array (Name × Evidence) :=
  sortedBy (·.score) (candidates.filter fun (_, e) => e.likeness > 0 || e.vote > 0)

/-- Those whose own proofs are likeliest to resemble the one that is wanted come first. -/
def mostAlike (candidates : Array (Name × Evidence)) : Array (Name × Evidence) :=
  sortedBy (fun e => e.likeness + e.nameLikeness / 2 + e.nearness / 4 + e.inProject / 8) candidates

def Index.rank (index : Index) (env : Environment) (query : Query) : Array Name :=
  (likeliest (index.candidates env query)).map (·.1)

end Sidelemma.Premises
