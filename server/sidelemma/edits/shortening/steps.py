"""Edits to single steps: dropping one, and the lemmas that one lists."""

from collections.abc import Iterator, Sequence

from sidelemma.edits.listings import Listing
from sidelemma.edits.shortening.joining import joins
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma.edits.syntax import Node, steps_of
from sidelemma_lean.backend import Tactic
from sidelemma_lean.source.text import Edit, Span

_FLEXIBLE = frozenset(
    {"omega", "grind", "rfl", "decide", "norm_num", "ring", "linarith", "nlinarith", "aesop"}
)
"""And each kind of `simp`."""


def _without_step(trials: Trials, place: Place) -> Iterator[Edit]:
    """With all up to the last step, or alone."""
    later = trials.later(place)
    return (Edit(Span(place.span.start, step.span.start), "") for step in later[-1:] + later[:1])


def _is_constructor(step: Node) -> bool:
    if step.kind == "apply":
        return step.parts[0].kind == "ident" and step.text.endswith(".intro")
    return step.text == "refine ⟨?_, ?_⟩"


def _is_bare_case(step: Node) -> bool:
    """It names no variable, so that a bullet will do if the cases are in order."""
    return step.kind == "case" and len(step.parts) == 2 and len(step.parts[0].parts) == 1


def _plainer(trials: Trials, place: Place) -> Iterator[Edit]:
    own = trials.node(place.step)
    if _is_constructor(own):
        yield Edit(place.step.span, "constructor")
    cases = [trials.node(step) for step in trials.later(place)]
    if cases and all(map(_is_bare_case, cases)) and own.kind != "case":
        ends = [*(case.span.start for case in cases[1:]), place.span.stop]
        bodies = (
            Span(case.parts[1].span.start, end) for case, end in zip(cases, ends, strict=True)
        )
        bullets = "".join(f"· {trials.text(body)}" for body in bodies)
        yield Edit(Span(cases[0].span.start, place.span.stop), bullets)


async def _drop_step(trials: Trials, place: Place) -> None:
    if await trials.holds_one(place, _without_step(trials, place)):
        return
    await trials.holds_one(place, [*await joins(trials, place), *_plainer(trials, place)])


async def drop_steps(trials: Trials) -> None:
    for place in trials.places:
        if not (trials.is_gone(place.span) or trials.budget.is_spent):
            await _drop_step(trials, place)


def _is_flexible(step: Node) -> bool:
    if step.kind in ("allGoals", "cdot"):
        return all(map(_is_flexible, steps_of(step)[:1]))
    return step.keyword.startswith("simp") or step.keyword in _FLEXIBLE


def are_flexible(trials: Trials, steps: Sequence[Tactic]) -> bool:
    """They do not depend on just how the step before them leaves the goal."""
    return all(_is_flexible(trials.node(step)) for step in steps)


def _without_arguments(item: Node) -> Iterator[str]:
    for call in item.find("app")[:1]:
        if call.span.stop == item.span.stop and len(call.children[0].text) > 2:
            yield item.source[Span(item.span.start, call.children[0].span.stop)]


async def _drop_from(trials: Trials, place: Place, call: Listing) -> None:
    head, lemmas = call.head, [*call.lemmas]
    is_last = call.node.span.stop == place.step.span.stop
    may_open = call.is_only and call.tactic not in trials.bounds.avoided
    if may_open and is_last and are_flexible(trials, trials.later(place)):
        bare = head.removesuffix("only").rstrip()
        if await trials.holds(place, call.relisted((), bare)):
            return
        head = bare if await trials.holds(place, call.relisted(lemmas, bare)) else head
    for at, item in reversed([*enumerate(call.items)]):
        for kept in ("", *_without_arguments(item)):
            fewer = [*filter(None, (*lemmas[:at], kept, *lemmas[at + 1 :]))]
            if await trials.holds(place, call.relisted(fewer, head)):
                lemmas = fewer
                break


async def drop_lemmas(trials: Trials) -> None:
    """And the arguments of those that stay."""
    for call in reversed(trials.calls):
        if (place := trials.place_around(call.name)) and not trials.is_gone(call.name):
            await _drop_from(trials, place, call)
