"""The back end that runs our own Lean program: its sources, its build and its driver."""
