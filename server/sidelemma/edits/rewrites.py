"""Submitting a rewritten declaration for certification, with what its syntax tells beforehand."""

from collections.abc import Iterator, Sequence

from sidelemma.edits.applications import applications
from sidelemma.edits.syntax import Node, command_tree
from sidelemma_lean.backend import Backend, Policy, Rejection
from sidelemma_lean.backend.assistance import Fault, Original, Problem
from sidelemma_lean.certify import Repair, Suggestion, certify_repair
from sidelemma_lean.source.comments import lost_comments
from sidelemma_lean.source.text import Snapshot, Span


def _suspects(fault: Fault, tree: Node) -> Iterator[set[Span]]:
    """The terms that may be all that is broken. In a statement, only uses of unknown names."""
    calls = [one.span for one in applications(tree)]

    def around(problem: Problem) -> list[Span]:
        return [span for span in calls if span.start <= problem.offset < span.stop]

    first, value = fault.causes[0], fault.value or fault.span.stop
    if first.offset >= value and not fault.is_theorem:
        yield from ({span} for span in around(first)[-2:] if span.start >= value)
    elif first.offset < value:
        unknown = [p for p in fault.problems if p.unknown_name and p.offset < value]
        spans = {span for problem in unknown for span in around(problem)[-1:]}
        yield {span for span in spans if not any(o != span and o.covers(span) for o in spans)}
        yield {Span(problem.offset, problem.stop) for problem in unknown}


async def certify_rewrite(
    backend: Backend,
    original: Original,
    text: Snapshot,
    policy: Policy,
    successors: Sequence[str] = (),
) -> Repair | Suggestion | Rejection:
    if lost_comments(original.snapshot[original.span], text[original.span_in(text)]):
        return Rejection("the edit drops a comment")
    suspects = []
    if isinstance(original, Fault) and original.problems:
        tree = await command_tree(backend, original.snapshot, original.span.start)
        suspects = [*_suspects(original, tree)]
    return await certify_repair(
        backend, original, text, policy, successors=successors, suspects=suspects
    )
