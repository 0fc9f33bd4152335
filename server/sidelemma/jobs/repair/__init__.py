"""Mending the declarations that have errors, in one file or in a project."""
