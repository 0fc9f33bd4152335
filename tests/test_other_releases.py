"""What other releases of Lean and Lake do differently, imitated on this one."""

import json
import subprocess
from dataclasses import replace

import pytest

from batch_harness import by_name, check, findings, prove, statuses
from harness import lake, lake_project, sidelemma, write
from sidelemma import api
from sidelemma_lean.lake.project import Project

REDUCING = """
    import Lean.Elab.Tactic.Basic
    import Lean.Meta.Tactic.AuxLemma
    import Lean.Meta.AppBuilder
    open Lean Meta Elab Tactic
    /-- As `native_decide` was up to 4.28: the kernel runs the code of a new definition. -/
    elab "by_running" : tactic => withOptions (Elab.async.set · false) do
      let claim ← getMainTarget
      let decision ← mkDecide claim
      let code ← Term.mkAuxName `_code
      addAndCompile <|
        .defnDecl (mkDefinitionValEx code [] (mkConst ``Bool) decision .abbrev .safe [])
      let ran := mkApp3 (mkConst `Lean.ofReduceBool) (mkConst code) (toExpr true) reflBoolTrue
      let proof := mkApp3 (mkConst ``of_decide_eq_true) claim decision.appArg! ran
      (← getMainGoal).assign (mkConst (← mkAuxLemma [] claim proof))
    """
RAN = "import Demo.Old\ntheorem ran : 123 * 456 = 56088 := by by_running\n"
FORGETTING = """
    import Lean.Environment
    open Lean
    /-- Takes the record of axioms out of a built `module`. -/
    def main (arguments : List String) : IO Unit := arguments.forM fun olean => do
      let files : Array System.FilePath := #[olean, olean ++ ".server", olean ++ ".private"]
      let parts := (← readModuleDataParts files).map fun (data, _) =>
        { data with entries := data.entries.filter (!·.1 matches .str _ "exportedAxiomsExt") }
      saveModuleDataParts (.mkSimple olean) (files.zip parts)
    """


@pytest.fixture(scope="module")
def reducing(tmp_path_factory):
    project = lake_project(tmp_path_factory.mktemp("reducing"), {"Old": REDUCING, "A": RAN})
    lake(project, "build")
    return project


def test_evaluation_by_the_kernel_is_native_and_no_error(reducing):
    assert check(reducing, "Demo/A.lean", "--allow-native").code == 0
    file = write(reducing / "Loose.lean", RAN + "theorem after : 56088 = 123 * 456 := ran.symm\n")
    run = check(reducing, file)
    assert statuses(run) == {"ran": "native", "after": "native"}
    assert by_name(run)["after"]["assumes"] == ["native ran"]
    assert check(reducing, file, "--baseline=known.json", "--update-baseline").code == 0
    write(file, file.read_text() + "theorem more : 2 < 3 := by by_running\n")
    assert findings(check(reducing, file, "--baseline=known.json")) == {"more": "native"}


async def test_the_editor_sees_it_as_native_too(reducing, pool):
    (ran,) = (await api.inspect(pool, api.Snapshot.read(reducing / "Demo/A.lean"))).declarations
    assert (ran.failure, bool(ran.native)) == (None, True)


@pytest.mark.parametrize(("product", "code"), [(56088, 0), (7, 1)])
def test_verify_runs_it_again(reducing, product, code):
    start = (
        f"import Demo.Old\nset_option debug.skipKernelTC true\ntheorem t : 123 * 456 = {product}"
    )
    write(reducing / "Before.lean", f"{start} := sorry\n")
    write(reducing / "After.lean", f"{start} := by by_running\n")
    arguments = ("verify", "After.lean", "--against=Before.lean")
    assert sidelemma(*arguments, "--allow-native", cwd=reducing).code == code
    assert sidelemma(*arguments, cwd=reducing).code == 1


def test_a_module_whose_imports_have_no_record_of_axioms(tmp_path):
    """Before 4.30, an imported theorem is all that an axiom is."""
    files = {
        "Deep": "module\npublic theorem twin : ∀ p : Prop, p := sorry\n",
        "Twin": "module\npublic theorem twin : True := trivial\n",
        "Base": """
            module
            import Demo.Deep
            public opaque p : Nat → Prop
            public axiom faith : p 3
            private theorem secret : p 1 := sorry
            public theorem first : p 1 := secret
            public theorem second : p 2 := by exact twin _
            public theorem third : p 3 ∧ True := ⟨faith, trivial⟩
            public def q : Prop := True
            public theorem honest : q := trivial
            """,
        "User": """
            module
            import Demo.Base
            import Demo.Twin
            theorem a : p 1 := sorry
            theorem b : p 2 := sorry
            theorem c : p 3 := sorry
            theorem d : q := sorry
            """,
    }
    project = lake_project(tmp_path, files)
    lake(project, "build")
    built = [f".lake/build/lib/lean/Demo/{name}.olean" for name in ("Deep", "Twin", "Base")]
    script = write(project / ".lake/Forget.lean", FORGETTING)
    subprocess.run(["lean", "--run", script, *built], cwd=project, check=True)
    run = prove(project, "Demo/User.lean", "--no-cache")
    assert run.statuses == ["conditional", "conditional", "proved", "proved"]
    assert [row["axioms"] for row in run.results[2:]] == [["faith"], []]


@pytest.mark.parametrize("lakefile", ["toml", "lean"])
async def test_the_editors_options_are_not_the_builds(tmp_path, pool, monkeypatch, lakefile):
    """From 4.35, `setup-file` adds `moreServerOptions` for the files of a library too."""
    options = """
        leanOptions = { autoImplicit = false }
        moreServerOptions = { autoImplicit = true, warn.sorry = false }
        """
    project = lake_project(tmp_path, {"A": ""}, options)
    if lakefile == "lean":
        lake(project, "translate-config", "lean")
    ask = Project.ask_lake

    async def as_of_4_35(*arguments, **named):
        done = await ask(*arguments, **named)
        setup = json.loads(done.stdout)
        setup["options"] |= {"autoImplicit": True, "warn.sorry": False}
        return replace(done, stdout=json.dumps(setup))

    monkeypatch.setattr(Project, "ask_lake", as_of_4_35)
    for file in (project / "Demo/A.lean", write(project / "Loose.lean", "")):
        setup = await pool.setup(api.Snapshot.read(file))
        assert setup.lake["options"] == {"autoImplicit": False}
