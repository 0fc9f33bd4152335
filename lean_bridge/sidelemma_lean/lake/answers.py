"""What Lake says of a project as a whole. It takes most of a second to say, so it is kept."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sidelemma_lean.cache import cache_folder, keep_newest
from sidelemma_lean.lake.dependencies import package_folders
from sidelemma_lean.lake.paths import CONFIGURATION_FILES
from sidelemma_lean.lake.toolchain import Toolchain

_KEPT = 100


def _file_for(question: str, home: Path, toolchain: Toolchain) -> Path:
    """Named after all that Lake reads: the lakefiles, the toolchain and its own variables."""
    inherited = {
        name: value
        for name, value in toolchain.environment().items()
        if name.startswith(("LAKE", "LEAN", "ELAN")) or name.endswith("PATH")
    }
    folders = [home, *package_folders(home)]
    named = [question, str(toolchain), [*map(str, folders)], inherited]
    digest = hashlib.sha256(json.dumps(named, sort_keys=True).encode())
    for file in (folder / name for folder in folders for name in CONFIGURATION_FILES):
        digest.update(b"\0" + (file.read_bytes() if file.is_file() else b""))
    return cache_folder() / "lake" / f"{digest.hexdigest()[:24]}.json"


def recall(question: str, home: Path, toolchain: Toolchain) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return dict(json.loads(_file_for(question, home, toolchain).read_bytes()))
    return None


def remember(question: str, home: Path, toolchain: Toolchain, answer: Mapping[str, Any]) -> None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        file = _file_for(question, home, toolchain)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(answer), "utf-8")
        keep_newest(file.parent, "*.json", _KEPT)
