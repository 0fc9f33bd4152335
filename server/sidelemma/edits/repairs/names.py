"""A name that is misspelt, has lost its namespace, or was renamed or deprecated."""

import difflib
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace
from functools import partial

from sidelemma.edits.repairs.site import NAME, Guess, Site, replacing
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.lexer import BRACKETS, tokens
from sidelemma_lean.source.text import Span

_DEPRECATED = re.compile(r"(?s)`([^`\s]+)`[^`]* deprecated.*?\b[Uu]s(?:e|ing) `([^`]+)`")
_SHORTEST_FUNCTION = 6
"""Shorter names are mostly variables and tactics."""


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _renamed(old: str, new: str, match: re.Match[str]) -> Guess:
    again = partial(_elsewhere, old, new)
    return Guess(f"`{old}` should be `{new}`", replacing(match, new, 1), again=again)


def _elsewhere(old: str, new: str, site: Site) -> Iterator[Guess]:
    for match in site.finding(rf"(?<![\w'!?])({re.escape(old)})(?![\w'!?])", site.body)[:2]:
        yield _renamed(old, new, match)


def _instead(site: Site, name: str, options: Iterable[str], is_field: bool) -> Iterator[Guess]:
    """The namespace stays as it is written, if the new name allows."""
    word = rf"{re.escape(_last(name))}(?![\w'!?])"
    where = Span(site.line().start, max(site.line().stop, site.problem.stop))
    wholes = site.finding(rf"(?<![\w'!?])((?:{NAME}\.)*?{word})", where)[:1]
    for whole in wholes:
        last = site.finding(f"({word})", Span(whole.end() - len(_last(name)), whole.end()))[0]
        written = whole[0].rpartition(".")[0]
        is_field |= site.snapshot.text[whole.start() - 1] == "."
        for option in options:
            space = option.rpartition(".")[0]
            if is_field or (written and (not space or space.endswith(written))):
                yield _renamed(last[0], _last(option), last)
            if not is_field:
                yield _renamed(whole[0], option, whole)


def local(site: Site) -> Iterator[Guess]:
    if unknown := site.problem.unknown_name:
        name = unknown.partition(".")[0]
        words = set(re.findall(NAME, site.snapshot[site.fault.span])) - {name}
        words -= {part for part in name.split("_") if len(part) > 2}  # What a lemma is about.
        close = difflib.get_close_matches(name, sorted(words), 4, 0.4)
        for guess in _instead(site, name, close, is_field=False):
            yield Guess(guess.diagnosis, guess.edit)


def deprecated(site: Site) -> Iterator[Guess]:
    if found := _DEPRECATED.search(site.problem.text):
        for is_field in (True, False):
            for guess in _instead(site, found[1], [found[2]], is_field):
                yield replace(guess, is_known=True)


def from_history(site: Site) -> Iterator[Guess]:
    if name := site.problem.unknown_name:
        for is_field in (True, False):
            for successor in site.precedents.successors(_last(name)):
                for guess in _instead(site, name, [successor], is_field):
                    yield replace(guess, successor=guess.edit.text)


def _lacks_a_field(site: Site) -> bool:
    return "does not contain" in site.problem.text.partition("\n")[0]


def _theorem_above(site: Site) -> str | None:
    """The last part of its name, if no other declaration stands between."""
    heads = [one.heads for one in commands(site.snapshot.text[: site.fault.span.start])]
    return next((_last(found[-1][1].text) for found in reversed(heads) if found), None)


async def declared(site: Site) -> AsyncIterator[Guess]:
    """An `attribute` would take many a theorem, but it mostly follows the one that it means."""
    if name := site.problem.unknown_name:
        options = await site.backend.near_names(site.snapshot, site.problem.offset, name)
        above = _theorem_above(site) if site.fault.is_registration else None
        for option in sorted(options, key=lambda option: _last(option) != above):
            for guess in _instead(site, name, [option], _lacks_a_field(site)):
                yield replace(guess, is_known=_last(option) == above)


def _without_dot(site: Site, name: str, options: Iterable[str]) -> Iterator[Guess]:
    """`h.trans` finds only a theorem in the namespace of the type of `h`."""
    for use in site.finding(rf"(?<![\w.'])({NAME})\.{re.escape(_last(name))}\b", site.line())[:1]:
        for option in options:
            for text in (f"{option} {use[1]}", f"({option} {use[1]})"):
                yield Guess(f"`{use[0]}` should be `{option} {use[1]}`", replacing(use, text))


async def by_type(site: Site) -> AsyncIterator[Guess]:
    if name := site.problem.unknown_name:
        options = await site.fitting(is_for_simp=False)
        for guess in _instead(site, name, options, _lacks_a_field(site)):
            yield guess
        for guess in _without_dot(site, name, options) if _lacks_a_field(site) else ():
            yield guess


def _functions_around(site: Site) -> Iterator[str]:
    """The one at the error, and then those that the error may be in an argument of."""
    start, problem = site.body.start, site.problem
    found = tokens(site.snapshot[Span(start, max(problem.stop, problem.offset))])
    before = [token for token in found if start + token.span.start < problem.offset]
    yield from (token.text for token in found[len(before) :][:3] if token.kind == "name")
    depth = 0
    for token in reversed(before):
        depth = max(0, depth + (token.text in BRACKETS.values()) - (token.text in BRACKETS))
        if token.kind == "name" and not depth:
            yield token.text


async def siblings(site: Site) -> AsyncIterator[Guess]:
    """The name is still there, but the place now needs another version of it."""
    if not site.is_about_a_term or site.problem.unknown_name:
        return
    names = (name for name in _functions_around(site) if len(_last(name)) >= _SHORTEST_FUNCTION)
    for name in [*dict.fromkeys(names)][:4]:
        options = await site.backend.near_names(
            site.snapshot, site.problem.offset, name, is_known=True
        )
        for option in [*dict.fromkeys(map(_last, options))][:3]:
            for guess in [*_elsewhere(_last(name), option, site)][:1]:
                yield guess
