"""What Lean has of each statement of a document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sidelemma.jobs.document.latex.document import Statement
from sidelemma.jobs.document.project import Declarations
from sidelemma_lean.backend.declarations import Vertex


@dataclass(frozen=True)
class Use:
    """Of a declaration that the document names."""

    used: Vertex
    through: Vertex | None
    """The declaration that cites it, if the document does not name that one."""


@dataclass(frozen=True)
class Facts:
    """A helper is a declaration beneath the statement's own that the document does not name."""

    declarations: Sequence[Vertex]
    statement_uses: Sequence[Use]
    proof_uses: Sequence[Use]
    sorries: Sequence[Vertex]
    """Its declarations, and the helpers of their proofs, that have one."""
    is_doubtful: bool
    """A helper is an axiom, or one of the statement has a sorry. The author judges that."""

    @property
    def is_stated(self) -> bool:
        return not any(one.has_sorry_in_statement for one in self.declarations)

    @property
    def gaps(self) -> list[Vertex]:
        return [*self.sorries, *(one for one in self.declarations if one.kind == "axiom")]

    @property
    def is_finished(self) -> bool:
        return not (self.gaps or self.is_doubtful)


@dataclass(frozen=True)
class _Beneath:
    """What some declarations lead to, as far as the nearest that the document names."""

    uses: Mapping[str, Use]
    flawed: Mapping[str, Vertex]
    """Helpers that have a sorry, or are axioms."""


class _Walk:
    """Each helper is looked through once, however many statements rest on it."""

    def __init__(self, declarations: Declarations, named: Iterable[str]) -> None:
        self._vertices, self._named = declarations.by_id, set(named)
        self._known: dict[str, _Beneath] = {}

    def _new_helpers(self, top: str) -> list[Vertex]:
        """Each after those that it uses, but for mutual ones. Chains can be thousands long."""
        found: list[Vertex] = []
        entered, stack = set[str](), [(top, False)]
        while stack:
            key, is_left = stack.pop()
            if is_left:
                found.append(self._vertices[key])
            elif not (key in entered or key in self._named or key in self._known):
                entered.add(key)
                stack += [(key, True), *((one, False) for one in self._vertices[key].uses)]
        return found

    def _renewed(self, helper: Vertex) -> bool:
        below = self._joined(helper.uses, helper)
        own = {helper.id: helper} if helper.has_sorry or helper.kind == "axiom" else {}
        old, new = self._known.get(helper.id), _Beneath(below.uses, {**own, **below.flawed})
        self._known[helper.id] = new
        return not old or len(old.uses) + len(old.flawed) < len(new.uses) + len(new.flawed)

    def _joined(self, ids: Sequence[str], user: Vertex | None) -> _Beneath:
        uses: dict[str, Use] = {}
        flawed: dict[str, Vertex] = {}
        for below in filter(None, map(self._known.get, ids)):
            uses |= below.uses
            flawed |= below.flawed
        uses |= {one: Use(self._vertices[one], user) for one in ids if one in self._named}
        return _Beneath(uses, flawed)

    def beneath(self, ids: Sequence[str]) -> _Beneath:
        for helpers in map(self._new_helpers, ids):
            while any([*map(self._renewed, helpers)]):
                pass  # Mutual helpers learn of each other in later rounds.
        return self._joined(ids, None)


def facts_of(
    meant: Mapping[Statement, Sequence[Vertex]], declarations: Declarations
) -> dict[Statement, Facts]:
    walk = _Walk(declarations, (vertex.id for own in meant.values() for vertex in own))
    found = {}
    for statement, own in meant.items():
        stated = walk.beneath([used for vertex in own for used in vertex.statement_uses])
        proved = walk.beneath([used for vertex in own for used in vertex.proof_uses])
        helpers = [one for one in proved.flawed.values() if one.id not in stated.flawed]
        ids = {vertex.id for vertex in own}
        found[statement] = Facts(
            own,
            [use for key, use in stated.uses.items() if key not in ids],
            [use for key, use in proved.uses.items() if key not in ids and key not in stated.uses],
            [one for one in (*own, *helpers) if one.has_sorry],
            is_doubtful=bool(stated.flawed) or any(one.kind == "axiom" for one in helpers),
        )
    return found


def namers(facts: Mapping[Statement, Facts]) -> dict[str, list[Statement]]:
    """The statements that name each declaration, by its id."""
    found = defaultdict(list)
    for statement, known in facts.items():
        for vertex in known.declarations:
            found[vertex.id].append(statement)
    return dict(found)
