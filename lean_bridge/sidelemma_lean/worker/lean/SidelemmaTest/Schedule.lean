import Sidelemma.Search.Calibrate
import SidelemmaTest.Harness

open Lean Elab Sidelemma Sidelemma.Search

-- More time widens the search, and less does not narrow it.
#guard [1, 10, 80].map (Schedule.widened 12) == [12, 12, 24]

-- A library that makes tactics three times as dear gets three times the heartbeats, up to a cap.
#guard [0, 1, 3, 100].map (fun n => Schedule.tickFor (n * Schedule.yardstickHeartbeats)) ==
  [1, 1, 3, 8].map (· * Schedule.heartbeatsPerTick)

-- The yardstick still takes what the schedule says, within a fifth.
#eval show TermElabM Unit from do
  let (claim, tactics) := Rules.book.yardstick
  let taken ← withEnv (← SidelemmaTest.coreLean) <| withTheReader Core.Context
    ({ · with openDecls := [] }) (measure claim tactics)
  let expected := Schedule.yardstickHeartbeats
  unless 4 * expected ≤ 5 * taken && 5 * taken ≤ 6 * expected do throwError "it takes {taken}"

-- A rule that is switched off is not used.
/-- info: grind -/
#guard_msgs in
#prove without omega, recall_imported (a b : Nat) (h : 2 * a < 3 * b) : 4 * a + 1 ≤ 6 * b

-- A price is the time of a move over its chance, from the general weights and its rule's.
#guard
  let cost : Weights := .ofList [("", .ofList [("", Float.log 2)]), ("r", .ofList [("big", Float.log 5)])]
  let price := Estimate.price { cost }
  [price "r" [], price "r" ["big"], price "other" ["big"]].map (·.round) == [4, 20, 4]
