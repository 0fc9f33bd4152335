/-! How far the rules for Mathlib go in computing, and in going through values one by one. -/
namespace Sidelemma.Rules

/-- A tactic is run on each value of an interval, while the kernel takes a hundred in that time. -/
def mostValues : Nat := 130
def mostValuesDecided : Nat := 12000

/-- A larger numeral is no use as a bound, since its values could not be gone through. -/
def largestBound : Nat := 2000

/-- Enough for a sum of a few thousand terms, in about a tenth of a second. -/
def evaluationFuel : Nat := 400000

end Sidelemma.Rules
