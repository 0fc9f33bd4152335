"""`sidelemma blueprint` on a LaTeX document."""

import json
import shutil
import subprocess

import pytest

from harness import lake, lake_project, sidelemma, write

FILES = {
    "Basic": """
        def double (n : Nat) := n + n
        def gap : Nat := sorry
        axiom known : 1 = 1
        theorem double_zero : double 0 = 0 := rfl
        theorem double_even (n : Nat) : double n % 2 = 0 := sorry
        theorem double_big (n : Nat) : n < double n := sorry
        theorem unsaid : (sorry : Prop) := sorry
        theorem by_axiom : 1 = 1 := known
        """,
    "Top": """
        import Demo.Basic
        theorem top : double 1 % 2 = double 0 := double_zero ▸ double_even 1
        def main : IO Unit := pure ()
        """,
    "Clash": "def main : IO Unit := pure ()\ntheorem apart : 2 = 2 := rfl\n",
}
DOUBLE = "\\begin{definition}\\label{double}\\lean{double}\\leanok\\end{definition}\n"


def lemma(label, stated="", proved=None):
    proof = "" if proved is None else f"\\begin{{proof}}{proved}\\end{{proof}}"
    return f"\\begin{{lemma}}\\label{{{label}}}{stated}\\end{{lemma}}{proof}\n"


def about(name, proved=""):
    return lemma(name, f"\\lean{{double_{name}}}\\leanok\\uses{{double}}", proved)


PLAN = DOUBLE + about("big") + about("even", " Unfold it, and count $2n$.")
PLAN += lemma("next", "\\uses{double}", "\\uses{even}") + lemma("last", "\\uses{next}", "")
PLAN += lemma("vague", "\\notready")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lake(folder := lake_project(tmp_path_factory.mktemp("built"), FILES), "build")
    return folder


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def compared(project, text, *flags):
    path = write(project / "blueprint" / "src" / "content.tex", text)
    flags = (*flags, "--no-cache")
    return sidelemma("blueprint", "blueprint/src/content.tex", *flags, cwd=project), path


def test_what_each_mark_means(project):
    lines = [
        (DOUBLE, None),
        ("\\begin{definition}\\lean{gap}\\leanok\\end{definition}\n", "`gap` has a sorry"),
        (lemma("a", "\\lean{unsaid}\\mathlibok"), "has `\\mathlibok`, but the statement of"),
        (lemma("b", "\\lean{Nat.add_comm, apart}\\mathlibok"), None),
        (lemma("c", "\\lean{by_axiom}\\leanok", "\\leanok"), None),
        (lemma("d", "\\lean{double_big}\\notready\\uses{double}", ""), None),
        (lemma("zero", "\\lean{double_zero}\\notready\\uses{double}"), "has no `\\leanok`"),
        (about("even", "\\uses{top}"), None),
        (lemma("top", "\\lean{top}\\leanok\\uses{zero}"), "uses `even`, which the document plans"),
        (lemma("e", "\\lean{Demo.Nat.mul_comm}\\leanok"), "is now `Nat.mul_comm`"),
        (lemma("f", "\\leanok\\uses{doubel}"), "no label is `doubel`; did you mean `double`?"),
        (lemma("g", "\\uses{a}\\uses{b}"), "only the last `\\uses`"),
        (lemma("j", "\\uses{double_zero}"), "no label is `double_zero`; it is now `zero`"),
        (lemma("h", "\\uses{i}"), None),
        (lemma("i", "\\uses{h}"), "it rests on itself: `i` → `h` → `i`"),
        (lemma("twice"), "`twice` is used again"),
        (lemma("twice"), None),
    ]
    run, path = compared(project, "".join(text for text, _ in lines), "--format=json", "--write")
    due = [(number, said) for number, (_, said) in enumerate(lines, 1) if said]
    assert (run.code, [row["line"] for row in run.results]) == (1, [line for line, _ in due])
    assert all(said in row["reason"] for row, (_, said) in zip(run.results, due, strict=True))
    after = path.read_text("utf-8").splitlines(keepends=True)
    assert [new for new, (old, _) in zip(after, lines, strict=True) if new != old] == [
        "\\begin{definition}\\lean{gap}\\end{definition}\n",
        lemma("a", "\\lean{unsaid}"),
        lemma("zero", "\\lean{double_zero} \\leanok\\uses{double}"),
        lemma("e", "\\lean{Nat.mul_comm}\\leanok"),
        lemma("g", "\\uses{a}\\uses{b, a}"),
        lemma("j", "\\uses{zero}"),
    ]


