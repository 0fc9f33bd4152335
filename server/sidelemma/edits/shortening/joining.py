"""One step in place of two."""

from collections.abc import Iterator

from sidelemma.edits.listings import filled_list, listing_of
from sidelemma.edits.shortening.trials import Place, Trials
from sidelemma.edits.syntax import Node, steps_of
from sidelemma_lean.source.text import Edit, Span

_INTRODUCING = ("intro", "rintro")


def _rest(step: Node) -> str:
    """All after its first word, with the space between."""
    return step.text.removeprefix(step.keyword)


def _with(step: Node, part: Node, text: str) -> str:
    """Like `_rest`, with this text in the place of a part."""
    before = step.source[Span(step.span.start + len(step.keyword), part.span.start)]
    return before + text + step.source[Span(part.span.stop, step.span.stop)]


def _introductions(first: Node, second: Node) -> Iterator[str]:
    if first.kind == second.kind == "intro":
        yield first.text + _rest(second)
    if first.kind in _INTRODUCING and second.kind in _INTRODUCING:
        yield "rintro" + _rest(first) + _rest(second)


def _taken_apart(step: Node) -> tuple[str, str] | None:
    """The hypothesis, and the pattern that would do the same where it is named."""
    if step.kind in ("subst", "cases") and len(step.parts) == 1:
        return step.parts[0].text, "rfl"
    if step.kind in ("obtain", "rcases") and len(step.parts) == 2:
        one, other = (part.text for part in step.parts)
        return (other, one) if step.kind == "obtain" else (one, other)
    return None


def _patterns(first: Node, second: Node) -> Iterator[str]:
    if first.kind not in (*_INTRODUCING, "obtain") or not (found := _taken_apart(second)):
        return
    naming = first.parts[0] if first.kind == "obtain" else first
    keyword = "obtain" if first.kind == "obtain" else "rintro"
    for name in [name for name in naming.find("ident") if name.text == found[0]][-1:]:
        yield keyword + _with(first, name, found[1])


def _hypothesis(step: Node) -> str | None:
    """The one that it works at."""
    names = [name.text for place in step.find("location") for name in place.find("ident")]
    return names[0] if len(names) == 1 else None


def _with_closing(first: Node, second: Node) -> Iterator[str]:
    """`rwa` and `simpa` have the step after them built in."""
    if not (call := listing_of(first)):
        return
    is_assumed = second.kind == "assumption" or (second.kind == "exact" and not second.find("app"))
    simpa = "simpa" + _rest(first).removesuffix(call.tail)
    closing = listing_of(second) if second.kind == "simpa" else None
    if call.tactic == "rw" and is_assumed:
        yield "rwa" + _rest(first)
    elif call.tactic == "simp" and is_assumed:
        yield f"{simpa} using {name}" if (name := _hypothesis(first)) else "simpa" + _rest(first)
    elif call.tactic in ("simp", "simpa") and closing and closing.tail and not closing.items:
        yield simpa + closing.tail


def _terms(first: Node, second: Node) -> Iterator[str]:
    if second.kind not in ("exact", "apply", "refine"):
        return
    term = second.parts[0]
    if first.kind == "apply" and second.kind != "refine" and " " not in term.text:
        yield f"exact{_rest(first)} {term.text}"
    elif first.kind == "refine" and second.kind != "apply":
        for hole in first.find("syntheticHole")[-1:]:
            yield second.keyword + _with(first, hole, term.text)


def _with_both_lists(trials: Trials, start: int, first: Node, second: Node) -> Iterator[str]:
    one, other = listing_of(first), listing_of(second)
    if not other or not (one or first.kind == "unfold"):
        return
    unfolded = [part.text for part in first.parts if part.kind == "ident"]
    lemmas, heads = [*(one.lemmas if one else unfolded), *other.lemmas], [other.head]
    if other.tactic.startswith("rw"):
        heads += [one.head] if one else []
    else:
        lemmas = [*dict.fromkeys(lemmas)]
    for head in dict.fromkeys(heads):
        yield filled_list(trials.snapshot, start, head, lemmas) + other.tail


def _inlined(steps: list[Node]) -> Iterator[str]:
    """A `have` that is named once has its proof in that place."""
    have, later = steps[0], Span(steps[1].span.start, steps[-1].span.stop)
    stated = have.find("letIdDecl")[:1] if have.keyword == "have" else []
    if not stated or not (value := stated[0].after(":=")):
        return
    name = stated[0].parts[0].text if stated[0].parts[0].kind == "letId" else "this"
    proof = f"by {value.parts[0].text}" if value.kind == "byTactic" else value.text
    names = (one for step in steps[1:] for one in step.find("ident"))
    uses = [one.span.start for one in names if one.text.partition(".")[0] == name]
    if "\n" not in proof and len(uses) == 1:
        before, after = Span(later.start, uses[0]), Span(uses[0] + len(name), later.stop)
        yield from (
            have.source[before] + text + have.source[after] for text in (proof, f"({proof})")
        )


async def joins(trials: Trials, place: Place) -> list[Edit]:
    """Of the steps as the edits so far have left them."""
    if not (later := trials.later(place)):
        return []
    if len(steps := steps_of(await trials.parsed(place.span))) < 2:
        return []
    span, (first, second) = Span(place.span.start, later[0].span.stop), steps[:2]
    kinds = (_introductions, _patterns, _with_closing, _terms)
    texts = [text for kind in kinds for text in kind(first, second) if "\n" not in text]
    texts += _with_both_lists(trials, span.start, first, second)
    inlined = [Edit(place.span, text) for text in _inlined(steps)]
    return [*(Edit(span, text) for text in texts), *inlined]
