"""The search that every job shares. It does no I/O of its own."""
