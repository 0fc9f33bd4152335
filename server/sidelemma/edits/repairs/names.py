"""A name that is misspelt, has lost its namespace, or was renamed or deprecated."""

import difflib
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from sidelemma.edits.applications import applications
from sidelemma.edits.repairs.site import Guess, Site
from sidelemma.edits.syntax import command_tree
from sidelemma_lean.source.text import Edit, Span

_SHORTEST_FUNCTION = 6
"""Shorter names are mostly variables and tactics."""
_MOST_ABOVE = 8
"""Commands between a registration and its theorem."""


@dataclass(frozen=True)
class _Use:
    """Of some parts of a name, within an identifier."""

    own: Span
    whole: Span
    """With the parts before them."""


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _uses(site: Site, name: str) -> Iterator[_Use]:
    """The nearest first. Where there is no tree, the error's own place is the identifier."""
    written = [node.span for node in site.nearest("ident")]
    if not site.around("ident"):
        written.append(Span(site.problem.offset, site.problem.stop))
    for span in written:
        if (at := f".{site.snapshot[span]}.".rfind(f".{name}.")) >= 0:
            start = span.start + at
            yield _Use(Span(start, start + len(name)), Span(span.start, start + len(name)))


def _at_error(site: Site, name: str) -> _Use | None:
    where = Span(site.line().start, max(site.line().stop, site.problem.stop))
    return next((use for use in _uses(site, _last(name)) if where.covers(use.own)), None)


def _renamed(site: Site, place: Span, new: str) -> Guess:
    old = site.snapshot[place]
    return Guess(
        f"`{old}` should be `{new}`", Edit(place, new), again=partial(_elsewhere, old, new)
    )


def _elsewhere(old: str, new: str, site: Site) -> Iterator[Guess]:
    for use in [*_uses(site, old)][:2]:
        yield _renamed(site, use.own, new)


def _instead(site: Site, name: str, options: Iterable[str], is_field: bool) -> Iterator[Guess]:
    """The namespace stays as it is written, if the new name allows."""
    if not (use := _at_error(site, name)):
        return
    written = site.snapshot[use.whole].rpartition(".")[0]
    is_field |= site.snapshot.text[use.whole.start - 1] == "."
    for option in options:
        space = option.rpartition(".")[0]
        if is_field or (written and (not space or space.endswith(written))):
            yield _renamed(site, use.own, _last(option))
        if not is_field:
            yield _renamed(site, use.whole, option)


def local(site: Site) -> Iterator[Guess]:
    if unknown := site.problem.unknown_name:
        name = unknown.partition(".")[0]
        known = set(site.problem.local_names) - {name}
        known -= {part for part in name.split("_") if len(part) > 2}  # What a lemma is about.
        close = difflib.get_close_matches(name, sorted(known), 4, 0.4)
        for guess in _instead(site, name, close, is_field=False):
            yield Guess(guess.diagnosis, guess.edit)


def deprecated(site: Site) -> Iterator[Guess]:
    if found := site.problem.renaming:
        for is_field in (True, False):
            for guess in _instead(site, found[0], [found[1]], is_field):
                yield replace(guess, is_known=True)


def from_history(site: Site) -> Iterator[Guess]:
    if name := site.problem.unknown_name:
        for is_field in (True, False):
            for successor in site.precedents.successors(_last(name)):
                for guess in _instead(site, name, [successor], is_field):
                    yield replace(guess, successor=guess.edit.text)


async def _theorem_above(site: Site) -> str | None:
    """The last part of its name, if no other declaration stands between."""
    start = site.fault.span.start
    for _ in range(_MOST_ABOVE):
        above = await command_tree(site.backend, site.snapshot, max(0, start - 1))
        if declared := above.find("declId"):
            return _last(declared[-1].keyword)
        start = above.span.start
    return None


async def declared(site: Site) -> AsyncIterator[Guess]:
    """An `attribute` would take many a theorem, but it mostly follows the one that it means."""
    if name := site.problem.unknown_name:
        options = await site.backend.near_names(site.snapshot, site.problem.offset, name)
        above = await _theorem_above(site) if site.fault.is_registration else None
        for option in sorted(options, key=lambda option: _last(option) != above):
            for guess in _instead(site, name, [option], site.problem.kind == "unknown field"):
                yield replace(guess, is_known=_last(option) == above)


def _without_dot(site: Site, name: str, options: Iterable[str]) -> Iterator[Guess]:
    """`h.trans` finds only a theorem in the namespace of the type of `h`."""
    if not (use := _at_error(site, name)) or use.own == use.whole:
        return
    old = site.snapshot[use.whole]
    for call in (f"{option} {old.rpartition('.')[0]}" for option in options):
        for text in (call, f"({call})"):
            yield Guess(f"`{old}` should be `{call}`", Edit(use.whole, text))


async def by_type(site: Site) -> AsyncIterator[Guess]:
    if name := site.problem.unknown_name:
        options = await site.fitting("other")
        is_field = site.problem.kind == "unknown field"
        for guess in _instead(site, name, options, is_field):
            yield guess
        for guess in _without_dot(site, name, options) if is_field else ():
            yield guess


def _functions_around(site: Site) -> Iterator[str]:
    """Those at the error, and then those that the error is in an argument of."""
    at = Span(site.problem.offset, site.problem.stop)
    yield from [name.text for name in site.tree.find("ident") if at.covers(name.span)][:3]
    yield from (one.head for one in reversed(applications(site.tree)) if one.span.covers(at))


async def siblings(site: Site) -> AsyncIterator[Guess]:
    """The name is still there, but the place now needs another version of it."""
    if site.problem.kind != "ill-typed" or site.problem.unknown_name:
        return
    names = (name for name in _functions_around(site) if len(_last(name)) >= _SHORTEST_FUNCTION)
    for name in [*dict.fromkeys(names)][:4]:
        options = await site.backend.near_names(
            site.snapshot, site.problem.offset, name, is_known=True
        )
        for option in [*dict.fromkeys(map(_last, options))][:3]:
            for guess in [*_elsewhere(_last(name), option, site)][:1]:
                yield guess
