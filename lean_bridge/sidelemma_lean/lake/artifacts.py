"""The files that Lake builds of a module."""

from pathlib import Path
from typing import Any

from sidelemma_lean.lake.project import BUILT_PARTS
from sidelemma_lean.source.lexer import code_of


def built_parts(artifacts: Any) -> list[Path]:
    """Releases nest this list in different ways."""
    if isinstance(artifacts, str):
        return [Path(artifacts)] if artifacts.endswith(BUILT_PARTS) else []
    return [file for item in artifacts for file in built_parts(item)]


def may_have_examples(text: str, olean: Path) -> bool:
    """A build holds none. Lean's index of references, beside it, also names those of a macro."""
    try:
        return (
            "example" in code_of(text) or b'_example"' in olean.with_suffix(".ilean").read_bytes()
        )
    except OSError:
        return True
