"""The worker's own tests, which are written in Lean: one file for each family of rules."""

import asyncio
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, lake, write
from sidelemma_lean import worker_sources
from sidelemma_lean.lake.toolchain import toolchain_for
from sidelemma_lean.worker.build import ensure_worker
from sidelemma_lean.worker.bundles import bundles

PACKAGE = ROOT / "lean_bridge" / "sidelemma_lean" / "worker" / "lean"
FILES = sorted(file for file in PACKAGE.glob("SidelemmaTest/*.lean") if file.stem != "Harness")
# These rules do nothing on the first goal of a lone statement, which is all that `#moves` offers.
NEED_AN_IMPORTED_LIBRARY = {"by_definition", "unfold_own", "unfold_library"}
NEED_EARLIER_STEPS = {
    "contract",
    "keeps_invariant",
    "lemmas_above",
    "with_properties",
}


@pytest.fixture(scope="module")
def lean(tmp_path_factory):
    """Lean with the search as the product compiled it, which spares Lake compiling it again."""
    folder = tmp_path_factory.mktemp("rules")
    toolchain = asyncio.run(toolchain_for(folder))
    built = asyncio.run(ensure_worker(toolchain, print)).path.parent / "build"
    *others, _main = bundles()
    objects = [built / f"{bundle.name}.o" for bundle in others]
    library = folder / "libSidelemma.so"
    subprocess.run(["leanc", "-shared", "-o", library, *objects], check=True)
    env = os.environ | {"LEAN_PATH": os.pathsep.join(map(str, (folder, built)))}

    def run(*arguments, cwd=PACKAGE):
        command = ["lean", f"--load-dynlib={library}", *arguments]
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stdout + done.stderr) == (0, ""), done.stdout + done.stderr

    # The product joins modules into bundles, so each that a test imports becomes a name for one.
    tests = "".join(file.read_text("utf-8") for file in PACKAGE.glob("SidelemmaTest/*.lean"))
    for module in set(re.findall(r"(?m)^import (Sidelemma\.\S+)", tests)):
        (home,) = [bundle.name for bundle in others if module in bundle.modules]
        file = write(folder.joinpath(*module.split(".")).with_suffix(".lean"), f"import {home}")
        run("-o", file.with_suffix(".olean"), file, cwd=folder)
    (folder / "SidelemmaTest").mkdir()
    run("-o", folder / "SidelemmaTest" / "Harness.olean", Path("SidelemmaTest", "Harness.lean"))
    return run


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_in_lean(lean, file):
    lean(file)


def test_every_rule_is_put_to_a_goal():
    sources = [file.read_text("utf-8") for file in PACKAGE.glob("Sidelemma/Rules/*.lean")]
    rules = set(re.findall(r'^  name := "(\w+)"', "\n".join(sources), re.MULTILINE))
    tests = "\n".join(file.read_text("utf-8") for file in FILES)
    tested = set(re.findall(r"#guard_msgs in\n#(?:moves|prove with) (\w+)", tests))
    assert rules - tested == NEED_AN_IMPORTED_LIBRARY | NEED_EARLIER_STEPS | {"plan"}
    assert "#guard_msgs in\n#plan" in tests


@pytest.mark.slow
def test_lake_builds_the_package_and_passes_its_tests(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "lean", ignore=shutil.ignore_patterns(".lake"))
    lake(tmp_path / "lean", "build", "--wfail")
    lake(tmp_path / "lean", "test")


def test_the_search_imports_no_generator():
    engine = [module for module in worker_sources.modules() if ".Search." in module]
    imported = set().union(*map(worker_sources.with_imports, engine))
    generators = ("Sidelemma.Rules.", "Sidelemma.Recall.", "Sidelemma.Discover.Loops.")
    assert "Sidelemma.Search.Loop" in imported
    assert [module for module in imported if module.startswith(generators)] == []
