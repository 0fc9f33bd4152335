import SidelemmaTest.Harness

/-- info: by_cases h₁ : c.toNat < 128 -/
#guard_msgs in
#moves characters (c : Char) (h : c.isDigit) : c.toUpper = c

/-- info: (no moves) -/
#guard_msgs in
#moves characters (c d : Char) : c.toUpper = d.toUpper → c.toLower = d.toLower
