"""A step that no longer meets the goal that it was written for. The later steps are kept."""

from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial

from sidelemma.edits.listings import Listing, listing_of, listings, suggested_lemmas
from sidelemma.edits.repairs.site import Guess, Site, inserting, reach
from sidelemma.edits.syntax import Node
from sidelemma_lean.backend import Limits, messages
from sidelemma_lean.source.text import Edit

_MOST_DEFINITIONS, _MOST_LEMMAS, _MOST_SKIPPED = 2, 12, 4
_ASKING = Limits(seconds=2)


def _steps_to_error(site: Site) -> list[Node]:
    """Those of the error's block, through the one that fails."""
    problem = site.problem
    if problem.is_syntax or problem.unknown_name or problem.kind == "unsolved goals":
        return []
    blocks = site.around("tacticSeq1Indented")[:1]
    return [step for block in blocks for step in block.parts if step.span.start <= problem.offset]


def _given_term(step: Node) -> Node | None:
    """What the step expects to prove the goal."""
    if step.kind == "exact":
        return step.parts[0]
    words = (one.after("using") for one in step.walk() if step.keyword == "simpa")
    return next(filter(None, words), None)


def _before(site: Site, step: Node, tactic: str) -> Edit:
    return inserting(step.span.start, tactic + site.new_line_at(step.span.start))


def looser_step(site: Site) -> Iterator[Guess]:
    """The same lemmas, given to a tactic that minds the form of the goal less."""
    for step in _steps_to_error(site)[-1:]:
        call = listing_of(step)
        said = f"the goal no longer has the form that `{step.keyword}` needs"
        if step.kind == "exact":
            yield Guess(said, Edit(step.children[0].span, "simpa using"))
        elif call and call.tactic == "rw":
            yield from (Guess(said, Edit(call.name, name)) for name in ("simp only", "erw"))
        elif call and call.is_only:
            yield Guess(said, call.relisted(call.lemmas, call.head.removesuffix("only").rstrip()))


def _prepared(tactic: str, keyword: str, site: Site) -> Iterator[Guess]:
    for step in (step for step in _steps_to_error(site)[-1:] if step.keyword == keyword):
        said, again = f"`{keyword}` needs `{tactic}` before it", partial(_prepared, tactic, keyword)
        yield Guess(said, _before(site, step, tactic), again=again)


def missing_step(site: Site) -> Iterator[Guess]:
    """An earlier tactic now does less."""
    unfoldings = [f"unfold {name}" for name in site.problem.definitions[:_MOST_DEFINITIONS]]
    for step in _steps_to_error(site)[-1:]:
        for tactic in ("dsimp only", *unfoldings) if step.keyword != "grind" else ():
            yield from _prepared(tactic, step.keyword, site)


async def _used_by(site: Site, call: Listing, options: Sequence[str] = ()) -> list[str]:
    """The lemmas that this `simp` uses where it stands, with these options set."""
    ran = [step for block in await site.backend.blocks(site.fault) for step in block if step.goals]
    for step in [step for step in ran if step.span == call.node.span][:1]:
        asking = "".join(f"set_option {option} in " for option in options)
        asking += call.node.text.replace("simp", "simp?", 1)
        trials = await site.backend.instead(site.snapshot, step, asking, _ASKING)
        used = await suggested_lemmas(site.backend, site.fault, "simp", trials) or []
        return [lemma.removeprefix("↓") for lemma in used]
    return []


async def skipped_lemmas(site: Site) -> AsyncIterator[Guess]:
    """A `simp` no longer sees through what hides the left side of a lemma, but `erw` does.

    With Lean's older behaviour it says which lemmas those are. Else its unused ones are tried.
    """
    problem, at = site.problem, reach(site.problem)
    begun = [one for one in listings(site.tree) if site.body.start < one.name.start <= at]
    calls = [one for one in begun if (one.tactic, one.node.owner) == ("simp", "tacticSeq1Indented")]
    if problem.is_syntax or problem.unknown_name or not calls:
        return
    older = await site.backend.backward_options(site.snapshot, site.fault.span.start)
    call = calls[-1]
    before = await _used_by(site, call, [*filter(messages.is_about_unfolding, older)])
    now = await _used_by(site, call)
    lost = [lemma for lemma in before if lemma not in now]
    skipped = lost or [lemma for lemma in call.lemmas[::-1] if lemma not in now]
    together = [", ".join(lost)] if len(lost) > 1 else []
    for lemma in [*skipped[:_MOST_SKIPPED], *together]:
        said = f"`simp` no longer finds the place for `{lemma}`"
        rewrite = f"erw [{lemma}]{call.tail}"
        if problem.offset == call.name.start:
            yield Guess(said, Edit(call.node.span, rewrite))
            yield Guess(said, _before(site, call.node, rewrite))
        else:
            yield Guess(said, site.steps_after(call.node, rewrite))
            yield Guess(said, site.steps_after(call.node, rewrite, call.node.text))


def _without(lemma: str, call: Listing) -> Guess:
    return Guess(f"`simp` now goes too far with `{lemma}`", call.adding(f"-{lemma}"))


async def eager_simp(site: Site) -> AsyncIterator[Guess]:
    """The `simp` before the error now does more, so each lemma that it uses is left out in turn."""
    calls = filter(None, map(listing_of, reversed(_steps_to_error(site)[:-1])))
    if call := next((c for c in calls if c.tactic == "simp" and not c.is_only), None):
        names = [one for one in await _used_by(site, call) if one not in call.lemmas]
        for name in names[:_MOST_LEMMAS]:
            yield _without(name, call)


def gap(site: Site) -> Edit | None:
    """Keeps what the failing step knows or expects, with a `sorry` for the way to or from that."""
    for step in _steps_to_error(site)[-1:]:
        if step.keyword in ("show", "change") and len(step.parts) == 1:
            return Edit(step.span, f"suffices {step.parts[0].text} by sorry")
        if (term := _given_term(step)) and site.problem.kind in ("ill-typed", "simpa mismatch"):
            return Edit(step.span, f"have := {term.text}{site.new_line_at(step.span.start)}sorry")
    return None
