from harness import sidelemma, write

FINISHED = """
opaque p : Prop
theorem easy (n : Nat) : n ≤ n + 1 := Nat.le_succ n
theorem byCases : ∀ n : Nat, n - n = 0
  | 0 => rfl
  | _ + 1 => by omega
theorem circular : p := sorry
def notATheorem := 1
"""


def test_blanked_theorems(tmp_path):
    before = write(tmp_path / "A.lean", FINISHED).read_bytes()
    run = sidelemma("eval", ".", "--blank", "--format=json", cwd=tmp_path)
    assert [(r["declaration"], r["line"], r["status"]) for r in run.results] == [
        ("easy", 2, "proved"),
        ("byCases", 4, "proved"),
    ]
    assert (run.code, run.json["summary"]["statuses"]) == (0, {"proved": 2})
    counted = [row["rule"] for row in run.json["rules"] for _ in range(row["proofs"])]
    assert sorted(rule for r in run.results for rule in r["rules"]) == sorted(counted) != []
    assert (tmp_path / "A.lean").read_bytes() == before
    assert (
        len(sidelemma("eval", ".", "--blank", "--sample=1", "--format=json", cwd=tmp_path).results)
        == 1
    )


def test_a_folder_of_tasks(tmp_path):
    write(tmp_path / "True.lean", "theorem t : 1 < 2 := sorry")
    write(tmp_path / "False.lean", "theorem t : 2 < 1 := sorry")
    run = sidelemma("eval", ".", "--jobs=2", cwd=tmp_path)
    assert run.code == 1
    assert "2 tasks: 1 refuted, 1 proved" in run.stdout


def test_no_task_is_an_error(tmp_path):
    write(tmp_path / "A.lean", "theorem t : True := trivial")
    run = sidelemma("eval", ".", cwd=tmp_path)
    assert run.code == 2
    assert "--blank" in run.stderr


def test_examples_are_blanked_only_when_asked(tmp_path):
    write(tmp_path / "A.lean", "theorem t : 1 < 2 := by omega\nexample : 2 < 3 := by omega\n")
    for flags, lines in ((["--blank"], [1]), (["--blank", "--examples"], [1, 2])):
        run = sidelemma("eval", ".", *flags, "--format=json", cwd=tmp_path)
        assert [(r["line"], r["status"]) for r in run.results] == [(n, "proved") for n in lines]
