"""Files of informal solutions, and what is shown of their steps."""
