import Sidelemma.Discover.Symbols
import Sidelemma.Refute.Counterexample

/-!
Theory exploration: finding the terms that take given values on a few tests.

A table holds the smallest terms, one for each distinct column of values. A query puts one more
function on top of those, and gives up on each candidate at the first test that it fails.
-/
open Lean Meta

namespace Sidelemma.Search
open Test

private def rows : Nat := 24

/-- A term's value and its hash on each test. -/
abbrev Column := Array (Value × UInt64)

def Column.key (column : Column) (type : Expr) : UInt64 := column.foldl (mixHash · ·.2) type.hash

structure Entry where
  /-- Over loose bound variables, one for each of the table's variables. -/
  term : Expr
  size : Nat
  column : Column
  deriving Inhabited

structure Table where
  symbols : Array Symbol
  /-- For each symbol, its function on each test. -/
  functions : Array (Array Value)
  /-- Tests that give the parameters the same values share results. -/
  rowKeys : Array UInt64
  variables : Array Column
  /-- By type, from the smallest up. -/
  entries : Std.HashMap Expr (Array Entry) := {}
  deriving Inhabited

abbrev Results := IO.Ref (Std.HashMap UInt64 (Option (Value × UInt64)))

private def Table.callOn (table : Table) (tester : Tester) (results : Results) (symbol : Nat)
    (arguments : Array Column) (row : Nat) : BaseIO (Option (Value × UInt64)) := do
  let start := mixHash table.symbols[symbol]!.term.hash table.rowKeys[row]!
  let key := arguments.foldl (fun key argument => mixHash key argument[row]!.2) start
  if let some known := (← results.get)[key]? then return known
  tester.machine.fuel.set 800
  let value ← tester.machine.apply table.functions[symbol]![row]! (arguments.map (·[row]!.1))
  let result := value.hash?.map (value, ·)
  results.modify (·.insert key result)
  return result

def Table.call (table : Table) (tester : Tester) (results : Results) (symbol : Nat)
    (arguments : Array Column) : BaseIO (Option Column) :=
  OptionT.run ((Array.range rows).mapM fun row => table.callOn tester results symbol arguments row)

private def Table.start? (tester : Tester) (symbols : Array Symbol) (types : Array Expr) :
    MetaM (Option Table) := do
  let parameters ← variablesOf (symbols.map (·.term) ++ types)
  let statement ←
    mkForallFVars parameters (types.foldr (Expr.forallE `x · · .default) (mkConst ``True))
  let some claim ← tester.claim? statement | return none
  let fixed := claim.types.size - types.size
  let mut samples := #[]
  for seed in [0:4 * rows] do
    if samples.size == rows then break
    let source : Source := { seed := seedFor seed, largest := if seed % 2 == 0 then 3 else 4 }
    samples := samples ++
      (← (tester.generateAll claim.types (4 - seed % 3)).run.run' source).toArray
  if samples.size < rows then return none
  let functions ← symbols.mapM fun symbol => do
    let closed := atSmallestUniverses (← mkLambdaFVars parameters symbol.term)
    let code ← withLCtx {} #[] <| specialise closed parameters.size fun opened body =>
      some <$> tester.machine.translate (body.abstract opened.variables)
    samples.mapM fun sample =>
      tester.machine.run (code.getD .stuck) (sample.take fixed).toList.reverse
  let variables := types.mapIdx fun i _ =>
    samples.map fun sample => (sample[fixed + i]!, sample[fixed + i]!.hash?.getD 0)
  let rowKeys := (Array.range rows).map fun row =>
    if fixed == 0 then 0 else mixHash statement.hash (hash row)
  return some { symbols, functions, variables, rowKeys }

/-- Each choice of arguments for a symbol that has at most `room` functions in all. -/
private partial def Table.forArguments (table : Table) (inputs : Array Expr) (room : Nat)
    (visit : Array Entry → BaseIO Bool) (chosen : Array Entry := #[]) : BaseIO Bool := do
  let some input := inputs[chosen.size]? | visit chosen
  for entry in table.entries.getD input #[] do
    if entry.size > room then break
    unless ← table.forArguments inputs (room - entry.size) visit (chosen.push entry) do return false
  return true

private def entryFor (symbol : Symbol) (arguments : Array Entry) (column : Column) : Entry :=
  { term := symbol.term.beta (arguments.map (·.term)), column
    size := if arguments.isEmpty then 0 else arguments.foldl (· + ·.size) 1 }

/-- The terms with at most `depth` functions. -/
def Table.build? (tester : Tester) (results : Results) (symbols : Array Symbol) (types : Array Expr)
    (depth : Nat) : MetaM (Option Table) := do
  let some start ← Table.start? tester symbols types | return none
  let seen ← IO.mkRef ({} : Std.HashSet UInt64)
  let entries ← IO.mkRef start.entries
  let record (type : Expr) (entry : Entry) : BaseIO Unit := do
    if (← seen.get).contains (entry.column.key type) then return
    seen.modify (·.insert (entry.column.key type))
    entries.modify (·.alter type (·.getD #[] |>.push entry))
  for type in types, column in start.variables, i in [0:types.size] do
    record type { term := .bvar i, size := 0, column }
  for size in [0:depth + 1] do
    let table := { start with entries := ← entries.get }
    for symbol in symbols, index in [0:symbols.size] do
      if symbol.inputs.isEmpty != (size == 0) then continue
      Core.checkInterrupted
      let left ← IO.mkRef 250
      discard <| table.forArguments symbol.inputs (size - 1) fun arguments => do
        if size > 0 && arguments.foldl (· + ·.size) 1 < size then return true
        if let some column ← table.call tester results index (arguments.map (·.column)) then
          record symbol.output (entryFor symbol arguments column)
        left.modifyGet fun left => (left > 1, left - 1)
  return some { start with entries := ← entries.get }

/-- Terms of `type` that have this column, the smallest first. -/
partial def Table.find (table : Table) (tester : Tester) (results : Results) (type : Expr)
    (column : Column) (peel := 2) : MetaM (Array Entry) := do
  let found ← IO.mkRef ((table.entries.getD type #[]).filter fun entry =>
    entry.size == 0 && entry.column.key type == column.key type)
  for symbol in table.symbols, index in [0:table.symbols.size] do
    if symbol.output != type || symbol.inputs.isEmpty then continue
    Core.checkInterrupted
    if let some (.ctorInfo ctor) := (← getEnv).find? symbol.name then
      -- The fields of a constructor can be looked for one by one.
      let fields? := column.mapM fun (value, _) => match value with
        | .ctor tag fields =>
          if tag == ctor.cidx && fields.size == symbol.inputs.size then some fields else none
        | _ => none
      if let some fields := fields?.filter fun _ => peel > 0 then
        let parts ← symbol.inputs.mapIdxM fun i input =>
          let part := fields.map fun row => (row[i]!, row[i]!.hash?.getD 0)
          return (← table.find tester results input part (peel - 1))[0]?
        if let some arguments := parts.mapM id then
          found.modify (·.push (entryFor symbol arguments column))
      continue
    let left ← IO.mkRef 6000
    discard <| table.forArguments symbol.inputs 3 fun arguments => do
      let columns := arguments.map (·.column)
      let agrees ← Nat.allM rows fun row _ =>
        return (← table.callOn tester results index columns row).any (·.2 == column[row]!.2)
      if agrees then found.modify (·.push (entryFor symbol arguments column))
      left.modify (· - 1)
      return (← left.get) > 0 && (← found.get).size < 60
  return (← found.get).insertionSort (·.size < ·.size)

end Sidelemma.Search
