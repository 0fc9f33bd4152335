"""Arguments, fields and hypotheses whose number or order has changed."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from sidelemma.edits.applications import Application, applications
from sidelemma.edits.repairs.site import Guess, Site, as_one, placing, reach
from sidelemma.edits.syntax import Node
from sidelemma_lean.source.text import Edit, Span

_MOST_ORDERS = 23
_BLANK = -1
_TUPLE = "a tuple has its parts in another order"
_OTHER_FIELD = {"fst": "snd", "snd": "fst", "1": "2", "2": "1"}
_ARROWS = ("=>", "↦")


def _orders(count: int) -> Iterator[tuple[int, ...]]:
    """Those that move the fewest come first."""
    orders = itertools.permutations(range(count)) if count <= 6 else ()
    ranked = sorted(orders, key=lambda order: sum(at != place for at, place in enumerate(order)))
    return iter(ranked[1 : _MOST_ORDERS + 1])


def _near(site: Site) -> list[Application]:
    """A wrong argument may show only some steps later."""
    at = reach(site.problem)
    begun = Span(site.body.start, max(site.problem.stop, at))
    found = [one for one in applications(site.tree) if begun.start <= one.span.start < begun.stop]
    return sorted(found, key=lambda one: (max(0, at - one.span.stop), abs(at - one.span.start)))


def _rearranged(head: str, count: int, order: Sequence[int], site: Site) -> Iterator[Guess]:
    calls = (one for one in _near(site) if (one.head, len(one.arguments)) == (head, count))
    for call in itertools.islice(calls, 2):
        arguments = ("_" if place == _BLANK else call.arguments[place] for place in order)
        rest = site.snapshot[call.span].removeprefix(head)
        gap = rest.removesuffix(rest.lstrip()) or " "
        what = "in another order" if len(order) == count else "other than those given"
        yield Guess(
            f"`{head}` takes its arguments {what}",
            Edit(call.span, gap.join([head, *arguments])),
            again=partial(_rearranged, head, count, order),
        )


def of_calls(site: Site) -> Iterator[Guess]:
    problem = site.problem
    if problem.is_syntax or problem.unknown_name:
        return
    named = (one for one in _near(site) if len(one.head) > 3 or {".", "_"} & set(one.head))
    for call in itertools.islice(named, 3 if problem.kind == "ill-typed" else 1):
        kept = [*range(count := len(call.arguments))]
        more = [[*kept[:at], _BLANK, *kept[at:]] for at in range(count + 1)]
        fewer = [kept[:at] + kept[at + 1 :] for at in kept]
        for order in (*itertools.islice(_orders(count), 12), *more, *fewer):
            yield from itertools.islice(_rearranged(call.head, count, order, site), 1)
        if not count and problem.kind == "ill-typed":
            yield from _as_function(call, site)


def _as_function(call: Application, site: Site) -> Iterator[Guess]:
    """It is given with no arguments, so a `fun` has to put them in order."""
    owners = [name.owner for name in site.tree.find("ident") if name.span == call.span]
    is_alone = owners[0] in ("declValSimple", "letIdDecl", "exact", "paren", "anonymousCtor")
    for names in ("xy", "xyz"):
        for order in _orders(len(names)):
            text = f"fun {' '.join(names)} => {call.head} {' '.join(names[at] for at in order)}"
            edit = Edit(call.span, text if is_alone else f"({text})")
            yield Guess(f"`{call.head}` takes its arguments in another order", edit)


def of_neighbours(site: Site) -> Iterator[Guess]:
    """Two arguments at the error, or two components of a tuple, change places."""
    if site.problem.kind != "ill-typed":
        return
    pairs = [
        pair
        for node in site.around("app", "anonymousCtor")[:2]
        for pair in itertools.pairwise(node.parts[node.kind == "app" :])
    ]
    for pair in sorted(pairs, key=lambda two: abs(two[0].span.start - site.problem.offset))[:3]:
        yield Guess("two arguments are in the wrong order", placing(pair, (1, 0)))


def _is_pattern(node: Node) -> bool:
    is_flat = all(len(part.find("ident", "hole", "ignore")) == 1 for part in node.parts)
    return is_flat and (node.kind == "tuple" or node.following in (*_ARROWS, ":="))


def of_patterns(site: Site) -> Iterator[Guess]:
    tuples = site.nearest("anonymousCtor", "tuple", before=reach(site.problem))
    for node in [node for node in tuples if _is_pattern(node)][:2]:
        most = None if site.problem.kind == "ill-typed" else 3
        for order in itertools.islice(_orders(len(node.parts)), most):
            yield Guess(_TUPLE, placing(node.parts, order))


def _projections(site: Site) -> Iterator[tuple[str, Span]]:
    """Each `x.fst` or `x.2`, as the variable and the place of the field."""
    for node in site.nearest("ident", "proj"):
        variable, field, *_ = *node.text.split("."), ""
        if field in _OTHER_FIELD:
            start = node.span.start + len(variable) + 1
            yield variable, Span(start, start + len(field))


def of_projections(site: Site) -> Iterator[Guess]:
    """A function's pair has its components the other way round, so all its fields are swapped."""
    names = site.nearest("ident", before=reach(site.problem))
    bound = {name.text for name in names if name.following in (*_ARROWS, "⟩")}
    uses = [*dict.fromkeys(use for use in _projections(site) if use[0] in bound)]
    for variable, _ in uses[:1]:
        fields = [place for name, place in uses if name == variable]
        swaps = [Edit(place, _OTHER_FIELD[site.snapshot[place]]) for place in fields]
        yield Guess(_TUPLE, as_one(site.snapshot, swaps))


def _name_lists(site: Site) -> Iterator[Node]:
    for node in site.nearest("null", before=max(reach(site.problem), site.line().stop)):
        is_naming = node.owner in ("caseArg", "renameI", "tacticNext_=>_")
        if is_naming and all(child.kind == "binderIdent" for child in node.children):
            yield node


def of_cases(site: Site) -> Iterator[Guess]:
    """`next`, `case` and `rename_i` count the hypotheses from the end."""
    if site.problem.is_syntax or not (listed := next(_name_lists(site), None)):
        return
    names = [name.text for name in listed.children]
    ends = [at for at in range(1, len(names) + 1) if names[at - 1] == "_" != [*names, ""][at]]
    for count, at in itertools.product((1, 2, 3), dict.fromkeys([len(names), *ends[::-1]])):
        options = [[*names[:at], *"_" * count, *names[at:]]]
        if names[:at][-count:] == ["_"] * count:
            options.append(names[: at - count] + names[at:])
        for option in options:
            edit = Edit(listed.span, " ".join(option))
            yield Guess("a goal has another number of unnamed hypotheses", edit)
