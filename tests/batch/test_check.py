"""Each declaration's state, across a project."""

import os

import pytest

from batch_harness import by_name, check, findings, statuses
from harness import lake, lake_project, write

pytestmark = pytest.mark.usefixtures("on_either_back_end")

FILES = {
    "A": """
        theorem deep : 1 < 2 := sorry
        axiom faith : 2 < 3
        private theorem hidden : 3 < 4 := sorry
        instance inst : Inhabited (Fin 3) := ⟨⟨0, sorry⟩⟩
        structure Pos where
          n : Nat
          big : 0 < n := sorry
        def helped : Nat := go where go : Nat := sorry
        partial def loops (n : Nat) : Nat := if n = 0 then sorry else loops n
        unsafe def wild : False := wild
        set_option warn.sorry false in theorem quiet : False := sorry
        macro "trivially" : tactic => `(tactic| exact sorryAx _ false)
        theorem disguised : False := by trivially
        theorem words : "sorry" ≠ "" := by decide -- sorry
        """,
    "B": "import Demo.A\ntheorem b : 1 < 2 := deep\ntheorem fine : True := trivial",
    "C": "import Demo.B\ntheorem c : 1 < 2 := b\ntheorem believed : 2 < 3 := faith",
    "D": """
        import Demo.C
        theorem d : 1 < 2 := c
        theorem ran : 123 * 456 = 56088 := by native_decide
        theorem afterRan : 56088 = 123 * 456 := ran.symm
        example : 1 < 2 := d
        example : True := fine
        set_option debug.skipKernelTC true in theorem skipped : 2 = 3 := by decide +kernel
        theorem afterSkipped : 3 = 2 := skipped.symm
        macro "claim" t:term : command => `(example : $t := sorry)
        claim False
        """,
    "Secret": """
        module
        public theorem sealed : 5 < 6 := sorry
        public theorem twin : 7 < 8 := by omega
        """,
    "Middle": "module\nimport Demo.Secret\npublic theorem through : 5 < 6 := by exact sealed",
    "Also": "module\npublic theorem twin : 7 < 8 := sorry",
    "Top": """
        module
        import Demo.Also
        import Demo.Middle
        theorem top : 5 < 6 := through
        theorem ofTwin : 7 < 8 := twin
        """,
    "Forged": """
        import Lean.Elab.Command
        open Lean Elab Command
        run_cmd liftCoreM <| addDecl <| .axiomDecl ⟨⟨`Nat.unwritten, [], mkConst ``False⟩, false⟩
        axiom posing._native.x : False
        #guard_msgs (drop all) in theorem muted : False := garbage
        """,
    "Same1": "inductive T | a\ndef T.f : T → Nat | .a => 1\ntheorem same : T.a.f = 1 := rfl",
    "Same2": """
        inductive T | b | c
        def T.f (_ : T) : Nat := sorry
        theorem alike : T.b.f = T.c.f := rfl
        """,
}


NEED_REPLAY = ["skipped", "afterSkipped", "Nat.unwritten", "posing._native.x", "muted"]


@pytest.fixture(scope="module")
def survey(tmp_path_factory, chosen_back_end):
    """Nothing is built beforehand. One file is in no library."""
    project = lake_project(tmp_path_factory.mktemp("my project é"), FILES)
    write(project / "scripts/Loose.lean", "import Demo.B\nprivate axiom loose : 1 = 2\n")
    return check(project, "--jobs=2")


@pytest.mark.parametrize(
    ("status", "names"),
    [
        ("proved", "fine words same"),
        ("sorry", "deep hidden inst Pos helped.go loops quiet disguised sealed muted"),
        ("conditional", "b c d helped through top ofTwin alike"),
        ("axiom", "faith believed loose Nat.unwritten posing._native.x"),
        ("native", "ran afterRan"),
        ("error", "skipped afterSkipped"),
        ("unsafe", "wild"),
    ],
)
def test_states(survey, chosen_back_end, status, names):
    found, unread = statuses(survey), NEED_REPLAY * (chosen_back_end == "lsp")
    expected = {name: None if name in unread else status for name in names.split()}
    assert {name: found.get(name) for name in expected} == expected


