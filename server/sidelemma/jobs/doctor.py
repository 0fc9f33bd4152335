"""Each thing that proving needs, in the order that it is needed."""

from collections.abc import AsyncIterator, Callable, Iterable
from pathlib import Path

from sidelemma.jobs.common.limits import size_refusal
from sidelemma.jobs.common.models import CHOOSING_FLAGS, routes_of
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.prove.job import prove
from sidelemma.models.prices import price_of
from sidelemma_lean.cache import cache_folder
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import home_of
from sidelemma_lean.lake.project import Project
from sidelemma_lean.lake.soundness import known_faults
from sidelemma_lean.lake.toolchain import Toolchain, toolchain_for
from sidelemma_lean.pool.choice import Choice, choose
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Snapshot

STEPS = ("settings", "Lean", "kernel", "project", "worker", "imports", "proving", "model")
_SAMPLE = "example (a b : Nat) : a + b = b + a := sorry\n"


def _pin_note(project: Project) -> str:
    pin = project.home / "lean-toolchain"
    wanted = pin.read_text("utf-8", "replace").strip() if pin.is_file() else ""
    if wanted.rpartition(":")[2].removeprefix("v") in project.toolchain.version:
        return ""
    return f"; lean-toolchain asks for {wanted}, which elan would select"


def _kernel_note(toolchain: Toolchain) -> str:
    if not (faults := known_faults(toolchain)):
        return "no soundness fault of this release is known to sidelemma"
    return (
        f"{toolchain.name} has known soundness faults ({', '.join(faults)}). They take a proof "
        "that is crafted to use them, so they matter if you check the proofs of strangers"
    )


def _worker_note(choice: Choice) -> str:
    if not choice.worker:
        return f"`lean --server` stands in for it, and proves less: {choice.why_not}"
    missing, lines = choice.worker.missing, [f"built and self-tested, in {cache_folder()}"]
    for part in choice.left_out:
        cause = missing[part.name].partition("\n")[0]
        lines.append(f"without the part `{part.name}`, {part.without}: {cause}")
    lines += (why.partition("\n")[2] for why in dict.fromkeys(missing.values()))
    return "\n".join(lines)


def _model_note(settings: Settings) -> str:
    """No call is made, so this does not show that a key is valid."""
    route = routes_of(settings)["prover"]
    if settings.no_model:
        return "switched off"
    if route.is_editors:
        return f"none here; {route.model} is the editor's, so it works only in VS Code"
    lacking = [] if route.is_open else [route.key_variable]
    if not settings.use_model:
        lacking.append(f"either {CHOOSING_FLAGS}")
    if lacking:
        return f"none; with {' and '.join(lacking)} set, {route.model} would go on after search"
    route.check_environment()
    price = price_of(route, settings.prices)
    cap = f"for up to ${settings.max_cost:g} a job" if price.output else "at no cost"
    return f"{route.model} through the {route.api} API, {cap} (not called now)"


async def findings(
    pool: Pool,
    probe: Path,
    sources: Iterable[Path],
    settings: Settings,
    notify: Callable[[str], None],
) -> AsyncIterator[str]:
    """One line for each of `STEPS`; raises at the first that fails."""
    if probe.is_file() and (refusal := size_refusal(probe, settings)):
        raise refusal
    yield f"{settings.time:g} s a hole"
    toolchain = await toolchain_for(home_of(probe))
    yield f"{toolchain.version} in {toolchain.prefix}"
    yield _kernel_note(toolchain)
    project = await Project.load(home_of(probe), settings.build)
    yield f"{project.home}{_pin_note(project)}" if project.is_lake else "not in a Lake project"
    yield _worker_note(await choose(project, notify, retry=True))
    paths = sources if project.is_lake or probe.is_file() else ()
    snapshots = (Snapshot.read(path) for path in paths if not size_refusal(path, settings))
    unfinished = [snapshot for snapshot in snapshots if snapshot.possible_holes]
    for snapshot in unfinished:
        await pool.setup(snapshot, settings.build)
    yield f"up to date for the files that have a sorry ({len(unfinished)})"
    if [r.status async for r in prove(pool, Snapshot(probe, _SAMPLE), settings)] != ["proved"]:
        raise SidelemmaError("a sample goal was not proved. Check `time` and `avoid_tactics`.")
    yield "a sample goal was proved and certified"
    yield _model_note(settings)
