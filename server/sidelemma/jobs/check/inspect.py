"""What the declarations of a file rest on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sidelemma.jobs.common.limits import leased
from sidelemma.jobs.common.settings import Settings
from sidelemma_lean.backend.declarations import Declaration
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.lexer import code_of
from sidelemma_lean.source.text import Snapshot, Span


@dataclass(frozen=True)
class Inspection:
    declarations: tuple[Declaration, ...]
    """In the order of the file."""
    imports: frozenset[str]
    from_build: bool
    """All but its examples were read from Lake's build. The kernel replayed each of the others."""


def _between(snapshot: Snapshot, built: Sequence[Declaration]) -> Iterator[Span]:
    """The inside of each stretch of code that is in none of these. Examples can only be there."""
    code, start = code_of(snapshot.text), 0
    for span in (*sorted(d.span for d in built), Span(len(code), len(code))):
        gap = code[start : span.start]
        if gap.strip():
            first = start + len(gap) - len(gap.lstrip())
            yield Span(first + 1, start + len(gap.rstrip()))
        start = max(start, span.stop)


async def inspect(
    pool: Pool,
    snapshot: Snapshot,
    settings: Settings | None = None,
    *,
    within: Span | None = None,
    use_build: bool = False,
) -> Inspection:
    """The declarations that touch `within`, or all. Raises `SidelemmaError` like `prove`.

    With `use_build`, a file that Lake has built from this very text is elaborated again only for
    its examples, which no build holds.
    """
    settings = settings or Settings()
    within = within or Span(0, len(snapshot.text))
    built = await pool.read_build(snapshot) if use_build else None
    if built:
        found, setup, may_have_examples = built
        if may_have_examples:
            async with leased(pool, snapshot, settings, "inspection") as lease:
                for gap in [gap for gap in _between(snapshot, found) if gap.touches(within)]:
                    there = await lease.backend.inspect(snapshot, gap)
                    found += [d for d in there if d.name == "example" and d not in found]
    else:
        async with leased(pool, snapshot, settings, "inspection") as lease:
            found, setup = await lease.backend.inspect(snapshot, within), lease.setup
    wanted = sorted((d for d in found if d.span.touches(within)), key=lambda d: d.name_span)
    return Inspection(tuple(wanted), setup.imports, built is not None)
