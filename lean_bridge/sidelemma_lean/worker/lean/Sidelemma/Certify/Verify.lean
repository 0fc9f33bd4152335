import Sidelemma.Certify.Audit

/-!
Judging an arbitrary file against its original.

The candidate is elaborated in another process, which leaves only its constants behind. This
process holds the original, and has loaded none of the candidate's syntax or code.
-/
open Lean Elab Meta

namespace Sidelemma

private partial def renamedTerm (rename : Name → Name) (term : Expr) : Expr :=
  term.replace fun
    | .const name levels => some (.const (rename name) levels)
    | .proj name index value =>
      if rename name == name then none
      else some (.proj (rename name) index (renamedTerm rename value))
    | _ => none

def renamed (rename : Name → Name) : ConstantInfo → ConstantInfo :=
  let term := renamedTerm rename
  let base (v : ConstantVal) := { v with name := rename v.name, type := term v.type }
  fun
  | .defnInfo v =>
    .defnInfo { v with
      toConstantVal := base v.toConstantVal, value := term v.value, all := v.all.map rename }
  | .thmInfo v =>
    .thmInfo { v with
      toConstantVal := base v.toConstantVal, value := term v.value, all := v.all.map rename }
  | .opaqueInfo v =>
    .opaqueInfo { v with
      toConstantVal := base v.toConstantVal, value := term v.value, all := v.all.map rename }
  | .axiomInfo v => .axiomInfo { v with toConstantVal := base v.toConstantVal }
  | .inductInfo v =>
    .inductInfo { v with
      toConstantVal := base v.toConstantVal, all := v.all.map rename, ctors := v.ctors.map rename }
  | .ctorInfo v =>
    .ctorInfo { v with toConstantVal := base v.toConstantVal, induct := rename v.induct }
  | .recInfo v =>
    .recInfo { v with
      toConstantVal := base v.toConstantVal, all := v.all.map rename
      rules := v.rules.map fun r => { r with ctor := rename r.ctor, rhs := term r.rhs } }
  | other => other

/-- The constants of one example, under names that no other has. -/
structure Example where
  /-- Made from the statement, so that it stays the same when examples are added or moved. -/
  label : Name
  name : Name
  line : Nat
  command : Syntax
  env : Environment
  constants : Array ConstantInfo

