"""Filling sorries with certified proofs, or refuting them."""