def test_it_gates_and_writes_only_when_asked(project):
    text = DOUBLE + about("zero")
    reports = ["--report=sarif=a.sarif", "--report=patch=a.patch", "--report=github=a.txt"]
    run, path = compared(project, text, *reports)
    assert (run.code, path.read_text("utf-8")) == (1, text)
    assert run.stdout.startswith("blueprint/src/content.tex:2:") and "--write mends 1" in run.stdout
    assert (
        (project / "a.txt").read_text().startswith("::error file=blueprint/src/content.tex,line=2")
    )
    (result,) = json.loads((project / "a.sarif").read_text())["runs"][0]["results"]
    assert result["ruleId"] == "missing_leanok"
    subprocess.run(["git", "apply", "a.patch"], cwd=project, check=True)
    run, _ = compared(project, path.read_text("utf-8"), "--write")
    assert (run.code, run.stdout) == (0, "the document is in step with Lean\n")


def test_a_renamed_theorem_is_found_in_the_history(project):
    def commit():
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        for words in (["init"], ["add", "Demo"], [*identity, "commit", "-m."]):
            subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)

    commit()
    write(project / "Demo" / "Clash.lean", FILES["Clash"].replace("apart", "two_eq"))
    commit()
    run, path = compared(project, lemma("a", "\\lean{apart}\\leanok"), "--write")
    assert (run.code, path.read_text("utf-8")) == (0, lemma("a", "\\lean{two_eq}\\leanok"))


def test_a_name_is_not_called_gone_while_a_file_is_broken(project):
    write(project / "Demo" / "Clash.lean", "theorem apart : 2 = 3 := rfl")
    run, path = compared(project, text := lemma("a", "\\lean{apart}\\leanok"), "--write")
    assert (run.code, path.read_text("utf-8")) == (2, text)
    assert "Clash.lean has errors" in run.stderr


def test_ready_statements_are_ranked_tested_and_drawn(project):
    run, _ = compared(project, PLAN, "--ready", "--format=json", "--export=graph.json")
    ready = [
        (r["work"], r["label"], r["unblocks"], r.get("counterexample")) for r in run.json["ready"]
    ]
    assert ready == [
        ("prove", "even", 2, None),
        ("state", "next", 1, None),
        ("prove", "big", 0, {"n": "0"}),
    ]
    assert (run.code, run.statuses) == (1, ["refuted"])
    nodes = json.loads((project / "graph.json").read_text("utf-8"))["nodes"]
    assert {node["name"]: (node["status"], node["uses"]) for node in nodes} == {
        "double": ("proved", []),
        "big": ("refuted", ["double"]),
        "even": ("open", ["double"]),
        "next": ("planned", ["double", "even"]),
        "last": ("planned", ["next"]),
        "vague": ("planned", []),
    }


def test_a_proof_is_written_and_then_claimed(project):
    run, path = compared(project, DOUBLE + about("even"), "--prove", "--write", "--no-model")
    assert (run.code, path.read_text("utf-8")) == (0, DOUBLE + about("even", " \\leanok"))
    assert "% 2 = 0 := sorry" not in (project / "Demo" / "Basic.lean").read_text("utf-8")


def test_the_latex_proof_is_the_hint_to_a_model(project, model):
    write(project / "sidelemma.toml", 'rules = ["direct"]')
    model.says("```lean\nunfold double; omega\n```")
    run, _ = compared(project, DOUBLE + about("even", " Count $2n$."), "--prove", "--format=json")
    assert run.statuses == ["proved"] and "Count $2n$." in json.dumps(model.requests[0])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["none.tex"], "cannot read none.tex"),
        (["empty.tex"], "has no definition, lemma or theorem"),
        (["a.tex"], "is in no Lake project"),
        (["a.tex", "--decl=a"], "are for a Lean file"),
        (["a.tex", "--export=b.tex"], "is LaTeX already"),
        (["a.tex", "--report=json=a.tex"], "cannot write a report"),
        (["A.lean", "--ready"], "are for a LaTeX document"),
        (["A.lean"], "name the theorem"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, said):
    write(tmp_path / "empty.tex", "% nothing")
    write(tmp_path / "a.tex", DOUBLE)
    run = sidelemma("blueprint", *arguments, cwd=tmp_path)
    assert (run.code, said in run.stderr) == (2, True)
