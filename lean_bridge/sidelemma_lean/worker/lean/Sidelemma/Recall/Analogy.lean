import Sidelemma.Premises.Entry
import Sidelemma.Recall.Precedent

/-! What in a goal stands for each name in a precedent, found by aligning the two statements. -/
open Lean Meta

namespace Sidelemma.Recall

structure Analogy where
  precedent : Precedent
  /-- Only those that differ. -/
  constants : NameMap Name := {}
  /-- Words that the goal's names have in place of the precedent's. -/
  swaps : List (String × String) := []
  variables : NameMap Name := {}
  deriving Inhabited

private structure Pairs where
  constants : Array (Name × Name) := #[]
  variables : Array (FVarId × FVarId) := #[]
  /-- How many of the symbols that were paired are the same. -/
  agreement : Nat := 0
  /-- How many more parts may be compared. Terms that share their parts can be vast as trees. -/
  fuel : Nat := 400

/-- They take as many arguments, and are both types, both predicates or both something else. -/
private def mayCorrespond (env : Environment) (a b : Name) : Bool :=
  let rec shape (count : Nat) : Expr → Nat × Bool × Bool
    | .forallE _ _ rest info => shape (count + info.isExplicit.toNat) rest
    | result => (count, result.isSort, result.isProp)
  (env.find? a).map (shape 0 ·.type) == (env.find? b).map (shape 0 ·.type)

/-- Pairs what stands in the same place. Arguments are counted from the last. -/
private partial def align (env : Environment) (theirs ours : Expr) (found : Pairs) : Pairs :=
  if found.fuel == 0 then found else
  let found := { found with fuel := found.fuel - 1 }
  match theirs.cleanupAnnotations, ours.cleanupAnnotations with
  | .forallE _ a b _, .forallE _ c d _ | .lam _ a b _, .lam _ c d _ =>
    align env a c (align env b d found)
  | theirs, ours =>
    let inArguments (found : Pairs) := (theirs.getAppRevArgs.zip ours.getAppRevArgs).foldl
      (fun found (a, b) => align env a b found) found
    match theirs.getAppFn, ours.getAppFn with
    | .const a _, .const b _ =>
      if isInstanceCore env a || isInstanceCore env b then found
      else if a == b then inArguments { found with agreement := found.agreement + 1 }
      else if mayCorrespond env a b then
        inArguments { found with constants := found.constants.push (a, b) }
      else found
    | .fvar a, .fvar b => inArguments { found with variables := found.variables.push (a, b) }
    | _, _ => found

/-- The two conclusions, and then each of their hypotheses with the most similar of ours. -/
private def pairsOf (theirs : Array Expr) (claim : Expr) (ours : Array LocalDecl) (target : Expr) :
    MetaM Pairs := do
  let env ← getEnv
  let mut found := align env claim target.getForallBody {}
  for binder in theirs.reverse do
    let decl ← binder.fvarId!.getDecl
    if found.variables.any (·.1 == decl.fvarId) || decl.binderInfo.isInstImplicit then continue
    let isProof ← isProp decl.type
    let free ← ours.filterM fun own =>
      pure (!found.variables.any (·.2 == own.fvarId)) <&&> (· == isProof) <$> isProp own.type
    let scored := free.map fun own =>
      let pairs := align env decl.type own.type {}
      let shared := pairs.variables.countP found.variables.contains
      (own, pairs.agreement + 2 * shared + 3 * (own.userName == decl.userName).toNat)
    let some (own, _) := (scored.filter (·.2 > 0)).getMax? (·.2 < ·.2) | continue
    found := align env decl.type own.type
      { found with variables := found.variables.push (decl.fvarId, own.fvarId), fuel := 100 }
  return found

/-- What is left of two lists once what they begin and end with in common is taken away. -/
private def difference (a b : List String) : List String × List String :=
  let withoutStart (a b : List String) :=
    let common := ((a.zip b).takeWhile fun (x, y) => x == y).length
    ((a.drop common).reverse, (b.drop common).reverse)
  let (a, b) := withoutStart a b
  withoutStart a b

