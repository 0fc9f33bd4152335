"""Sorries that are beneath no theorem, and errors that are there on purpose."""

import pytest

from batch_harness import by_name, check, findings, statuses
from harness import lake_project, write

FILES = {
    "Code": """
        partial def loops (n : Nat) : Nat := if n = 0 then sorry else loops (n - 1)
        mutual
        partial def ping (n : Nat) : Nat := if n = 0 then sorry else pong (n - 1)
        partial def pong (n : Nat) : Nat := ping n
        end
        def missing : Nat := sorry
        partial def calling (n : Nat) : Nat := if n = 0 then missing else calling (n - 1)
        partial def whole (n : Nat) : Nat := if n = 0 then 0 else whole (n - 1)
        def fast (n : Nat) : Nat := sorry
        @[implemented_by fast] def slow (n : Nat) : Nat := n
        """,
    "Users": """
        import Demo.Code
        def user := loops 3
        def further := user + 1
        instance counted : Inhabited Nat := ⟨further⟩
        def ofPing := ping 1
        def ofPong := pong 1
        def ofCalling := calling 1
        def ofWhole := whole 1
        def ofSlow := slow 1
        theorem same : user = user := rfl
        """,
    "Defaults": """
        structure Field where
          x : Nat
          h : x > 0 := by sorry
        class Twice where
          h : 1 = 2 ∧ 2 = 3 := by exact ⟨sorry, by admit⟩
        def argument (n : Nat) (_h : n > 0 := by sorry) := n
        theorem stopped (_h : 1 = 2 := by stop rfl) : True := trivial
        def honest (n : Nat) (_h : "sorry" ≠ "" := by decide) := n
        theorem about (f : Field) : f.x > 0 := f.h
        variable (h : 3 = 4 := by sorry) in
        def ofVariable : 3 = 4 ∨ True := .inl h
        """,
    "Sealed": "module\npublic structure Sealed where\n  h : 1 = 2 := by sorry\n",
    "Tests": """
        /-- error: Unknown identifier `nothing` -/
        #guard_msgs in example : 1 = 2 := nothing
        /-- error: Unknown identifier `nothing` -/
        #guard_msgs in def illTyped : Nat := nothing
        def ofIllTyped := illTyped
        /-- error: Unknown identifier `nothing` -/
        #guard_msgs in theorem claimed : False := nothing
        #guard_msgs (drop error) in def muted : Nat := nothing
        #guard_msgs (drop warning) in example : 3 = 4 := sorry
        """,
}


@pytest.fixture(scope="module", params=["built", "in no library"])
def survey(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hidden")
    if request.param == "built":
        return check(lake_project(folder, FILES))
    write(folder / "Code.lean", FILES["Code"] + FILES["Users"].replace("import Demo.Code", ""))
    for name in ("Defaults", "Sealed", "Tests"):
        write(folder / f"{name}.lean", FILES[name])
    return check(folder)


@pytest.mark.parametrize(
    ("status", "names"),
    [
        ("conditional", "user further counted pong ofPing ofPong ofCalling slow ofSlow"),
        ("proved", "whole ofWhole same honest about"),
        ("sorry", "loops ping Field Twice argument stopped ofVariable Sealed"),
        ("test", "illTyped"),
        ("sorry", "claimed muted"),
        ("conditional", "ofIllTyped"),
    ],
)
def test_states(survey, status, names):
    found = statuses(survey)
    assert {name: found.get(name) for name in names.split()} == dict.fromkeys(names.split(), status)


def test_the_cause_is_named(survey):
    rows = by_name(survey)
    assert [step["declaration"] for step in rows["further"]["chain"]] == ["user", "loops"]
    assert rows["ofPong"]["depends_on"] == ["ping"]
    assert rows["Twice"]["sorries"] == 2


def test_only_an_example_with_an_error_is_a_test(survey):
    examples = [row for row in survey.results if row["kind"] == "example"]
    assert [(row["status"], row["accepted"]) for row in examples] == [
        ("test", True),
        ("sorry", False),
    ]


def test_a_baseline_can_know_them(tmp_path):
    project = lake_project(tmp_path, FILES)
    assert check(project, "--update-baseline").code == 0
    assert findings(check(project)) == {}


def test_long_chains_are_cut_only_in_a_large_report(tmp_path):
    def last_of(count):
        lines = (f"theorem t{n} : True := t{n - 1}\n" for n in range(1, count))
        write(tmp_path / "A.lean", "theorem t0 : True := sorry\n" + "".join(lines))
        return check(tmp_path).results[-1]

    assert len(last_of(60)["chain"]) == 59
    row = last_of(500)
    steps = [int(step["declaration"][1:]) for step in row["chain"]]
    assert (steps, row["steps_left_out"]) == ([498, 497, 496, 495, 494, 4, 3, 2, 1, 0], 489)
    assert row["reason"].endswith("(t499 → t498 → t497 → … → t1 → t0)")
