"""Fills Lean 4 sorries with certified proofs. The public Python interface is `sidelemma.api`."""

__version__ = "0.3.0"
