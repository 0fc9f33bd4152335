"""One pool for all the commands in a project: a server lends it, and each command borrows.

Only requests to Lean cross the socket. A command's settings, keys, certification and writing stay
in its own process.
"""
