"""A build counts only if it finds a hole, accepts a right proof and rejects a wrong one."""

from pathlib import Path

from sidelemma_lean.backend import Evidence, Fill, Policy
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.project import Project
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.source.text import Edit, Snapshot
from sidelemma_lean.worker.driver import Worker

_TEXT = """theorem unknown : 1 = 2 := sorry
theorem follows : 2 = 1 := unknown.symm
example (n : Nat) : n = n ∧ 2 = 1 := ⟨sorry, sorry⟩
"""


async def self_test(program: Path, toolchain: Toolchain) -> None:
    project = Project(program.parent, False, toolchain, toolchain.environment())
    snapshot = Snapshot(program.parent / "SelfTest.lean", _TEXT)
    worker = Worker(program, project, load_seconds=300)
    try:
        header = await worker.header(snapshot)
        worker.adopt(await project.setup(snapshot.path, header, False, lambda _: None))
        seen = []
        for hole, text in zip(
            await worker.holes(snapshot), ["by rfl", "by rfl", "follows"], strict=False
        ):
            found = await worker.audit(Fill(hole, Edit(hole.span, text)), Policy())
            seen.append(found.footing.sorries if isinstance(found, Evidence) else None)
    finally:
        await worker.stop()
    if seen != [None, set(), {"unknown"}]:
        raise SidelemmaError(
            f"the worker fails its self-test with {toolchain.version}\n"
            "sidelemma is tested with Lean 4.33.0; use that toolchain, or report this."
        )
