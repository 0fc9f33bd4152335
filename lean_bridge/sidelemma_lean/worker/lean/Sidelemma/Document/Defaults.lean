import Sidelemma.Document.Capture
import Sidelemma.Document.Limits

/-!
Holes in the default of a field or an argument, as in `(h : n < n + 1 := by sorry)`.

Lean only stores such tactics, and runs them at each use, perhaps in another file. So they are run
here on the goal that covers every use, and leave an info tree like any other proof.
-/
open Lean Elab Meta

namespace Sidelemma

def isHoleSyntax (stx : Syntax) : Bool :=
  [``Parser.Term.sorry, ``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit,
    `Lean.Parser.Tactic.Grind.sorry, `Lean.Parser.Tactic.Grind.grindAdmit].contains stx.getKind

/-- It gives up on a goal, yet is not a word that a proof could take the place of. -/
def isAdmission (stx : Syntax) : Bool :=
  stx.isOfKind ``Parser.Tactic.tacticStop_ || stx.isIdent && stx.getId == ``sorryAx

structure Default where
  /-- Of the binders that it is the default of. -/
  names : Array Name
  tactics : Syntax

partial def defaultsIn (stx : Syntax) : Array Default :=
  if stx.isQuot then #[] else
  let parts :=
    stx.getArgs.flatMap fun part => if part.isOfKind nullKind then part.getArgs else #[part]
  match parts.find? (·.isOfKind ``Parser.Term.binderTactic) with
  | some given => #[⟨(parts.filter (·.isIdent)).map (·.getId), given[2]⟩]
  | none => stx.getArgs.flatMap defaultsIn

/-- A use has neither the names of the other binders nor, as hypotheses, the other proofs. -/
private def goalIn? (type : Expr) (names : Array Name) : MetaM (Option MVarId) :=
  forallTelescope type fun binders _ => binders.findSomeM? fun binder => do
    let decl ← binder.fvarId!.getDecl
    unless names.contains decl.userName && decl.type.isAppOfArity ``autoParam 2 do return none
    let claim := decl.type.appFn!.appArg!
    let used ← (collectFVars {} claim).addDependencies
    let mut lctx ← getLCtx
    for other in binders do
      let id := other.fvarId!
      let isNeeded := used.fvarSet.contains id ||
        (← id.getBinderInfo).isInstImplicit && (← id.getDecl).index < decl.index
      let hidden ← mkFreshUserName (← id.getUserName)
      lctx := if isNeeded then lctx.setUserName id hidden else lctx.erase id
    let instances := (← getLocalInstances).filter (lctx.containsFVar ·.fvar)
    return (← mkFreshExprMVarAt lctx instances claim .syntheticOpaque).mvarId!

/--
Runs the tactics on the goal of their binder, which one of `constants` has in its type. What Lean
generates for a declaration may have the binder too, and is passed over.
-/
def Default.run (default : Default) (constants : Array ConstantInfo) : Command.CommandElabM Unit :=
  Command.liftTermElabM do
    let env ← getEnv
    let (constructors, others) := constants.partition (· matches .ctorInfo _)
    let (written, generated) := others.partition fun info => (declaredLine? env info.name).isSome
    for info in constructors ++ written ++ generated do
      let some goal ← goalIn? info.type default.names | continue
      let name := if let .ctorInfo ctor := info then ctor.induct ++ default.names[0]! else info.name
      return ← Term.withDeclName name <| Term.withLevelNames info.levelParams <|
        withSaveInfoContext do
        discard <| Tactic.run goal (Tactic.evalTactic default.tactics)

end Sidelemma