def examplesOf (document : Document) : Array Example := Id.run do
  let mut found : Array Example := #[]
  for step in document.steps do
    for (name, env) in step.examples do
      let constants := constantsAdded step.before.env env
      let stem :=
        Name.num `_examples ((env.toKernelEnv.find? name).map (·.type.hash.toNat) |>.getD 0)
      let label := stem.num (found.filter (·.label.getPrefix == stem)).size
      let line := (document.input.fileMap.toPosition (step.stx.getPos?.getD 0)).line
      found := found.push { label, name, line, command := step.stx, env, constants }
  return found

/-- An `example` has no name, so its keyword stands for one. -/
def exampleRanges? (map : FileMap) (command : Syntax) : Option DeclarationRanges := do
  let whole ← spanOf? command
  let keyword := ((command.find? (·.isToken "example")).bind spanOf?).getD whole
  return ⟨whole.range map, keyword.range map⟩

def Example.rename (e : Example) (name : Name) : Name :=
  if e.constants.any (·.name == name) then e.label.appendCore name else name

/-- Every constant of a finished document, its examples included. -/
def Document.constants (document : Document) : Array ConstantInfo :=
  constantsAdded document.initial.env document.state.env ++
    (examplesOf document).flatMap fun e => e.constants.map (renamed e.rename)

private partial def assumptionsIn (imported : Environment) (table : Std.HashMap Name ConstantInfo)
    (memo : Memo) (name : Name) : IO Assumptions :=
  if (imported.toKernelEnv.find? name).isSome then importedAssumptions imported name
  else assumptionsStep memo (table[·]?) (assumptionsIn imported table memo) name

/--
Runs the computation that a native axiom claims, with the original's code for its definitions.
-/
private partial def nativeClaimHolds (original : Environment)
    (table : Std.HashMap Name ConstantInfo) (claim : Expr) : IO Bool := do
  let some (_, computation, .const ``true _) := claim.eq? | return false
  let rec compile (term : Expr) : MetaM Unit := do
    for name in term.getUsedConstants do
      if (← getEnv).contains name then continue
      match table[name]? with
      | some (.defnInfo info) =>
        compile info.type; compile info.value; addAndCompile (.defnDecl info)
      | some (.thmInfo info) =>
        compile info.type; compile info.value; addDecl (.thmDecl info)
      | _ => throwError "cannot run `{name}`"
  let evaluate : MetaM Bool := do
    compile computation
    unsafe evaluateBool computation
  try runCore original (withOptions (Elab.async.set · false) evaluate.run') catch _ => return false

/-- One declaration of either file. -/
structure Comparison where
  name : String
  /-- In the original; absent for a declaration that the candidate added. -/
  line : Option Nat
  /-- The original has a `sorry` in this very declaration. -/
  wasOpen : Bool := false
  /-- The kernel does not check unsafe code. -/
  isUnsafe : Bool
  change : Option String := none
  before : Assumptions := {}
  after : Assumptions
  deriving ToJson

structure Judgement where
  declarations : Array Comparison
  /-- Axioms of the candidate that neither the original nor a rerun computation accounts for. -/
  newAxioms : Array String
  deriving ToJson

/-- Throws if the kernel rejects one of the candidate's constants. -/
def judge (original : Document) (candidate : Array ConstantInfo) : IO Judgement := do
  let (imported, env) := (original.initial.env, original.state.env)
  discard <| replay imported candidate
  let (old, new) := (tableOf original.constants, tableOf candidate)
  let before := assumptionsIn imported old (← IO.mkRef {})
  let after := assumptionsIn imported new (← IO.mkRef {})
  let compare (env : Environment) (info : ConstantInfo) (key : Name) (line : Option Nat) := do
    let own (name : Name) := if env.isImportedConst name then none else env.toKernelEnv.find? name
    let change ←
      change? env { old := own, new := (new[·]?), isWritten := isWritten env } info new[key]?
    let had ← before key
    let isOwn (name : Name) :=
      displayName name == displayName key && (!isExampleName key || key.isPrefixOf name)
    return {
      name := displayName key, line := line.getD 0, change, before := had,
      wasOpen := had.sorries.any isOwn
      isUnsafe := info.isUnsafe,
      after := ← (if new.contains key then after key else pure {}) : Comparison }
  let mut declarations := #[]
  for info in constantsAdded imported env do
    if isWritten env info.name then
      declarations := declarations.push (← compare env info info.name (declaredLine? env info.name))
  for e in examplesOf original do
    let some info := e.env.toKernelEnv.find? e.name | continue
    declarations := declarations.push (← compare e.env info (e.rename e.name) e.line)
  let mut newAxioms := #[]
  for info in candidate do
    if (imported.toKernelEnv.find? info.name).isSome then continue
    if let .axiomInfo _ := info then
      let isKnown := match old[info.name]? with
        | some (.axiomInfo was) =>
          isWritten env info.name &&
            (env.find? info.name matches some (.axiomInfo _)) ||
          isNativeAxiom info.name && was.type == info.type
        | _ => false
      unless isKnown || (isNativeAxiom info.name && (← nativeClaimHolds env new info.type)) do
        newAxioms := newAxioms.push (toString (privateToUserName info.name))
    unless ← (← computedEquations info).allM (nativeClaimHolds env new) do
      newAxioms := newAxioms ++ #["Lean.ofReduceBool", "Lean.ofReduceNat"]
    unless old.contains info.name do
      declarations := declarations.push
        { name := displayName info.name, line := none, isUnsafe := info.isUnsafe,
          after := ← after info.name }
  return { declarations, newAxioms }

end Sidelemma
