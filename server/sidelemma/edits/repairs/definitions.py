"""What Lean must prove of a definition: that it ends, and that its indices are in range."""

import itertools
from collections.abc import Iterator

from sidelemma.edits.repairs.site import Guess, Site, inserting
from sidelemma_lean.backend.assistance import Claim
from sidelemma_lean.source.text import Edit, Span

_MOST_MEASURES = 24
_SIZES = {"Nat": "{}", "Int": "{}.toNat", "List": "{}.length", "Array": "{}.size"}
_COMPARISONS = ("term_<_", "term_>_", "term_≤_", "term_≥_")


def _at_end(site: Site, hint: str) -> Edit:
    return inserting(site.fault.stop, site.new_line_at(site.fault.span.start) + hint)


def obligations(site: Site) -> Iterator[Claim]:
    """What a definition claims without saying so. A measure counts only if its author gave it."""
    problem = site.problem
    if problem.kind == "index":
        yield Claim(Span(problem.offset, problem.stop), inserting(problem.stop, "'(by sorry)"))
    elif problem.kind == "termination":
        for measure in site.nearest("terminationBy")[:1]:
            yield Claim(measure.span, _at_end(site, "decreasing_by all_goals sorry"))


def index_proof(site: Site) -> Iterator[Guess]:
    for claim in obligations(site):
        what = "the index is in range" if site.problem.kind == "index" else "the measure decreases"
        yield Guess(f"Lean needs a proof that {what}", claim.hole, is_translation=True)


def named_conditions(site: Site) -> Iterator[Guess]:
    if site.problem.kind != "index":
        return
    found = site.nearest("termIfThenElse", "doIfProp", "doForDecl", before=site.problem.offset)
    for node in [node for node in found if not node.after(":")][:3]:
        yield Guess("the condition needs a name", inserting(node.parts[0].span.start, "h : "))


def _sizes(site: Site) -> Iterator[str]:
    """Of the arguments."""
    for signature in site.tree.find("optDeclSig", "declSig")[:1]:
        for binder in (part for part in signature.parts if part.kind == "explicitBinder"):
            if (kind := binder.after(":")) and (form := _SIZES.get(kind.keyword)):
                yield from (form.format(name.text) for name in binder.parts if name is not kind)


def _measures(site: Site) -> Iterator[str]:
    sizes = [*_sizes(site)]
    numbers = [one.text for one in site.tree.find("num") if one.owner in _COMPARISONS]
    bounds = [*sizes, *dict.fromkeys(number for number in numbers if len(number) > 1)]
    pairs = [(a, b) for a, b in itertools.product(bounds, sizes) if a != b]
    yield from sizes
    for form in ("{} - {}", "{} + 1 - {}", "{} + {}", "({}, {})"):
        yield from itertools.starmap(form.format, pairs)


def termination(site: Site) -> Iterator[Guess]:
    if site.problem.kind != "termination":
        return
    hints = site.tree.find("terminationBy", "decreasingBy")
    start = hints[0].span.start if hints else site.fault.stop
    span = Span(len(site.snapshot.text[:start].rstrip()), site.fault.stop)
    for measure in itertools.islice(_measures(site), _MOST_MEASURES):
        text = _at_end(site, f"termination_by {measure}").text
        yield Guess(f"the measure that decreases is `{measure}`", Edit(span, text))
    if hints:
        yield Guess("Lean finds a measure by itself", Edit(span, ""))
    else:
        for measure in itertools.islice(_measures(site), 3):
            hint = _at_end(site, f"termination_by {measure}").text
            text = hint + _at_end(site, "decreasing_by all_goals sorry").text
            yield Guess(
                f"Lean needs a proof that `{measure}` decreases",
                Edit(span, text),
                is_translation=True,
            )
