"""Slips in the steps of a proof."""

import itertools
from collections.abc import Iterator

from sidelemma.edits.listings import listings
from sidelemma.edits.repairs.site import Guess, Site, inserting
from sidelemma_lean.source.text import Edit, Span

_CLOSED = ("ident", "paren", "proj")
"""A field can follow such a term directly."""
_MOST_GENERALISED = 6


def surplus(site: Site) -> Iterator[Guess]:
    problem, diagnosis = site.problem, "a tactic has nothing to do"
    if problem.mend and not problem.mend.text:
        yield Guess(diagnosis, problem.mend)
    for block in site.around("tacticSeq1Indented")[:1] if not problem.is_syntax else ():
        steps = [step.span for step in block.parts]
        for at, step in enumerate(steps):
            if step.start == problem.offset and len(steps) > 1:
                gone = (
                    Span(steps[at - 1].stop, step.stop) if at else Span(step.start, steps[1].start)
                )
                yield Guess(diagnosis, Edit(gone, ""))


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
        if not head or induction.after("generalizing"):
            return
        free = stated - {part.text for part in head}
        names = [name for name in site.problem.local_names if name in free][:_MOST_GENERALISED]
        for chosen in itertools.chain(names, map(" ".join, itertools.combinations(names, 2))):
            edit = inserting(head[-1].span.stop, f" generalizing {chosen}")
            yield Guess(f"the induction must generalise `{chosen}`", edit)
