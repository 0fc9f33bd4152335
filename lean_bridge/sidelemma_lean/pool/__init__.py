"""Which back end serves a file, and who has the use of it."""
