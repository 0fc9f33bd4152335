"""Nothing but a build that was asked for may touch `.lake/packages`, or the user's repository."""

import json
import shlex
import shutil

import pytest

from batch_harness import check, commit, git, prove
from harness import SIDELEMMA, lake, lake_project, write
from sidelemma import api


@pytest.fixture
def project(tmp_path):
    library = tmp_path / "library"
    write(library / "lakefile.toml", 'name = "library"\n[[lean_lib]]\nname = "Library"\n')
    write(library / "Library.lean", "def size := 1\n")
    commit(library)
    files = {"A": "import Library\ntheorem t : 0 < size := by decide\n"}
    require = f'[[require]]\nname = "library"\ngit = "{library.as_uri()}"\n'
    project = lake_project(tmp_path / "project", files, require)
    lake(project, "build")
    commit(project)
    return project


def head(project):
    return git(project / ".lake/packages/library", "rev-parse", "HEAD").strip()


def test_a_hook_in_a_linked_worktree_changes_neither(project, tmp_path):
    tree = tmp_path / "tree"
    git(project, "worktree", "add", "--quiet", str(tree))
    lake(tree, "build")
    mine = write(tree / ".lake/packages/library/Notes.txt", "not committed anywhere")
    hook = write(project / ".git/hooks/pre-commit", f"#!/bin/sh\n{shlex.join(SIDELEMMA)} check\n")
    hook.chmod(0o755)
    write(tree / "Demo/B.lean", "theorem u : True := trivial\n")
    git(tree, "add", "Demo/B.lean")
    git(tree, "commit", "--quiet", "--message=more")
    assert mine.exists() and head(tree) == head(project)
    assert git(tree, "status", "--short") == ""
    assert git(tree, "show", "--name-only", "--format=").split() == ["Demo/B.lean"]


async def test_after_a_bump_only_a_build_that_is_asked_for_fetches(project, pool, tmp_path):
    snapshot = api.Snapshot.read(project / "Demo/A.lean")
    await api.inspect(pool, snapshot)
    old = head(project)
    write(tmp_path / "library/Library.lean", "def size := 2\n")
    commit(tmp_path / "library")
    new = git(tmp_path / "library", "rev-parse", "HEAD").strip()
    manifest = project / "lake-manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(api.SidelemmaError, match=r"not at the commits in its manifest \(library\)"):
        await api.inspect(pool, snapshot)
    assert (check(project).code, head(project)) == (2, old)
    assert (check(project, "--build").code, head(project)) == (0, new)


def test_a_local_package_cannot_bring_a_download_in(project, tmp_path):
    require = f'[[require]]\nname = "demo"\npath = {json.dumps(str(project))}\n'
    outer = tmp_path / "outer"
    write(outer / "lakefile.toml", f'name = "outer"\n{require}')
    write(outer / "A.lean", "example : True := sorry\n")
    assert "not downloaded (library)" in prove(outer, ".").stderr
    assert not (outer / ".lake/packages").exists()


@pytest.mark.parametrize("state", ["absent", "at another commit"])
def test_an_entry_that_the_lakefile_does_not_require(project, state):
    """As leanblueprint leaves doc-gen4 in the manifest."""
    manifest = json.loads((project / "lake-manifest.json").read_text())
    docs = manifest["packages"][0] | {"name": "«doc-gen4»", "rev": "1" * 40}
    manifest["packages"].insert(0, docs)
    write(project / "lake-manifest.json", json.dumps(manifest))
    packages = project / ".lake/packages"
    if state != "absent":
        shutil.copytree(packages / "library", packages / "doc-gen4")
    assert check(project).code == check(project, "--build").code == 0
    assert (packages / "doc-gen4").exists() == (state != "absent")
    shutil.rmtree(packages / "library")
    assert "not downloaded (library)" in check(project, "--build").stderr
    assert not (packages / "library").exists()
