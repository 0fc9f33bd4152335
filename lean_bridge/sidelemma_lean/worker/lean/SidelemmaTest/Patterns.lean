import Sidelemma.Premises.Patterns

/-! The flat discrimination tree finds just what comparing with each pattern in turn finds. -/
open Lean Sidelemma.Premises

/-- Of unary `f` and binary `g`, with two constants and, in a pattern, variables. -/
private def randomTerm (isPattern : Bool) : Nat → IO Expr
  | 0 => return #[mkConst `a, mkConst `b, .bvar 0][← IO.rand 0 (if isPattern then 2 else 1)]!
  | depth + 1 => do
    match ← IO.rand 0 3 with
    | 0 => randomTerm isPattern 0
    | 1 => mkApp (mkConst `f) <$> randomTerm isPattern depth
    | _ => mkApp2 (mkConst `g) <$> randomTerm isPattern depth <*> randomTerm isPattern depth

private def fits : Expr → Expr → Bool
  | .bvar _, _ => true
  | .app f x, .app g y => fits f g && fits x y
  | pattern, term => pattern == term

/-- info: true -/
#guard_msgs in
#eval show CoreM Bool from do
  IO.setRandSeed 1
  let env ← getEnv
  let patterns := (← (Array.range 200).mapM fun _ => randomTerm true 3).filter (!·.isBVar)
  let tree := sorted <| patterns.zipIdx.flatMap fun (pattern, owner) =>
    (patternsOf env pattern).map ({ · with owner })
  let mut matched := 0
  for _ in [0:100] do
    let term ← randomTerm false 3
    let found := ((matching tree .conclusion (flatten env term)).map (·.owner)).qsort
    let expected := (Array.range patterns.size).filter (fits patterns[·]! term)
    unless found == expected do throwError "{term}: {found}, not {expected}"
    matched := matched + found.size
  return matched > 100
