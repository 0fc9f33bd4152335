"""Errors that come of how things are declared: a taken or private name, a false `instance`."""

from collections.abc import Iterator, Sequence

from sidelemma.edits.applications import applications
from sidelemma.edits.repairs.site import Guess, Site, as_one, inserting
from sidelemma.edits.syntax import Node
from sidelemma_lean.backend import messages
from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.text import Edit, Span


def taken_name(fault: Fault) -> str | None:
    first = fault.problems[0]
    return next(iter(messages.quoted(first.text)), None) if first.kind == "taken name" else None


def _new_line(fault: Fault) -> str:
    text, start = fault.snapshot, fault.span.start
    return text.newline_at(start) + " " * (text.position(start).column - 1)


def deletion(fault: Fault) -> Edit:
    """With the blank lines after it. Its comments stay, but for the docstring."""
    text, start = fault.snapshot, fault.span.start
    comments = comments_in(text[Span(start, fault.stop)])
    kept = "".join(one.text.rstrip() + _new_line(fault) for one in comments if not one.is_docstring)
    following = text[Span(fault.stop, fault.span.stop)].lstrip()
    return Edit(Span(start, fault.span.stop - len(following)), kept)


def primed(fault: Fault) -> Edit:
    return inserting(fault.problems[0].stop, "'")


def _in_front(fault: Fault, *commands: str) -> Edit:
    """They hold for this declaration alone."""
    return inserting(fault.span.start, "".join(f"{one} in{_new_line(fault)}" for one in commands))


def including(fault: Fault, names: Sequence[str]) -> Edit:
    return _in_front(fault, f"include {' '.join(names)}")


def with_options(fault: Fault, *options: str) -> Edit:
    return _in_front(fault, *(f"set_option {option}" for option in options))


def with_attribute(fault: Fault, attribute: str, names: Sequence[str]) -> Edit:
    return _in_front(fault, f"attribute [local {attribute}] {' '.join(names)}")


def private_theorem(site: Site) -> Iterator[Guess]:
    """What `by` proves is no part of an exposed body, so it may use what is private."""
    if site.problem.kind != "private name":
        return
    name = Span(site.problem.offset, site.problem.stop)
    calls = [one.span for one in applications(site.tree) if one.span.covers(name)]
    for span in dict.fromkeys([*reversed(calls), name]):
        for form in ("by exact {}", "(by exact {})"):
            edit = Edit(span, form.format(site.snapshot[span]))
            yield Guess("an exposed body can use a private theorem only inside `by`", edit)


def _with_attributes(declaration: Node, attributes: Sequence[str]) -> Iterator[Edit]:
    """They stand after the docstring, and before any other word."""
    words = [one for part in declaration.children for one in part.pieces]
    first = next(word for word in words if word.kind != "docComment")
    given = first.text if first.kind == "attributes" else ""
    if lacking := ", ".join(one for one in attributes if one not in given):
        if given:
            yield inserting(first.span.start + len("@["), f"{lacking}, ")
        else:
            yield inserting(first.span.start, f"@[{lacking}] ")


def _redeclared(site: Site, instance: Node, keyword: str) -> Edit:
    """`scoped` and a priority go. One with no name gets the name that Lean had made up for it."""
    rest = instance.find("declId", "declSig")[0]
    made_up = [] if rest.kind == "declId" else messages.quoted(site.problem.text)[:1]
    words = [keyword, *(name.removeprefix("@") for name in made_up)]
    return Edit(Span(instance.span.start, rest.span.start), " ".join(words) + " ")


def false_instance(site: Site) -> Iterator[Guess]:
    """Lean refuses an instance that it could never find. What names it can go on doing so."""
    if site.problem.kind not in ("instance of no class", "useless instance"):
        return
    attributes = ["reducible"] if site.problem.kind == "useless instance" else []
    if site.fault.hides_bodies:  # An instance's body is exposed.
        attributes.append("expose")
    for instance in site.tree.find("instance")[:1]:
        for keyword, needed in (("theorem", []), ("def", attributes)):
            edits = [
                *_with_attributes(instance.parent or instance, needed),
                _redeclared(site, instance, keyword),
            ]
            said = f"Lean could never find this instance, so it should be a `{keyword}`"
            yield Guess(said, as_one(site.snapshot, edits), is_known=True)


def global_attribute(site: Site) -> Iterator[Guess]:
    commands = site.tree.find("attribute") if site.problem.kind == "global attribute" else []
    given = [one for command in commands for one in command.find("attrInstance")]
    if edits := [inserting(one.span.start, "local ") for one in given if one.keyword != "local"]:
        yield Guess("an attribute before `in` must be `local`", as_one(site.snapshot, edits))


def noncomputable(site: Site) -> Iterator[Guess]:
    """What it uses has lost its code."""
    if site.problem.kind != "noncomputable":
        return
    for declaration in site.tree.find("declaration")[:1]:
        later = [*declaration.find("unsafe", "partial", "nonrec"), declaration.children[-1]]
        edit = inserting(min(one.span.start for one in later), "noncomputable ")
        yield Guess("it has to be `noncomputable`", edit, is_known=True)
