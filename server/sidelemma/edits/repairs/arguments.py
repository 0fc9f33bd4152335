"""Arguments, fields and hypotheses whose number or order has changed."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import partial

from sidelemma.edits.repairs.site import NAME, Guess, Site, reach, replacing
from sidelemma_lean.source.calls import Application, applications
from sidelemma_lean.source.text import Edit, Span

_MOST_ORDERS = 23
_BLANK = -1


def _orders(count: int) -> Iterator[tuple[int, ...]]:
    """Those that move the fewest come first."""
    orders = itertools.permutations(range(count)) if count <= 6 else ()
    ranked = sorted(orders, key=lambda order: sum(at != place for at, place in enumerate(order)))
    return iter(ranked[1 : _MOST_ORDERS + 1])


def _near(site: Site) -> list[Application]:
    """A wrong argument may show only some steps later."""
    at, problem = reach(site.problem), site.problem
    found = applications(site.snapshot, Span(site.body.start, site.fault.stop))
    begun = [one for one in found if one.span.start < max(problem.stop, at)]
    return sorted(begun, key=lambda one: (max(0, at - one.span.stop), abs(at - one.span.start)))


def _rearranged(head: str, count: int, order: Sequence[int], site: Site) -> Iterator[Guess]:
    calls = (one for one in _near(site) if (one.head, len(one.arguments)) == (head, count))
    for call in itertools.islice(calls, 2):
        arguments = ("_" if place == _BLANK else call.arguments[place] for place in order)
        gap = re.match(r"\r?\n *", site.snapshot[call.span].removeprefix(head))
        what = "in another order" if len(order) == count else "other than those given"
        yield Guess(
            f"`{head}` takes its arguments {what}",
            Edit(call.span, (gap[0] if gap else " ").join([head, *arguments])),
            again=partial(_rearranged, head, count, order),
        )


def of_calls(site: Site) -> Iterator[Guess]:
    if site.problem.is_syntax or site.problem.unknown_name:
        return
    named = (one for one in _near(site) if re.search(r"[._]", one.head) or len(one.head) > 3)
    for call in itertools.islice(named, 3 if site.is_about_a_term else 1):
        kept = [*range(count := len(call.arguments))]
        more = [[*kept[:at], _BLANK, *kept[at:]] for at in range(count + 1)]
        fewer = [kept[:at] + kept[at + 1 :] for at in kept]
        for order in (*itertools.islice(_orders(count), 12), *more, *fewer):
            yield from itertools.islice(_rearranged(call.head, count, order, site), 1)
        if not count and site.is_about_a_term:
            yield from _as_function(call, site)


def _as_function(call: Application, site: Site) -> Iterator[Guess]:
    """It is given with no arguments, so a `fun` has to put them in order."""
    is_alone = (
        site.snapshot.text[: call.span.start].rstrip().endswith((":=", "exact", "(", "⟨", ","))
    )
    for names in ("xy", "xyz"):
        for order in _orders(len(names)):
            text = f"fun {' '.join(names)} => {call.head} {' '.join(names[at] for at in order)}"
            edit = Edit(call.span, text if is_alone else f"({text})")
            yield Guess(f"`{call.head}` takes its arguments in another order", edit)


def of_patterns(site: Site) -> Iterator[Guess]:
    diagnosis, before = (
        "a tuple has its parts in another order",
        Span(site.body.start, reach(site.problem)),
    )
    pattern = rf"⟨ *({NAME}(?:, *{NAME})+) *⟩(?=\s*(?:=>|↦|:=))"
    for match in site.finding(pattern, before)[:2]:
        names = re.split(", *", match[1])
        for order in itertools.islice(_orders(len(names)), None if site.is_about_a_term else 3):
            yield Guess(diagnosis, replacing(match, ", ".join(names[at] for at in order), 1))
    for one, other in (("fst", "snd"), ("1", "2")):
        for match in site.finding(rf"(?<![\w.])({NAME})\.{one}\b", site.body)[:1]:
            if re.search(rf"\b{re.escape(match[1])} *⟩?\s*(?:=>|↦)", site.snapshot[before]):
                yield Guess(diagnosis, site.rewritten(partial(_swapped, match[1], one, other)))


def _swapped(name: str, one: str, other: str, text: str) -> str:
    pattern = rf"(?<![\w.]){re.escape(name)}\.({one}|{other})\b"
    return re.sub(pattern, lambda found: f"{name}.{other if found[1] == one else one}", text)


def of_cases(site: Site) -> Iterator[Guess]:
    """`next`, `case` and `rename_i` count the hypotheses from the end."""
    before = Span(site.body.start, max(reach(site.problem), site.line().stop))
    pattern = rf"\b(?:next|case [\w.]+|rename_i)((?: {NAME})+)"
    for match in site.finding(pattern, before)[: not site.problem.is_syntax]:
        names = match[1].split()
        ends = [at for at in range(1, len(names) + 1) if names[at - 1] == "_" != [*names, ""][at]]
        for count, at in itertools.product((1, 2, 3), dict.fromkeys([len(names), *ends[::-1]])):
            options = [[*names[:at], *"_" * count, *names[at:]]]
            if names[:at][-count:] == ["_"] * count:
                options.append(names[: at - count] + names[at:])
            for option in options:
                edit = replacing(match, "".join(f" {name}" for name in option), 1)
                yield Guess("a goal has another number of unnamed hypotheses", edit)
