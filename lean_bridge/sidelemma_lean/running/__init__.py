"""Lean's processes: starting them, limiting them and sharing them."""
