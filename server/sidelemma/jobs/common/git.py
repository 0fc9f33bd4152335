"""What git knows: which files differ from a revision, and what they held there."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import real
from sidelemma_lean.running.process import clean_environment
from sidelemma_lean.source.text import Snapshot


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=clean_environment(), capture_output=True
        )
    except OSError as error:
        raise SidelemmaError(f"cannot run git: {error.strerror}. Put it on PATH.") from error


def _output(folder: Path, *arguments: str) -> bytes:
    if (done := _git(folder, *arguments)).returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise SidelemmaError(f"git cannot read a repository in {folder}: {said}")
    return done.stdout


@dataclass(frozen=True)
class Commit:
    root: Path
    commit: str

    @classmethod
    def named(cls, name: str, near: Path) -> Self:
        """In the repository that holds the file or folder `near`."""
        folder = next(f for f in [real(near), *real(near).parents] if f.is_dir())
        root = Path(os.fsdecode(_output(folder, "rev-parse", "--show-toplevel").rstrip(b"\r\n")))
        done = _git(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if done.returncode:
            raise SidelemmaError(
                f"git knows no revision `{name}` in {root}. "
                "Check the name; in CI, fetch it first (`fetch-depth: 0`)."
            )
        return cls(root, done.stdout.decode().strip())

    def fork(self) -> "Commit":
        """Where HEAD branched off. With no shared history, as in a shallow clone, itself."""
        shared = _git(self.root, "merge-base", self.commit, "HEAD").stdout.decode().strip()
        return Commit(self.root, shared or self.commit)

    def before_last_change_of(self, text: str) -> "Commit | None":
        """The parent of the latest commit after which Lean files had `text` more or less often."""
        search = ("log", "-1", "--format=%P", f"-S{text}", self.commit)
        parents = _git(self.root, *search, "--", "*.lean").stdout.decode().split()
        return Commit(self.root, parents[0]) if parents else None

    def changed(self) -> set[Path]:
        """In the working tree, with the files that are new, deleted or not yet tracked."""
        names = _output(self.root, "diff", "--name-only", "--no-renames", "-z", self.commit, "--")
        names += _output(self.root, "ls-files", "--others", "--exclude-standard", "-z")
        return {self.root / os.fsdecode(name) for name in names.split(b"\0") if name}

    def snapshot(self, path: Path) -> Snapshot | None:
        """None if the file was not there."""
        name = Path(os.path.relpath(real(path), self.root)).as_posix()
        done = _git(self.root, "cat-file", "blob", f"{self.commit}:{name}")
        return None if done.returncode else Snapshot.decode(path, done.stdout)

    def lines_with(self, text: str, is_now: bool = False) -> list[tuple[Path, str]]:
        """In the Lean files of this commit, or in those of the working tree."""
        where = ["--untracked"] if is_now else [self.commit]
        done = _git(self.root, "grep", "-z", "-F", "-e", text, *where, "--", "*.lean")
        found = (line.partition(b"\0") for line in done.stdout.split(b"\n") if line)
        return [
            (
                self.root / os.fsdecode(name).removeprefix(f"{self.commit}:"),
                line.decode(errors="replace"),
            )
            for name, _, line in found
        ]
