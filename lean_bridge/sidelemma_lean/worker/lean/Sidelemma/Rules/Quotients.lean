import Sidelemma.Rules.Kit

/-! Members of a quotient: it is enough to speak of their representatives. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

private def isQuotient (type : Expr) : MetaM Bool := do
  let env ← getEnv
  pure (type.getAppFn.constName?.any fun name => isUsersOwn env name || name.isAtomic &&
    [``Quot, ``Quotient].contains name) <&&> return (← whnfD type).isAppOf ``Quot

def representatives : Rule where
  name := "representatives"
  phase := .safe
  isForced _ := true
  moves goal := do
    let byEither (text : String → String) : Move :=
      { call := text "Quotient", otherwise := [text "Quot"] }
    let members ← (← hypotheses).filterM fun decl =>
      isQuotient decl.type <&&> isAccessible decl <&&> pure (decl.toExpr.occurs goal.target)
    unless members.isEmpty do
      return #[byEither fun type => "\n".intercalate <|
        members.toList.map (s!"induction {·.userName} using {type}.ind")]
    if ← goal.target.eq?.toList.anyM (isQuotient ·.1) then
      return #[byEither (s!"apply {·}.sound")]
    unless [``HasEquiv.Equiv, ``Setoid.r].any goal.target.isAppOf do return #[]
    let meaning ← whnfD goal.target
    if meaning.getAppFn.isProj then return #[]
    return #[{ call := s!"show {← termText meaning}" }]

end Sidelemma.Rules
