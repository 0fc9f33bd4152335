"""The name of a case that has changed. Lean's message says which there are."""

import re
from collections.abc import Iterator

from sidelemma.edits.repairs.site import Guess, Site, replacing
from sidelemma_lean.source.text import Edit, Span, narrowed

_NO_SUCH_TAG = re.compile(r"(?i)case tag [`']([^`']+)[`'] not found")
_NO_SUCH_ALTERNATIVE = re.compile(r"[Ii]nvalid alternative name [`']([^`']+)[`']")
_MISSING = re.compile(r"(?i)alternative [`']([^`']+)[`'] has not been provided")
_MOST_TAGS = 6


def of_case(site: Site) -> Iterator[Guess]:
    """They are listed in the order of the goals, which the cases mostly follow."""
    if not (wrong := _NO_SUCH_TAG.match(site.problem.text)):
        return
    onward = Span(site.problem.offset, site.fault.stop)
    for place in site.finding(rf"(?<![\w.]){re.escape(wrong[1])}(?![\w'])", onward)[:1]:
        for tag in re.findall(r"`([^`]+)`", site.problem.text[wrong.end() :])[:_MOST_TAGS]:
            yield Guess(f"the case `{wrong[1]}` should be `{tag}`", replacing(place, tag))


def of_alternatives(site: Site) -> Iterator[Guess]:
    """All of them at once, in their order: Lean reports the missing ones above the wrong ones."""
    problems = sorted(site.fault.problems, key=lambda problem: problem.offset)
    wrong = [(one, found[1]) for one in problems if (found := _NO_SUCH_ALTERNATIVE.match(one.text))]
    missing = [found[1] for one in problems if (found := _MISSING.match(one.text))]
    if not wrong:
        return
    expected = re.findall(r"`([^`]+)`", wrong[0][0].text.partition(":")[2])
    choices = [missing, expected] if len(wrong) > 1 else [[tag] for tag in (*missing, *expected)]
    for tags in [tags for tags in choices if len(tags) >= len(wrong)][:_MOST_TAGS]:
        edits, said = [], []
        for (problem, old), new in zip(wrong, tags, strict=False):
            start = site.snapshot.text.index(old, problem.offset)
            edits.append(Edit(Span(start, start + len(old)), new))
            said.append(f"`{old}` should be `{new}`")
        whole = Edit(Span(0, len(site.snapshot.text)), site.snapshot.apply(edits).text)
        yield Guess(", and ".join(said), narrowed(whole, site.snapshot))
