"""The import of a module that is deprecated or gone, and the imports that may take its place."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.header import imports_in
from sidelemma_lean.source.text import Edit, Snapshot, Span, narrowed

_IGNORED = "deprecated_module: ignore"


@dataclass(frozen=True)
class Renewal:
    module: str
    successors: tuple[str, ...]
    edit: Edit


def _successors(project: Project, module: str) -> tuple[str, ...] | None:
    with suppress(SidelemmaError):
        file = project.source_of(module_path(module))
        if file and "deprecated_module" in (source := Snapshot.read(file)).text.split():
            return tuple(one.name for one in imports_in(source.text))
    return None


def _edits(snapshot: Snapshot, module: str, successors: tuple[str, ...]) -> Iterator[Edit]:
    """Of two imports of one module the first stays, so that the modules load in the same order."""
    seen: set[tuple[str, str]] = set()
    for one in imports_in(snapshot.text):
        lead = " ".join(one.words)
        names = successors if one.name == module else (one.name,)
        if one.name == module or one.name in successors:
            lines = [f"{lead} {name}" for name in names if (lead, name) not in seen]
            newline, stop = snapshot.newline_at(one.span.start), one.span.stop
            if not lines and snapshot.text.startswith(newline, stop):
                stop += len(newline)
            if one.name == module or not lines:
                yield Edit(Span(one.span.start, stop), newline.join(lines))
        seen.update((lead, name) for name in names)


def replacing(snapshot: Snapshot, successors: Mapping[str, tuple[str, ...]]) -> Edit:
    """The import of each of these modules becomes those of its successors."""
    renewed = snapshot
    for module, others in successors.items():
        renewed = renewed.apply(_edits(renewed, module, others))
    return narrowed(Edit(Span(0, len(snapshot.text)), renewed.text), snapshot)


def renewals(project: Project, snapshot: Snapshot) -> Iterator[Renewal]:
    """One for each import that seems deprecated. Each is an edit of this very text."""
    imports = [*imports_in(snapshot.text)]
    for one in imports:
        line = snapshot.line(snapshot.position(one.span.start).line)
        if _IGNORED in snapshot.text[: imports[0].span.start] + snapshot[line]:
            continue
        if (successors := _successors(project, one.name)) is not None:
            yield Renewal(one.name, successors, replacing(snapshot, {one.name: successors}))
