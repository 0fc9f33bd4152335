"""The entry point: run one command, and turn whatever stops it into a message and an exit code."""

import gc
import importlib
import io
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from types import ModuleType

from sidelemma.cli.arguments import parser

_SERVERS = ("lsp", "mcp")
_LIMITED = ("prove", "verify", "explain", "blueprint", "repair", "shorten", "eval", "doctor", "mcp")
"""By `max_file_size`. The gate has to look at everything, and an editor sends its own text."""


def _interrupt(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finalizer, and a signal may arrive while one runs."""
    if isinstance(lost.exc_value, KeyboardInterrupt) and lost.exc_value.args:
        threading.Timer(0.01, os.kill, (os.getpid(), *lost.exc_value.args)).start()
    else:
        sys.__unraisablehook__(lost)


def unwind_at_signals() -> None:
    """As at Ctrl-C, so that temporary files go and half-tried writes are taken back."""
    sys.unraisablehook = _interrupt_again
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _restart_in_utf8() -> None:
    """Lean and Lake take paths as UTF-8 in any locale. Python can do so only from its start."""
    if sys.getfilesystemencoding() != "utf-8":
        python = [sys.executable, "-X", "utf8", "-P"]
        os.execv(sys.executable, [*python, "-m", "sidelemma", *sys.argv[1:]])


def _command(name: str) -> ModuleType:
    """What importing makes lives as long as the process, so the collector need never look at it."""
    gc.disable()
    try:
        return importlib.import_module(f"sidelemma.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _run(options: Namespace) -> int:
    command = _command(options.command)
    from sidelemma.api import SidelemmaError  # Not at the top, so that `--help` stays quick.

    try:
        if options.command in _LIMITED:
            from sidelemma.cli.oversize import run_within_limit

            return run_within_limit(command.run, options)
        return int(command.run(options))
    except SidelemmaError as error:
        print(f"sidelemma: {error}", file=sys.stderr)
        return 2


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        _restart_in_utf8()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    options = parser().parse_args(arguments)
    if arguments is None and options.command not in _SERVERS:
        unwind_at_signals()
    try:
        return _run(options)
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # The reader has gone; keep the exit from flushing again.
    except OSError as error:  # Such as a full disk under standard output or a temporary file.
        where = f" ({error.filename})" if error.filename else ""
        remedy = "Check the free space and the permissions."
        print(f"sidelemma: {error.strerror or error}{where}. {remedy}", file=sys.stderr)
    except KeyboardInterrupt as interrupt:
        print("sidelemma: interrupted", file=sys.stderr)
        return 128 + int(next(iter(interrupt.args), signal.SIGINT))
    return 2
