"""From checked steps to a score for each solution, and a choice among them."""
