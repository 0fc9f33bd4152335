import Sidelemma.Certify.Compare
import Sidelemma.Check.Erase

/-!
A number that changes when a declaration's statement or value does, and not with the proofs in it.

A constant that the user wrote counts by its name, since it gets a digest of its own. One that Lean
generated counts by what it is, since its name depends on what else the file has.
-/
open Lean

namespace Sidelemma.Guard

structure Digesting where
  terms : Std.HashMap ExprStructEq UInt64 := {}
  constants : Std.HashMap Name UInt64 := {}
  erasing : Check.Erasing := {}

private def mixed (parts : List UInt64) : UInt64 := parts.foldl mixHash 7

mutual

private partial def ofTerm (env : Environment) (term : Expr) : StateM Digesting UInt64 := do
  if let some known := (← get).terms[ExprStructEq.mk term]? then return known
  let node (tag : UInt64) (parts : List Expr) : StateM Digesting UInt64 :=
    return mixed (tag :: (← parts.mapM (ofTerm env)))
  let digest ← match term with
    -- The tactics of a default show in what they make, wherever the default is used.
    | .app (.app (.const ``autoParam _) type) _ => node 1 [type]
    | .app f x => node 2 [f, x]
    | .lam _ type body _ => node 3 [type, body]
    | .forallE _ type body info => node (mixHash 4 info.toUInt64) [type, body]
    | .letE _ type value body _ => node 5 [type, value, body]
    | .proj type index value => node (mixed [6, hash type, hash index]) [value]
    | .const name levels => do pure (mixed ((← ofName env name) :: levels.map hash))
    | .lit (.natVal value) => pure (hash (toString value))
    | .lit (.strVal value) => pure (mixHash 8 (hash value))
    | other => pure (hash other)
  modify fun state => { state with terms := state.terms.insert ⟨term⟩ digest }
  return digest

private partial def ofName (env : Environment) (name : Name) : StateM Digesting UInt64 := do
  let plain := hash name.eraseMacroScopes
  let some info@(.defnInfo _) := env.toKernelEnv.find? name | return plain
  if !(privateToUserName name).isInternalDetail || isWritten env name then return plain
  if let some known := (← get).constants[name]? then return known
  -- An unsafe definition can refer to itself.
  modify fun state => { state with constants := state.constants.insert name 0 }
  let digest ← digestOf env info
  modify fun state => { state with constants := state.constants.insert name digest }
  return digest

partial def digestOf (env : Environment) (info : ConstantInfo) : StateM Digesting UInt64 := do
  let value? := if info matches .thmInfo _ then none else info.value? true
  let parts ← (info.type :: value?.toList).mapM fun term => do
    let erased ← modifyGet fun ⟨terms, constants, erasing⟩ =>
      let (erased, erasing) := Check.erase env {} term erasing
      (erased, ⟨terms, constants, erasing⟩)
    ofTerm env erased
  return mixed (hash info.levelParams.length :: parts)

end

end Sidelemma.Guard
