"""Toolchains, Lake projects, their modules and their builds."""
