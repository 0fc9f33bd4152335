"""Files of prose or JSON Lines that a person has saved. No more than a limit is held at once."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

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
