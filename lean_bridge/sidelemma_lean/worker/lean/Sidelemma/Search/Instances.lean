import Sidelemma.Search.Closers

/-!
Facts that `grind` and `simp` would not think of: instances of hypotheses, squares and residues.
-/
open Lean Elab Meta

namespace Sidelemma.Search

private def argument (term : Expr) : MetaM String := do
  let text ← showTerm term
  return if !text.contains ' ' then text else s!"({text})"

/-- `h t`, for each universal hypothesis and each term of the target that fits it. -/
private def hypothesisInstances (goal : MVarId) : MetaM (Array String) := do
  let terms ← subterms (← goal.getType) ((← hypotheses).map (·.toExpr))
  (← hypotheses).flatMapM fun decl => do
    let .forallE _ domain _ .default ← whnfD decl.type | return #[]
    unless ← isProp decl.type <&&> isAccessible decl <&&> notM (isProp domain) do return #[]
    let fitting ← terms.filterM fun term => do withReducible (isDefEq (← inferType term) domain)
    (fitting.take 5).mapM fun term => return s!"{decl.userName} {← argument term}"

/-- The bounds that the variables' types carry. -/
private def bounds : MetaM (Array String) := do
  (← hypotheses).filterMapM fun decl => do
    let some type := decl.type.getAppFn.constName? | return none
    if [``UInt8, ``UInt16, ``UInt32, ``UInt64].contains type then
      return s!"{decl.userName}.toNat_lt"
    return if [``Fin, ``BitVec].contains type then some s!"{decl.userName}.isLt" else none

private def isProduct (term : Expr) : Bool :=
  term.isAppOfArity ``HPow.hPow 6 && term.appFn!.appArg!.hasFVar ||
    term.isAppOfArity ``HMul.hMul 6 && term.appArg!.hasFVar && term.appFn!.appArg!.hasFVar

/-- The variables that are multiplied by variables. -/
private def factorsIn (terms : Array Expr) : MetaM (Array Expr) := do
  let products := (← terms.foldlM (fun found term => subterms term found) #[]).filter isProduct
  (← variablesOf products).filterM fun x => do isDataType (← inferType x)

private def squareMoves (goal : MVarId) (kit : Kit) (factors : Array Expr) :
    SearchM (Array Move) := do
  let target ← goal.getType
  unless [``LE.le, ``LT.lt, ``GE.ge, ``GT.gt].any target.isAppOf do return #[]
  let alike ← factors.filterM fun x => return (← inferType x) == target.getAppArgs[0]!
  let names ← (alike.take 4).mapM (showTerm ·)
  let pairs := names.zipIdx.flatMap fun (a, i) => (names.extract (i + 1)).map (a, ·)
  let bases :=
    names ++ pairs.map (fun (a, b) => s!"({a} - {b})") ++ pairs.map fun (a, b) => s!"({a} + {b})"
  if (← read).closers.contains "nlinarith" then
    return #[closer 0 { head := "nlinarith", arguments := bases.map (s!"sq_nonneg {·}") } 2000]
  let grind ← kit.grind
  let squares := bases.map (s!"Int.sq_nonneg {·}")
  return if target.getAppArgs[0]!.isConstOf ``Int
    then #[closer 0 { grind with arguments := grind.arguments ++ squares } 300] else #[]

/-- A polynomial modulo a small number depends only on the residues of its variables. -/
private def residueMoves (grind : Call) (terms : Array Expr) (factors : Array Expr) :
    MetaM (Array Move) := do
  let parts ← terms.foldlM (fun found term => subterms term found) #[]
  let some remainder := parts.find? fun part =>
      part.isAppOfArity ``HMod.hMod 6 &&
        part.appArg!.nat?.any (fun modulus => 2 ≤ modulus && modulus ≤ 12) &&
        (part.appFn!.appArg!.find? isProduct).isSome
    | return #[]
  let (some modulus, .const type _) := (remainder.appArg!.nat?, remainder.getAppArgs[0]!)
    | return #[]
  let variables := factors.filter (·.occurs remainder)
  unless [``Nat, ``Int].contains type && modulus ^ variables.size ≤ 64 do return #[]
  let names ← freshNames (variables.map fun _ => (mkConst ``True, .anonymous))
  let facts ← (variables.zip names).mapM fun (x, name) => do
    let x ← showTerm x
    let residues := (List.range modulus).map (s!"{x} % {modulus} = {·}")
    return s!"have {name} : {" ∨ ".intercalate residues} := by omega\n"
  let laws ← (parts.filter fun part => isProduct part && part.occurs remainder).mapM fun part => do
    let law :=
      if part.isAppOf ``HPow.hPow then "Nat.pow_mod"
      else if type == ``Nat then "Nat.mul_mod"
      else "Int.mul_emod"
    return s!"{law} {← argument part.appFn!.appArg!} {← argument part.appArg!} {modulus}"
  let splits := names.map fun name =>
    s!"rcases {name} with {" | ".intercalate (List.replicate modulus name.toString)} <;> "
  let laws := laws.filter fun law => type == ``Nat || !law.startsWith "Nat"
  return #["", String.join splits.toList].map fun split =>
    let head := s!"{String.join facts.toList}{split}grind"
    closer 0 { head, arguments := grind.arguments ++ laws } 600

/-- The laws of the user's classes as instances, so that `grind` reasons modulo associativity. -/
private def algebraicInstances (terms : Array Expr) : MetaM (Array String) := do
  let parts ← terms.foldlM (fun found term => subterms term found) #[]
  let laws ← classLaws
  if laws.isEmpty then return #[]
  let symbols :=
    (← parts.filterMapM fun part => return (← symbolOf? part).map (·.1)).toList.eraseDups.toArray
  let lawFor? (claim : Expr) : MetaM (Option String) := laws.findSomeM? fun law =>
    withoutModifyingMCtx do
    let (_, _, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels law))
    if ← withReducibleAndInstances (isDefEq conclusion claim) then some <$> shortName law
    else pure none
  let operators := symbols.filter fun symbol => symbol.inputs == #[symbol.output, symbol.output]
  operators.flatMapM fun symbol => do
    let names ← freshNames (.replicate 3 (symbol.output, .anonymous))
    withLocalDeclsDND (names.map (·, symbol.output)) fun xs => do
      let op (a b : Expr) := symbol.term.beta #[a, b]
      let (x, y, z) := (xs[0]!, xs[1]!, xs[2]!)
      let operation ← match (← showTerm (op x y)).splitOn " " with
        | [_, sign, last] =>
          if sign.all (!isIdRest ·) && last == names[1]!.toString then pure s!"· {sign} ·"
          else showTerm symbol.term.eta
        | _ => showTerm symbol.term.eta
      let type ← showTerm symbol.output
      let header (name : String) := s!"have : Std.{name} (α := {type}) ({operation})"
      let some associative ← lawFor? (← mkEq (op (op x y) z) (op x (op y z))) | return #[]
      let mut facts := #[s!"{header "Associative"} := ⟨{associative}⟩\n"]
      if let some commutative ← lawFor? (← mkEq (op x y) (op y x)) then
        facts := facts.push s!"{header "Commutative"} := ⟨{commutative}⟩\n"
      for unit in symbols.filter fun unit => unit.inputs.isEmpty && unit.output == symbol.output do
        if let (some left, some right) :=
            (← lawFor? (← mkEq (op unit.term x) x), ← lawFor? (← mkEq (op x unit.term) x)) then
          facts := facts.push s!"{header "LawfulIdentity"} {← argument unit.term} :=\n  \
            \{ left_id := {left}, right_id := {right} }\n"
      return facts

