"""The forms of a whole proof, from its `:=` on."""

from collections.abc import Iterator

from sidelemma.edits.syntax import Node, steps_of
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.text import WIDTH, Edit, Snapshot, Span


def _steps(proof: Node) -> list[Node]:
    """None if it is a term."""
    value = proof.after(":=")
    return steps_of(value) if value and value.kind == "byTactic" else []


def is_bare(proof: Node) -> bool:
    return [step.text for step in _steps(proof)] in (["simp"], ["simp_all"], ["grind"])


def has_commented_steps(proof: Node) -> bool:
    """A comment above the first step is about the whole proof, and so can stay with a new one."""
    first = (_steps(proof) or [proof.after(":=") or proof])[0].span.start - proof.span.start
    return any(comment.span.start > first for comment in comments_in(proof.text))


def in_usual_form(proof: Node) -> Snapshot | None:
    """A lone `exact` becomes a term, and `by` stands after the `:=`."""
    text, steps = proof.source, _steps(proof)
    if not steps:
        return None
    lead = Span(proof.span.start, steps[0].span.start)
    if text[lead].split() != [":=", "by"]:  # It has a comment.
        return None
    gap = text[lead].removeprefix(":=").partition("by")[0]
    if "\n" in gap and text[lead].endswith("by "):
        return text.apply([Edit(lead, f":= by{gap}")])
    if len(steps) > 1 or steps[0].kind != "exact":
        return None
    term = steps[0].parts[0].text
    if term == "rfl" or "\n" in term:
        return None
    fits = text.position(lead.start).column + len(term) + 2 <= WIDTH
    gap = " " if fits else text.newline_at(lead.start) + "  "
    return text.apply([Edit(Span(lead.start, steps[0].span.stop), f":={gap}{term}")])


def without_bare_rfl(proof: Node) -> Iterator[Snapshot]:
    """`:= rfl` would make it a theorem that `dsimp` uses, and so change other proofs."""
    if proof.text.split() == [":=", "rfl"]:
        for form in (":= by rfl", ":= (rfl)"):
            yield proof.source.apply([Edit(proof.span, form)])
