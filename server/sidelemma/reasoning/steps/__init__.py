"""Safe: checking informal reasoning, one step at a time."""
