"""How often a goal that search leaves open gets a useful blueprint with no model.

    python benchmarks/blueprints.py FOLDER_OF_TASKS [FOLDER_FOR_THE_RESULTS]

Each task is a file with one sorry. A blueprint counts if plain `lean` compiles it, no lemma is
refuted or has the theorem's own statement, and at least one case or lemma is already proved.
"""

import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_BRANCH = re.compile(r"^\s*(?:\| .*=>|case .*=>|next.*=>|· )", re.MULTILINE)


def _sidelemma(*arguments: str | Path) -> Any:
    command = [sys.executable, "-m", "sidelemma", *arguments, "--no-model", "--no-cache"]
    return json.loads(subprocess.run([*command, "--format=json"], capture_output=True).stdout)


def _verdict(task: Path, folder: Path) -> str | None:
    """None if `prove` leaves nothing to plan for."""
    (result,) = _sidelemma("prove", task)["results"]
    if result["status"] != "open":
        return None
    copy = folder / task.name
    copy.write_bytes(task.read_bytes())
    answer = _sidelemma("blueprint", copy, "--decl", result["declaration"], "--write")
    *lemmas, root = (node for node in answer["nodes"] if node["kind"] == "theorem")
    if root["status"] == "open":
        return "no blueprint"
    if subprocess.run(["lean", copy], capture_output=True).returncode:
        return "does not compile"
    claims = [node["statement"].split()[2:] for node in lemmas]
    if root["statement"].split()[2:] in claims or any(n["status"] == "refuted" for n in lemmas):
        return "has a bad lemma"
    written = "\n".join([answer["results"][0]["proof"], *answer["results"][0]["lemmas"]])
    statuses = [node["status"] for node in lemmas]
    has_closed_case = len(_BRANCH.findall(written)) > statuses.count("open")
    return "counts" if "proved" in statuses or has_closed_case else "nothing is proved"


def main() -> None:
    tasks = sorted(Path(sys.argv[1]).glob("*.lean"))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        verdicts = list(pool.map(lambda task: _verdict(task, folder), tasks))
    left = [(task, verdict) for task, verdict in zip(tasks, verdicts, strict=True) if verdict]
    for task, verdict in left:
        print(f"{task.stem}: {verdict}")
    useful = verdicts.count("counts")
    print(f"{useful} of the {len(left)} open tasks get a blueprint that counts")
    sys.exit(2 * useful < len(left))


if __name__ == "__main__":
    main()
