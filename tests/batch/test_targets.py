"""The gate looks at what `lake build` builds."""

import shutil

import pytest

from batch_harness import check, findings, statuses
from harness import lake, lake_project, sidelemma, write

TRUE = "theorem t : True := trivial\n"
OUTLYING = """
    name = "demo"
    defaultTargets = ["Shared", "tool"]
    leanOptions = { maxRecDepth = 77 }
    [[lean_lib]]
    name = "Shared"
    srcDir = "../src"
    [[lean_exe]]
    name = "tool"
    root = "Tool"
    srcDir = ".hidden"
    """


@pytest.mark.parametrize("lakefile", ["toml", "lean"])
def test_sources_that_a_walk_of_the_folder_misses(tmp_path, lakefile):
    project = write(tmp_path / "pkg/lakefile.toml", OUTLYING).parent
    write(project / ".hidden/Tool.lean", "def main : IO Unit := sorry\n")
    write(tmp_path / "src/Shared/Base.lean", "theorem gap : 1 = 2 := sorry\n" + TRUE)
    write(tmp_path / "src/Shared.lean", "import Shared.Base\nexample : 2 = 1 := gap.symm\n")
    write(tmp_path / "src/Stranger.lean", "theorem stranger : False := sorry\n")
    if lakefile == "lean":
        lake(project, "translate-config", "lean")
    expected = {"main": "sorry", "gap": "sorry", "example": "conditional"}
    assert findings(check(project)) == findings(check(tmp_path, "pkg")) == expected
    for _ in range(2):
        assert check(project, "--update-baseline").code == 0
    assert (project / "sidelemma-baseline.json").read_text().count('"declaration": "gap"') == 1
    write(tmp_path / "src/Shared/Base.lean", "theorem gap : 1 = 2 := sorry\n")
    assert findings(check(project)) == {"t": "gone"}


@pytest.mark.parametrize("lost", ["Demo.lean", "Main.lean", "Extra"])
def test_a_default_target_that_has_lost_its_source(tmp_path, lost):
    targets = """
        name = "demo"
        defaultTargets = ["Demo", "main"]
        lean_lib = [{ name = "Demo", globs = ["Demo", "Extra.+"] }, { name = "Optional" }]
        lean_exe = [{ name = "main", root = "Main" }]
        """
    write(tmp_path / "lakefile.toml", targets)
    for file in ("Demo.lean", "Demo/A.lean", "Extra/B.lean", "Main.lean"):
        write(tmp_path / file, TRUE)
    shutil.move(tmp_path / lost, tmp_path / ".moved")
    run = check(tmp_path)
    (error,) = [row for row in run.results if not row["accepted"]]
    assert (run.code, error["file"]) == (1, "lakefile.toml")
    assert f"needs {lost}, which does not exist" in error["reason"]


def test_a_nested_project_counts_if_it_is_used_or_named(tmp_path):
    lake_project(tmp_path, {"A": TRUE}, '[[require]]\nname = "used"\npath = "used"\n')
    write(tmp_path / "used/lakefile.toml", 'name = "used"\n[[lean_lib]]\nname = "Used"\n')
    write(tmp_path / "used/Used.lean", "theorem used : True := trivial\n")
    book = lake_project(tmp_path / "book", {"B": "theorem b : True := trivial\n"})
    assert check(book, "--update-baseline").code == 0
    write(book / "Demo/C.lean", "theorem c : False := sorry\n")
    run = check(tmp_path)
    assert (run.code, set(statuses(run)), run.json["left_out"]) == (0, {"t", "used"}, ["book"])
    assert "book is another Lake project" in sidelemma("check", cwd=tmp_path).stdout
    assert findings(check(tmp_path, ".", "book")) == {"c": "sorry"}


def test_a_broken_proof_in_a_precompiled_library(tmp_path):
    files = {
        "A": "module\npublic theorem gap : 1 + 1 = 2 := sorry\n",
        "B": "import Demo.A\nexample : 1 + 1 = 2 := gap\n",
    }
    options = 'precompileModules = true\n[[lean_lib]]\nname = "Other"\n'
    project = lake_project(tmp_path, files, options)
    lakefile = project / "lakefile.toml"
    write(lakefile, lakefile.read_text().replace("Demo.+", "Demo.*"))
    write(project / "Demo.lean", "import Demo.A\n")
    lake(project, "build")
    run = check(project, "Demo/B.lean")
    assert (findings(run), run.stderr.count("building")) == ({"example": "conditional"}, 0)
    write(project / "Other.lean", "import Demo.A\n" + TRUE)
    write(project / "Loose.lean", "import Demo.A\ntheorem loose : True := trivial\n")
    assert findings(check(project)) == {"gap": "sorry", "example": "conditional"}
    write(project / "Demo/C.lean", "import Demo.A\ntheorem wrong : 1 + 1 = 3 := gap\n")
    run = check(project)
    expected = {"gap": "sorry", "example": "conditional", "wrong": "error", None: "error"}
    assert (run.code, findings(run)) == (1, expected)
    unchecked = {row["file"] for row in run.results if "needs Demo/C.lean" in row.get("reason", "")}
    assert unchecked == {"Loose.lean", "Other.lean"}
