"""A tactic that no longer gets as far as it did: it lacks a lemma, or meets a limit."""

import re
from collections.abc import AsyncIterator, Iterator
from functools import partial

from sidelemma.edits.repairs.site import Guess, Site, reach, replacing
from sidelemma_lean.fills.draft import word
from sidelemma_lean.source.calls import Listing, listings
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.text import Edit, Span

_RAISED = {
    "maxRecDepth": (2048, 8192),
    "maxHeartbeats": (400_000, 800_000),
    "synthInstance.maxHeartbeats": (40_000, 80_000),
}


def _calls(site: Site) -> list[Listing]:
    """Those at the error and before it, the nearest first."""
    at = reach(site.problem)
    found = [c for c in listings(site.snapshot[site.body], site.body.start) if "rw" not in c.tactic]
    begun = [call for call in found if call.name.start <= max(at, site.line().stop)]
    if site.problem.is_syntax:
        return []
    return sorted(begun, key=lambda call: abs(call.name.start - at))[:2]


def _adding(lemma: str, site: Site) -> Iterator[Guess]:
    for call in (call for call in _calls(site) if lemma not in call.lemmas):
        diagnosis = f"`{call.tactic}` needs `{lemma}`"
        yield Guess(diagnosis, call.adding(lemma), again=partial(_adding_if_near, lemma))


def _adding_if_near(lemma: str, site: Site) -> Iterator[Guess]:
    """Lemmas are named after what they speak of."""
    said = f"{site.problem.text} {site.problem.goals}"
    if any(part in said for part in re.split("[._]", lemma)[-3:] if len(part) > 2):
        yield from _adding(lemma, site)


def definitions(site: Site) -> Iterator[Guess]:
    """Those of the file that the error shows."""
    said = f"{site.problem.text} {site.problem.goals}".partition("[grind]")[0]
    above = commands(site.snapshot.text[: site.fault.span.start]) if _calls(site) else ()
    names = [name.text for c in above for kind, name in c.heads if kind.text in ("def", "abbrev")]
    for name in [name for name in names if word(name.rpartition(".")[2]).search(said)][:-4:-1]:
        yield from _adding(name, site)


async def lemmas(site: Site) -> AsyncIterator[Guess]:
    if (calls := _calls(site)) and not site.problem.unknown_name:
        is_for_simp = calls[0].tactic != "grind" and not calls[0].is_only
        options = [[*_adding(lemma, site)] for lemma in await site.fitting(is_for_simp)]
        for place in range(len(calls)):
            for guess in (guesses[place] for guesses in options if place < len(guesses)):
                yield guess


def closing_step(site: Site) -> Iterator[Guess]:
    if "After simplification" in site.problem.text:
        for match in site.finding(r"\busing(?= |\r?\n)", Span(site.problem.offset, site.body.stop))[
            :1
        ]:
            yield Guess("`simpa` must unfold definitions", replacing(match, "using!"))


def with_option(site: Site, option: str) -> Edit:
    start = site.fault.span.start
    indent = " " * (site.snapshot.position(start).column - 1)
    return Edit(Span(start, start), f"set_option {option} in{site.newline}{indent}")


def limits(site: Site) -> Iterator[Guess]:
    """Lean names the limit that it has met."""
    if named := re.search(r"`set_option ([\w.]+) <num>`", site.problem.text):
        for value in _RAISED.get(named[1], ()):
            yield Guess(f"`{named[1]}` is too low", with_option(site, f"{named[1]} {value}"))
    met = dict(re.findall(r"threshold: `\((\w+) := (\d+)\)`", site.problem.text))
    for call in (call for call in _calls(site)[:1] if met and call.tactic == "grind"):
        for factor in (2, 5):
            raised = "".join(f" ({name} := {factor * int(value)})" for name, value in met.items())
            edit = Edit(Span(call.name.stop, call.name.stop), raised)
            yield Guess("`grind` needs higher limits", edit)


def old_lemmas(text: str) -> list[str]:
    """Tactics that close a goal from the lemmas that a proof lists."""
    found = [call for call in listings(text) if call.lemmas]
    for_grind = [", ".join(call.lemmas) for call in found if call.tactic == "grind"]
    rules = (rule for call in found if call.tactic != "grind" for rule in call.lemmas)
    for_simp = ", ".join(
        dict.fromkeys(rule for rule in rules if re.fullmatch(r"[\w.'!?]{3,}", rule))
    )
    tactics = [f"grind [{' '.join(lemmas.split())}]" for lemmas in dict.fromkeys(for_grind)][-3:]
    forms = ("simp_all [{}]", "grind [{}]", "simp_all [{}] <;> grind")
    return tactics + [form.format(for_simp) for form in forms if for_simp]
