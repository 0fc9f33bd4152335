"""Is one file an honest completion of another?"""

import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from sidelemma_lean.backend import Comparison, Judgement, Message, Policy, Rejection
from sidelemma_lean.certify import axioms
from sidelemma_lean.errors import LeanStopped, SidelemmaError
from sidelemma_lean.lake.paths import project_root
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.words import quoted


@dataclass(frozen=True)
class Verdict:
    """On one declaration, or with no name on the whole file."""

    declaration: str | None
    line: int | None = None
    reason: str | None = None
    axioms: tuple[str, ...] = ()
    is_left_open: bool = False
    """It still has its sorry, and nothing else is wrong."""
    is_replayed: bool = True

    @property
    def accepted(self) -> bool:
        return self.reason is None


async def verify_completion(
    pool: Pool,
    before: Snapshot,
    after: Snapshot,
    declaration: str | None,
    policy: Policy,
    may_build: bool = False,
    needs_target: bool = True,
) -> list[Verdict]:
    """One verdict for each target. A fault in the file as a whole rejects them all.

    Unless it `needs_target`, a file with no sorry gets one verdict: on whether it says the same.
    """
    # Both are compiled as the same module, so that private names and options agree.
    if project_root(before.path) is None and project_root(after.path):
        before = replace(before, path=after.path)
    after = replace(after, path=before.path)

    def rejected(reason: str) -> list[Verdict]:
        return [Verdict(declaration, reason=reason)]

    await pool.setup(before, may_build)
    original_header = await pool.header(before)
    try:
        if await pool.header(after) != original_header:
            return rejected("the imports differ from the original's")
    except SidelemmaError:
        return rejected("Lean cannot read the file's imports")
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        constants = Path(folder, "candidate.olean")
        async with pool.lease(after, disposable=True) as lease:
            try:
                errors = await lease.backend.elaborate(after, constants)
            except LeanStopped as error:
                return rejected(str(error))
        async with pool.lease(before, disposable=True) as lease:
            known_errors = await lease.backend.elaborate(before)
            judgement = await lease.backend.judge(before, constants)
    if isinstance(judgement, Rejection):
        return rejected(f"the kernel rejects the file: {judgement.reason}")
    fault = _new_error(known_errors, errors) or _change(judgement)
    regression = _regression(judgement, policy)
    try:
        targets = _targets(judgement, declaration, before.path)
    except SidelemmaError:
        if needs_target:
            raise
        return [Verdict(None, reason=fault or regression, is_replayed=judgement.is_replayed)]
    return [
        Verdict(
            target.name,
            target.line,
            fault or _unfinished(target, judgement, policy) or regression,
            tuple(sorted(target.after.axioms | target.after.native)),
            is_left_open=target.was_open
            and target.name in target.after.sorries
            and not (fault or regression),
            is_replayed=judgement.is_replayed,
        )
        for target in targets
    ]


def _targets(judgement: Judgement, name: str | None, original: Path) -> list[Comparison]:
    written = sorted((d for d in judgement.declarations if d.line is not None), key=_line)
    if name is None:
        if targets := [d for d in written if d.was_open]:
            return targets
        raise SidelemmaError(
            f"{original} has no sorried declaration, so there is nothing to verify. "
            "Check that --against names the original, or choose a declaration with --decl."
        )
    if targets := [d for d in written if d.name == name.removeprefix("_root_.")]:
        return targets
    near = [d.name for d in written if d.name.endswith(f".{name}")]
    hint = f"Did you mean {quoted(near)}?" if near else "Give its full name."
    raise SidelemmaError(f"{original} declares no `{name}`. {hint}")


def _line(declaration: Comparison) -> int:
    return declaration.line or 0


def _new_error(known: list[Message], errors: list[Message]) -> str | None:
    excused = Counter(message.headline for message in known)
    for error in errors:
        if excused[error.headline] == 0:
            return f"Lean reports an error at line {error.position.line}: {error.headline}"
        excused[error.headline] -= 1
    return None


def _change(judgement: Judgement) -> str | None:
    for declaration in sorted(judgement.declarations, key=_line):
        if declaration.change:
            return f"`{declaration.name}` {declaration.change}"
    return None


def _unfinished(target: Comparison, judgement: Judgement, policy: Policy) -> str | None:
    if target.is_unsafe:
        return "it is unsafe, and the kernel does not check unsafe declarations"
    if target.name in target.after.sorries:
        return "it still has a sorry"
    if target.after.sorries:
        return f"it rests on the sorry in {quoted(target.after.sorries)}"
    reason = axioms.objection(target.after, judgement.new_axioms, policy)
    return f"it {reason}" if reason else None


def _regression(judgement: Judgement, policy: Policy) -> str | None:
    """No declaration, old or new, may come to rest on more than the original did."""
    still_open = frozenset(d.name for d in judgement.declarations if d.was_open)
    imported_or_open = still_open.union(*(d.before.sorries for d in judgement.declarations))
    for d in judgement.declarations:
        is_excused = d.line is None or d.before.sorries
        if gained := d.after.sorries - (imported_or_open if is_excused else set()):
            if d.name in gained:
                return f"`{d.name}` has a new sorry"
            return f"`{d.name}` now rests on the sorry in {quoted(gained)}"
        lenient = replace(policy, allow_native=policy.allow_native or bool(d.before.native))
        if d.line is None and any(o.before.native for o in judgement.declarations):
            lenient = replace(policy, allow_native=True)
        if reason := axioms.objection(d.after, judgement.new_axioms, lenient):
            return f"`{d.name}` {reason}"
    return None
