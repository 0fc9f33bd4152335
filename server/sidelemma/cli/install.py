"""`sidelemma install`."""

import shutil
import sys
from argparse import Namespace

from sidelemma.api import SidelemmaError, Snapshot
from sidelemma.cli.terminal import write
from sidelemma.mcp.installing import NAME, assistants_of, changes
from sidelemma.output.replacing import write_whole
from sidelemma.output.report import diff_lines
from sidelemma_lean.words import counted


def _store(old: Snapshot, new: Snapshot) -> None:
    old.path.parent.mkdir(parents=True, exist_ok=True)
    expected = old.text.encode() if old.path.exists() else None
    if not write_whole(old.path, new.text.encode(), expected):
        raise SidelemmaError(f"{old.path} changed meanwhile, and was left alone. Run this again.")
    write(f"Wrote {old.path}")


def run(options: Namespace) -> int:
    if not options.path.is_dir():
        raise SidelemmaError(f"{options.path} is not a folder. Give the folder of a Lean project.")
    names = options.assistant or assistants_of(options.path)
    found, failures = changes(options.path, names)
    for old, new in found:
        if options.write:
            _store(old, new)
        else:
            for line, style in diff_lines(old, new):
                write(line, style)
            write("")
    for failure in failures:
        write(f"sidelemma: {failure}", "red", sys.stderr)
    whom = " and ".join(dict.fromkeys(names))
    if found:
        ending = "written" if options.write else "--write writes them"
        write(f"{counted(len(found), 'file')} for {whom}; {ending}", "bold")
    elif not failures:
        write(f"The skill and the server are in place for {whom}.", "bold")
    if not shutil.which(NAME):
        write(f"`{NAME}` is not on PATH, where an assistant looks for it.", "yellow", sys.stderr)
    return 2 if failures else 0
