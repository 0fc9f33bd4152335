"""What a file has lost between two compilations of it."""

from collections import defaultdict
from dataclasses import dataclass

from sidelemma_lean.backend.changes import CompiledCommand, Error
from sidelemma_lean.source.text import Snapshot


@dataclass(frozen=True)
class Compiled:
    snapshot: Snapshot
    commands: tuple[CompiledCommand, ...]

    @property
    def has_errors(self) -> bool:
        return any(command.errors for command in self.commands)

    def text_of(self, command: CompiledCommand) -> str:
        return self.snapshot[command.span].strip()


def _errors_by_text(file: Compiled, shared: set[str]) -> dict[str | None, list[Error]]:
    """A command is known by its text. Those that the change has rewritten count as one."""
    errors: defaultdict[str | None, list[Error]] = defaultdict(list)
    for command in file.commands:
        text = file.text_of(command)
        errors[text if text in shared else None] += command.errors
    return errors


def _new_error(before: Compiled, after: Compiled, is_mended: bool) -> Error | None:
    """What a mended declaration had left broken may only now show all its errors."""
    shared = {*map(before.text_of, before.commands)} & {*map(after.text_of, after.commands)}
    known = _errors_by_text(before, shared)
    for text, errors in _errors_by_text(after, shared).items():
        old = known.get(text, [])
        if len(errors) > len(old) and not (old and is_mended):
            said = {error.text for error in old}
            return next((error for error in errors if error.text not in said), errors[-1])
    return None


def _meanings(file: Compiled, with_broken: bool) -> dict[tuple[str, str], list[str]]:
    """By name; for an example, by its text."""
    digests = defaultdict(list)
    for command in file.commands:
        if with_broken or not command.errors:
            for meaning in command.meanings:
                text = "" if meaning.name else file.text_of(command)
                digests[meaning.name, text].append(meaning.digest)
    return digests


def _altered_declaration(before: Compiled, after: Compiled, is_mended: bool) -> str | None:
    """One whose statement or value is another, or that is gone."""
    now, texts = _meanings(after, with_broken=True), {*map(after.text_of, after.commands)}
    for (name, text), digests in _meanings(before, with_broken=not is_mended).items():
        is_rewritten_example = not name and text not in texts
        if not is_rewritten_example and not {*digests} <= {*now.get((name, text), ())}:
            return name or "example"
    return None


def harm(before: Compiled, after: Compiled, name: str, is_mended: bool) -> str | None:
    """What the file of this name has lost, as a clause."""
    if error := _new_error(before, after, is_mended):
        loss = "gains an error" if before.has_errors else "does not build"
        said = error.text.strip().partition("\n")[0].rstrip(":")
        return f"with the change, {name} {loss} (line {error.position.line}: {said})"
    if declaration := _altered_declaration(before, after, is_mended):
        return f"with the change, `{declaration}` in {name} means something else"
    return None
