"""`check` against `lake build`: whatever Lake rejects, or warns of as a sorry, must not pass."""

import json
import random
import re
import signal
import subprocess

import pytest

from batch_harness import check, commit, findings, prove
from harness import SIDELEMMA, lake, lake_project, sidelemma, wait_until, write

SOUND = [
    "theorem NAME (a : Nat) : a + 0 = a := rfl",
    "example : 1 < 2 := by decide",
    '-- for example: sorry\ndef NAME := "#exit, sorry"',
    "structure NAME where\n  n : Nat\n  h : n ≤ n := by omega",
    "theorem NAME.{u} (α : Type u) (a : α) : a = a := rfl",
    "theorem NAME : True := trivial\n/-- info: 'NAME' does not depend on any axioms -/\n"
    "#guard_msgs in #print axioms NAME\nexample : True := NAME",
]
FAULTY = [
    "example p q : p ∧ q → q := by sorry",
    "example /- c -/ : 1 = 2 := sorry",
    "private noncomputable example : Nat := sorry",
    "open Nat in\n@[inline]\nexample\n  x : x = 1 := by admit",
    'macro "claim_NAME" : command => `(example : 1 = 2 := sorry)\nclaim_NAME',
    "instance : Inhabited (Fin 0) := ⟨sorry⟩",
    "partial def NAME (n : Nat) : Nat := if n = 0 then sorry else NAME n",
    "unsafe def NAME : Nat := sorry",
    "theorem NAME : 1 = 2 := by\n  stop\n  rfl",
    "theorem NAME (a : Nat) : a < 1 := by grind => sorry",
    "def NAME : Nat := go where go : Nat := sorry",
    "structure NAME where\n  n : Nat := sorry",
    "universe u_NAME\ntheorem NAME : True := by\n"
    "  have _h : ∀ α : Type u_NAME, α = α := fun _ => rfl\n  trivial",
    "set_option warningAsError true\ntheorem NAME (a : Nat) (h : a = 1) : a = a := rfl",
    "theorem NAME : 1 = 2 := rfl",
]


def generated(seed):
    """Each faulty piece is in one file, among sound ones."""
    choose = random.Random(seed)
    files = {}
    for number, odd in enumerate([*FAULTY, *choose.sample(SOUND, 3)]):
        pieces = [odd, *choose.sample(SOUND, choose.randint(0, 2))]
        choose.shuffle(pieces)
        named = [piece.replace("NAME", f"n{number}x{n}") for n, piece in enumerate(pieces)]
        files[f"M{number}"] = choose.choice(["\n", "\n\n"]).join(named) + "\n"
    return files


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_check_fails_exactly_the_files_that_lake_complains_of(tmp_path, seed):
    project = lake_project(tmp_path, generated(seed))
    built = subprocess.run(["lake", "build"], cwd=project, capture_output=True, encoding="utf-8")
    complaint = r"^(?:error: (\S+\.lean):|warning: (\S+\.lean):.*declaration uses)"
    faulty = {a or b for a, b in re.findall(complaint, built.stdout, re.MULTILINE)}
    assert len(faulty) == len(FAULTY)
    assert {r["file"] for r in check(project).results if not r["accepted"]} == faulty


def test_a_universe_that_only_the_proof_has_is_an_error(tmp_path):
    write(tmp_path / "A.lean", FAULTY[-3])
    run = check(tmp_path, "A.lean")
    assert (run.code, [(r["line"], r["status"]) for r in run.results]) == (1, [(2, "error")])


def test_what_follows_exit_is_neither_passed_nor_overlooked(tmp_path):
    text = "theorem t : True := trivial\n#exit\n"
    project = lake_project(tmp_path, {"A": text + "theorem u : False := sorry\n", "B": text})
    run = check(project)
    assert [(r["file"], r["line"]) for r in run.results if not r["accepted"]] == [
        ("Demo/A.lean", 2)
    ]
    assert [(r["line"], r["reason"]) for r in prove(project, ".").results] == [(3, "unreached")]


def test_a_linked_folder_is_part_of_the_project(tmp_path):
    write(tmp_path / "shared/B.lean", "theorem b : x + 0 = (x : Nat) := sorry\n")
    project = lake_project(tmp_path / "project", {"A": "import Demo.Shared.B\n"})
    (project / "Demo/Shared").symlink_to(tmp_path / "shared")
    (project / "Demo/.loop").symlink_to(project)
    assert findings(check(project)) == {"b": "sorry"}
    assert prove(project, ".", "--write").statuses == ["proved"]
    assert check(project, "--update-baseline").code == 0
    write(tmp_path / "shared/B.lean", "theorem c : True := trivial\n")
    assert findings(check(project)) == {"b": "gone"}


