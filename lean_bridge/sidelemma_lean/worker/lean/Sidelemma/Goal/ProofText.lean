import Sidelemma.Goal.Printing

/-! Writing down a proof that was found as a term. -/
open Lean Meta

namespace Sidelemma

private def parenthesised (text : String) : String :=
  if !text.contains ' ' || text.startsWith "⟨" then text else s!"({text})"

/-- As a person writes it, with `_` for what Lean can work out. Lists are given if `showsLists`. -/
private partial def briefly (showsLists : Bool) (proof : Expr) : MetaM String := do
  let part := briefly showsLists
  if proof.isMVar then return "?_"
  match proof.getAppFnArgs with
  | (``Eq.refl, _) => return "rfl"
  | (``True.intro, _) => return "trivial"
  | (``of_decide_eq_true, _) => return "by decide"
  | (``Exists.intro, #[_, _, _, rest]) => return s!"⟨_, {← part rest}⟩"
  | (``And.intro, #[_, _, left, right]) => return s!"⟨{← part left}, {← part right}⟩"
  | (name, arguments) =>
    let env ← getEnv
    let field? := (env.getProjectionFnInfo? name).filter (!·.fromClass)
    let start := field?.elim 0 (·.numParams + 1)
    let mut words := #[← match field? with
      | some _ => return s!"{parenthesised (← part arguments[start - 1]!)}.{name.getString!}"
      | none =>
        if name.isAnonymous then showTerm proof.getAppFn
        else if env.isConstructor name then pure s!".{Name.mkSimple name.getString!}"
        else shortName name]
    for argument in arguments.extract start, place in [start:arguments.size] do
      let binder ← whnfD (← inferType (mkAppN proof.getAppFn (arguments.take place)))
      let isShown := showsLists && [``List.nil, ``List.cons].any argument.isAppOf
      if binder.bindingInfo!.isExplicit then
        words := words.push <| parenthesised <| ←
          if ← isProof argument then part argument
          else if isShown then showTerm argument else pure "_"
      else if isShown && !env.isConstructor name then
        words := words.push s!"({binder.bindingName!} := {← showTerm argument})"
    return " ".intercalate words.toList

private def printings (proof : Expr) : MetaM (List String) :=
  (printingStyles.take 2 ++ printingStyles.drop (printingStyles.length - 2)).mapM fun style =>
    withOptions (style <| pp.mvars.set · false) (showTerm proof)

/-- A witness, or what is known of it, that rests on no other. -/
private partial def firstChoice? (term : Expr) : Option Expr := do
  let choice ← term.find? fun part =>
    [``Exists.choose, ``Exists.choose_spec].any (part.isAppOfArity · 3)
  return (choice.getAppArgs.findSome? firstChoice?).getD choice

/--
Tactics that give the proof, the plainest first. Its open goals are `?_`, and each witness that it
chooses gets a name by `obtain`.
-/
partial def tacticsFor (proof : Expr) : MetaM (List String) := do
  let some (_, #[type, predicate, source]) := (firstChoice? proof).map (·.getAppFnArgs)
    | let texts := [← briefly false proof, ← briefly true proof] ++ (← printings proof)
      let word := if proof.hasExprMVar then "refine" else "exact"
      return texts.eraseDups.map fun text => if text == "rfl" then text else s!"{word} {text}"
  let hint := if predicate.isLambda then predicate.bindingName! else .anonymous
  let names ← freshNames #[(type, hint), (mkConst ``True, .anonymous)]
  withLocalDeclD names[0]! type fun witness =>
    withLocalDeclD names[1]! (predicate.beta #[witness]) fun fact => do
      let named := proof.replace fun part => match part.getAppFnArgs with
        | (``Exists.choose, #[_, other, _]) => if other == predicate then some witness else none
        | (``Exists.choose_spec, #[_, other, _]) => if other == predicate then some fact else none
        | _ => none
      let later ← tacticsFor named
      return ((← printings source).eraseDups.take 2).flatMap fun text =>
        (later.take 3).map (s!"obtain ⟨{names[0]!}, {names[1]!}⟩ := {text}\n{·}")

end Sidelemma
