"""A part counts only if it answers rightly on a small file, and a build only if its core does."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from sidelemma_lean import backend
from sidelemma_lean.backend import Evidence, Fill, Goal, Hole, Limits, Policy
from sidelemma_lean.backend.assistance import Original
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.project import PLAIN_SETUP, Project
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.source.text import Edit, Snapshot, Span
from sidelemma_lean.worker.driver import Worker
from sidelemma_lean.worker.surveyor import Surveyor

_SECONDS = 300
_TEXT = """theorem unknown : 1 = 2 := sorry
theorem follows : 2 = 1 := unknown.symm
example (n : Nat) : n = n ∧ 2 = 1 := ⟨sorry, sorry⟩
theorem broken : 1 = 1 := by exact nothing
set_option debug.skipKernelTC true in theorem unchecked : 2 = 3 := by decide +kernel
example : 2 = 3 := sorry
example (n : Nat) : (if n ∈ [1, 2] ∧ n ≠ 1 then n else 2) = 2 := sorry
"""


@dataclass(frozen=True)
class _Sample:
    program: Path
    worker: Worker
    snapshot: Snapshot
    holes: Sequence[Hole]

    @property
    def everything(self) -> Span:
        return Span(0, len(self.snapshot.text))

    def fill(self, number: int, text: str) -> Fill:
        return Fill(self.holes[number], Edit(self.holes[number].span, text))


async def _core(sample: _Sample) -> bool:
    seen = []
    for number, text in enumerate(["by rfl", "by rfl", "follows", "unchecked"]):
        found = await sample.worker.audit(sample.fill(number, text), Policy())
        seen.append(found.assumptions.sorries if isinstance(found, Evidence) else None)
    return seen == [None, set(), {"unknown"}, None]


async def _check(sample: _Sample) -> bool:
    surveyor = Surveyor(sample.program, sample.worker.project, _SECONDS)
    assert sample.worker.setup
    surveyor.adopt(sample.worker.setup)
    await surveyor.store(
        sample.snapshot, stored := sample.program.with_name("Sample.olean"), is_built=False
    )
    source = {"files": [str(stored)], "sees": "1", "supplements": None, "isReplayed": False}
    flaws = (await surveyor.survey([source], [0], ["Init"], PLAIN_SETUP))["flaws"]
    found = {(f["place"]["name"], f["hasSorry"], bool(f["rejection"])) for f in flaws}
    return found >= {
        ("unknown", True, False),
        ("follows", False, False),
        ("unchecked", False, True),
    }


async def _inspection(sample: _Sample) -> bool:
    follows = (await sample.worker.inspect(sample.snapshot, sample.everything))[1]
    return [support.name for support in follows.sorries] == ["unknown"]


async def _graph(sample: _Sample) -> bool:
    found = await sample.worker.dependencies(sample.snapshot, "follows", ())
    return [(one.name, one.has_sorry) for one in found] == [("follows", False), ("unknown", True)]


async def _explanation(sample: _Sample) -> bool:
    found = await sample.worker.faults(sample.snapshot, sample.everything, Policy())
    return [fault.declaration for fault in found] == ["broken"]


async def _decision(sample: _Sample) -> bool:
    found = await sample.worker.decide(Goal(sample.holes[1]), ["1 < 2", "2 < 1"], Policy())
    return [isinstance(one, backend.Evaluated) and one.holds for one in found] == [True, False]


async def _search(sample: _Sample) -> bool:
    exploration = backend.Exploration("", Policy(), (), 10, outright=True, reserved=())
    found = await sample.worker.explore(Goal(sample.holes[1]), exploration, _SECONDS, _SECONDS)
    return found.stop != "crashed"


async def _refutation(sample: _Sample) -> bool:
    found = await sample.worker.find_counterexample(Goal(sample.holes[0]), _SECONDS, 10)
    doubt = await sample.worker.find_counterexample(Goal(sample.holes[4]), _SECONDS, 50)
    return bool(found and found.script and not doubt)


async def _library(sample: _Sample) -> bool:
    return bool(await sample.worker.search_library(Goal(sample.holes[1]), Limits(_SECONDS)))


async def _lookup(sample: _Sample) -> bool:
    (shown,) = await sample.worker.show(Goal(sample.holes[1]), "follows")
    return "2 = 1" in shown


async def _drafts(sample: _Sample) -> bool:
    problems = await sample.worker.examine(sample.fill(0, "by omega"), Policy(), _SECONDS)
    return any(problem.mend for problem in problems)


async def _shortening(sample: _Sample) -> bool:
    start = sample.snapshot.text.index("theorem follows")
    theorem = Original(
        sample.snapshot, Span(start, start + 1), "follows", is_theorem=True, value=None, refused=0
    )
    found = await sample.worker.anatomy(theorem)
    return bool(found and found.assumptions.sorries == {"unknown"})


_PARTS = [_check, _inspection, _graph, _explanation, _decision]
_PARTS += [_search, _refutation, _library, _lookup, _drafts, _shortening]


async def _objection(test: Callable[[_Sample], Awaitable[bool]], sample: _Sample) -> str | None:
    try:
        return None if await test(sample) else "It gave a wrong answer."
    except (SidelemmaError, ValidationError, LookupError) as error:
        return str(error)


async def self_test(
    program: Path, toolchain: Toolchain, missing: Collection[str]
) -> dict[str, str]:
    """Gives the parts that fail, with the reasons. Raises if the core does."""
    project = Project(program.parent, toolchain, toolchain.environment(), is_lake=False)
    snapshot = Snapshot(program.parent / "SelfTest.lean", _TEXT)
    worker, failed = Worker(program, project, _SECONDS, missing), {}
    try:
        worker.adopt(await project.setup(snapshot.path, await worker.header(snapshot)))
        sample = _Sample(program, worker, snapshot, await worker.holes(snapshot))
        if why := await _objection(_core, sample):
            raise SidelemmaError(f"the worker fails its self-test with {toolchain.name}\n{why}")
        for test in _PARTS:
            part = test.__name__.removeprefix("_")
            if part not in missing and (why := await _objection(test, sample)):
                failed[part] = f"it fails its self-test with {toolchain.name}\n{why}"
    finally:
        await worker.stop()
    return failed
