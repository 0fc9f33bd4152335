/-!
The limits of the search, and how it shares effort. `Prices` says what comes first.
-/
namespace Sidelemma.Search

/--
The unit of effort. On core Lean it is ten thousand heartbeats, or about a millisecond. Heartbeats
do not depend on the machine, so a slower one takes the same path and only gets less far.
-/
abbrev Ticks := Nat

/-- How much effort one attempt may take. -/
inductive Cost where
  | instant | quick | moderate | slow | heavy | huge
  deriving Inhabited

/-- A tactic that works mostly takes a fraction of its limit, while one that fails may take all. -/
def Cost.ticks : Cost → Ticks
  | .instant => 25 | .quick => 55 | .moderate => 140 | .slow => 300 | .heavy => 600
  | .huge => 3000

/-- The size of one test of a goal on values. -/
structure Trials where
  count : Nat
  ms : Nat

namespace Schedule

/-! ## The environment and the time -/

def heartbeatsPerTick : Nat := 10000

/-- What the yardstick of `Rules/All` takes on core Lean 4.33.0. -/
def yardstickHeartbeats : Nat := 185000

/--
A large library makes the same tactic dearer, through its instances and `simp` lemmas, so a tick
grows with the yardstick. The cap keeps one pathological import from lifting every limit.
-/
def tickFor (measured : Nat) : Nat :=
  heartbeatsPerTick * min 800 (max 100 (100 * measured / yardstickHeartbeats)) / 100

/-- Some tactics count no heartbeats while they work, so the clock stops them at ten times that. -/
def msFor (heartbeats : Nat) : Nat := 1000 + heartbeats / 1000

/-- A count that suits 10 s. Each doubling of the time adds a third, since depth needs the rest. -/
def widened (count : Nat) (seconds : Float) : Nat :=
  (count.toFloat * (1 + max 0 (seconds / 10).log2 / 3)).toUInt64.toNat

/-! ## Attempts -/

/-- The ladder comes before all search and runs once, so it can afford more. -/
def onLadder (cost : Cost) : Ticks := 5 * cost.ticks

/-- One slow tactic of the ladder must leave time for the search. -/
def ladderMs (seconds : Float) : Nat := min 2000 (seconds * 1000 / 6).toUInt64.toNat

/-- A tactic that ran out of effort may have been near. -/
def onRetry (limit : Ticks) : Ticks := 4 * limit

/-- A rewriting tactic that used up its effort most likely loops, and will on the next goal too. -/
def afterLooping (limit : Ticks) (times : Nat) : Ticks :=
  min limit (max Cost.instant.ticks (limit / (1 + times)))

/-- Most false goals fail within a few tests, and every risky move pays for these. -/
def riskTrials : Nat := 60

/-- Enough to tell whether a goal can be tested at all. -/
def diagnosingMs : Nat := 50

/-- No proof that a person would read has more cases at one step, or more steps in a row. -/
def mostCases : Nat := 40

/-- A graph with fewer goals than this has only just been begun. -/
def smallGraph : Nat := 8

/--
A definition is unfolded by default from the first chance on, and by the sparing moves from the
second. That covers 88% and 73% of the definitions that authors' proofs name.
-/
def mayUnfold : Float := 0.25
def willUnfold : Float := 0.4

/-! ## Sharing effort -/

/--
The price of going on with goals that have had this much effort. What a proof takes is spread evenly
over about eight factors of `e`, from a few ticks to the whole search, so the next tick has a chance
of one in eight times the effort so far.
-/
def goingOn (spent : Ticks) : Float := 8 * (spent + 4).toFloat

/--
Each move's price is that of a first try. But the moves on one goal tend to fail together, so its
agenda also gets dearer as a whole, as a line does whose odds are one to two. Those of the goal as
it was stated are two to one, since each of its moves may begin another proof.
-/
def onAgenda (price : Float) (spent : Ticks) (isAsStated : Bool) : Float :=
  max price (goingOn spent / (if isAsStated then 2 else 0.5) - goingOn 40)

