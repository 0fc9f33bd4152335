"""Errors that only follow from another. Mending those would rewrite text that is sound."""

from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.backend.assistance import Fault
from sidelemma_lean.fills.draft import word
from sidelemma_lean.source.comments import without_comments


def harms_users(fault: Fault) -> bool:
    """A declaration can still be used if all that fails in it is a proof."""
    in_tactics = (one.goals or one.kind == "unsolved goals" for one in fault.problems)
    return not (fault.is_theorem or all(in_tactics))


def _lacks_code(fault: Fault) -> bool:
    """That can come from a broken definition by way of any number of others."""
    return any(problem.kind in ("broken code", "noncomputable") for problem in fault.problems)


def _mentions(fault: Fault, name: str) -> bool:
    return bool(word(name).search(without_comments(fault.snapshot[fault.span])))


def follows_from(later: Fault, cause: Fault) -> bool:
    """Both are in one file."""
    unknown = [name for one in later.problems if (name := one.unknown_name)]
    if not cause.declaration:  # A command such as `alias`, that could not run.
        return _lacks_code(cause) and any(_mentions(cause, name) for name in unknown)
    if not cause.problems:
        return False
    if any(map(word(cause.declaration).search, unknown)):
        return True
    return not cause.is_theorem and (_mentions(later, cause.declaration) or _lacks_code(later))


@dataclass(frozen=True)
class Obstacle:
    """A command in an import that stays broken, and that harms its users."""

    declaration: str
    """Empty for a command such as `macro`."""
    path: Path

    def explains(self, later: Fault) -> bool:
        if _lacks_code(later):
            return True
        if not self.declaration:
            return any(problem.is_syntax for problem in later.problems)
        return later.is_broken and _mentions(later, self.declaration)

    @property
    def shown(self) -> str:
        return f"`{self.declaration}` in {self.path}" if self.declaration else str(self.path)
