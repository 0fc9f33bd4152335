"""What Lean must prove of a definition: that it ends, and that its indices are in range."""

import itertools
import re
from collections.abc import Iterator

from sidelemma.edits.repairs.site import NAME, Guess, Site, replacing
from sidelemma_lean.backend.assistance import Claim
from sidelemma_lean.source.text import Edit, Span

_HINTS = r"\s*\b(?:termination_by|decreasing_by)\b(?s:.*)"
_MOST_MEASURES = 24


def _is_about_termination(site: Site) -> bool:
    return bool(re.search(r"fail(?:ed)? to (?:show|prove) termination", site.problem.text))


def _is_about_index(site: Site) -> bool:
    return "failed to prove index is valid" in site.problem.text


def _at_end(site: Site, hint: str) -> Edit:
    column = site.snapshot.position(site.fault.span.start).column - 1
    return Edit(Span(site.fault.stop, site.fault.stop), site.newline + " " * column + hint)


def obligations(site: Site) -> Iterator[Claim]:
    """What a definition claims without saying so. A measure counts only if its author gave it."""
    problem = site.problem
    if _is_about_index(site):
        span = Span(problem.offset, problem.stop)
        yield Claim(span, Edit(Span(span.stop, span.stop), "'(by sorry)"))
    elif _is_about_termination(site):
        for measure in site.finding(r"termination_by[^\r\n]*", site.body)[:1]:
            yield Claim(Span(*measure.span()), _at_end(site, "decreasing_by all_goals sorry"))


def index_proof(site: Site) -> Iterator[Guess]:
    for claim in obligations(site):
        what = "the index is in range" if _is_about_index(site) else "the measure decreases"
        yield Guess(f"Lean needs a proof that {what}", claim.hole, is_translation=True)


def named_conditions(site: Site) -> Iterator[Guess]:
    if _is_about_index(site):
        before = Span(site.body.start, site.problem.offset)
        for match in site.finding(rf"\b(?:if|for) (?!{NAME} : )", before)[:3]:
            yield Guess("the condition needs a name", replacing(match, f"{match[0]}h : "))


def _measures(site: Site) -> Iterator[str]:
    stated = site.snapshot[Span(site.fault.span.start, site.body.start)]
    sizes = []
    for names, kind in re.findall(rf"\(((?:{NAME} )+): *({NAME})", stated):
        form = {"Nat": "{}", "Int": "{}.toNat", "List": "{}.length", "Array": "{}.size"}.get(kind)
        sizes += [form.format(name) for name in names.split()] if form else []
    bounds = [*sizes, *dict.fromkeys(re.findall(r"[<>≤≥] *(\d\d+)\b", site.snapshot[site.body]))]
    pairs = [(a, b) for a, b in itertools.product(bounds, sizes) if a != b]
    yield from sizes
    for form in ("{} - {}", "{} + 1 - {}", "{} + {}", "({}, {})"):
        yield from itertools.starmap(form.format, pairs)


def termination(site: Site) -> Iterator[Guess]:
    if not _is_about_termination(site):
        return
    hints = site.finding(_HINTS, site.body)
    span = Span(hints[0].start() if hints else site.fault.stop, site.fault.stop)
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
