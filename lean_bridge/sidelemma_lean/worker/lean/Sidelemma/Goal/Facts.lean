import Sidelemma.Compat.Names
import Sidelemma.Document.Names
import Sidelemma.Goal.Size
import Sidelemma.Goal.Tactics

/-! What a goal is made of, for choosing tactics: its variables, and the user's own definitions. -/
open Lean Elab Meta

namespace Sidelemma

/-- The shortest name that means `name` here. -/
def shortName (name : Name) : MetaM String := do
  let lctx ← getLCtx
  let parts := (privateToUserName name).components
  let suffixes := (List.range parts.length).reverse.map fun start =>
    (parts.drop start).foldl (· ++ ·) Name.anonymous
  let found ← suffixes.findM? fun suffix =>
    return !lctx.usesUserName suffix.getRoot &&
      (← resolveQuietly suffix) == [(name, [])]
  return toString
    (found.getD (if isPrivateName name then privateToUserName name else `_root_ ++ name))

def hypotheses : MetaM (Array LocalDecl) :=
  return (← getLCtx).foldl (init := #[]) fun all decl =>
    if decl.isImplementationDetail then all else all.push decl

/-- Lean keeps the value of a `have`, which no tactic sees, and `mkForall` drops it if unused. -/
def withHavesAsHypotheses (lctx : LocalContext) : LocalContext :=
  lctx.foldl (init := lctx) fun lctx decl => match decl with
    | .ldecl index id name type _ true kind =>
      lctx.modifyLocalDecl id fun _ => .cdecl index id name type .default kind
    | _ => lctx

/-- The target, then the types of the hypotheses. -/
def goalTerms (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  (#[← goal.getType] ++ (← hypotheses).map (·.type)).mapM instantiateMVars

def isUnfoldable (name : Name) : MetaM Bool := do
  let some (.defnInfo info) := (← getEnv).find? name | return false
  if ← pure (isUsersOwn (← getEnv) name) <&&> explodes info.value then return false
  if name.isInternalDetail && !isPrivateName name || (privateToUserName name).isInternalDetail then
    return false
  return !(isAuxRecursor (← getEnv) name || isNoConfusion (← getEnv) name || info.value.hasSorry ||
    (← isProjectionFn name) || (← isMatcher name) || (← isInstance name))

/-- The constants in a definition's body, as it was written. -/
def bodyConstants (name : Name) : MetaM (Array Name) :=
  return ((writtenValue? (← getEnv) name).map (·.getUsedConstants)).getD #[]

/-- It is an abbreviation of a type of data. No proof needs that unfolded. -/
def namesAType (name : Name) : MetaM Bool := do
  forallTelescopeReducing (← getConstInfo name).type fun _ result =>
    pure (result.isSort && !result.isProp)

private def constantsBehind (name : Name) : MetaM (Array Name) := do
  if ← isUnfoldable name <||> isInstance name then return ← bodyConstants name
  unless ← isInductivePredicate name do return #[]
  (← getConstInfoInduct name).ctors.toArray.flatMapM fun rule =>
    return (← getConstInfo rule).type.getUsedConstants

/--
The user's definitions that `terms` mention, nearest first: through instances, the rules of
inductive predicates, and each other.
-/
def ownDefinitions [Monad m] [MonadEnv m] [MonadLiftT MetaM m] (terms : Array Expr) (limit := 16)
    (isFollowed : Name → m Bool := fun name => return isUsersOwn (← getEnv) name) :
    m (Array Name) := do
  let mut queue := terms.flatMap (·.getUsedConstants)
  let mut seen : NameSet := {}
  let mut found := #[]
  let mut next := 0
  while next < queue.size && found.size < limit do
    let name := queue[next]!
    next := next + 1
    if seen.contains name then continue
    seen := seen.insert name
    unless ← isFollowed name do continue
    if ← isUnfoldable name then found := found.push name
    queue := queue ++ (← constantsBehind name)
  return found

/-- The inductive type of a variable that can be taken apart. -/
def inductiveOf? (type : Expr) : MetaM (Option InductiveVal) := do
  let .const name _ := (← whnfR type).getAppFn | return none
  let some (.inductInfo info) := (← getEnv).find? name | return none
  return if isClass (← getEnv) name then none else some info

/-- The inductive relation behind a notation or a name of the user's; else the claim as it is. -/
def unwrapped (claim : Expr) : MetaM Expr := do
  let (claim, env) := (← whnfR (← instantiateMVars claim).cleanupAnnotations, ← getEnv)
  let isWrapper := claim.getAppFn.isProj || claim.getAppFn.constName?.any fun name =>
    isUsersOwn env name && !isRecursive env name && (env.find? name matches some (.defnInfo _))
  unless ← pure isWrapper <&&> isProp claim do return claim
  let inner ← whnfD claim
  let isRelation := (← inductiveOf? inner).any fun info => info.numIndices > 0 &&
    (isUsersOwn env info.name || info.isRec && !claim.getAppFn.isProj)
  return if isRelation then inner else claim

/-- A container with one recursive constructor, such as `List`. -/
private def isListLike (name : Name) : MetaM Bool := do
  let some (.inductInfo info) := (← getEnv).find? name | return false
  return name == ``Array || info.isRec && info.numCtors == 2 && info.numParams == 1

/-- A name that a person might choose for a value of `type`, other than those `taken`. -/
def freshName (taken : Name → Bool) (type : Expr) (hint : Name := .anonymous) : MetaM Name := do
  let head := (← whnfR type).getAppFn.constName?.getD .anonymous
  let stems : List String ←
    if ← isProp type then pure ["h"]
    else if type.isSort then pure ["α", "β", "γ"]
    else if type.isForall then pure ["f", "g"]
    else if head == ``Nat then pure ["n", "m", "k"]
    else if ← isListLike head then pure ["xs", "ys", "zs"]
    else pure ["x", "y", "z", "a", "b", "c"]
  let stems := if hint.isAnonymous || hint.hasMacroScopes then stems else hint.toString :: stems
  let tokens := Parser.getTokenTable (← getEnv)
  let numbered := (List.range 99).map fun index =>
    (Name.mkSimple (stems.headD "x")).appendAfter (index + 1).toSubscriptString
  let options := stems.map Name.mkSimple ++ numbered
  return (options.find? fun name => !taken name && (tokens.find? name.toString).isNone).getD `x

def isAccessible (decl : LocalDecl) : MetaM Bool :=
  return !decl.userName.hasMacroScopes &&
    ((← getLCtx).findFromUserName? decl.userName).any (·.fvarId == decl.fvarId)

def freshNames (types : Array (Expr × Name)) : MetaM (Array Name) := do
  let lctx ← getLCtx
  types.foldlM (init := #[]) fun names (type, hint) =>
    return names.push
      (← freshName (fun name => lctx.usesUserName name || names.contains name) type hint)

/-- An operator's name without the `h` of its heterogeneous class, as `Add` for `hAdd`. -/
def operatorWord (word : String) : String :=
  if word.startsWith "h" && (dropStart word 1).front.isUpper then dropStart word 1 else word

def spaced (names : Array Name) : String := " ".intercalate (names.map toString).toList

/-- What `rename_i` would name: all that have no usable name, less the instances before them. -/
def unnamedHypotheses : MetaM (Array LocalDecl) := do
  let hidden ← (← hypotheses).filterM (notM <| isAccessible ·)
  let first? ← hidden.findIdxM? fun decl => return (← isClass? decl.type).isNone
  return (first?.map (hidden.extract ·)).getD #[]

/-- A tactic that names the hypotheses that have no usable name, if there are any. -/
def renaming? (goal : MVarId) : MetaM (Option String) := goal.withContext do
  let hidden ← unnamedHypotheses
  if hidden.isEmpty then return none
  let names ← freshNames <| hidden.map fun decl =>
    (decl.type, if decl.userName.eraseMacroScopes.toString.endsWith "_ih" then `ih else .anonymous)
  let words ← (hidden.zip names).mapM fun (decl, name) =>
    return if (← isClass? decl.type).isSome then "_" else toString name
  return s!"rename_i {" ".intercalate words.toList}"

/-- A tactic that introduces what the goal quantifies over, if anything. -/
def introduction? (goal : MVarId) : MetaM (Option String) := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let binders ← forallTelescope target fun locals _ => do
    let mut names := #[]
    let lctx := (← goal.getDecl).lctx
    for local_ in locals do
      let decl ← local_.fvarId!.getDecl
      let isTaken (name : Name) := lctx.usesUserName name || names.contains name
      names := names.push (← freshName isTaken decl.type decl.userName)
    return names
  return if binders.isEmpty then none else s!"intro {spaced binders}"

/-- Tactics that give every variable a name, and the goal after them. -/
def openGoal (goal : MVarId) : TermElabM (Array String × MVarId) :=
  [renaming?, introduction?].foldlM (init := (#[], goal)) fun (opening, goal) propose => do
    let some tactic ← propose goal | return (opening, goal)
    match ← limited { ms := 1000 } (runTactic {} goal tactic) with
    | .ok [next] => return (opening.push tactic, next)
    | _ => return (opening, goal)

end Sidelemma
