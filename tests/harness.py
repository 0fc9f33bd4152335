"""Running the product, and plain Lean, the way that a user does."""

import json
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SIDELEMMA = [sys.executable, "-m", "sidelemma"]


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


def sidelemma(*arguments, cwd, env=None):
    done = subprocess.run([*SIDELEMMA, *map(str, arguments)], cwd=cwd, env=env, capture_output=True)
    run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in run.stderr, run.stderr
    return run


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
