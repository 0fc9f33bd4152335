import SidelemmaTest.Harness

/-- info: x -/
#guard_msgs in
#moves characters (c : Char) (h : c.isDigit) : c.toUpper = c

/-- info: x -/
#guard_msgs in
#moves characters (c d : Char) : c.toUpper = d.toUpper → c.toLower = d.toLower
