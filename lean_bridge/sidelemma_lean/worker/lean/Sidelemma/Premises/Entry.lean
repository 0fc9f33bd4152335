import Sidelemma.Goal.Facts
import Sidelemma.Premises.Patterns

/-! What is known of one theorem: what it speaks of, and which theorems its proof names. -/
open Lean Meta

namespace Sidelemma.Premises

private def connectives : NameSet :=
  nameSet #[``Eq, ``Iff, ``And, ``Or, ``Exists, ``False, ``Not, ``Ne, ``True, ``OfNat.ofNat,
    ``Bool, ``Bool.true, ``Bool.false, ``Decidable, ``optParam, ``autoParam]

def symbolsOf (env : Environment) (term : Expr) : Array Name :=
  term.getUsedConstants.filter fun name =>
    !connectives.contains name && !isInstanceCore env name &&
      !(privateToUserName name).isInternalDetail

private def linearSymbols : NameSet := nameSet #[``Nat, ``Int, `Rat, `Real, ``HAdd.hAdd,
  ``HSub.hSub, ``Neg.neg, ``LE.le, ``LT.lt, ``GE.ge, ``GT.gt, ``Nat.succ, ``Nat.pred, ``Nat.cast,
  ``BEq, ``BEq.beq, ``bne, ``LawfulBEq, ``ReflBEq, ``Bool.not, ``Bool.and, ``Bool.or,
  ``Decidable.decide, ``Nat.ble, ``Nat.beq, ``LE, ``LT, ``HEq]

/-- They are those of a law of logic or of linear arithmetic, which only restates a goal. -/
def areLinear (symbols : Array Name) : Bool := symbols.all linearSymbols.contains

/-- Such laws, and those of rings, are built in. As lemmas they only swamp it. -/
def isNewToGrind (name : Name) : CoreM Bool := do
  let statement := (← getConstInfo name).type
  let symbols := symbolsOf (← getEnv) statement
  let isIdentity := statement.getForallBody.isEq && !statement.getForallBody.appFn!.appArg!.isBVar
  let isRingLaw := isIdentity && !symbols.contains ``HSub.hSub
  return !areLinear (if isRingLaw then symbols.erase ``HMul.hMul else symbols)

private def tacticNamespaces : List Name :=
  [`Lean.Grind, `Lean.Omega, `Int.Linear, `Nat.Linear, `Nat.Simproc, `Mathlib.Tactic, `Mathlib.Meta]

def isPremise (env : Environment) (info : ConstantInfo) : Bool :=
  -- A `module` sees imported theorems as axioms.
  (info matches .thmInfo _ | .axiomInfo _) &&
  let name := privateToUserName info.name
  let isInternal := isGenerated env info.name || tacticNamespaces.any (·.isPrefixOf name) ||
    env.isImportedConst info.name &&
      (isPrivateName info.name || name.components.contains `Internal && name.getRoot != `Std)
  !isInternal && !isInstanceCore env info.name && !Linter.isDeprecated env info.name

/-- The hash of a symbol, of a symbol with the head of one of its arguments, or of a word. -/
abbrev Feature := Key

private def distinct (features : Array Feature) : Array Feature := features.qsort.eraseReps

private def isSymbol (env : Environment) (name : Name) : Bool :=
  !isInstanceCore env name && !(env.find? name matches some (.thmInfo _))

private structure Collected where
  features : Array Feature := #[]
  /-- An unfolded program shares its deep terms, and as a tree would have no end. -/
  seen : Std.HashSet Expr := {}

private partial def collect (env : Environment) (term : Expr) : StateM Collected Unit := do
  if term.approxDepth > 8 then
    if (← get).seen.contains term then return
    modify fun found => { found with seen := found.seen.insert term }
  let note (hash : UInt64) : StateM Collected Unit :=
    modify fun found => { found with features := found.features.push (keyOf hash) }
  let head? (term : Expr) : Option UInt64 := (term.nat?.map hash) <|>
    (term.getAppFn.constName?.filter (isSymbol env)).map (·.hash)
  match term with
  | .forallE _ part body _ | .lam _ part body _ | .letE _ _ part body _ =>
    collect env part *> collect env body
  | .mdata _ inner | .proj _ _ inner => collect env inner
  | .app .. | .const .. =>
    unless term.getAppFn.isConst do return ← term.getAppArgs.forM (collect env)
    let some head := head? term | return
    note head
    for part in term.getAppArgs do
      (head? part).forM (note <| mixHash head ·)
      collect env part
  | _ => return

def featuresOf (env : Environment) (terms : Array Expr) : Array Feature :=
  distinct ((terms.forM (collect env)).run {}).2.features

/-- Libraries name a theorem by what it says, so two names share words as their theorems do. -/
def wordsOfNames (names : Array Name) : Array Feature :=
  let parts := names.flatMap fun name => (privateToUserName name).components.toArray
  distinct <| parts.flatMap fun part =>
    ((part.toString false).replace "'" "" |>.splitOn "_").toArray.map (keyOf <| hash ·.toLower)

/-- A definition or a relation of the user's own, but no field. -/
private def isOwnFunction (env : Environment) (name : Name) : Bool :=
  isUsersOwn env name && !env.isProjectionFn name && !isMatcherCore env name &&
    (env.find? name).any fun info => info.isDefinition || info.type.getForallBody.isProp

structure Entry where
  name : Name
  features : Array Feature
  words : Array Feature
  /-- The theorems that its source text names. -/
  uses : Array Name
  /-- The user's definitions that it speaks of, if it is the user's own. -/
  functions : Array Name
  patterns : Array Pattern
  deriving Inhabited

/--
The constants that each declaration of the module names, from the `.ilean` file that Lean keeps for
finding references. A proof's term would also hold whatever its tactics used.
-/
def namedIn (module : Name) : IO (Std.HashMap String (Array Name)) := do
  let some path ← (← searchPathRef.get).findModuleWithExt "ilean" module | return {}
  let .ok text ← (IO.FS.readFile path).toBaseIO | return {}
  let .ok references := do (← (← Json.parse text).getObjVal? "references").getObj? | return {}
  return references.toArray.foldl (init := {}) fun found ⟨key, reference⟩ => Id.run do
    let .ok (name : String) := do (← (← Json.parse key).getObjVal? "c").getObjValAs? _ "n"
      | return found
    let usages := ((reference.getObjValD "usages").getArr?.toOption).getD #[]
    let users := usages.filterMap fun usage => (usage.getArrVal? 4 >>= Json.getStr?).toOption
    let name := name.toName
    return users.foldl (init := found) fun found user => found.alter user fun known =>
      let known := known.getD #[]
      if known.back? == name then known else known.push name

def Entry.of (env : Environment) (named : Std.HashMap String (Array Name)) (info : ConstantInfo) :
    Entry where
  name := info.name
  features := featuresOf env #[info.type]
  words := wordsOfNames #[info.name]
  uses := (named.getD (toString info.name) #[]).filter fun name =>
    name != info.name && env.find? name matches some (.thmInfo _) | some (.axiomInfo _)
  functions :=
    if isUsersOwn env info.name then (symbolsOf env info.type).filter (isOwnFunction env) else #[]
  patterns := patternsOf env info.type

end Sidelemma.Premises
