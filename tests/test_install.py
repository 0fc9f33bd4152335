"""The product as users install it: from a wheel or a git URL, away from the checkout."""

import json
import subprocess
import sys
import venv
import zipfile

import pytest

from harness import ROOT, write


def assert_proves_when_installed_from(source, folder):
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / "bin"
    subprocess.run([programs / "pip", "install", "--quiet", source], check=True)
    write(folder / "A.lean", "example (a b : Nat) : a + b = b + a := sorry")
    command = [programs / "sidelemma", "prove", "A.lean", "--format=json", "--no-cache"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    assert json.loads(done.stdout)["results"][0]["status"] == "proved"


def test_wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    folders = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert all(folder.startswith("sidelemma") for folder in folders)
    assert_proves_when_installed_from(wheel, tmp_path)


@pytest.mark.slow
def test_git_url(tmp_path):
    assert_proves_when_installed_from(f"git+{ROOT.as_uri()}", tmp_path)
