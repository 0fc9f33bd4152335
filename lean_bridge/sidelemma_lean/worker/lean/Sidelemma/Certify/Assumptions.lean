import Sidelemma.Certify.Hidden
import Sidelemma.Compat.Axioms
import Sidelemma.Document.Names
import Sidelemma.Document.Steps

/-!
What a term rests on: axioms, and declarations that still hold a `sorry`.

`#print axioms` can be redefined by a macro, so the constants are walked here.
-/
open Lean

namespace Sidelemma

structure Assumptions where
  axioms : Array Name := #[]
  sorries : Array Name := #[]
  deriving Inhabited

instance : Append Assumptions where
  append a b :=
    let union (xs ys : Array Name) :=
      ys.foldl (fun xs y => if xs.contains y then xs else xs.push y) xs
    { axioms := union a.axioms b.axioms, sorries := union a.sorries b.sorries }

/-- An inductive family and its constructors refer to each other, so they count as one constant. -/
def references (find : Name → Option ConstantInfo) : ConstantInfo → Array Name
  | .ctorInfo info => #[info.induct]
  | .recInfo info => info.all.toArray
  | .inductInfo info =>
    let members := info.all ++ info.all.flatMap fun name => match find name with
      | some (.inductInfo member) => member.ctors
      | _ => []
    members.toArray.filterMap find |>.flatMap (·.type.getUsedConstants)
      |>.filter (!members.contains ·)
  | info => info.type.getUsedConstants ++ ((info.value? true).map (·.getUsedConstants)).getD #[]

abbrev Memo := IO.Ref (Std.HashMap Name Assumptions)

