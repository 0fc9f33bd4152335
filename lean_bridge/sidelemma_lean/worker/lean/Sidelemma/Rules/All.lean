import Sidelemma.Rules.Algebra
import Sidelemma.Rules.Arithmetic
import Sidelemma.Rules.Automation
import Sidelemma.Rules.Cases
import Sidelemma.Rules.Conjectures
import Sidelemma.Rules.Equality
import Sidelemma.Rules.Forward
import Sidelemma.Rules.Idioms
import Sidelemma.Rules.Ladder
import Sidelemma.Rules.Sizes
import Sidelemma.Rules.Unfolding
import Sidelemma.Rules.Witnesses
import Sidelemma.Rules.Words

/-! Every rule. Where several fall due at once, they are asked in this order. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def all (tactics : Array String) : Array Rule :=
  #[reshape, sizes, ownOperators, idioms, simplify] ++ coreLadder ++
  #[split, wordsAsNumbers, saturate, withNewLemmas, invert, withLemmasAbove, inductionThenGrind,
    chain, introduceNegation, extensionality, construct, witness, distribute,
    ruleInduction, functionalInduction, mutualInduction, structuralInduction,
    casesOnHypothesis, casesOnVariable, casesOnDefinition, casesOnCall,
    rewriteWithHypothesis, applyHypothesis, unfold, saturateUnfolding, congruence,
    simplifyTarget, integerSquares, squares, residues, ownAlgebra, bounds, instantiate,
    bitVectorArithmetic, bitBlast,
    premises, forward, laws, equations, generalise, longerEquations] ++
  projectLadder tactics ++ libraryLadder

/-- For shortening a proof: the tactics that close routine goals from a list of lemmas. -/
def finishers : Array Call := #[simpAll, grind]

/-- A claim, and tactics that fail on it. What they take shows what the imports cost. -/
def yardstick : String × List String :=
  ("∀ (a b : Int) (xs : List Int), a * b + xs.length ≤ b → a < b", ["simp_all; done", "grind"])

end Sidelemma.Rules
