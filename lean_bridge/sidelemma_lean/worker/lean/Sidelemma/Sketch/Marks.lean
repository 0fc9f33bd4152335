import Sidelemma.Search.Move

/-! The marks by which a rule says that its move would make a good blueprint. -/
namespace Sidelemma.Search.Mark

/-- A program has been unfolded in the goals, as far as its loops. -/
def opened : Mark := { name := "opened" }

/-- The goals have what some lemmas say of a helper as hypotheses. -/
def contract : Mark := { name := "contract" }

end Sidelemma.Search.Mark
