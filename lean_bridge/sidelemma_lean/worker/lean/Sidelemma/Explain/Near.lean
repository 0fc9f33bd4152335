import Sidelemma.Explain.Tree
import Sidelemma.Goal.Facts

/-! The names that a slip, another namespace, Lean 3's spelling or a renaming turn a name into. -/
open Lean Elab Meta

namespace Sidelemma

private def plain (text : String) : String := (text.replace "_" "").toLower

/-- Divided at underscores, capitals and primes. -/
private def wordsOf (text : String) : List String :=
  let spaced := text.foldl (init := "") fun done letter =>
    (if letter.isUpper || letter == '\'' then done.push '_' else done).push letter.toLower
  (spaced.splitOn "_").filter (!·.isEmpty)

/-- How many words only one of them has, and the letters of those that both have. -/
private def wordsApart? (a b : List String) : Option (Nat × Nat) := do
  let others := b.foldl List.erase a
  let (shared, letters) := (a.length - others.length, fun words => (String.join words).length)
  guard (0 < shared && min a.length b.length ≤ 2 * shared)
  return (a.length + b.length - 2 * shared, letters a - letters others)

private def lastPart : Name → String
  | .str _ word => word
  | _ => ""

/-- With `isKnown` the name exists, and its siblings are wanted. -/
private def nearNames (given : Name) (isKnown : Bool) : MetaM (Array String) := do
  let (env, last, space) := (← getEnv, lastPart given, given.getPrefix)
  let (wanted, words, wantedSpace) := (plain last, wordsOf last, (lastPart space).capitalize)
  let opened := (← getOpenDecls).filterMap fun | .simple name _ => some name | _ => none
  let here ← getCurrNamespace
  let found := env.toKernelEnv.constants.fold (init := #[]) fun found full info => Id.run do
    let name@(.str parent word) := privateToUserName full | return found
    let isInSpace := if space.isAnonymous then parent.isPrefixOf here || opened.contains parent
      else lastPart parent == wantedSpace
    let isOwn := isUsersOwn env full
    let isAtHome := isInSpace || isOwn
    let bySlip? := do
      guard (!isKnown && word.length ≤ last.length + 4 && last.length ≤ word.length + 4)
      -- Two letters that have changed places count as two slips.
      let limit := if isInSpace && word.length == last.length && 4 < last.length then 3
        else if isAtHome || space.isAnonymous then min 3 (1 + wanted.length / 4) else 1
      return 40 * (← editDistance? (plain word) wanted limit)
    let byWords? (_ : Unit) := do
      guard (word != last && (word.startsWith last || isAtHome && (isOwn || !isKnown)))
      let (apart, shared) ← wordsApart? words (wordsOf word)
      guard (apart ≤ if isOwn && !isKnown then 4 else 2)
      return 40 + 20 * apart + (if isOwn then 0 else 20) - min 19 shared
    let some distance := bySlip?.orElse byWords? | return found
    if isGenerated env full || Linter.isDeprecated env full then return found
    if env.isImportedConst full && isPrivateName full then return found
    -- A lemma is often named after a definition, which `simp` and `rw` would take as well.
    let isOtherKind := mentions last "_" && !(info matches .thmInfo _ | .axiomInfo _)
    let away := if isAtHome then 0 else 2 + name.getNumParts
    return found.push (distance + 10 * away + if isOtherKind then 80 else 0, full)
  ((found.qsort fun a b => a.1 < b.1 || a.1 == b.1 && a.2.lt b.2).take 16).mapM (shortName ·.2)

def near (request : Json) : SessionM Json := beforeCommand request do
  toJson <$> nearNames (← field request "name" : String).toName (← field request "isKnown")

end Sidelemma
