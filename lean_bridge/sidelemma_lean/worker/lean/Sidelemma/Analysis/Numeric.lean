import Sidelemma.Goal.Polynomials

/-!
Terms and claims about real numbers, in floating point. As in Mathlib, `x / 0`, `log 0` and `√(-1)`
are 0. Nothing here is trusted: it only says what Lean should be asked to prove.
-/
open Lean

namespace Sidelemma.Analysis

def isRealType (type : Expr) : Bool := type.isConstOf `Real || type.isConstOf `NNReal

/-- A power whose exponent is a real number. -/
def isRealPower (term : Expr) : Bool :=
  term.isAppOfArity ``HPow.hPow 6 && (term.getArg! 1).isConstOf `Real

private def quotient (a b : Float) : Float := if b == 0 then 0 else a / b

private def logarithm (a : Float) : Float := if a == 0 then 0 else a.abs.log

private def pi : Float := Float.acos (-1)

/-- Rounding leaves `cos (π / 2)` a little above 0, and `log (exp 1)` perhaps below 1. -/
private def snapped (a : Float) : Float :=
  let near := (a * 60).round / 60
  if (a - near).abs < 1e-13 * max 1 a.abs then near else a

private def functions : List (Name × (Float → Float)) := [
  (`Real.sqrt, fun a => (max a 0).sqrt), (`Real.exp, Float.exp), (`Real.log, logarithm),
  (`Real.sin, Float.sin), (`Real.cos, Float.cos),
  (`Real.tan, fun a => quotient a.sin (snapped a.cos)),
  (`Real.sinh, Float.sinh), (`Real.cosh, Float.cosh), (`Real.arctan, Float.atan),
  (`Real.arcsin, fun a => (max (-1) (min 1 a)).asin),
  (`Real.arccos, fun a => (max (-1) (min 1 a)).acos)]

/-- A value of a function of analysis, or one of its constants. Arithmetic sees it as an unknown. -/
def isSpecial (term : Expr) : Bool :=
  term.isConstOf `Real.pi || term.isConstOf `Complex.I || isRealPower term ||
    term.isAppOfArity `Real.logb 2 || functions.any (term.isAppOfArity ·.1 1)

def hasSpecial (term : Expr) : Bool := (term.find? isSpecial).isSome

private def power (base exponent : Float) : Float :=
  if base == 0 then (if exponent == 0 then 1 else 0)
  else if base > 0 || exponent == exponent.round then base.pow exponent
  else base.abs.pow exponent * snapped (exponent * pi).cos

private def sum (a b : Float) : Float := if (a + b).abs < 1e-14 * a.abs then 0 else a + b

private def wholeQuotient (a b : Float) : Float :=
  if b < 0 then -(quotient a (-b)).floor else (quotient a b).floor

private def operation? (name : Name) (type : Expr) (a b : Float) : Option Float :=
  match name with
  | ``HAdd.hAdd => sum a b
  | ``HMul.hMul => a * b
  | ``HSub.hSub =>
    if type.isConstOf ``Nat || type.isConstOf `NNReal then some (max 0 (sum a (-b)))
    else sum a (-b)
  | ``HDiv.hDiv => if isWholeNumberType type then wholeQuotient a b else quotient a b
  | ``HMod.hMod => if isWholeNumberType type then a - b * wholeQuotient a b else none
  | ``HPow.hPow => power a b
  | _ => none

