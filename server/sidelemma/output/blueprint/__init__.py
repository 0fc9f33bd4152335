"""A blueprint as a tree of text, and in each format that it can be exported to."""
