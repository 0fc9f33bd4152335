from lsp_harness import editor  # noqa: F401
