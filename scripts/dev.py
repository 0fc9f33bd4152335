"""Set up whatever is missing, then run one job. Needs Python 3.11 or later.

demo   prove the sorries in a copy of examples/, show the diff and build the result
test   lint, type-check and run the tests; further arguments go to pytest
vsix   build the VS Code extension into dist/ (this, `test` and `slow` also need Node 20 or later)
slow   the soaks, kills, walks through VS Code and whole benchmark suites
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLIENT = ROOT / "vscode-client"
CONSTRAINTS = ROOT / "scripts" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
INSTALLS = {"demo": ".", "vsix": ".", "test": ".[dev]", "slow": ".[dev,lstm]"}


def run(*command: str | Path, cwd: Path = ROOT, captures: bool = False) -> str:
    """Gives the standard output if it `captures` that. A failure ends the script."""
    shown = " ".join(map(str, command))
    print("$", shown, flush=True)
    if not (program := shutil.which(command[0])):
        sys.exit(f"This step cannot start, since `{command[0]}` is not on PATH: {shown}")
    stdout = subprocess.PIPE if captures else None
    done = subprocess.run([program, *command[1:]], cwd=cwd, stdout=stdout, encoding="utf-8")
    if done.returncode < 0:
        sys.exit(f"This step was ended by a signal ({signal.strsignal(-done.returncode)}): {shown}")
    if done.returncode:
        sys.exit(f"This step failed with exit code {done.returncode}: {shown}")
    return done.stdout or ""


def add_to_path(folder: Path) -> None:
    os.environ["PATH"] = os.pathsep.join([str(folder), *os.get_exec_path()])


def install_package(target: str) -> None:
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")
    add_to_path(PROGRAMS)
    wanted = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + target.encode()
    digest = hashlib.sha256(wanted)
    stamp = ENVIRONMENT / f"installed-{digest.hexdigest()[:16]}"
    if not stamp.exists():
        run("python", "-m", "pip", "install", "--quiet", "-c", CONSTRAINTS, "--editable", target)
        stamp.touch()
    # pip compiles no editable install. Where PYTHONDONTWRITEBYTECODE is set, as in many containers,
    # each of the tests' processes would compile the package again.
    run("python", "-m", "compileall", "-q", "server", "lean_bridge", "prompts")


def provide_lean() -> None:
    add_to_path(Path(run("python", "scripts/provide_lean.py", captures=True).strip()))
    add_to_path(PROGRAMS)


def demo() -> None:
    with tempfile.TemporaryDirectory(prefix="sidelemma-demo-") as folder:
        copy = Path(folder, "examples")
        shutil.copytree(ROOT / "examples", copy, ignore=shutil.ignore_patterns(".lake"))
        run("sidelemma", "prove", ".", "--write", "--build", "--diff", cwd=copy)
        run("lake", "build", "--wfail", cwd=copy)
    print("Every sorry is filled, and the project builds with no warning.")


def install_client() -> None:
    if not shutil.which("npm"):
        sys.exit("This needs Node 20 or later, with npm: https://nodejs.org")
    digest = hashlib.sha256((CLIENT / "package-lock.json").read_bytes())
    stamp = CLIENT / "node_modules" / f"installed-{digest.hexdigest()[:16]}"
    if not stamp.exists():
        run("npm", "ci", "--no-audit", "--no-fund", "--loglevel=error", cwd=CLIENT)
        stamp.touch()


def vsix() -> None:
    install_client()
    bundle = CLIENT / "dist"
    shutil.rmtree(bundle, ignore_errors=True)
    run("python", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", bundle, ".")
    shutil.copy(ROOT / "LICENSE", bundle / "LICENSE.txt")
    run("npm", "run", "--silent", "bundle", cwd=CLIENT)
    (ROOT / "dist").mkdir(exist_ok=True)
    target = ROOT / "dist" / "sidelemma.vsix"
    run("npm", "run", "--silent", "package", "--", "--out", target, cwd=CLIENT)


def test(arguments: list[str]) -> None:
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    with ThreadPoolExecutor() as background:
        # This builds the worker for the tests, while the other steps mostly wait for downloads.
        worker = background.submit(run, "sidelemma", "doctor", "tests/cases")
        install_client()
        run("npm", "run", "--silent", "check", cwd=CLIENT)
        run("mypy")
        run("lint-imports")
        worker.result()
    # One more than the cores of a small machine, since many tests wait for a time limit.
    run("pytest", "--numprocesses", "3", "--dist", "worksteal", *arguments)


def main() -> None:
    job, *arguments = sys.argv[1:] or [""]
    if job not in INSTALLS or sys.version_info[:2] < (3, 11):
        sys.exit(__doc__)
    install_package(INSTALLS[job])
    if job == "vsix":
        vsix()
        return
    provide_lean()
    if job == "demo":
        demo()
    elif job == "test":
        test(arguments)
    else:
        vsix()
        run("pytest", "-m", "slow", *arguments)


if __name__ == "__main__":
    main()
