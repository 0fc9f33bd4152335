"""The language server. docs/editors.md describes what it offers."""
