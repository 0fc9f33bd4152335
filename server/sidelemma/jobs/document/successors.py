"""What a name or a label that is gone has become."""

import difflib
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count

from sidelemma.jobs.common.git import Commit
from sidelemma.jobs.document.latex.document import Statement
from sidelemma.jobs.document.project import Declarations
from sidelemma.jobs.repair.renames import Renames
from sidelemma_lean.backend.declarations import Vertex
from sidelemma_lean.errors import SidelemmaError

_MOST_SEARCHES = 50
"""Of git's history, and for similar spellings. Each takes time with the size of the project."""


class Spellings:
    """For a message only: `lem:bound2` is spelled much like `lem:bound3`."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known, self._asked = list(known), count()

    def near(self, text: str) -> list[str]:
        if next(self._asked) >= _MOST_SEARCHES:
            return []
        return difflib.get_close_matches(text, self._known, n=1, cutoff=0.8)


class NameSuccessors:
    def __init__(self, declarations: Declarations) -> None:
        self._declarations, self._asked = declarations, count()
        self._spellings = Spellings(declarations.by_name)
        self._known: dict[str, tuple[Vertex | None, list[str]]] = {}

    @functools.cached_property
    def _head(self) -> Commit | None:
        with suppress(SidelemmaError):
            return Commit.named("HEAD", self._declarations.home)
        return None

    def _with_its_statement(self, ending: str) -> Iterator[Vertex]:
        """The renaming may be committed, or not yet."""
        if not (head := self._head) or next(self._asked) >= _MOST_SEARCHES:
            return
        endings = Renames(head, self._declarations.home)(ending)
        if not endings and (earlier := head.before_last_change_of(f"{ending} ")):
            endings = Renames(earlier, self._declarations.home)(ending)
        for new in endings:
            yield from self._declarations.by_ending.get(new, ())

    def _search(self, name: str) -> tuple[Vertex | None, list[str]]:
        namespace, _, ending = name.rpartition(".")
        renamed = [*self._with_its_statement(ending)]
        beside = [one for one in renamed if one.name.rpartition(".")[0] == namespace]
        namesakes = self._declarations.by_ending.get(ending, ())
        own = [one for one in namesakes if self._declarations.file_of(one)]
        # `Foo.comm` has namesakes in every library, and only one that keeps `Foo` can be it.
        moved = [
            one
            for one in own or namesakes
            if f".{one.name}".endswith(f".{name}") or name.endswith(f".{one.name}")
        ]
        candidates = beside or renamed or moved or own
        if len(candidates) == 1:
            return candidates[0], []
        return None, [one.name for one in candidates or namesakes][:3] or self._spellings.near(name)

    def of(self, name: str) -> tuple[Vertex | None, list[str]]:
        """The one successor of a name that is gone; or else some guesses."""
        if name not in self._known:
            self._known[name] = self._search(name)
        return self._known[name]


def _core_of(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.rpartition(":")[2]).lower()


class LabelSuccessors:
    """A lemma that becomes a theorem often goes from `lem:main` to `thm:main`.

    People also put a statement's Lean name where its label should be.
    """

    def __init__(self, labels: Mapping[str, Statement | None]) -> None:
        known = {label: statement for label, statement in labels.items() if statement}
        self._by_core: defaultdict[str, list[str]] = defaultdict(list)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for label, statement in known.items():
            self._by_core[_core_of(label)].append(label)
            for name in statement.names if label == statement.label else ():
                self._by_name[name.text].append(label)
        self._spellings = Spellings(known)

    def of(self, label: str) -> tuple[str | None, list[str]]:
        """As for names."""
        alike = self._by_name.get(label) or self._by_core.get(_core_of(label), [])
        if len(alike) == 1:
            return alike[0], []
        return None, alike[:3] or self._spellings.near(label)
