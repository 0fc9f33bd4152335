"""What is said of one cause of errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sidelemma.edits.repairs.imports import Renewal
from sidelemma.jobs.common.applying import Apply
from sidelemma.jobs.repair.consequences import Obstacle, harms_users
from sidelemma.jobs.repair.mend import root_of
from sidelemma.jobs.repair.remedies import Remedies, Remedy
from sidelemma.jobs.repair.stages import Falsehood, Finding
from sidelemma.models.opinion import Kind, Opinion
from sidelemma_lean.backend import Message
from sidelemma_lean.backend.assistance import Fault, Problem
from sidelemma_lean.certify import Repair, Suggestion
from sidelemma_lean.guard.guard import Refused
from sidelemma_lean.source.header import imports_in
from sidelemma_lean.source.text import Position, Snapshot, Span
from sidelemma_lean.words import quoted


@dataclass(frozen=True, kw_only=True)
class Explanation:
    declaration: str
    span: Span
    """Of the declaration. This and the errors refer to the text as it was given."""
    errors: tuple[Message, ...]
    """Lean's, with those that follow from the first."""
    kind: Kind = "syntax"
    basis: Literal["certified", "judged", "default"] = "default"
    summary: str
    counterexample: Mapping[str, str] | None = None
    refutation: str | None = None
    step: str | None = None
    """The text that is refuted; None if that is the statement."""
    sides: tuple[str, ...] = ()
    rescue: str | None = None
    repair: Repair | Suggestion | None = None
    """For the text with the earlier certified repairs."""
    new_proof: str | None = None
    """Set if the repair keeps nothing of the old proof but its comments."""
    seconds: float = 0
    cause: str = ""
    """What it has in common with others: the first diagnosis, or a name that Lean lacks."""
    goal: str = ""
    """At the failing step, if Lean's message does not show it."""
    tried: tuple[str, ...] = ()
    is_deprecation: bool = False
    """Its `errors` are only warnings of deprecated names."""
    is_stopgap: bool = False
    """Its repair only asks Lean for an older behaviour, which a later release may drop."""
    harms_users: bool = False
    """Unless it is mended, what uses the declaration may fail through no fault of its own."""
    sorried: Repair | None = None
    """Puts a sorry in place of what could not be repaired."""

    @property
    def applied(self) -> Repair | None:
        """What later explanations take for granted."""
        return self.repair if isinstance(self.repair, Repair) else self.sorried

    @property
    def position(self) -> Position:
        return self.errors[0].position


def _of_falsehood(base: Explanation, found: Falsehood) -> Explanation:
    example = found.refutation.counterexample
    values = ", ".join(f"{name} = {value}" for name, value in example.values)
    claim = f"The step `{found.step}`" if found.step else "The statement"
    summary = f"{claim} is false for {values}" if values else f"{claim} is false"
    if example.sides:
        summary += ": the left side is {}, and the right side {}".format(*example.sides)
    return replace(
        base,
        kind="math",
        basis="certified",
        summary=f"{summary}. With `{found.rescue}` it passes tests."
        if found.rescue
        else f"{summary}.",
        counterexample=dict(example.values),
        refutation=found.refutation.text,
        step=found.step,
        sides=example.sides,
        rescue=found.rescue,
    )


def with_finding(base: Explanation, finding: Finding) -> Explanation:
    match finding:
        case Falsehood():
            return _of_falsehood(base, finding)
        case Remedy(Repair() as repair, diagnosis, _, cause, is_stopgap=True):
            summary = (
                f"This is only a stopgap: {diagnosis}. No real repair was found, and a later "
                "release may drop the option."
            )
            return replace(
                base,
                basis="certified",
                summary=summary,
                repair=repair,
                cause=cause,
                is_stopgap=True,
            )
        case Remedy(Repair() as repair, diagnosis, new_proof, cause):
            given = f", given {quoted(repair.depends_on)}" if repair.depends_on else ""
            summary = f"The mathematics stands{given}: {diagnosis}. Lean has checked a repair"
            if new_proof:
                shown = f":\n{new_proof}" if "\n" in new_proof else f" `{new_proof}`."
                summary += f" that replaces the whole proof with{shown}"
            else:
                summary += "."
            return replace(
                base,
                basis="certified",
                summary=summary,
                repair=repair,
                new_proof=new_proof,
                cause=cause,
            )
        case Remedy(change, diagnosis, _, cause):
            warning = "The suggested change compiles, but check that it says what you mean."
            return replace(
                base, summary=f"It seems that {diagnosis}. {warning}", repair=change, cause=cause
            )
        case Opinion(kind, reason):
            where = "mathematics" if kind == "math" else "Lean"
            summary = f"In a model's opinion, the fault is in the {where}: {reason}"
            return replace(base, kind=kind, basis="judged", summary=summary.rstrip(": "))
    return base


