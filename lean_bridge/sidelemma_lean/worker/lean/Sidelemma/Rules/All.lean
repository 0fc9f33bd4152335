import Sidelemma.Rules.Algebra
import Sidelemma.Rules.Arithmetic
import Sidelemma.Rules.AtCalls
import Sidelemma.Rules.Automation
import Sidelemma.Rules.Backchain
import Sidelemma.Rules.Cases
import Sidelemma.Rules.Characters
import Sidelemma.Rules.Conjectures
import Sidelemma.Rules.Enumeration
import Sidelemma.Rules.Equality
import Sidelemma.Rules.Exact
import Sidelemma.Rules.Examples
import Sidelemma.Rules.Forward
import Sidelemma.Rules.Idioms
import Sidelemma.Rules.Indices
import Sidelemma.Rules.Induction
import Sidelemma.Rules.Inversion
import Sidelemma.Rules.Kit
import Sidelemma.Rules.Ladder
import Sidelemma.Rules.Logic
import Sidelemma.Rules.Loops
import Sidelemma.Rules.Mathlib.Atoms
import Sidelemma.Rules.Mathlib.BigOperators
import Sidelemma.Rules.Mathlib.Combination
import Sidelemma.Rules.Mathlib.Eliminators
import Sidelemma.Rules.Mathlib.Epsilon
import Sidelemma.Rules.Mathlib.Estimates
import Sidelemma.Rules.Mathlib.Filters
import Sidelemma.Rules.Mathlib.Functions
import Sidelemma.Rules.Mathlib.Instances
import Sidelemma.Rules.Mathlib.Intervals
import Sidelemma.Rules.Mathlib.NormalForms
import Sidelemma.Rules.Mathlib.Order
import Sidelemma.Rules.Mathlib.Products
import Sidelemma.Rules.Mathlib.Recurrences
import Sidelemma.Rules.Mathlib.Remainders
import Sidelemma.Rules.Mathlib.Sets
import Sidelemma.Rules.Mathlib.Sums
import Sidelemma.Rules.Mathlib.Suprema
import Sidelemma.Rules.Monads
import Sidelemma.Rules.Paths
import Sidelemma.Rules.Plans
import Sidelemma.Rules.Powers
import Sidelemma.Rules.Premises
import Sidelemma.Rules.Properties
import Sidelemma.Rules.Quotients
import Sidelemma.Rules.Recall
import Sidelemma.Rules.Rounds
import Sidelemma.Rules.Sizes
import Sidelemma.Rules.Slices
import Sidelemma.Rules.Sparing
import Sidelemma.Rules.Unfolding
import Sidelemma.Rules.Witnesses
import Sidelemma.Rules.Words
import Sidelemma.Server.Parts
import Sidelemma.Server.Searches

/-! Every rule. Those of one price are asked in this order. -/
open Lean Meta Sidelemma.Search

namespace Sidelemma.Rules

def all (tactics : Array String) : Array Rule :=
  built% [nextRound, invariant, keepsInvariant, reshape, epsilon, estimate,
    derive, deriveFurther, inversion, paths, representatives,
    characters, counterexample, sizes, ownOperators, idioms, verificationConditions tactics,
    openProgram, byIndex, lastTerm, simplify] ++
  Array.flatten (built% [coreLadder]) ++
  built% [split, wordsAsNumbers, saturate, exact, withProperties, invert, withLemmasAbove,
    byCounting, bits, introduceNegation, extensionality, construct, byDefinition, witness,
    ruleInduction, functionalInduction, mutualInduction, structuralInduction, strongInduction,
    casesOnHypothesis, casesOnVariable, casesOnDefinition, rewriteWithHypothesis, applyHypothesis,
    unfold, unfoldOwn, unfoldLibrary, congruence, simplifyTarget, residues, ownAlgebra, instantiate,
    bitVectorArithmetic, bitBlast, nonlinear, premises, forward, properties, byContract, laws,
    equations, generalise, longerEquations, programPlan, backchain, sparing, unfoldOnce, powers,
    scaling, bytes, atCalls, enumeration, masks, slices, recallProof, recallNext, recallStep,
    recallImported] ++
  Array.flatten (built% [projectLadder tactics, libraryLadder]) ++
  built% [products, combination, quotient, congruences, clearDenominators, pushCasts, pullCasts,
    liftCasts, numerals, expand, toIntegers, pushNegations, byContradiction, countingInduction,
    lastFactor, evaluate, divisors, intervals, polynomialRemainders, periodicPowers, absoluteValues,
    monotonicity, antisymmetry, sameMembers, listMembers, finiteInduction, libraryCases, atNumerals,
    atoms, definingFacts, signOfRadicand, rounding, logarithms, takeLogarithms, exponentials, roots,
    squaring, angles, complexParts, composeLimits, asFilters, asEpsilon, eventually, continuity,
    leastBounds, atSlack, givenFunctions, wholeBounds, recurrences, shiftedSums, joinedSums,
    linearSums]

def book : RuleBook where
  rules := all
  finishers := #[simpAll, grind]
  yardstick :=
    ("∀ (a b : Int) (xs : List Int), a * b + xs.length ≤ b → a < b", ["simp_all; done", "grind"])

end Sidelemma.Rules