private def isNumberType (type : Expr) : Bool :=
  isRealType type || isWholeNumberType type || type.isConstOf `Rat

/-- Beyond these sizes, a sum loses its smaller term. -/
private def isSafe (a : Float) : Bool := a == 0 || 1e-12 < a.abs && a.abs < 1e12

private def count (a : Float) : Nat := a.toUInt64.toNat

/-- `bound` has the values of the loose variables, the innermost first. -/
partial def value? (term : Expr) (bound : List Float := []) :
    Option Float := Option.filter isSafe do
  let term := term.consumeMData.headBeta
  let of (part : Expr) := value? part bound
  let overRange (set function : Expr) : Option (List Float) := do
    let (start, stop) ← match set.getAppFnArgs with
      | (`Finset.range, #[n]) => pure (0, ← of n)
      | (`Finset.Icc, #[.const ``Nat _, _, _, a, b]) => pure (← of a, (← of b) + 1)
      | _ => none
    guard (stop < 3000)
    let summand := (function.liftLooseBVars 0 1).app (.bvar 0)
    (List.range (count (stop - start))).mapM fun i => value? summand ((start + i.toFloat) :: bound)
  if let .bvar index := term then return ← bound[index]?
  match term.getAppFnArgs with
  | (``OfNat.ofNat, #[type, .lit (.natVal n), _]) => guard (isNumberType type) *> n.toFloat
  | (``OfScientific.ofScientific, #[_, _, digits, isFraction, places]) =>
    let natural? (n : Expr) := n.rawNatLit? <|> n.nat?
    Float.ofScientific (← natural? digits) (isFraction.isConstOf ``true) (← natural? places)
  | (`Real.pi, #[]) => pi
  | (`Real.logb, #[base, a]) => snapped (quotient (logarithm (← of a)) (logarithm (← of base)))
  | (``Neg.neg, #[_, _, a]) => return -(← of a)
  | (`Inv.inv, #[_, _, a]) => quotient 1 (← of a)
  | (`abs, #[_, _, _, a]) | (`Norm.norm, #[_, _, a]) => (← of a).abs
  | (`Dist.dist, #[_, _, a, b]) => (sum (← of a) (-(← of b))).abs
  | (``Max.max, #[_, _, a, b]) => max (← of a) (← of b)
  | (``Min.min, #[_, _, a, b]) => min (← of a) (← of b)
  | (``Nat.cast, #[type, _, a]) | (``Int.cast, #[type, _, a]) | (`Rat.cast, #[type, _, a]) =>
    guard (isNumberType type) *> of a
  | (`NNReal.toReal, #[a]) => of a
  | (`Int.floor, #[_, _, _, _, a]) => (snapped (← of a)).floor
  | (`Int.ceil, #[_, _, _, _, a]) => (snapped (← of a)).ceil
  | (`Nat.floor, #[_, _, _, _, a]) => return max 0 (snapped (← of a)).floor
  | (`Nat.ceil, #[_, _, _, _, a]) => return max 0 (snapped (← of a)).ceil
  | (`Finset.sum, #[_, _, _, set, f]) => return (← overRange set f).foldl sum 0
  | (`Finset.prod, #[_, _, _, set, f]) => return (← overRange set f).foldl (· * ·) 1
  | (name, #[type, _, _, _, a, b]) =>
    let (a, b) := (← of a, ← of b)
    -- A power that is too small for floating point is not 0.
    (operation? name type a b).filter fun result => name != ``HPow.hPow || result != 0 || a ≤ 0
  | (name, #[a]) =>
    let result := snapped ((← functions.lookup name) (← of a))
    guard (name != `Real.exp || result != 0) *> result
  | _ => none

/-- None where the two are too close to tell apart, and too far apart for a rounding error. -/
def compare? (a b : Float) : Option Ordering :=
  let gap := (a - b).abs / max a.abs b.abs
  if a == b || gap < 1e-14 then some .eq else if gap < 1e-9 then none
  else some (if a < b then .lt else .gt)

/--
The values at which a quantifier is tried. Each reaches further out, and closer in, than the
quantifiers around it, so that a `δ` can answer an `ε`, and an `n` an `N`.
-/
private def samples? (type : Expr) (bound : List Float) : Option (List Float) :=
  let scale := bound.foldl (fun most a => max most (max a.abs (quotient 1 a.abs))) 1
  let far := 2 * (10 * scale).ceil
  if type.isConstOf ``Nat then some [0, 1, 2, 3, far, far + 1]
  else if type.isConstOf ``Int then some [0, 1, -1, 2, -2, far, -far - 1]
  else if type.isConstOf `Real then
    let centres := ([0, 1, -1] ++ bound.take 2).eraseDups
    some (centres ++ [2, 0.5, far, -far] ++ centres.flatMap fun a => [a + 1 / far, a - 1 / far])
  else none

/-- For a limit at infinity: whether the function is there at two large arguments. -/
private def tends? (function source limit : Expr) (bound : List Float) : Option Bool := do
  guard (source.isAppOf `Filter.atTop)
  let at? (n : Float) := value? ((function.liftLooseBVars 0 1).app (.bvar 0)) (n :: bound)
  let late ← [2000, 2001].mapM at?
  if limit.isAppOf `Filter.atTop then
    let early ← [20, 21].mapM at?
    return (early.zip late).all fun (a, b) => a < b && 1 < b
  guard (limit.isAppOfArity `nhds 3)
  let centre ← value? limit.appArg! bound
  let error := late.foldl (fun most a => max most (a - centre).abs) 0
  if error < 0.03 then true else if error > 0.3 then false else none

/-- The state is how many more comparisons may be made. -/
private partial def truth (claim : Expr) (bound : List Float) : StateM Nat (Option Bool) := do
  let claim := claim.cleanupAnnotations.headBeta
  let denied (answer : StateM Nat (Option Bool)) := (·.map not) <$> answer
  let all (answers : List (Unit → StateM Nat (Option Bool))) : StateM Nat (Option Bool) :=
    answers.foldlM (init := some true) fun known next => do
      if known == some false || (← get) == 0 then return known.filter not
      let answer ← next ()
      return if answer == some true then known else answer
  let any (answers : List (Unit → StateM Nat (Option Bool))) :=
    denied (all (answers.map fun next _ => denied (next ())))
  let instances (type body : Expr) :=
    (samples? type bound).map (·.map fun a (_ : Unit) => truth body (a :: bound))
  let of (part : Expr) (_ : Unit) := truth part bound
  let divides (divisor? : Option Float) (multiple : Expr) : Option Bool := do
    let (m, a) := (← divisor?, ← value? multiple bound)
    return a == m * wholeQuotient a m
  if let some { relation, left, right, .. } := constraint? claim then
    modify (· - 1)
    return do
      let order ← compare? (← value? left bound) (← value? right bound)
      return match relation with
        | .lt => order == .lt | .le => order != .gt | .eq => order == .eq | .ne => order != .eq
  if let .forallE _ domain body _ := claim then
    if let some answers := instances domain body then return ← all answers
    if body.hasLooseBVar 0 then return none
    return ← any [of (mkNot domain), of (body.lowerLooseBVars 1 1)]
  match claim.getAppFnArgs with
  | (``True, #[]) => return true
  | (``False, #[]) => return false
  | (``Not, #[a]) => denied (truth a bound)
  | (``And, #[a, b]) => all [of a, of b]
  | (``Or, #[a, b]) => any [of a, of b]
  | (``Dvd.dvd, #[_, _, m, a]) => return divides (value? m bound) a
  | (`Even, #[_, _, a]) => return divides (some 2) a
  | (`Odd, #[_, _, a]) => return (divides (some 2) a).map not
  | (``Iff, #[a, b]) => any [of (mkAnd a b), of (mkAnd (mkNot a) (mkNot b))]
  | (``Exists, #[type, .lam _ _ body _]) => (instances type body).elim (pure none) any
  | (`Filter.Tendsto, #[_, _, f, source, limit]) => return tends? f source limit bound
  | _ => return none

/-- Whether a claim seems to hold. A quantifier is tried on a few values only. -/
def holds? (claim : Expr) (bound : List Float := []) : Option Bool := (truth claim bound 20000).1

/-- For `p x → q x → r x`, with one loose variable: its conditions, and what it concludes. -/
partial def conditionsOf : Expr → List Expr × Expr
  | claim@(.forallE _ condition body _) =>
    if body.hasLooseBVar 0 then ([], claim) else
    let (others, conclusion) := conditionsOf (body.lowerLooseBVars 1 1)
    (condition :: others, conclusion)
  | claim => ([], claim)

end Sidelemma.Analysis
