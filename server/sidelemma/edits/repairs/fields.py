"""The fields of a structure: one whose name has changed, or one that is new."""

import difflib
from collections.abc import Iterator

from sidelemma.edits.repairs.site import Guess, Site, as_one, inserting
from sidelemma_lean.backend import messages
from sidelemma_lean.backend.assistance import Problem
from sidelemma_lean.source.text import Edit, Span


def _problems(site: Site, kind: messages.Kind) -> list[Problem]:
    is_about_fields = site.problem.kind in ("missing fields", "wrong field")
    return [one for one in site.fault.problems if is_about_fields and one.kind == kind]


def renamed(site: Site) -> Iterator[Guess]:
    """All of them at once: each name that is no field becomes the likest of those that lack."""
    lacking = [
        name for one in _problems(site, "missing fields") for name in messages.quoted(one.text)
    ]
    edits, said = [], []
    for wrong in _problems(site, "wrong field"):
        old = site.snapshot[place := Span(wrong.offset, wrong.stop)]
        for new in difflib.get_close_matches(old, lacking, n=1, cutoff=0):
            lacking.remove(new)
            edits.append(Edit(place, new))
            said.append(f"the field `{old}` should be `{new}`")
    if edits:
        yield Guess(", and ".join(said), as_one(site.snapshot, edits), is_known=True)


def missing(site: Site) -> Iterator[Guess]:
    """The new fields have a `sorry`, which search then fills if they are proofs."""
    for problem in _problems(site, "missing fields")[:1]:
        names, lists = messages.quoted(problem.text), site.tree.find("structInstFields")
        if not (own := next((one for one in lists if one.span.start >= problem.offset), None)):
            return
        is_inline = own.following == "}" and "\n" not in own.text
        gap = ", " if is_inline else site.new_line_at(own.span.start)
        added = inserting(own.span.stop, "".join(f"{gap}{name} := sorry" for name in names))
        yield Guess(f"the field `{names[0]}` is missing", added, is_translation=True)
