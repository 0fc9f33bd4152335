"""Keeps a certified change from harming the rest of a project. `guard` is the place to start."""
