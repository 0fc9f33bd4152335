"""Projects whose Lean comes from elan. `ELAN_FOR_TESTS` or PATH says where elan itself is."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import lake_project, sidelemma, write
from sidelemma.api import SidelemmaError
from sidelemma_lean.lake import elan

ELAN = os.environ.get("ELAN_FOR_TESTS") or shutil.which("elan")
FILES = {
    "A": "module\npublic theorem a : 1 < 2 := by decide\n",
    "B": "module\nimport Demo.A\ntheorem b : 1 < 2 := sorry\n",
}
INSTALLED = ["v4.9.0", "v4.30.0", "v4.31.0-rc1", "nightly-2026-01-02"]


def environment_with(program, folder):
    """A home of its own, in which `lean` and `lake` are that program, and this Lean is `local`."""
    prefix = subprocess.check_output(["lean", "--print-prefix"], text=True).strip()
    home = folder / ".elan"
    (home / "toolchains").mkdir(parents=True)
    (home / "toolchains/local").symlink_to(prefix)
    (home / "bin").mkdir()
    shutil.copy(program, home / "bin/elan")
    for name in ("lean", "lake"):
        (home / "bin" / name).hardlink_to(home / "bin/elan")
    others = [entry for entry in os.get_exec_path() if not Path(entry, "lean").exists()]
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ELAN", "XDG_CACHE"))}
    return kept | {"HOME": str(folder), "PATH": os.pathsep.join([str(home / "bin"), *others])}


@pytest.mark.skipif(not ELAN, reason="there is no elan; set ELAN_FOR_TESTS to the program")
def test_builds_are_found_in_the_artifact_cache_of_the_toolchain(tmp_path):
    prefix = Path(subprocess.check_output(["lean", "--print-prefix"], text=True).strip())
    environment = environment_with(ELAN, tmp_path / "home")
    toolchain = tmp_path / "home/.elan/toolchains/local"
    toolchain.unlink()  # Lake writes into this folder, so it must not be the real one.
    (tmp_path / "linked").mkdir()
    for name in ("bin", "lib", "include", "src"):
        (tmp_path / "linked" / name).symlink_to(prefix / name)
    toolchain.symlink_to(tmp_path / "linked")
    project = lake_project(tmp_path / "project", FILES, "enableArtifactCache = true")
    write(project / "lean-toolchain", "local\n")
    for _ in ("fills the cache", "takes from it"):
        shutil.rmtree(project / ".lake", ignore_errors=True)
        subprocess.run(["lake", "build"], cwd=project, env=environment, check=True)
    assert not list(project.rglob("A.olean"))
    run = sidelemma("prove", "Demo/B.lean", "--format=json", cwd=project, env=environment)
    assert run.statuses == ["proved"]
    run = sidelemma("check", "--leanchecker", "--format=json", cwd=project, env=environment)
    assert (run.statuses, "building" in run.stderr) == (["proved", "sorry"], False)


def test_elan_is_never_asked_for_a_toolchain_that_it_lacks(tmp_path):
    proxy = write(tmp_path / "proxy", f"#!/bin/sh\ntouch '{tmp_path}/asked'\n")
    proxy.chmod(0o755)
    environment = environment_with(proxy, tmp_path / "home")
    project = lake_project(tmp_path / "project", FILES)
    write(project / "lean-toolchain", "leanprover/lean4:v4.99.0\n")
    run = sidelemma("check", cwd=project, env=environment)
    assert run.code == 2 and "elan toolchain install leanprover/lean4:v4.99.0" in run.stderr
    assert not (tmp_path / "asked").exists()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    for release in INSTALLED:
        origin = "lean4-nightly" if release.startswith("nightly") else "lean4"
        write(tmp_path / f"elan/toolchains/leanprover--{origin}---{release}/bin/lean", "").chmod(
            0o755
        )
    return tmp_path / "elan"


def chosen(folder):
    return elan.lean_for(folder)[1]["ELAN_TOOLCHAIN"]


@pytest.mark.parametrize(
    ("pin", "name"),
    [
        ("leanprover/lean4:v4.9.0\r\n", "leanprover/lean4:v4.9.0"),
        ("4.9.0", "leanprover/lean4:v4.9.0"),
        ("stable", "leanprover/lean4:v4.30.0"),
        ("beta", "leanprover/lean4:v4.31.0-rc1"),
        ("leanprover/lean4:nightly-2026-01-02", "leanprover/lean4-nightly:nightly-2026-01-02"),
    ],
)
def test_the_spellings_of_a_toolchain(home, tmp_path, pin, name):
    write(tmp_path / "project/lean-toolchain", pin)
    assert chosen(tmp_path / "project/Demo") == name


def test_the_order_in_which_elan_chooses(home, tmp_path, monkeypatch):
    project = tmp_path.resolve() / "project"
    with pytest.raises(SidelemmaError, match="elan default"):
        chosen(project)
    settings = write(home / "settings.toml", 'default_toolchain = "stable"\n')
    assert chosen(project).endswith("v4.30.0")
    write(project / "lean-toolchain", "v4.9.0")
    assert chosen(project).endswith("v4.9.0")
    write(settings, f"[overrides]\n'{project}' = 'beta'\n")
    assert chosen(project).endswith("rc1")
    monkeypatch.setenv("ELAN_TOOLCHAIN", "nightly")
    assert chosen(project).endswith("2026-01-02")
