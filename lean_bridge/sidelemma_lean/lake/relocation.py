"""Where the contents of a module that is gone may stand now, going by the files that there are."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import module_path
from sidelemma_lean.lake.project import Project
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.text import Snapshot

_COMMON_NAMES = ("Basic", "Defs", "Lemmas")


def _as_written(path: Path) -> str:
    return ".".join(part if part.isidentifier() else f"«{part}»" for part in path.parts)


def _declares(file: Path, names: Collection[str]) -> bool:
    with suppress(SidelemmaError):
        text = Snapshot.read(file).text
        heads = (c.heads for c in commands(text)) if any(name in text for name in names) else ()
        return any(name.text.rpartition(".")[2] in names for own in heads for _, name in own)
    return False


@dataclass(frozen=True)
class GoneModule:
    name: str
    library: Path
    """The folder that is named as the first part of its name."""

    @classmethod
    def named(cls, project: Project, name: str) -> "GoneModule | None":
        """None if it is there, or if its whole library is not, since that may yet be fetched."""
        root, _, rest = module_path(name).partition("/")
        if not rest or project.source_of(module_path(name)):
            return None
        folders = (folder / root for folder in project.source_folders)
        return next((cls(name, folder) for folder in folders if folder.is_dir()), None)

    @cached_property
    def _files(self) -> dict[str, Path]:
        """Of its library, by their module's name."""
        files = sorted(self.library.rglob("*.lean"))
        paths = (file.relative_to(self.library.parent).with_suffix("") for file in files)
        return {_as_written(path): f for path, f in zip(paths, files, strict=True)}

    @property
    def pieces(self) -> list[str]:
        """Those in the folder that has its name."""
        return [name for name in self._files if name.rpartition(".")[0] == self.name]

    @property
    def namesakes(self) -> list[str]:
        """Those in other folders whose name ends as its own does."""
        parts = self.name.split(".")
        ending = ".".join(parts[-2:] if parts[-1] in _COMMON_NAMES else parts[-1:])
        return [name for name in self._files if name.endswith(f".{ending}")]

    def declaring(self, names: Collection[str]) -> list[str]:
        """The modules that seem to declare one of these, in whatever namespace."""
        last_parts = {name.rpartition(".")[2] for name in names}
        return [name for name, file in self._files.items() if _declares(file, last_parts)]
