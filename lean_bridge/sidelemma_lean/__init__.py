"""Everything that knows Lean, and nothing of models or editors."""
