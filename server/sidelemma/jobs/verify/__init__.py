"""Checking someone else's proofs."""
