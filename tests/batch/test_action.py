"""The action's own steps, run as GitHub's runner would; and the workflows and the hook."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from batch_harness import commit, git
from harness import ROOT, lake_project, provided, sidelemma, write
from sidelemma_lean.worker_sources import worker_version

ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]


def run_action(workspace, **given):
    """The last run, the outputs and the summary. Steps that use another action are left out."""
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
    inputs |= {"install": "false"} | {name.replace("_", "-"): v for name, v in given.items()}
    context = {f"inputs.{name}": value for name, value in inputs.items()}
    context["steps.python.outputs.python-path"] = sys.executable
    temp = workspace.with_name(f"{workspace.name}-runner")
    files = {f"GITHUB_{n}": write(temp / n, "") for n in ("OUTPUT", "STEP_SUMMARY", "PATH")}
    fixed = {
        "RUNNER_TEMP": temp,
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": "X64",
        "GITHUB_ACTION_PATH": ROOT,
    }

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context[match[1]], text)

    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        if "if" in step:
            name, relation, value = shlex.split(step["if"])
            if (context[name] == value) != (relation == "=="):
                continue
        path = [*files["GITHUB_PATH"].read_text().split(), str(Path(sys.executable).parent)]
        own = {name: filled(value) for name, value in step.get("env", {}).items()}
        environment = (
            os.environ | files | fixed | own | {"PATH": ":".join(path + os.get_exec_path())}
        )
        folder = workspace / filled(step.get("working-directory", "."))
        done = subprocess.run(
            [*BASH, step["run"]], cwd=folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            break
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return done, outputs, files["GITHUB_STEP_SUMMARY"].read_text("utf-8")


def test_the_gate_then_the_bot(tmp_path):
    lake_project(tmp_path / "my project", {"A": "\n\ntheorem a : 1 < 2 := sorry\n"})
    commit(tmp_path)
    done, outputs, summary = run_action(tmp_path, working_directory="my project")
    assert (done.returncode, outputs["exit-code"]) == (1, "1")
    assert "::error file=my project/Demo/A.lean,line=1,col=9," in done.stdout
    assert "1 sorry: 1 finding" in summary
    flags = "--time 60\n--jobs 2"
    done, outputs, _ = run_action(tmp_path, command="prove", paths="my project\n", arguments=flags)
    assert done.returncode == 0 and ACTION["outputs"].keys() <= outputs.keys()
    git(tmp_path, "checkout", ".")
    git(tmp_path, "apply", outputs["patch"])
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert sidelemma(*hook["entry"].split()[1:], cwd=tmp_path).code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "proof"),
    [("repair", "Nat.add_com a b"), ("shorten", "by\n  have h := Nat.add_comm a b\n  rw [h]")],
)
def test_a_patch_that_repairs_or_shortens(tmp_path, command, proof):
    statement = "theorem t (a b : Nat) : a + b = b + a :="
    lake_project(tmp_path, {"A": f"{statement} {proof}\n"})
    commit(tmp_path)
    done, outputs, summary = run_action(tmp_path, command=command)
    assert done.returncode == 0 and re.search("1 (repaired|shortened)", summary)
    git(tmp_path, "checkout", ".")
    git(tmp_path, "apply", outputs["patch"])
    assert proof not in (tmp_path / "Demo/A.lean").read_text("utf-8")
    assert subprocess.run(["lake", "build", "--wfail"], cwd=tmp_path).returncode == 0


def test_inputs_stay_text_and_a_job_that_cannot_run_fails(tmp_path):
    done, _, _ = run_action(tmp_path, command="prove", paths="$(touch x)", arguments="; touch x")
    assert (done.returncode, [*tmp_path.iterdir()]) == (2, [])


@pytest.mark.slow
def test_the_action_installs_itself(tmp_path):
    write(tmp_path / "A.lean", "theorem t : True := trivial")
    done, _, summary = run_action(tmp_path, install="true")
    assert (done.returncode, "1 proved: passed" in summary) == (0, True)
    assert (tmp_path.with_name(f"{tmp_path.name}-runner") / "sidelemma-bin/sidelemma").exists()


def test_actionlint_finds_nothing(tmp_path):
    linters = [str(provided(name) / "bin") for name in ("actionlint", "shellcheck")]
    path = os.pathsep.join([*linters, *os.get_exec_path()])
    git(tmp_path, "init", "--quiet")
    shutil.copy(ROOT / "action.yml", tmp_path)
    for example in [*ROOT.glob("docs/workflows/*"), *ROOT.glob(".github/workflows/*")]:
        text = example.read_text("utf-8").replace("OWNER/sidelemma@REF", "./")
        write(tmp_path / ".github/workflows" / example.name, text)
    # actionlint reads only the inputs and outputs of an action, so its steps become a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    write(tmp_path / ".github/workflows/steps.yml", yaml.safe_dump(steps))
    done = subprocess.run(
        ["actionlint"], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert (done.returncode, done.stdout.decode()) == (0, "")


def test_the_cache_is_named_after_the_worker_and_a_key_chooses_no_model(tmp_path, unchosen):
    write(tmp_path / "A.lean", "opaque P : Prop\nexample : P := sorry\n")
    done, outputs, _ = run_action(tmp_path, command="prove", arguments="--time 0.2")
    assert outputs["key"].endswith(f"-{worker_version()}")
    assert unchosen.requests == [] and "--model or --max-cost" in done.stdout
