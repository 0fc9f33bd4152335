import Lean

/-! Reading, replaying and storing the constants of an environment. -/
open Lean Elab

namespace Sidelemma

private abbrev Trie := PersistentHashMap.Node Name ConstantInfo

/-- At least the constants that `new` has and `old` has not. What they share is passed over. -/
private partial def unshared (old new : Trie) (found : Array ConstantInfo) : Array ConstantInfo :=
  if unsafe ptrEq old new then found else
  match new with
  | .collision _ values _ => found ++ values
  | .entries entries => entries.zipIdx.foldl (init := found) fun found (entry, index) =>
    match entry, (if let .entries earlier := old then earlier[index]? else none) with
    | .null, _ => found
    | .entry _ info, _ => found.push info
    | .ref below, some (.ref earlier) => unshared earlier below found
    | .ref below, _ => unshared (.entries #[]) below found

/-- The constants that the kernel holds in `after` and not in `before`. -/
def constantsAdded (before after : Environment) : Array ConstantInfo :=
  let old := before.toKernelEnv
  (unshared old.constants.map₂.root after.toKernelEnv.constants.map₂.root #[]).filter fun info =>
    (old.find? info.name).isNone

def tableOf (constants : Array ConstantInfo) : Std.HashMap Name ConstantInfo :=
  constants.foldl (fun table info => table.insert info.name info) {}

def nameSet (names : Array Name) : NameSet := names.foldl (·.insert ·) {}

/-- The import that declares it. -/
def moduleOf? (env : Environment) (name : Name) : Option Name := by first
  | exact (env.getModuleIdxFor? name).bind (env.header.modules[·.toNat]?) |>.map (·.module)
  | exact (env.getModuleIdxFor? name).bind (env.header.moduleNames[·.toNat]?)

/-- A `module` keeps some of what it records apart, for the language server. -/
def recorded? [Inhabited α] (records : MapDeclarationExtension α) (env : Environment)
    (name : Name) : Option α := by first
  | exact records.find? (level := .server) env name <|> records.find? env name
  | exact records.find? env name

/-- Runs compiled code, whether or not a `module` has marked it as `meta`. -/
unsafe def evaluateBool (computation : Expr) : MetaM Bool := by first
  | exact Meta.evalExpr Bool (mkConst ``Bool) computation (checkMeta := false)
  | exact Meta.evalExpr Bool (mkConst ``Bool) computation

/--
Up to 4.28, native evaluation has the kernel run a constant's compiled code. For such a step, this
is the equation that it proves.
-/
def computedEquation? : Expr → Option Expr
  | .app (.app (.app (.const law _) code@(.const name _)) result) _ => do
    let type ← [(`Lean.ofReduceBool, ``Bool), (`Lean.ofReduceNat, ``Nat)].lookup law
    guard (name.getPrefix != type && !result.hasLooseBVars)
    return mkApp3 (.const ``Eq [.succ .zero]) (.const type []) code result
  | _ => none

def computedEquations (info : ConstantInfo) : IO (Array Expr) := do
  let found ← IO.mkRef #[]
  if let some value := info.value? true then
    value.forEach fun part => found.modify (· ++ (computedEquation? part).toArray)
  found.get

/--
A replayed constant has no compiled code, so the kernel is given those equations as assumptions,
which is what later releases make of them. The constant itself still names the axiom.
-/
private def assumingComputed (term : Expr) : Expr :=
  term.replace fun part =>
    (computedEquation? part).map (mkApp2 (.const ``sorryAx [.zero]) · (toExpr false))

private def forKernel : ConstantInfo → ConstantInfo
  | .thmInfo info => .thmInfo { info with value := assumingComputed info.value }
  | .defnInfo info => .defnInfo { info with value := assumingComputed info.value }
  | .opaqueInfo info => .opaqueInfo { info with value := assumingComputed info.value }
  | info => info

private def replayTable (base : Environment) (table : Std.HashMap Name ConstantInfo) :
    IO Environment := by first
  | exact Environment.ofKernelEnv <$> Kernel.Environment.replay table base.toKernelEnv
  | exact Environment.replay table base

/-- Sends constants through the kernel afresh, on top of `base`; throws if it rejects one. -/
def replay (base : Environment) (constants : Array ConstantInfo) : IO Environment :=
  replayTable base (tableOf (constants.map forKernel))

/-- With no limit on time or depth. -/
def kernelVerdict (env : Environment) (declaration : Declaration) :
    Except Kernel.Exception Kernel.Environment :=
  env.toKernelEnv.addDecl (maxRecDepth.set (maxHeartbeats.set {} 0) 0) declaration

def kernelAccepts (env : Environment) (declaration : Declaration) : IO Unit := do
  let declaration := match declaration with
    | .thmDecl info => .thmDecl { info with value := assumingComputed info.value }
    | other => other
  if let .error error := kernelVerdict env declaration then
    throw (.userError (← (error.toMessageData {}).toString))

def saveConstants (path : System.FilePath) (constants : Array ConstantInfo) : IO Unit :=
  saveModuleData path `candidate
    { (default : ModuleData) with constants, constNames := constants.map (·.name) }

def loadConstants (path : System.FilePath) : IO (Array ConstantInfo) :=
  return (← readModuleData path).1.constants

/-- The line on which the user declared `name`; generated constants have none. -/
def declaredLine? (env : Environment) (name : Name) : Option Nat :=
  (recorded? declRangeExt env name).map (·.selectionRange.pos.line)

/--
A definition's body with its recursive calls as they were written, not as the kernel has them.
-/
def writtenValue? (env : Environment) (name : Name) : Option Expr :=
  (Structural.eqnInfoExt.find? env name).map (·.value) <|>
  (WF.eqnInfoExt.find? env name).map (·.value) <|>
  (env.find? name).bind fun info => if info.isDefinition then info.value? else none

/-- What the compiler runs for an opaque constant, such as a `partial` definition. -/
def implementation? (env : Environment) (name : Name) : Option Expr :=
  [Compiler.getImplementedBy? env name, Compiler.mkUnsafeRecName name].findSome? fun other =>
    (other.bind env.find?).bind (·.value?)

/-- A type or a definition that refers to itself. -/
def isRecursive (env : Environment) (name : Name) : Bool :=
  (env.find? name matches some (.inductInfo { isRec := true, .. })) ||
    (Structural.eqnInfoExt.find? env name).isSome || (WF.eqnInfoExt.find? env name).isSome

/-- Saves a value so that it can be mapped back into memory, as imports are. -/
unsafe def saveMapped (path : System.FilePath) (key : Name) (value : α) : IO Unit :=
  saveModuleData path key (unsafeCast value)

unsafe def loadMapped (α : Type) (path : System.FilePath) : IO α :=
  return unsafeCast (← readModuleData path).1

end Sidelemma