/--
The most that asking a rule costs on the goal as it was stated. The prices are fitted on finished
projects, where every lemma that a proof needs stands above it, so they undervalue guessing one.
-/
def onStatedGoal (expectedMs : Float) : Float := 1500 + 40 * expectedMs

def oddsOfPlan : Float := 8

/--
The fitted odds come mostly from quick proofs. A plan takes long, and is often cut off. Spelling a
goal out is seldom needed for a quick proof, and mostly for a slow one.
-/
def leastOdds (isPlanned spellsOut : Bool) : Float :=
  if isPlanned then oddsOfPlan else if spellsOut then 1 else 0

/--
Steps are cheap, so a goal soon has dozens of lines. With their own odds they would starve the best
one, and the costly tactics that could close the goal. So the others' odds are capped in sum.
-/
def shareOfOthers (odds : Float) : Float := 0.8 / max 0.8 odds

/-- A rule that is asked again waits a third longer, so that it tries several new lemmas at once. -/
def askingAgain (spent : Ticks) : Float := goingOn (spent + spent / 3)

/-- A forced rule may spend this much in a row on finding no move. -/
def mostIdle : Ticks := 300

/-- For a move that cannot be stopped, or whose proof will most likely be refused. -/
def lastResort : Float := goingOn 1500

/-- Conjectures get half as much effort for their own sake as the root gets. -/
def mayWorkOnLemmas (onLemmas onRoot : Ticks) : Bool := 2 * onLemmas ≤ 100 + onRoot

/-- A small lemma is much likelier to be proved. Demand is capped so that none takes everything. -/
def lemmaOverdraft (spent : Ticks) (size demand : Nat) : Nat :=
  (spent + 10) * size * size / (1 + min demand 6)

/-- Closing a goal says more for a conjecture than changing one. -/
def demand (closes : Bool) : Nat := if closes then 3 else 1

/-! ## Other cores -/

/-- An easy goal is done before a thread would pay, and a quick action before one has started. -/
def isWorthAThread (expectedMs : Float) (effort : Ticks) : Bool := effort > 150 && expectedMs > 5

/-- Such an action has a chance of one in ten or more, so its goal waits for the outcome. -/
def isLikely (expectedMs price : Float) : Bool := price ≤ 10 * expectedMs

/-- What waits for another thread counts as this much dearer, so that other work goes first. -/
def whileWaiting : Float := 2

/-- How long the search goes on before it takes an outcome in. A proof is late by as much. -/
def patience (expected effort : Ticks) : Ticks := min (20 + 4 * expected) (effort / 5)

def mostAsides : Nat := 5

/-! ## Tests of the goal -/

/--
Each with the share of the time after which it is due. The later ones are for claims that fail only
on rare values.
-/
def tests (seconds : Float) : Array (Float × Trials) :=
  let ms (share : Float) := (1000 * seconds * share).toUInt64.toNat
  #[(0, ⟨300, ms 0.075⟩), (0.05, ⟨6000, ms 0.01⟩), (0.5, ⟨60000, ms 0.1⟩)]

/-! ## Tidying -/

/-- A replay has no other lemmas in its way, so it needs no more than the search did. -/
def replay (lines : Nat) : Ticks := 200 + 100 * lines

/-- A line does the work of several goals, each of which may take a `moderate` attempt. -/
def oneLine (tactics : Nat) : Ticks := Cost.moderate.ticks * min 2 tactics

/-- A plan that took more moves than this does not fit on one line. -/
def mostCondensed : Nat := 8

/-- A variant that takes much longer than the text which it would replace is no improvement. -/
def variant (original : Ticks) : Ticks := 30 + 2 * original

/-- The reader waits for this, so shortening gets half as long as the search took, and a moment. -/
def shortening (searched : Ticks) : Ticks := min 900 (300 + searched / 2)

/-- On a slow machine, shortening stops early, so that what it has found can still be trimmed. -/
def finishingMs : Nat := 1000

end Schedule
end Sidelemma.Search
