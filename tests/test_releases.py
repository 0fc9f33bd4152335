"""What each release stored still opens whole.

Each folder of `cases/releases` is named after a release's commit, which wrote its files while
working on `project`. Its settings file names every setting that the release had.
"""

import json
import shutil
import tomllib

import pytest

from harness import CASES, sidelemma
from sidelemma import api
from sidelemma.batch import baseline
from sidelemma.jobs.common.loading import user_settings_path
from sidelemma.output.steps.runs import labelled_in

RELEASES = CASES / "releases"


@pytest.fixture(params=sorted(path.name for path in RELEASES.iterdir() if path.name != "project"))
def project(request, tmp_path):
    """The project, with one release's files in its folder `stored`."""
    shutil.copytree(RELEASES / "project", tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASES / request.param, tmp_path / "stored")
    return tmp_path


def stored(project, name):
    return json.loads((project / "stored" / name).read_bytes())


def holds(now, then):
    """Today's JSON may have more fields, but none is lost or changed."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == pytest.approx(then) if isinstance(then, float) else now == then


def test_settings(project):
    user_settings_path().parent.mkdir()
    shutil.copy(project / "stored" / "sidelemma.toml", user_settings_path())
    written = tomllib.loads(user_settings_path().read_text("utf-8"))
    assert written.pop("version") == 1 and holds(vars(api.load_settings()), written)


def test_the_baseline_and_the_json_of_check(project):
    entries = stored(project, baseline.FILE_NAME)["declarations"]
    path = (project / "stored" / baseline.FILE_NAME).rename(project / baseline.FILE_NAME)
    read = [vars(entry) for entry in baseline.read(path)]
    assert holds(read, [{k: v for k, v in entry.items() if k != "file"} for entry in entries])
    run = sidelemma("check", ".", "--format=json", cwd=project)
    assert run.code == 0 and holds(run.json, stored(project, "check.json"))


@pytest.mark.parametrize("command", ["check", "prove"])
def test_shard_reports(project, command):
    names = [f"{command}-{index}.json" for index in (1, 2)]
    shards = [stored(project, name) for name in names]
    reports = [f"--report={name}=out.{name}" for name in ("text", "github", "sarif", "markdown")]
    paths = [f"stored/{name}" for name in names]
    run = sidelemma("merge", *paths, "--format=json", "--report=patch=out", *reports, cwd=project)
    if command == "check":
        assert (run.code, run.json) == (0, stored(project, "check.json"))
        return
    assert (run.code, run.results) == (1, shards[0]["results"] + shards[1]["results"])
    assert (project / "out").read_text("utf-8") == "".join(s["shard"]["patch"] for s in shards)
    costs = [shard["usage"]["cost"] for shard in shards]
    assert run.json["usage"]["cost"] == (None if None in costs else sum(costs))
    assert run.json["usage"]["calls"] == sum(shard["usage"]["calls"] for shard in shards) > 0


def test_the_run_log_and_the_json_of_prove(project, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_RULES", "direct")
    flags = ["--replay=stored/run.jsonl", "--no-cache", "--format=json"]
    (result,) = sidelemma("prove", "Demo/A.lean", *flags, cwd=project).results
    (then,) = stored(project, "prove-1.json")["results"]
    assert then["status"] == "proved" and holds(result, then | {"seconds": result["seconds"]})


def test_a_solved_set_is_not_paid_for_again(project, model):
    run = sidelemma("solve", "problems.jsonl", "--out=stored", "--format=json", cwd=project)
    assert model.requests == [] and holds(run.results, [stored(project, "results.jsonl")["result"]])


def test_the_scorer_and_the_json_of_steps(project):
    then = stored(project, "steps.json")
    assert [one.labels for one in labelled_in(project / "stored" / "steps.json")] == [
        [solution["correct"] for solution in result["solutions"]] for result in then["results"]
    ]
    assert holds(sidelemma("steps", "solutions.jsonl", "--format=json", cwd=project).json, then)
    flags = ["--scorer=stored/scorer.json", "--format=json"]
    run = sidelemma("steps", "solutions.jsonl", *flags, cwd=project)
    assert run.json["summary"]["best_correct"] == len(then["results"])
