"""A file's imports, read without Lean."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sidelemma_lean.source.lexer import tokens
from sidelemma_lean.source.text import Span

_BEFORE_A_NAME = ("public", "meta", "import", "all")


@dataclass(frozen=True)
class Import:
    span: Span
    words: tuple[str, ...]
    """Those before the name."""
    name: str


def imports_in(text: str) -> Iterator[Import]:
    words: list[str] = []
    start = 0
    for token in tokens(text):
        start = start if words else token.span.start
        if token.text in _BEFORE_A_NAME:
            words.append(token.text)
        elif "import" in words:
            yield Import(Span(start, token.span.stop), tuple(words), token.text)
            words = []
        elif words or token.text not in ("module", "prelude"):
            return


def header_of(text: str) -> dict[str, Any]:
    """In the form that Lake takes."""
    first = [token.text for token in tokens(text)[:2]]
    is_module = first[:1] == ["module"]
    has_prelude = first[is_module : is_module + 1] == ["prelude"]
    implicit = [
        {"module": "Init", "importAll": False, "isExported": True, "isMeta": is_meta}
        for is_meta in (False, True)
        if not has_prelude
    ]
    written = [
        {
            "module": one.name,
            "importAll": "all" in one.words,
            "isMeta": "meta" in one.words,
            "isExported": "public" in one.words or not is_module,
        }
        for one in imports_in(text)
    ]
    return {"imports": [*implicit, *written], "isModule": is_module}
