"""Slips in the steps of a proof."""

import itertools
from collections.abc import Iterator, Sequence

from sidelemma.edits.listings import listings
from sidelemma.edits.repairs.site import Guess, Site, inserting
from sidelemma_lean.source.text import Edit, Span

_CLOSED = ("ident", "paren", "proj")
"""A field can follow such a term directly."""
_MOST_GENERALISED, _MOST_HINTS = 6, 8
_IDLE = "a tactic has nothing to do"


def hinted(site: Site) -> Iterator[Guess]:
    """Lean's hint for missing fields has no values, so `fields` does better."""
    for hint in site.problem.hints[:_MOST_HINTS] if site.problem.kind != "missing fields" else ():
        old, text = site.snapshot[hint.span], hint.text.replace("\n", site.newline)
        said = f"`{old}` should be `{text}`" if old and text else "Lean's hint applies"
        yield Guess(said, Edit(hint.span, text))


def _with_separator(site: Site, steps: Sequence[Span], at: int) -> Span:
    """The steps around it stay on their lines."""
    if at + 1 < len(steps):
        onward = Span(steps[at].start, steps[at + 1].start)
        if at == 0 or "\n" not in site.snapshot[Span(steps[at].stop, onward.stop)]:
            return onward
    return Span(steps[at - 1].stop, steps[at].stop)


def surplus(site: Site) -> Iterator[Guess]:
    problem = site.problem
    if problem.mend and not problem.mend.text:
        yield Guess(_IDLE, problem.mend)
    for block in site.around("tacticSeq1Indented")[:1] if not problem.is_syntax else ():
        steps = [step.span for step in block.parts]
        for at, step in enumerate(steps):
            if step.start == problem.offset and len(steps) > 1:
                yield Guess(_IDLE, Edit(_with_separator(site, steps, at), ""))


def idle_link(site: Site) -> Iterator[Guess]:
    """A tactic that runs on several goals has nothing to do on all of them, or on some."""
    if site.problem.kind != "no progress":
        return
    for chain in site.around("tactic_<;>_")[:1]:
        first, second = chain.parts
        if second.span.start == site.problem.offset:
            yield Guess(_IDLE, Edit(Span(first.span.stop, second.span.stop), ""))
            yield Guess(f"{_IDLE} on some goals", Edit(second.span, f"(try {second.text})"))
        elif first.span.start == site.problem.offset:
            yield Guess(_IDLE, Edit(Span(first.span.start, second.span.start), ""))
    for every in site.around("allGoals")[:1]:
        if every.parts[0].span.start == site.problem.offset:
            yield Guess(f"{_IDLE} on some goals", inserting(site.problem.offset, "try "))


def rewrite_direction(site: Site) -> Iterator[Guess]:
    def distance(span: Span) -> int:
        return abs(span.start - site.problem.offset)

    calls = [call for call in listings(site.tree) if call.tactic in ("rw", "rwa")]
    for call in sorted(calls, key=lambda call: distance(call.name))[:2]:
        rules = sorted(call.items, key=lambda rule: distance(rule.span))
        for rule in rules:
            lemma = rule.children[-1].text
            turned = lemma if rule.text != lemma else f"← {lemma}"
            yield Guess(f"`{lemma}` rewrites the other way", Edit(rule.span, turned))
        if len(rules) > 1:
            rest = call.relisted([rule.text for rule in call.items if rule is not rules[0]])
            yield Guess(f"`{rules[0].children[-1].text}` has nothing to rewrite", rest)


def symmetry(site: Site) -> Iterator[Guess]:
    if site.problem.kind != "ill-typed":
        return
    span = Span(site.problem.offset, site.problem.stop)
    for node in [node for node in site.tree.walk() if node.span == span][-1:]:
        term = node.parts[0] if node.kind == "exact" else node
        whole = term.text if term.kind in _CLOSED else f"({term.text})"
        yield Guess("an equation is the wrong way round", Edit(term.span, f"{whole}.symm"))


def generalizing(site: Site) -> Iterator[Guess]:
    stated = {name.text for name in site.tree.find("ident") if name.span.stop <= site.body.start}
    for induction in site.nearest("induction")[:1]:
        head = [part for part in induction.parts if part.kind != "inductionAlts"]
        if not head or induction.after("generalizing") or site.problem.kind == "no progress":
            return
        free = stated - {part.text for part in head}
        names = [name for name in site.problem.local_names if name in free][:_MOST_GENERALISED]
        for chosen in itertools.chain(names, map(" ".join, itertools.combinations(names, 2))):
            edit = inserting(head[-1].span.stop, f" generalizing {chosen}")
            yield Guess(f"the induction must generalise `{chosen}`", edit)