/-- One step of the walk: `info`'s own part, and `below` for each constant that it mentions. -/
def assumptionsStep (memo : Memo) (find : Name → Option ConstantInfo)
    (below : Name → IO Assumptions) (name : Name) : IO Assumptions := do
  if let some known := (← memo.get)[name]? then return known
  let some info := find name | throw (.userError s!"unknown constant `{name}`")
  -- Only unsafe definitions can be cyclic, and the kernel keeps those out of proofs.
  if info.isUnsafe || info.isPartial then memo.modify (·.insert name {})
  let mut assumptions : Assumptions :=
    if info matches .axiomInfo _ then { axioms := #[name] } else {}
  for used in references find info do
    let beneath ← if used == ``sorryAx then pure { sorries := #[name] } else below used
    assumptions := assumptions ++ beneath
  memo.modify (·.insert name assumptions)
  return assumptions

/-- A worker imports once, so this holds for its whole life. -/
initialize importedMemo : Memo ← IO.mkRef {}

/--
Walking what `linarith` rests on takes a second. Lean's record can miss an axiom in the type of
another constructor, so it is believed only of the standard libraries, and only if it is clean.
-/
private def cleanRecord? (imported : Environment) (name : Name) : IO (Option Assumptions) := do
  let isStandard := [`Init, `Std, `Batteries, `Mathlib].contains (libraryOf imported name)
  unless isStandard && !isUsersOwn imported name do return none
  let isClean (axioms : Array Name) :=
    axioms.all [``propext, ``Classical.choice, ``Quot.sound].contains
  return ((← recordedAxioms? imported name).filter isClean).map ({ axioms := · })

/-- For each module, a memo of the constants that were read from its own files. -/
initialize hiddenMemos : IO.Ref (Std.HashMap Name Memo) ← IO.mkRef {}

/-- What `name` rests on, as the module `user` means it. -/
private partial def hiddenAssumptions (imported : Environment) (user name : Name) :
    IO Assumptions := do
  if (← Hidden.sharedDeclarer? imported user name).isSome then
    if let some assumptions ← cleanRecord? imported name then return assumptions
  let (module, constants) ← Hidden.find imported user name
  let memo ← (← hiddenMemos.get)[module]?.getDM (IO.mkRef {})
  hiddenMemos.modify (·.insert module memo)
  assumptionsStep memo (constants[·]?) (hiddenAssumptions imported module) name

/--
A `module` is shown an imported theorem as an axiom, and no private constant. Where their files are
not at hand, Lean's record of the axioms has to do. There is none before 4.30.
-/
private def unseenAssumptions (imported : Environment) (name : Name) : IO Assumptions := do
  let find := imported.toKernelEnv.find?
  try
    let found ← hiddenAssumptions imported ((moduleOf? imported name).getD .anonymous) name
    -- A sorry that cannot be named here is put down to the constant that leads to it.
    let sorries := found.sorries.map fun one => if (find one).isSome then one else name
    return ({ axioms := found.axioms } : Assumptions) ++ { sorries }
  catch error =>
    let some axioms ← recordedAxioms? imported name
      | throw (.userError s!"what `{name}` rests on cannot be seen from a `module`: {error}. \
          Build the project without Lake's artifact cache, or use Lean 4.30 or later")
    return {
      axioms := axioms.erase ``sorryAx,
      sorries := if axioms.contains ``sorryAx then #[name] else #[] }

partial def importedAssumptions (imported : Environment) (name : Name) : IO Assumptions := do
  let find := imported.toKernelEnv.find?
  let isHidden (info : ConstantInfo) :=
    info matches .axiomInfo _ || (references find info).any (find · |>.isNone)
  if let some known := (← importedMemo.get)[name]? then return known
  if let some assumptions ← cleanRecord? imported name then return assumptions
  if imported.header.isModule && (find name).any isHidden then
    let assumptions ← unseenAssumptions imported name
    importedMemo.modify (·.insert name assumptions)
    return assumptions
  assumptionsStep importedMemo find (importedAssumptions imported) name

/-- A walk over one document. Each step has its own memo: generated names repeat between them. -/
structure Walk where
  document : Document
  memos : Array Memo

def Walk.new (document : Document) : IO Walk :=
  return { document, memos := ← document.steps.mapM fun _ => IO.mkRef {} }

/--
The assumptions of `name` as `env` sees it, where `env` extends the state before step `index`.
A constant of an earlier step is judged on that step's full proof, replayed through the kernel.
-/
partial def Walk.assumptions (walk : Walk) (index : Nat) (env : Environment) (memo : Memo)
    (name : Name) : IO Assumptions := do
  let { initial, steps, .. } := walk.document
  if (initial.env.toKernelEnv.find? name).isSome then return ← importedAssumptions initial.env name
  if let some earlier := (declaringStep? steps name).filter (· < index) then
    let (some step, some itsMemo) := (steps[earlier]?, walk.memos[earlier]?) | unreachable!
    let full := (← step.inFull).after.env
    let typeIn (env : Environment) := (env.toKernelEnv.find? name).map (·.type)
    if typeIn full == typeIn env then return ← walk.assumptions earlier full itsMemo name
    -- Its proof failed so badly that Lean kept no constant, or another one.
    unless step.proofSkipped && name.isInternalDetail do return { sorries := #[name] }
    -- The lemmas that `@[simp]` derives are numbered after those of the proof, which was left out.
    discard <| replay step.before.env (constantsAdded step.before.env step.after.env)
    return ← assumptionsStep memo env.toKernelEnv.find? (walk.assumptions index env memo) name
  let find := env.toKernelEnv.find?
  if let (some (.axiomInfo _), some step) := (find name, steps[index]?) then
    -- Lean turns a declaration that the kernel rejected into an axiom, and carries on.
    unless isNativeAxiom name || (← step.inFull).errors.isEmpty do return { sorries := #[name] }
  assumptionsStep memo find (walk.assumptions index env memo) name

def Walk.ofAll (walk : Walk) (index : Nat) (env : Environment) (names : Array Name) :
    IO Assumptions := do
  let memo ← IO.mkRef {}
  names.foldlM (fun all name => return all ++ (← walk.assumptions index env memo name)) {}

def Assumptions.toJson (assumptions : Assumptions) : Json :=
  let sorted (names : Array String) := names.toList.eraseDups.toArray.qsort (· < ·)
  let (native, axioms) := assumptions.axioms.partition isNativeAxiom
  json% { axioms: $(sorted (axioms.map (toString ∘ privateToUserName))),
          native: $(sorted (native.map toString)),
          sorries: $(sorted (assumptions.sorries.map displayName)) }

instance : ToJson Assumptions := ⟨Assumptions.toJson⟩

end Sidelemma
