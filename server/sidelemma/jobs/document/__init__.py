"""Holding a leanblueprint document against its Lean project."""
