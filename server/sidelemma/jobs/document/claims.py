"""Holding each `\\leanok` against Lean.

On a proof, it claims that this proof is formalised, whatever has become of the statements that it
uses. So only a sorry in its own declarations, or in their helpers, makes it false.
"""

from collections.abc import Iterator

from sidelemma.jobs.document.facts import Facts
from sidelemma.jobs.document.findings import Claim, Finding, Mend, Unmark
from sidelemma.jobs.document.latex.document import Block, Item, Statement


def _gap(facts: Facts) -> str | None:
    """Why it is not finished."""
    for gap in facts.gaps:
        if gap not in facts.declarations:
            return f"it rests on the sorry in `{gap.name}`, which the document does not name"
        return f"`{gap.name}` {'is an axiom' if gap.kind == 'axiom' else 'has a sorry'}"
    return None


def _why_unstated(statement: Statement, facts: Facts) -> str | None:
    for one in facts.declarations:
        if one.has_sorry_in_statement:
            return f"the statement of `{one.name}` has a sorry"
        if one.has_sorry and statement.is_definition and not statement.proof:
            return f"`{one.name}` has a sorry"
    return None


def is_stated(statement: Statement, facts: Facts) -> bool:
    """A definition with a sorry is not, unless it has a proof to which that could belong."""
    return not _why_unstated(statement, facts)


def _false(statement: Statement, block: Block, why: str) -> Iterator[Finding]:
    part = "statement" if block is statement else "proof"
    for mark in block.claims:
        reason = f"the {part} has `\\{mark.name}`, but {why}"
        yield Finding("false_leanok", mark.place, statement.title, reason, (Unmark(block, mark),))


def _missing(statement: Statement, block: Block, facts: Facts) -> Iterator[Finding]:
    """`\\notready` may mean that the Lean is a placeholder, until all of that is finished."""
    doubts = statement.all("notready")
    if block.claims or (doubts and not facts.is_finished):
        return
    mends: list[Mend] = [Claim(block)]
    if block is statement:
        mends += [Unmark(block, mark) for mark in doubts]
    part, done = ("statement", "in Lean") if block is statement else ("proof", "finished in Lean")
    reason = f"the {part} is {done}, but has no `\\leanok`"
    yield Finding("missing_leanok", block.place, statement.title, reason, tuple(mends))


def claim_findings(
    statement: Statement, facts: Facts | None, lost: Item | None
) -> Iterator[Finding]:
    """`lost` is a name of the statement that Lean does not have."""
    if lost:
        for block in statement.blocks:
            yield from _false(statement, block, f"Lean has no `{lost.text}`")
    if lost or not facts:
        return
    if why := _why_unstated(statement, facts):
        yield from _false(statement, statement, why)
    else:
        yield from _missing(statement, statement, facts)
    if statement.proof and (why := _gap(facts)):
        yield from _false(statement, statement.proof, why)
    elif statement.proof and facts.is_finished:
        yield from _missing(statement, statement.proof, facts)
