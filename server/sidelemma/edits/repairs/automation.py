"""A tactic that no longer gets as far as it did: it lacks a lemma, or meets a limit."""

from collections.abc import AsyncIterator, Iterator
from functools import partial

from sidelemma.edits.listings import Listing, listings
from sidelemma.edits.repairs.declaring import with_options
from sidelemma.edits.repairs.site import Guess, Site, inserting, reach
from sidelemma_lean.backend import messages
from sidelemma_lean.backend.assistance import LemmaUser
from sidelemma_lean.source.text import Edit

_RAISED = {
    "maxRecDepth": (2048, 8192),
    "maxHeartbeats": (400_000, 800_000),
    "synthInstance.maxHeartbeats": (40_000, 80_000),
}
_MOST_DEFINITIONS = 3


def _calls(site: Site) -> list[Listing]:
    """Those at the error and before it, the nearest first."""
    if site.problem.is_syntax:
        return []
    at = reach(site.problem)
    found = [c for c in listings(site.tree) if "rw" not in c.tactic and site.body.covers(c.name)]
    begun = [call for call in found if call.name.start <= max(at, site.line().stop)]
    return sorted(begun, key=lambda call: abs(call.name.start - at))[:2]


def _adding(lemma: str, site: Site) -> Iterator[Guess]:
    for call in (call for call in _calls(site) if lemma not in call.lemmas):
        diagnosis = f"`{call.tactic}` needs `{lemma}`"
        yield Guess(diagnosis, call.adding(lemma), again=partial(_adding_if_near, lemma))


def _adding_if_near(lemma: str, site: Site) -> Iterator[Guess]:
    """Lemmas are named after what they speak of."""
    said = f"{site.problem.text} {site.problem.goals}"
    if any(part in said for part in lemma.replace(".", "_").split("_")[-3:] if len(part) > 2):
        yield from _adding(lemma, site)


def definitions(site: Site) -> Iterator[Guess]:
    for name in site.problem.definitions[:_MOST_DEFINITIONS]:
        yield from _adding(name, site)


def _user(call: Listing) -> LemmaUser:
    if call.tactic == "grind":
        return "grind"
    return "other" if call.is_only else "simp"


async def lemmas(site: Site) -> AsyncIterator[Guess]:
    if (calls := _calls(site)) and not site.problem.unknown_name:
        options = [[*_adding(lemma, site)] for lemma in await site.fitting(_user(calls[0]))]
        for place in range(len(calls)):
            for guess in (guesses[place] for guesses in options if place < len(guesses)):
                yield guess


def closing_step(site: Site) -> Iterator[Guess]:
    """It no longer sees that two terms are the same by definition."""
    if site.problem.kind == "simpa mismatch":
        for call in site.around("simpa")[:1]:
            for word in [atom for atom in call.find("atom") if atom.text == "using"][:1]:
                edit = Edit(word.span, "using!")
                yield Guess("`simpa` must unfold definitions", edit, is_known=True)
    elif site.problem.kind == "unsolved goals" and (mend := site.problem.mend):
        blocks = [b for b in site.tree.find("tacticSeq1Indented") if b.span.stop == mend.span.start]
        for block in [block for block in blocks if block.span.start > site.problem.offset][:1]:
            for tactic in ("rfl", "intros; rfl"):
                if mend.text.count("sorry") == 1:
                    edit = site.steps_after(block.parts[-1], tactic)
                else:
                    edit = inserting(block.span.stop, f" <;> {tactic.replace(';', ' <;>')}")
                yield Guess("what is left holds by `rfl`", edit)


def wider_simp(site: Site) -> Iterator[Guess]:
    """`dsimp` has lost lemmas that `simp` still has, and both now leave instances alone."""
    for call in _calls(site) if not site.problem.unknown_name else ():
        if call.tactic == "dsimp":
            said = "`dsimp` now does less, so it should be `simp`"
            yield Guess(said, Edit(call.name, "simp"))
        if call.tactic != "grind" and "instances" not in call.head:
            said = f"`{call.tactic}` must look inside instances"
            yield Guess(said, inserting(call.name.stop, " +instances"))


def simplified_first(site: Site) -> Iterator[Guess]:
    """A lemma's pattern fits only one form of a term, so `grind` can miss it in another."""
    for call in site.around("grind")[:1] if site.problem.kind == "grind failed" else ():
        for tactic in ("simp_all", "(try simp_all)"):
            edit = inserting(call.span.start, f"{tactic} <;> ")
            yield Guess("`grind` needs `simp_all` before it", edit, again=simplified_first)


def limits(site: Site) -> Iterator[Guess]:
    """Lean names the limit that it has met."""
    if option := messages.exceeded_option(site.problem.text):
        for value in _RAISED.get(option, ()):
            yield Guess(f"`{option}` is too low", with_options(site.fault, f"{option} {value}"))
    met = messages.grind_limits(site.problem.text)
    for call in (call for call in _calls(site)[:1] if met and call.tactic == "grind"):
        for factor in (2, 5):
            raised = "".join(f" ({name} := {factor * value})" for name, value in met.items())
            yield Guess("`grind` needs higher limits", inserting(call.name.stop, raised))
