"""What is stored about a hole. It is worth nothing until it is certified again."""

from dataclasses import astuple, dataclass
from typing import Any

from sidelemma.core.graph import ProofText
from sidelemma.jobs.common import store
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.results import Open, Outcome, Proved, Refuted
from sidelemma_lean.backend import Counterexample, Hole, Partial
from sidelemma_lean.fills.draft import Draft
from sidelemma_lean.pool.lease import Lease


@dataclass(frozen=True)
class NothingFound:
    outcome: Open
    warnings: tuple[str, ...]


Uncertified = ProofText | Counterexample | NothingFound
"""What a search found, as plain data: at another time, on other text or on another machine."""


def uncertified(outcome: Outcome, warnings: tuple[str, ...] = ()) -> Uncertified | None:
    match outcome:
        case Proved():
            return outcome.solution
        case Refuted():
            return outcome.found
        case Open():
            return NothingFound(outcome, warnings)
    return None


class Memory:
    def __init__(self, lease: Lease, hole: Hole, settings: Settings) -> None:
        self._hole, self._settings = hole, settings
        text, command = hole.snapshot.text, hole.command
        # A proof is checked again, so it may be tried wherever the declaration begins alike.
        opening = text[command.start : hole.span.start]
        self._near = store.key_of(hole.declaration, opening, settings.policy, settings.tactics)
        # That nothing was found holds only for the very same search.
        search = (lease.version, lease.setup.key, lease.setup.lake["options"])
        self._exact = store.key_of(self._near, text[: command.stop], *search)

    def proof(self) -> ProofText | None:
        if (stored := self._recall(self._near)) is None or "script" not in stored:
            return None
        is_blueprint = stored.get("blueprint", False)
        return ProofText(stored["script"], tuple(stored["lemmas"]), is_blueprint=is_blueprint)

    @property
    def was_searched(self) -> bool:
        """With as much time, so that a conditional proof is the best that there is."""
        return bool((self._recall(self._exact) or {}).get("searched", 0) >= self._settings.time)

    def counterexample(self) -> Counterexample | None:
        if (stored := self._recall(self._exact)) is None or "counterexample" not in stored:
            return None
        scope, values, script, *_ = stored["counterexample"]
        return Counterexample(scope, tuple(map(tuple, values)), script)

    def failure(self) -> NothingFound | None:
        """Of an earlier search with as much time or more."""
        stored = self._recall(self._exact)
        if stored is None or stored.get("time", 0) < self._settings.time:
            return None
        partial = stored["partial"] and Partial(
            stored["partial"][0], *map(tuple, stored["partial"][1:])
        )
        reason = f"{stored['reason']}; this is a stored result, and --no-cache searches again"
        warnings = ("likely_false",) if stored["likely_false"] else ()
        return NothingFound(Open(reason, partial), warnings)

    def sketch(self, is_public: bool) -> Draft | None:
        """How far an earlier search with a model got."""
        stored = self._recall(store.key_of(self._near, is_public))
        return Draft.of(self._hole, stored["script"], stored["lemmas"]) if stored else None

    def keep_sketch(self, solution: ProofText, is_public: bool) -> None:
        facts = {"script": solution.script, "lemmas": solution.lemmas}
        store.remember(store.key_of(self._near, is_public), facts)

    def keep(self, outcome: Outcome, warnings: tuple[str, ...]) -> None:
        facts: dict[str, object]
        match outcome:
            case Proved(certificate, script, lemmas):
                facts = {"script": script, "lemmas": lemmas, "blueprint": certificate.is_blueprint}
                store.remember(self._near, facts)
                if certificate.depends_on:
                    store.remember(self._exact, {"searched": self._settings.time})
            case Refuted(found=Counterexample() as found):
                store.remember(self._exact, {"counterexample": astuple(found)})
            case Open(reason, partial):
                facts = {"reason": reason, "partial": partial and astuple(partial)}
                facts |= {"time": self._settings.time, "likely_false": bool(warnings)}
                store.remember(self._exact, facts)

    def _recall(self, key: str) -> Any:
        return store.recall(key) if self._settings.cache and not self._settings.trace else None