@pytest.mark.parametrize("lakefile", ["toml", "lean"])
def test_options_given_as_arguments_apply(tmp_path, lakefile):
    files = {"A": "theorem t : x + 0 = (x : Nat) := sorry"}
    project = lake_project(tmp_path, files, 'moreLeanArgs = ["-D", "autoImplicit=false"]')
    if lakefile == "lean":
        lake(project, "translate-config", "lean")
    assert prove(project, "Demo/A.lean").statuses == ["error"]


def test_each_project_of_a_repository_has_its_baseline(tmp_path):
    project = lake_project(tmp_path / "pkg", {"A": "theorem a : 1 < 2 := by decide\n"})
    commit(tmp_path)
    assert check(tmp_path, "--update-baseline").code == 0
    assert (project / "sidelemma-baseline.json").exists()
    write(project / "Demo/A.lean", "theorem other : 1 < 3 := by decide\n")
    assert findings(check(tmp_path)) == {"a": "gone"}


def test_a_known_sorry_cannot_grow(tmp_path):
    def state(**proofs):
        lines = (f"theorem {name} : 1 = 1 ∧ 2 = 2 := {proof}\n" for name, proof in proofs.items())
        write(tmp_path / "A.lean", "".join(lines))

    half = "⟨rfl, sorry⟩"
    state(undone=half, doubled=half, spread=half, advanced="sorry", same=half)
    check(tmp_path, "--update-baseline")
    state(
        undone="by sorry",
        doubled="⟨sorry, sorry⟩",
        spread="by constructor <;> sorry",
        advanced=half,
        same="by exact ⟨rfl, by sorry⟩",
    )
    assert findings(check(tmp_path)) == dict.fromkeys(["undone", "doubled", "spread"], "sorry")

    stored = json.loads((path := tmp_path / "sidelemma-baseline.json").read_bytes())
    first_version = [
        {key: value for key, value in entry.items() if key not in ("sorries", "begun")}
        for entry in stored["declarations"]
    ]
    path.write_text(json.dumps(stored | {"version": 1, "declarations": first_version}))
    assert check(tmp_path).code == 0


ENDLESS = "#eval IO.sleep 600000\ntheorem t : True := trivial\n"


def test_load_time_limits_each_module_of_a_build(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_LOAD_TIME", "3")
    run = sidelemma("check", cwd=lake_project(tmp_path, {"A": ENDLESS}))
    assert run.code == 2 and "A.lean for over 3 s" in run.stderr and "load_time" in run.stderr


def test_a_terminated_check_leaves_no_temporary_folder(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    write(tmp_path / "A.lean", ENDLESS)
    with subprocess.Popen([*SIDELEMMA, "check", "A.lean"], cwd=tmp_path) as running:
        wait_until(lambda: list(temporary.iterdir()))
        running.terminate()
    assert (running.returncode, list(temporary.iterdir())) == (128 + signal.SIGTERM, [])


@pytest.mark.parametrize("words", ['"-E", "hasSorry"', '"--error=hasSorry"'])
def test_a_warning_that_the_lakefile_makes_an_error(tmp_path, words):
    text = "theorem a : 1 = 1 := rfl\ntheorem b : 1 = 1 := a\ntheorem t : 1 < 2 := sorry\n"
    project = lake_project(tmp_path, {"A": text}, f"moreLeanArgs = [{words}]")
    assert findings(check(project)) == {"t": "error"}
    assert prove(project, ".", "--write").statuses == ["proved"]
    assert check(project).code == 0


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--plugin", "--load-dynlib"])
def test_a_library_that_the_lakefile_loads(tmp_path, flag):
    code = """
        @[export demo_answer] def answer (n : UInt32) : UInt32 := n + 41
        @[extern "demo_answer"] opaque outer : UInt32 → UInt32
        """
    write(tmp_path / "native/lakefile.toml", 'name = "native"\n[[lean_lib]]\nname = "Native"\n')
    write(tmp_path / "native/Native.lean", code)
    lake(tmp_path / "native", "build", "Native:shared")
    (library,) = (tmp_path / "native/.lake/build/lib").glob("*Native.so")
    options = f'moreLeanArgs = ["{flag}={library.relative_to(tmp_path)}"]\n'
    options += '[[require]]\nname = "native"\npath = "native"\n'
    text = "import Native\n#guard outer 1 == 42\n"
    project = lake_project(tmp_path, {"A": text}, options)
    lake(project, "build")
    file = write(project / "Demo/A.lean", text + "theorem wrong : False := trivial\n")
    assert findings(check(project, file)) == {"wrong": "error"}


@pytest.mark.parametrize(
    ("words", "size"), [('"--tstack=2000000"', "2000000"), ('"-s", "9"', None)]
)
async def test_a_larger_stack_that_the_lakefile_asks_for(tmp_path, pool, words, size):
    lake_project(tmp_path, {"A": ""}, f"weakLeanArgs = [{words}]")
    project = await pool.project(tmp_path / "Demo/A.lean")
    assert project.environment.get("LEAN_STACK_SIZE_KB") == size
