"""Checking informal solutions step by step, and choosing among them."""
