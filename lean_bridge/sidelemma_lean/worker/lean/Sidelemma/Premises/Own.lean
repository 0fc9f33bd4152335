import Sidelemma.Premises.Index

/-!
What the user has proved about their own functions. A proof about a large program opens one
function, and knows those that it calls by their lemmas.
-/
open Lean Meta

namespace Sidelemma.Premises

/-- The user's theorems that speak of the constant, in the file and in its imports, latest first. -/
def ownAbout (env : Environment) (file : Part) (name : Name) : Array Name :=
  let inFile := (file.filed.getD (keyOf name.hash) #[]).map (file.entries[·]!.name)
  (importedAbout env name ++ inFile).reverse.filter fun one =>
    !env.isProjectionFn one && (env.find? one).any (isPremise env)

/-- It computes data, and each time that it is unfolded there are more cases to look at. -/
def isIntricate (env : Environment) (name : Name) : Bool :=
  let isBranching (value : Expr) :=
    value.getUsedConstants.any [``ite, ``dite, ``cond, ``bind, ``forIn, ``List.foldl].contains
  (env.find? name).any (!·.type.getForallBody.isSort) && (writtenValue? env name).any isBranching

/-- A common type has thousands of theorems. -/
private def mostAboutOne : Nat := 80

/--
Those about the `subjects`, by how much of each is in the goal, or at least in the definitions that
it has `reached`. One about a function that is in neither will hardly apply.
-/
def ownAboutAny (env : Environment) (file : Part) (subjects : Array Name)
    (inGoal reached : NameSet) : Array Name :=
  let worth (symbol : Name) : Int :=
    let isOwnFunction :=
      isUsersOwn env symbol && (writtenValue? env symbol).isSome && !env.isProjectionFn symbol
    if inGoal.contains symbol then (if isOwnFunction then 4 else 1)
    else if reached.contains symbol then (if isOwnFunction then 1 else 0)
    else if isOwnFunction then -5 else -1
  let all := subjects.flatMap fun name => (ownAbout env file name).take mostAboutOne
  let scored := all.toList.eraseDups.filterMap fun name => do
    let score := ((symbolsOf env (← env.find? name).type).map worth).sum
    guard (score > -6)
    return (name, score)
  ((scored.mergeSort (·.2 ≥ ·.2)).map (·.1)).toArray

/-- A field of a structure does not count. -/
def isOwnCall (env : Environment) (term : Expr) : Bool :=
  term.isApp && term.getAppFn.constName?.any fun head =>
    isUsersOwn env head && !env.isProjectionFn head

end Sidelemma.Premises
