"""What a leanblueprint document says, and where. It knows nothing of Lean."""
