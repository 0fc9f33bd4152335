import Sidelemma.Goal.Facts
import Sidelemma.Search.Schedule

/-!
Premise selection: which known theorems look most like a goal.

A theorem is filed under its rarest symbols, so a query reads only a small part of even a very
large library. It scores for each symbol that it shares with the goal and loses for each other one,
rare symbols counting most. Lean's own selector (SInE) retrieves in the same way but does not rank
by likeness, and only the first few premises can be afforded here.
-/
open Lean Meta

namespace Sidelemma.Search

structure Index where
  theorems : Array (Name × Array Name) := #[]
  frequency : Std.HashMap Name Nat := {}
  filed : Std.HashMap Name (Array Nat) := {}
  deriving Inhabited

private def connectives : NameSet :=
  .ofList [``Eq, ``Iff, ``And, ``Or, ``Exists, ``False, ``Not, ``Ne, ``True, ``OfNat.ofNat,
    ``Bool, ``Bool.true, ``Bool.false, ``Decidable, ``optParam, ``autoParam]

def symbolsOf (env : Environment) (term : Expr) : Array Name :=
  term.getUsedConstants.filter fun name =>
    !connectives.contains name && !isInstanceCore env name &&
      !(privateToUserName name).isInternalDetail

private def generatedEndings : List String :=
  ["inj", "injEq", "sizeOf_spec", "eq_def", "congr_simp", "induct", "fun_cases"]

def isPremise (env : Environment) (info : ConstantInfo) : Bool :=
  let name := privateToUserName info.name
  let isInternal := name.isInternalDetail ||
    isReservedName env info.name || isNoConfusion env info.name ||
    isAuxRecursor env info.name || name.components.any [`brecOn, `below, `ofNat_ctorIdx].contains ||
    (name matches .str .. && generatedEndings.contains name.getString!) ||
    [`Lean.Grind, `Lean.Omega, `Int.Linear, `Nat.Linear, `Nat.Simproc].any (·.isPrefixOf name) ||
    env.isImportedConst info.name &&
      (isPrivateName info.name || name.components.contains `Internal && name.getRoot != `Std)
  -- A `module` sees imported theorems as axioms.
  (info matches .thmInfo _ | .axiomInfo _) && !isInternal && !isInstanceCore env info.name &&
    !Linter.isDeprecated env info.name

def Index.build (env : Environment) : Index := Id.run do
  let mut theorems := #[]
  let mut frequency : Std.HashMap Name Nat := {}
  for data in env.header.moduleData do
    for info in data.constants do
      unless isPremise env info do continue
      let symbols := symbolsOf env info.type
      theorems := theorems.push (info.name, symbols)
      for symbol in symbols do
        frequency := frequency.alter symbol fun count => some (count.getD 0 + 1)
  let mut filed : Std.HashMap Name (Array Nat) := {}
  for (_, symbols) in theorems, number in [0:theorems.size] do
    for symbol in (symbols.qsort (frequency.getD · 0 < frequency.getD · 0)).take 2 do
      filed := filed.alter symbol (·.getD #[] |>.push number)
  return { theorems, frequency, filed }

/-- A worker imports once, so one index serves its whole life. -/
initialize libraryIndex : IO.Ref (Option Index) ← IO.mkRef none

/-- Maps the index in from `path`, or builds it and saves it there. -/
def loadIndex (imported : Environment) (path : System.FilePath) : IO Unit := do
  if (← libraryIndex.get).isSome then return
  if let .ok index ← (unsafe loadMapped Index path).toBaseIO then
    return ← libraryIndex.set (some index)
  let index := Index.build imported
  libraryIndex.set (some index)
  -- Saving only spares the next run some time.
  discard <| (unsafe saveMapped path (.mkSimple (path.fileStem.getD "")) index).toBaseIO

/-- The file's theorems so far, and the laws of its classes and structures. -/
def localPremises : MetaM (Array (Name × Array Name)) := do
  let env ← getEnv
  let constants := env.toKernelEnv.constants.foldStage2 (fun all _ info => all.push info) #[]
  let own ← constants.filterM fun info =>
    pure (isPremise env info) <||> pure (env.isProjectionFn info.name) <&&> isProp info.type
  return (own.qsort (·.name.lt ·.name)).map fun info => (info.name, symbolsOf env info.type)

/-- The best `count` premises for a goal with these terms, the target first. -/
def rankPremises (index : Index) (locals : Array (Name × Array Name)) (terms : Array Expr)
    (background : Array Name) (count : Nat) : MetaM (Array Name) := do
  let env ← getEnv
  let mut relevance : Std.HashMap Name Float := {}
  for symbol in background do relevance := relevance.insert symbol Schedule.inDefinition
  for term in terms.extract 1 do
    for symbol in symbolsOf env term do relevance := relevance.insert symbol Schedule.inHypothesis
  for symbol in symbolsOf env terms[0]! do relevance := relevance.insert symbol 1
  let total := (index.theorems.size + 1000).toFloat
  let score (bonus : Float) (symbols : Array Name) : Float := Id.run do
    let mut (shared, foreign) := (0.0, 0.0)
    for symbol in symbols do
      let rarity := (total / (index.frequency.getD symbol 0 + 10).toFloat).log
      match relevance[symbol]? with
      | some weight => shared := shared + weight * rarity
      | none => foreign := foreign + rarity
    return if shared == 0 then -1000 else shared - Schedule.foreignSymbol * foreign + bonus
  let mut scored := locals.map fun (name, symbols) => (name, score Schedule.inSameFile symbols)
  let mut seen : Std.HashSet Nat := {}
  for (symbol, _) in relevance do
    for number in index.filed.getD symbol #[] do
      if seen.contains number then continue
      seen := seen.insert number
      let (name, symbols) := index.theorems[number]!
      let bonus := if isUsersOwn env name then Schedule.inSameProject else 0
      scored := scored.push (name, score bonus symbols)
  let relevant := scored.filter (·.2 > Schedule.leastRelevance)
  return relevant.qsort (·.2 > ·.2) |>.take count |>.map (·.1)

end Sidelemma.Search
