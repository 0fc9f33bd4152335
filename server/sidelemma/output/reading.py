"""Files of prose or JSON Lines that a person has saved. No more than a limit is held at once."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from sidelemma.api import SidelemmaError

_MOST = 20_000_000
"""Characters."""


def lines_of(path: Path) -> Iterator[str]:
    not_text = f"{path} is not UTF-8 text. Save it as plain text in UTF-8, not as UTF-16 or ANSI."
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in iter(partial(file.readline, _MOST), ""):
                if "\0" in line:
                    raise SidelemmaError(not_text)
                if len(line) == _MOST:
                    raise SidelemmaError(
                        f"{path} has a line of over {_MOST:,} characters. Divide it."
                    )
                yield line
    except OSError as error:
        raise SidelemmaError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError:
        raise SidelemmaError(not_text) from None


def text_of(path: Path) -> str:
    lines, size = [], 0
    for line in lines_of(path):
        if (size := size + len(line)) > _MOST:
            raise SidelemmaError(
                f"{path} has over {_MOST:,} characters. Use JSON Lines for so much."
            )
        lines.append(line)
    return "".join(lines)


def _decoded(text: str, path: Path, first_line: int, shape: str, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        where, why = first_line + error.lineno - 1, f"{error.msg}, at column {error.colno}"
    except (ValueError, RecursionError):
        where, why = first_line, "a number is too long, or the nesting too deep"
    raise SidelemmaError(
        f"{path}:{where} is not JSON ({why}). Put one {shape} on each line, with straight quotes "
        "and each backslash doubled."
    )


def json_rows(path: Path, shape: str, **options: Any) -> Iterator[tuple[str, Any]]:
    """Each with its place: one on each line; or an array of them, or just one, in any layout."""
    numbered = ((n, line.lstrip("\ufeff").strip()) for n, line in enumerate(lines_of(path), 1))
    lines = ((number, line) for number, line in numbered if line)
    if (first := next(lines, None)) is None:
        return
    if first[1].startswith("[") or (first[1].startswith("{") and first[1][-1] in "{[,"):
        value = _decoded(text_of(path), path, 1, shape, **options)
        rows = value if isinstance(value, list) else [value]
        yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
    else:
        for number, line in chain([first], lines):
            yield f"{path}:{number}", _decoded(line, path, number, shape, **options)
