"""The evidence for `check`: every constant of a project's files, replayed through the kernel."""