def of_renewal(found: Renewal, repair: Repair, given: Snapshot) -> Explanation:
    start = max(0, given.text.find(f"import {found.module}"))
    cause = f"the module `{found.module}` should be {quoted(found.successors) or 'left out'}"
    return Explanation(
        declaration="",
        span=given.line((place := given.position(start)).line),
        errors=(Message(place, f"`{found.module}` has been deprecated", "warning"),),
        basis="certified",
        summary=f"An import is deprecated: {cause}. The file sees the same declarations.",
        repair=repair,
        cause=cause,
        is_deprecation=True,
    )


def of_relocation(successors: Mapping[str, Sequence[str]], change: Suggestion) -> Explanation:
    given = change.snapshot
    gone = [one for one in imports_in(given.text) if one.name in successors]
    causes = [
        f"the module `{name}` should be {quoted(others) or 'left out'}"
        for name, others in successors.items()
    ]
    is_applied = isinstance(change, Repair)
    rest = "The file loads again." if is_applied else "Check that the file needs nothing of it."
    return Explanation(
        declaration="",
        span=gone[0].span,
        errors=tuple(Message(given.position(i.span.start), f"`{i.name}` is gone") for i in gone),
        basis="certified" if is_applied else "default",
        summary=f"An import is gone: {', and '.join(causes)}. {rest}",
        repair=change,
        cause=causes[0],
    )


def messages_of(fault: Fault) -> list[Problem]:
    """The root first."""
    if not fault.problems:
        return [*fault.deprecations]
    return sorted(fault.problems, key=root_of(fault).__ne__)


def _lean_says(fault: Fault) -> str:
    said = " ".join(messages_of(fault)[0].text.partition("\n")[0].split())
    return f"Lean says: {said.rstrip('.:')}."


def of_consequence(
    fault: Fault, obstacle: Obstacle, span: Span, errors: tuple[Message, ...]
) -> Explanation:
    cause = f"it may follow from the error in {obstacle.shown}"
    return Explanation(
        declaration=fault.declaration,
        span=span,
        errors=errors,
        summary=f"{_lean_says(fault)} Nothing was tried, since {cause}. Mend that first.",
        cause=cause,
        harms_users=bool(fault.declaration) and harms_users(fault),
    )


def without_finding(fault: Fault, remedies: Remedies, lines_added: int) -> str:
    summary, tried = _lean_says(fault), remedies.tried
    if not fault.problems:
        return f"{summary} No replacement was found that compiles."
    if headway := remedies.headway:
        diagnoses, line = ", and ".join(dict.fromkeys(headway[0])), headway[1] - lines_added
        summary += f" It seems that {diagnoses}, but then the proof fails near line {line}."
    summary += " Nothing was shown either way: no counterexample was found, and no repair."
    return f"{summary} These were tried: {', '.join(tried)}." if tried else summary


async def handed_over(apply: Apply, one: Explanation) -> Explanation:
    """A repair that is refused stays as a suggestion."""
    try:
        if one.applied:
            await apply(one.applied)
    except Refused as why:
        if isinstance(one.repair, Repair):
            summary = f"{one.summary}\nIt is only suggested: {why}."
            return replace(one, repair=one.repair.as_suggestion, summary=summary)
        return replace(one, sorried=None, summary=f"{one.summary} No sorry was put in: {why}.")
    return one
