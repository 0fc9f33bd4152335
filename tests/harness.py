"""Running the product, and plain Lean, the way that a user does."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SIDELEMMA = [sys.executable, "-m", "sidelemma"]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [f"sidelemma.cli.{name}" for name in ("main", "prove", "check", "verify", "steps", "solve")]
    + ["anthropic", "openai", "psutil"]
)


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def results(self):
        return self.json["results"]

    @property
    def statuses(self):
        return [result["status"] for result in self.results]


def _run_main(arguments, cwd, env, outputs):
    from sidelemma.cli.main import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["sidelemma", *arguments]
    sys.exit(main())


def _forked(arguments, cwd):
    """In a process of its own, which begins with the imports done. They are most of a short run."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        given = (arguments, Path(cwd).absolute(), dict(os.environ), outputs)
        process = _FORKS.Process(target=_run_main, args=given)
        process.start()
        process.join()
        return Run(process.exitcode, *(path.read_bytes().decode() for path in outputs))


def sidelemma(*arguments, cwd, env=None):
    """With `env`, Python starts afresh, since some variables count only then."""
    words = [*map(str, arguments)]
    if env is None:
        run = _forked(words, cwd)
    else:
        done = subprocess.run([*SIDELEMMA, *words], cwd=cwd, env=env, capture_output=True)
        run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in run.stderr, run.stderr
    return run


def provided(tool):
    """The folder of a tool that is installed when a test first needs it."""
    command = [sys.executable, ROOT / "scripts" / "provide_tool.py", tool]
    return Path(subprocess.check_output(command, encoding="utf-8").strip())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
    return path


def prove(folder, text, *flags):
    """Fill the holes of `text`; gives the run, and the text afterwards."""
    file = write(folder / "A.lean", text)
    run = sidelemma(
        "prove", file.name, "--write", "--no-cache", "--format=json", *flags, cwd=folder
    )
    return run, file.read_bytes().decode()


def lean_messages(file):
    done = subprocess.run(["lean", "--json", file.name], cwd=file.parent, capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def lake(project, *arguments):
    done = subprocess.run(["lake", *arguments], cwd=project, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def lake_project(folder, files, options=""):
    """A project whose library `Demo` holds these modules."""
    library = '[[lean_lib]]\nname = "Demo"\nglobs = ["Demo.+"]\n'
    write(
        folder / "lakefile.toml", f'name = "demo"\ndefaultTargets = ["Demo"]\n{options}\n{library}'
    )
    for name, text in files.items():
        write(folder / "Demo" / f"{name}.lean", text)
    return folder


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
