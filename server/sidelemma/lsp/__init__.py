"""The language server. docs/reference/editors.md describes what it offers."""
