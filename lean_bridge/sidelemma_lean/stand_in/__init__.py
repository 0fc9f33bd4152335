"""The back end for toolchains on which the worker does not build.

It uses `lean --server` and ordinary Lean commands, and runs no code of its own inside Lean. It
reads text where the worker would parse it, so it refuses whatever Lean does not then confirm.
"""
