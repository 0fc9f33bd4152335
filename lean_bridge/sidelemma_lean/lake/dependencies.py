"""Keeping Lake from downloading. Any of its commands brings `.lake/packages` up to date first."""

import json
import re
import tempfile
import tomllib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from sidelemma_lean.errors import SidelemmaError, StaleImports
from sidelemma_lean.lake.paths import configuration_stamp
from sidelemma_lean.lake.toolchain import Toolchain
from sidelemma_lean.running import process
from sidelemma_lean.source.lexer import code_of

NO_TRANSPORT = {"GIT_ALLOW_PROTOCOL": "none"}
"""With this, git clones and fetches nothing, even for a requirement that we did not recognise."""

_REQUIRE = re.compile(
    r'\brequire\s+(?:"[^"]*"\s*/\s*)?"?(?P<name>[^\s"]+)"?(?:\s+from\s+"(?P<path>[^"]*)")?'
)


_UNNEEDED: set[object] = set()
"""States of a project in which Lake has loaded it without some entries of its manifest."""


def _requirements(root: Path) -> list[dict[str, Any]]:
    """As the lakefile seems to state them. Only Lake can be sure."""
    try:
        if (script := root / "lakefile.lean").is_file():
            return [m.groupdict() for m in _REQUIRE.finditer(code_of(script.read_text("utf-8")))]
        return list(tomllib.loads((root / "lakefile.toml").read_text("utf-8")).get("require", []))
    except (OSError, ValueError, TypeError):
        return []


def _remote_requirements(root: Path) -> list[str]:
    """With those of the local packages that it requires."""
    roots, names = [root.resolve()], []
    for folder in roots:
        for entry in _requirements(folder):
            if not entry.get("path"):
                names.append(str(entry.get("name")))
            elif (local := (folder / entry["path"]).resolve()) not in roots:
                roots.append(local)
    return names


def _packages(root: Path) -> dict[Path, dict[str, Any]]:
    """The manifest's entries, by the folder of each."""
    manifest = json.loads((root / "lake-manifest.json").read_bytes())
    packages = {entry["name"]: entry for entry in manifest["packages"]}
    with suppress(FileNotFoundError):
        overrides = json.loads((root / ".lake" / "package-overrides.json").read_bytes())
        packages |= {entry["name"]: entry for entry in overrides["packages"]}
    folder = root / (manifest.get("packagesDir") or ".lake/packages")
    return {
        folder / name.strip("«»") if entry["type"] == "git" else root / entry["dir"]: entry
        for name, entry in packages.items()
    }


def package_folders(root: Path) -> list[Path]:
    """Where the lakefiles of the dependencies are."""
    return [folder / (entry.get("subDir") or "") for folder, entry in _packages(root).items()]


def package_folder(root: Path, name: str) -> Path:
    """Raises `KeyError` if the manifest has no such dependency."""
    return {entry["name"]: folder for folder, entry in _packages(root).items()}[name]


def _pinned(root: Path) -> dict[Path, str]:
    """The commit that the manifest wants in each checkout."""
    packages = _packages(root).items()
    return {folder: entry.get("rev", "") for folder, entry in packages if entry["type"] == "git"}


async def _is_at(checkout: Path, commit: str) -> bool:
    with suppress(OSError):  # Lake detaches HEAD, so this usually spares a process.
        if (checkout / ".git" / "HEAD").read_bytes().strip() == commit.encode():
            return True
    command = ["git", "rev-parse", "--verify", "HEAD"]
    head = await process.run(command, checkout, process.clean_environment())
    return head.stdout.strip() == commit


async def _needed(
    root: Path, toolchain: Toolchain, checkouts: Collection[Path], may_update: bool
) -> Path | None:
    """One of these that Lake needs. A manifest also lists what only some configurations require.

    Lake is told that each is in a folder that does not exist, so it leaves the checkouts alone.
    """
    packages = _packages(root)
    state = (root, *checkouts, *map(configuration_stamp, [root, *package_folders(root)]))
    if not checkouts or state in _UNNEEDED:
        return None
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        marks = {checkout: f"absent-{number}-package" for number, checkout in enumerate(checkouts)}
        entries = [
            packages[checkout] | {"type": "path", "dir": str(Path(folder, mark))}
            for checkout, mark in marks.items()
        ]
        overrides = Path(folder, "overrides.json")
        overrides.write_text(json.dumps({"version": "1.1.0", "packages": entries}), "utf-8")
        command = [str(toolchain.program("lake")), f"--packages={overrides}", "env"]
        environment = toolchain.environment() | ({} if may_update else NO_TRANSPORT)
        done = await process.run(command, root, environment)
    if not done.code:
        _UNNEEDED.add(state)
        return None
    if needed := next((checkout for checkout, mark in marks.items() if mark in done.stderr), None):
        return needed
    names = ", ".join(checkout.name for checkout in checkouts if not checkout.is_dir())
    note = f" Some entries of its manifest are not downloaded ({names})." if names else ""
    raise SidelemmaError(f"{unloadable(root, done)}{note}")


def unloadable(root: Path, done: process.Finished) -> SidelemmaError:
    return SidelemmaError(
        f"Lake cannot load the project in {root}:\n{done.last_words}\n"
        "Fix that, so that `lake build` runs there."
    )


def _not_downloaded(root: Path, names: Collection[str]) -> SidelemmaError:
    return SidelemmaError(
        f"the project's dependencies are not downloaded ({', '.join(names)}). "
        f"Run `lake build` in {root} first."
    )


async def require_dependencies(root: Path, toolchain: Toolchain, may_update: bool = False) -> None:
    """Raises unless Lake has nothing to fetch. With `may_update`, a checkout may be behind."""
    try:
        pinned = _pinned(root)
    except FileNotFoundError:
        if names := _remote_requirements(root):
            raise _not_downloaded(root, names) from None
        return
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return  # Lake has the better message for a manifest that it cannot read.
    missing = [checkout for checkout in pinned if not checkout.is_dir()]
    present = [] if may_update else [checkout for checkout in pinned if checkout not in missing]
    moved = [checkout for checkout in present if not await _is_at(checkout, pinned[checkout])]
    needed = await _needed(root, toolchain, [*missing, *moved], may_update)
    if needed and needed in missing:
        raise _not_downloaded(root, [needed.name])
    if needed:
        raise StaleImports(
            f"the project's dependencies are not at the commits in its manifest "
            f"({needed.name}). Run `lake build` in {root}, or pass --build."
        )