/-- A member of a container is smaller than it, which is what nested recursion needs. -/
private def sizeMoves (goal : MVarId) : MetaM (Array Move) := do
  unless (← goal.getType).getUsedConstants.contains ``sizeOf do return #[]
  let facts ← (← hypotheses).filterMapM fun decl => do
    let type := decl.type.cleanupAnnotations
    let some container := type.getAppArgs[1]?.bind (·.getAppFn.constName?) | return none
    let law := container ++ `sizeOf_lt_of_mem
    return if type.isAppOf ``Membership.mem && (← getEnv).contains law
      then some s!"have := {law} {decl.userName}\n" else none
  if facts.isEmpty then return #[]
  return #["omega", "simp\nomega", "grind"].map (closer 0 s!"{String.join facts.toList}{·}" 200)

def instanceMoves (goal : MVarId) : SearchM (Array Move) := do
  let (kit, terms) := (← kitFor goal, ← goalTerms goal)
  let factors ← factorsIn terms
  let arithmetic ←
    if factors.isEmpty then pure #[]
    else pure ((← squareMoves goal kit factors) ++ (← residueMoves (← kit.grind) terms factors))
  let instances := ((← hypothesisInstances goal) ++ (← bounds)).take 12
  let grind ← kit.grind
  let singly ← (instances.take 6).mapIdxM fun rank fact => do
    let names ← freshNames #[(mkConst ``True, .anonymous)]
    return move (200 + 60 * rank.toFloat) { call := s!"have {spaced names} := {fact}", weight := 3 }
  let limits ← bounds
  let known := instances.map (s!"have := {·}\n") |>.toList
  let together := if instances.isEmpty then #[] else
    #[closer 0 { grind with arguments := grind.arguments ++ instances } 250] ++
      if limits == instances then #[closer 0 s!"{String.join known}omega"] else #[]
  let algebra ← algebraicInstances terms
  let laws ← (← classLaws).mapM (shortName ·)
  let modulo := if algebra.isEmpty then #[] else
    let arguments := grind.arguments.filter (!laws.contains ·) ++ instances
    #[closer 0 { head := s!"{String.join algebra.toList}grind", arguments } 250]
  return (← sizeMoves goal) ++ arithmetic ++ modulo ++ singly ++ together

end Sidelemma.Search
