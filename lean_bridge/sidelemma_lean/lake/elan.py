"""The toolchain that elan has for a folder, read from elan's own files.

Every command of elan that names the toolchain also downloads it if it is missing, without asking.
"""

import filecmp
import os
import re
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import real

_CHANNELS = {"stable": r"v[\d.]+", "beta": r"v[\d.]+-\w+", "nightly": r"nightly-[\d-]+"}


def home() -> Path:
    given = os.environ.get("ELAN_HOME") or os.path.expanduser("~/.elan")  # noqa: PTH111 (no home is no error)
    return Path(given).absolute()


def is_proxy(lean: str) -> bool:
    """A proxy is a link to elan, or a copy of it."""
    elan = shutil.which("elan", path=real(Path(lean)).parent)
    with suppress(OSError):
        return elan is not None and filecmp.cmp(lean, elan)
    return False


def _settings() -> dict[str, Any]:
    try:
        return tomllib.loads((home() / "settings.toml").read_text("utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SidelemmaError(
            f"cannot read elan's settings in {home()}: {error}. Mend or delete `settings.toml`."
        ) from error


def _pinned_in(file: Path) -> str:
    try:
        name = file.read_text("utf-8", "replace").partition("\n")[0].strip()
    except OSError as error:
        raise SidelemmaError(f"cannot read {file}: {error.strerror}. Make it readable.") from error
    if not name:
        raise SidelemmaError(f"{file} is empty. Put the name of a toolchain in its first line.")
    return name


def _wanted(folder: Path) -> tuple[str, Path]:
    """In elan's order. With the folder from which a toolchain that is a path is found."""
    if name := os.environ.get("ELAN_TOOLCHAIN"):
        return name, folder
    settings = _settings()
    for above in (real(folder), *real(folder).parents):
        if name := settings.get("overrides", {}).get(str(above)):
            return name, above
        if (file := above / "lean-toolchain").is_file():
            return _pinned_in(file), above
        if above.parent == real(home() / "toolchains"):
            return _name_of(above), above
    if name := settings.get("default_toolchain"):
        return name, folder
    raise SidelemmaError(
        f"elan has no toolchain for {folder}. "
        "Add a `lean-toolchain` file, or run `elan default stable`."
    )


def _name_of(folder: Path) -> str:
    return folder.name.replace("---", ":").replace("--", "/")


def _spellings(name: str) -> list[str]:
    """`4.33.0` is `leanprover/lean4:v4.33.0`, and `stable` is the latest release that is here."""
    origin, _, release = name.rpartition(":")
    origin = origin or "leanprover/lean4"
    if release.startswith("nightly"):
        origin = origin.removesuffix("-nightly") + "-nightly"
    if release[:1].isdigit():
        release = f"v{release}"
    if release not in _CHANNELS:
        return [name, f"{origin}:{release}"]
    installed = map(_name_of, (home() / "toolchains").glob("*"))
    fitting = (n for n in installed if re.fullmatch(f"{re.escape(origin)}:{_CHANNELS[release]}", n))
    latest = sorted(fitting, key=lambda n: [*map(int, re.findall(r"\d+", n))], reverse=True)
    return [name, f"{origin}:{release}", *latest]


def lean_for(folder: Path) -> tuple[str, dict[str, str]]:
    """The `lean` that the proxy would start, and the variables that it would set for it."""
    wanted, base = _wanted(folder)
    places = {str(base / wanted): base / wanted}
    for name in _spellings(wanted):
        places[name] = home() / "toolchains" / name.replace("/", "--").replace(":", "---")
    if Path(wanted).is_absolute():
        places = {wanted: Path(wanted)}
    for name, place in places.items():
        if lean := shutil.which("lean", path=place / "bin"):
            return lean, {"ELAN_HOME": str(home()), "ELAN_TOOLCHAIN": name}
    raise SidelemmaError(
        f"the toolchain of {folder} is {wanted}, which elan has not installed. "
        f"Run `elan toolchain install {wanted}`; sidelemma downloads no toolchain."
    )
