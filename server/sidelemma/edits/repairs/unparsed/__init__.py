"""Edits of text that does not parse. It has no tree, so these alone match patterns."""
