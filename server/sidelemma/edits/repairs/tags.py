"""The cases of a proof: one whose name has changed, or one that is new."""

from collections.abc import Iterator

from sidelemma.edits.repairs.site import Guess, Site, as_one, inserting
from sidelemma_lean.backend import messages
from sidelemma_lean.source.text import Edit

_MOST_TAGS = 6


def of_case(site: Site) -> Iterator[Guess]:
    """The goals' tags come in their order, which the cases mostly follow."""
    if site.problem.kind != "wrong tag":
        return
    written = [one.children[0] for one in site.nearest("caseArg")]
    wrong = (tag for tag in written if tag.span.start >= site.problem.offset)
    if old := next((tag for tag in wrong if tag.text not in site.problem.cases), None):
        for tag in site.problem.cases[:_MOST_TAGS]:
            yield Guess(f"the case `{old.text}` should be `{tag}`", Edit(old.span, tag))


def _missing_alternatives(site: Site) -> list[str]:
    found = (one for one in site.fault.problems if one.kind == "missing alternative")
    return [messages.quoted(one.text)[0] for one in found]


def of_alternatives(site: Site) -> Iterator[Guess]:
    """All of them at once, in their order: Lean reports the missing ones above the wrong ones."""
    problems = {one.offset: one for one in site.fault.problems if one.kind == "wrong alternative"}
    sides = [side for side in site.tree.find("inductionAltLHS") if side.span.start in problems]
    if not (wrong := [side.find("ident")[0] for side in sides]):
        return
    missing, expected = (
        _missing_alternatives(site),
        messages.quoted(problems[min(problems)].text)[1:],
    )
    choices = [missing, expected] if len(wrong) > 1 else [[tag] for tag in (*missing, *expected)]
    for tags in [tags for tags in choices if len(tags) >= len(wrong)][:_MOST_TAGS]:
        pairs = [*zip(wrong, tags, strict=False)]
        said = ", and ".join(f"`{old.text}` should be `{new}`" for old, new in pairs)
        yield Guess(said, as_one(site.snapshot, [Edit(old.span, new) for old, new in pairs]))


def missing_cases(site: Site) -> Iterator[Guess]:
    """The new cases have a `sorry`, which search then fills."""
    cases = _missing_alternatives(site)
    if site.problem.kind == "missing cases":
        cases = site.problem.text.strip().split("\n")[1:]
    lists = site.tree.find("inductionAlts", "matchAlts")
    own = next((one for one in lists if one.span.start >= site.line().start), None)
    if not (cases and own):
        return
    written = [part for part in own.parts if part.kind in ("inductionAlt", "matchAlt")]
    gap = site.new_line_at((written or [own])[0].span.start)
    added = inserting(own.span.stop, "".join(f"{gap}| {case} => sorry" for case in cases))
    yield Guess(f"the case `{cases[0]}` is missing", added, is_translation=True)
