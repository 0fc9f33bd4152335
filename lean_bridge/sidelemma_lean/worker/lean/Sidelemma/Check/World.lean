import Sidelemma.Check.Stored

/-!
All the files of a project in one kernel environment, above its libraries.

Importing afresh for each file would cost more than checking it. But files that do not import each
other may declare the same name, so a constant whose name is taken gets another, and so does each
mention of it in the files that see it.
-/
open Lean

namespace Sidelemma.Check

structure Source where
  files : Array System.FilePath
  /-- The earlier sources whose names it can see, by their index: one bit for each, in binary. -/
  sees : String
  /-- It is here for its examples, and this earlier source is the rest of the same file. -/
  supplements : Option Nat
  /-- This very build has passed the kernel in an earlier request. -/
  isReplayed : Bool
  deriving FromJson

/-- One of the project's own constants. -/
structure Own where
  /-- With every name as it is in the world. -/
  info : ConstantInfo
  original : Name
  source : Nat
  ranges : Option DeclarationRanges

structure World where
  libraries : Environment
  own : Std.HashMap Name Own := {}
  /-- For each name as it was written, the sources that declare it, the latest first. -/
  declarers : Std.HashMap Name (List Nat) := {}
  /-- For each source, one bit for itself and for each whose names it can see. -/
  scopes : Array Nat := #[]
  constants : Array (Array Name) := #[]
  /-- One bit for each source that has a renamed constant. -/
  aliased : Nat := 0
  /-- What the compiler runs in place of a constant. -/
  implementations : Std.HashMap Name Name

namespace World

def find? (world : World) (name : Name) : Option ConstantInfo :=
  world.own[name]?.map (·.info) <|> world.libraries.toKernelEnv.find? name

private def aliasOf (source : Nat) (name : Name) : Name :=
  (Name.num `_source source).appendCore name

/-- What `name` means in a source that has been added. -/
def resolve (world : World) (source : Nat) (name : Name) : Name :=
  match (world.declarers.getD name []).find? world.scopes[source]!.testBit with
  | some declarer =>
    if world.own.contains (aliasOf declarer name) then aliasOf declarer name else name
  | none => name

/-- The kernel names recursors after their type, so a family is renamed as one. -/
def family (find : Name → Option ConstantInfo) (info : ConstantInfo) : Name :=
  let first (name : Name) := match find name with
    | some (.inductInfo type) => type.all.headD name
    | _ => name
  match info with
  | .ctorInfo ctor => first ctor.induct
  | .recInfo recursor => recursor.all.headD info.name
  | _ => first info.name

def add (world : World) (source : Source) (stored : Stored) : IO World := do
  let index := world.scopes.size
  let isBuilt (info : ConstantInfo) := source.supplements.any fun built =>
    let there := world.resolve built
    world.own[there info.name]?.any fun own => own.source == built &&
      (own.ranges.isSome || own.info.type == (renamed there info).type)
  let constants := stored.constants.filter (!isBuilt ·)
  let table := tableOf constants
  if table.size < constants.size || constants.any (·.name.getRoot == `_source) then
    throw (.userError "a module has constants that Lean cannot have made")
  let taken := nameSet <|
    (constants.filter (world.find? ·.name |>.isSome)).map (family (table[·]?))
  let scope :=
    source.sees.foldl (fun bits digit => 2 * bits + (digit == '1').toNat) 0 ||| 1 <<< index
  let aliased := if taken.isEmpty then world.aliased else world.aliased ||| 1 <<< index
  let world := { world with scopes := world.scopes.push scope, aliased }
  let rename (name : Name) := match table[name]? with
    | some info => if taken.contains (family (table[·]?) info) then aliasOf index name else name
    | none => world.resolve index name
  let added : Array Own := constants.map fun info => {
    info := if scope &&& aliased == 0 then info else renamed rename info
    original := info.name, source := index, ranges := stored.ranges[info.name]? }
  let ⟨libraries, own, declarers, scopes, lists, aliased, implementations⟩ := world
  return {
    libraries, scopes, aliased, constants := lists.push (added.map (·.info.name))
    implementations :=
      implementations.insertMany (stored.implementations.map (Prod.map rename rename))
    own := added.foldl (fun own one => own.insert one.info.name one) own
    declarers := added.foldl (init := declarers) fun declarers one =>
      declarers.alter one.original (index :: ·.getD []) }

/-- A structure's field, which Lean gives a place of its own. -/
private def isField (world : World) (info : ConstantInfo) : Bool :=
  let rec body : Expr → Expr
    | .lam _ _ inner _ => body inner
    | term => term
  match (info.value? true).map body with
  | some (.proj type _ (.bvar 0)) =>
    type == info.name.getPrefix && world.own[type]?.any fun parent =>
      match parent.ranges, world.own[info.name]?.bind (·.ranges) with
      | some outer, some inner => inner.range.pos.line ≤ outer.range.endPos.line
      | _, _ => false
  | _ => false

/-- A declaration in its own right, and not something that Lean generated for one. -/
def isDeclaration (world : World) (own : Own) : Bool :=
  own.ranges.isSome && match own.info with
    | .ctorInfo _ | .recInfo _ => false
    | .axiomInfo _ => !isNativeAxiom own.original
    | .thmInfo _ => !world.isField own.info
    | info => isExampleName own.original ||
      !((privateToUserName own.original).isInternal || world.isField info)

private def prefixes : Name → List Name
  | .anonymous => []
  | name@(.str parent _) | name@(.num parent _) => name :: prefixes parent

/-- The declaration that a generated constant is named after. It may be in another file. -/
def namesake? (world : World) (own : Own) : Option Name :=
  let names := (prefixes own.original).drop 1 |>.flatMap fun name => [name, privateToUserName name]
  (names.map (world.resolve own.source)).find? fun name =>
    match world.own[name]? with
    | some other => world.isDeclaration other
    | none => (world.find? name).isSome

end World

end Sidelemma.Check
