import Lean

/-! Terms that are small in memory, and too large for those of Lean's walks that ignore sharing. -/
open Lean

namespace Sidelemma

/-- A walk through a term of this size takes a few milliseconds, and cannot be stopped. -/
def mostUnshared : Nat := 1000000

/-- How large the term would be if it shared none of its parts. -/
partial def unsharedSize (term : Expr) (putsInLets := false) : Nat := ((visit term).run {}).1
where
  visit (term : Expr) : StateM (Std.HashMap Expr Nat) Nat := do
    if term.approxDepth < 6 then return term.sizeWithoutSharing
    if let some known := (← get)[term]? then return known
    let size ← match putsInLets, term with
      | true, .letE _ _ value body _ => visit (body.instantiate1 value)
      | _, _ => term.foldlM (fun sum part => (sum + ·) <$> visit part) 1
    modify (·.insert term size)
    return size

/-- By the hash of a definition's value. The search asks about it at every goal. -/
private initialize explosive : IO.Ref (PHashMap UInt64 Bool) ← IO.mkRef {}

/-- `simp` would put in the values of its `let`s, and then take seconds for each walk. -/
def explodes (value : Expr) : IO Bool := do
  if let some known := (← explosive.get).find? value.hash then return known
  let found := unsharedSize value (putsInLets := true) > 1000 * mostUnshared
  explosive.modify (·.insert value.hash found)
  return found

end Sidelemma
