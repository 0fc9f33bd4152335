"""Lean text, handled without Lean."""
