"""What is too much for one file, so that the refusal is quick and Lean is not even started."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from itertools import accumulate
from pathlib import Path

from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.pool.lease import Lease
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source import lexer
from sidelemma_lean.source.text import Snapshot, before_reading

_BRACKET = re.compile(r"[(\[{⟨⟩}\])]")
_MOST_BYTES_A_CHARACTER = 4


def _too_large(path: Path, settings: Settings) -> SidelemmaError:
    return SidelemmaError(
        f"{path} has over {settings.max_file_size:,} characters. "
        "Divide it, or raise the setting `max_file_size`."
    )


def size_refusal(path: Path, settings: Settings) -> SidelemmaError | None:
    """The file is read only if its size in bytes does not decide."""
    size, most = path.stat().st_size, settings.max_file_size
    if size <= most:
        return None
    if (
        size > _MOST_BYTES_A_CHARACTER * most
        or len(path.read_bytes().decode(errors="replace")) > most
    ):
        return _too_large(path, settings)
    return None


@contextmanager
def refusing_huge_files(settings_for: Callable[[Path], Settings]) -> Iterator[None]:
    """Within this, `Snapshot.read` reads no file whose size alone shows it to be over the limit.

    A smaller one costs little, and a job may need its imports, or find no sorry in it.
    """

    def look_at(path: Path) -> None:
        fewest_characters = path.stat().st_size / _MOST_BYTES_A_CHARACTER
        if fewest_characters <= Settings.max_file_size:  # Usual files need no settings loaded.
            return
        if fewest_characters > (settings := settings_for(path)).max_file_size:
            raise _too_large(path, settings)

    token = before_reading.set(look_at)
    try:
        yield
    finally:
        before_reading.reset(token)


def _has_too_many_holes(snapshot: Snapshot, most: int) -> bool:
    """Tokens are slow to make, so only a file that seems to be over a limit gets them."""
    if len(snapshot.possible_holes) <= most:
        return False
    return sum(token.is_hole for token in lexer.scan(snapshot.text)) > most


def _too_deep_at(snapshot: Snapshot, most: int) -> int | None:
    steps = (1 if bracket in "([{⟨" else -1 for bracket in _BRACKET.findall(snapshot.text))
    if all(depth <= most for depth in accumulate(steps, lambda at, step: max(0, at + step))):
        return None
    depths = lexer.with_depth(lexer.scan(snapshot.text))
    return next((token.span.start for token, around in depths if len(around) > most), None)


def require_within_limits(snapshot: Snapshot, settings: Settings) -> None:
    path = snapshot.path
    if len(snapshot.text) > settings.max_file_size:
        raise _too_large(path, settings)
    if _has_too_many_holes(snapshot, settings.max_holes):
        raise SidelemmaError(
            f"{path} has over {settings.max_holes:,} sorries. "
            "Divide it, or raise the setting `max_holes`."
        )
    if (offset := _too_deep_at(snapshot, settings.max_nesting)) is not None:
        raise SidelemmaError(
            f"{path}:{snapshot.position(offset).line}: brackets are nested over "
            f"{settings.max_nesting:,} deep. Name some parts, or raise the setting `max_nesting`."
        )


def leased(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings,
    part: str | None = None,
    setup: Setup | None = None,
) -> AbstractAsyncContextManager[Lease]:
    """With the `setup` of an earlier lease, the text is taken to be within the limits still."""
    if not setup:
        require_within_limits(snapshot, settings)
    return pool.lease(snapshot, settings.build, part=part, setup=setup)