def test_what_needs_a_replay_is_refused_by_name(survey, chosen_back_end):
    refused = {r["file"]: r["reason"] for r in survey.results if r["line"] is None}
    assert {r["replayed"] for r in survey.results} == {chosen_back_end == "worker"}
    if chosen_back_end == "worker":
        assert (survey.code, refused) == (1, {})
        return
    why = "it was not checked from line {} on: the file uses `{}`, which only the worker can check"
    assert survey.code == 2
    assert refused == {
        "Demo/D.lean": why.format(7, "skipKernelTC"),
        "Demo/Forged.lean": why.format(2, "Lean"),
    }


def test_the_chain_leads_to_the_sorry(survey):
    d = by_name(survey)["d"]
    assert (d["file"], d["line"], d["column"]) == ("Demo/D.lean", 2, 9)
    steps = [(step["declaration"], step["file"], step["line"]) for step in d["chain"]]
    assert steps == [("c", "Demo/C.lean", 2), ("b", "Demo/B.lean", 2), ("deep", "Demo/A.lean", 1)]
    assert d["reason"] == "it rests on the sorry in `deep` (d → c → b → deep)"


def test_examples_count_even_from_a_macro(survey, chosen_back_end):
    examples = [(r["line"], r["status"]) for r in survey.results if r["kind"] == "example"]
    assert examples == [
        (5, "conditional"),
        (6, "proved"),
        *[(10, "sorry")] * (chosen_back_end == "worker"),
    ]


def test_a_stale_build_is_not_believed(tmp_path):
    files = {"A": "theorem a : 1 < 2 := by omega", "B": "import Demo.A\ntheorem b : 1 < 2 := a"}
    project = lake_project(tmp_path, files)
    lake(project, "build")
    run = check(project)
    assert (run.code, run.stderr) == (0, "")
    file = project / "Demo/A.lean"
    before = file.stat()
    file.write_text(file.read_text().replace("omega", "sorry"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    alone = check(project, "Demo/B.lean")
    assert (alone.code, "--build" in alone.stderr) == (2, True)
    assert findings(check(project)) == {"a": "sorry", "b": "conditional"}
    file.write_text(
        "theorem a : 1 < 2 := 5\ntheorem fine : True := trivial\ntheorem user : 1 < 2 := a"
    )
    run = check(project)
    assert run.code == 1
    assert statuses(run) == {"a": "error", "fine": "proved", "user": "error", None: "error"}
    assert "imports Demo/A.lean" in by_name(run)[None]["reason"]


def test_bad_files_do_not_hide_the_rest(tmp_path):
    files = {"Good": "theorem g : False := sorry", "Lost": "import Demo.None"}
    project = lake_project(tmp_path, files | {"X": "import Demo.Y", "Y": "import Demo.X"})
    (project / "Demo/Marked.lean").write_bytes(b"\xef\xbb\xbftheorem m : False := sorry")
    run = check(project)
    reasons = {r["file"].removeprefix("Demo/"): r["reason"] for r in run.results}
    assert (run.code, reasons["Good.lean"]) == (2, "it has a sorry")
    assert "Demo.None" in reasons["Lost.lean"] and "without BOM" in reasons["Marked.lean"]
    assert "import each other" in reasons["X.lean"] and "import each other" in reasons["Y.lean"]


def test_what_is_allowed_is_a_setting(tmp_path):
    text = "axiom ax : 1 = 2\ntheorem t : 1 = 2 := ax\ntheorem n : 9 * 9 = 81 := by native_decide"
    write(tmp_path / "A.lean", text)
    assert findings(check(tmp_path)) == {"ax": "axiom", "t": "axiom", "n": "native"}
    write(tmp_path / "sidelemma.toml", 'allowed_axioms = ["ax"]')
    run = check(tmp_path, "--allow-native")
    assert (run.code, statuses(run)) == (0, {"ax": "axiom", "t": "proved", "n": "native"})
    assert by_name(run)["t"]["axioms"] == ["ax"]


def test_checking_nothing_fails(tmp_path):
    write(tmp_path / "A.lean", "-- theorem t : True := trivial\n")
    run = check(tmp_path)
    assert (run.code, run.stdout, "nothing was checked" in run.stderr) == (2, "", True)


def test_a_test_of_an_error_passes(tmp_path):
    guard = "/-- error: Unknown identifier `nothing` -/\n#guard_msgs in\n"
    write(tmp_path / "A.lean", f"{guard}example : False := nothing\n")
    run = check(tmp_path)
    assert (run.code, run.statuses) == (0, ["test"])
    write(tmp_path / "A.lean", f"{guard}theorem t : False := nothing\n")
    assert findings(check(tmp_path)) == {"t": "sorry"}