private def swapsBetween (theirs ours : Name) : List (String × String) :=
  match privateToUserName theirs, privateToUserName ours with
  | .str theirSpace theirWord, .str ourSpace ourWord =>
    let (a, b) := difference (theirWord.splitOn "_") (ourWord.splitOn "_")
    let words := if a.length == b.length then a.zip b else [("_".intercalate a, "_".intercalate b)]
    let (a, b) := difference (theirSpace.components.map toString) (ourSpace.components.map toString)
    ((".".intercalate a, ".".intercalate b) :: words).filter fun (a, b) =>
      a != b && !a.isEmpty && !b.isEmpty
  | _, _ => []

/-- The name with all these words swapped, and then with each alone. -/
def swapped (swaps : List (String × String)) (name : String) : List String :=
  let once (name : String) (swap : String × String) := name.replace swap.1 swap.2
  let fitting := swaps.filter (mentions name ·.1)
  ((fitting.foldl once name :: fitting.map (once name)).eraseDups).erase name

/-- A constant whose name is to the goal as this one's is to the precedent. -/
private def counterpart? (swaps : List (String × String)) (name : Name) : MetaM (Option Name) :=
  (swapped swaps (privateToUserName name).toString).findSomeM? fun text => do
    let (found, []) :: _ ← resolveQuietly text.toName | return none
    return some found

/-- `terms` are the goal's, in the current context, and `owner` is its theorem. -/
def Analogy.of (precedent : Precedent) (terms : Array Expr) (owner : Name) : MetaM Analogy := do
  let env ← getEnv
  let some info := precedent.theorem?.bind env.find? | return { precedent }
  let ours ← hypotheses
  let (pairs, variables) ← forallTelescope info.type fun binders claim => do
    let pairs ← pairsOf binders claim ours terms[0]!
    let lctx ← getLCtx
    let names := pairs.variables.map fun (a, b) => ((lctx.get! a).userName, (lctx.get! b).userName)
    let changes := pairs.constants ++ names
    -- What only happens to stand in the same place has another type.
    let typed ← (pairs.variables.zip names).filterM fun ((a, b), _) => do
      let (theirs, own) := (headOf (← a.getType) lctx, headOf (← b.getType) lctx)
      pure (theirs == own || changes.contains (theirs, own)) <||> isProof (.fvar a)
    return (pairs, typed.map (·.2))
  let (inTheirs, inOurs) :=
    (Premises.symbolsOf env info.type, terms.flatMap (Premises.symbolsOf env))
  let ownOnly (these others : Array Name) :=
    (these.filter fun name => isUsersOwn env name && !others.contains name).toList.eraseDups.toArray
  -- The user's definitions that only one side has most likely correspond, wherever they stand.
  let loose := (ownOnly inTheirs inOurs).filterMap fun name =>
    ((ownOnly inOurs inTheirs).find? (mayCorrespond env name)).map (name, ·)
  let changes := pairs.constants.filter (!inOurs.contains ·.1) ++ loose
  let changes := changes.toList.eraseDupsBy (·.1 == ·.1)
  let swaps := (swapsBetween info.name owner ++ changes.flatMap fun (a, b) => swapsBetween a b)
    |>.eraseDupsBy (·.1 == ·.1)
  let mut constants : NameMap Name := changes.foldl (fun map (a, b) => map.insert a b) {}
  for (_, (name, _)) in precedent.constants do
    unless constants.contains name || inOurs.contains name do
      if let some other ← counterpart? swaps name then constants := constants.insert name other
  return {
    precedent, constants, swaps
    variables := variables.foldr (fun (a, b) map => map.insert a b) {} }

def Analogy.constant (analogy : Analogy) (name : Name) : Name :=
  (analogy.constants.find? name).getD name

/-- For a goal that has other names for some of the variables. -/
def Analogy.renaming (analogy : Analogy) (renamed : List (Name × Name)) : Analogy :=
  let own (name : Name) := (renamed.lookup name).getD name
  { analogy with variables := analogy.variables.foldl (fun map a b => map.insert a (own b)) {} }

/-- With the names that a branch gives to the variables which are `new` in its goal. -/
def Analogy.entering (analogy : Analogy) (branch : Branch) (new : Array LocalDecl) : Analogy :=
  let pairs :=
    if branch.areFields then branch.names.zip (new.filter (·.binderInfo.isExplicit))
    else branch.names.reverse.zip new.reverse
  { analogy with
    variables :=
      pairs.foldl (fun map (name, own) => map.insert name own.userName) analogy.variables }

end Sidelemma.Recall
