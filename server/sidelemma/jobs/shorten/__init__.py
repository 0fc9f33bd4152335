"""Shorter proofs for finished theorems."""
