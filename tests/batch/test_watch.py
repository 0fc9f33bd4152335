import json
import queue
import subprocess
import threading

from harness import SIDELEMMA, lake_project, write


def test_a_save_checks_what_it_affects(tmp_path):
    files = {"A": "theorem a : 1 < 2 := by decide", "B": "import Demo.A\ntheorem b : 1 < 2 := a"}
    project = lake_project(tmp_path, files | {"C": "theorem c : True := trivial"})
    pipe, reports = subprocess.PIPE, queue.Queue()
    watch = subprocess.Popen(
        [*SIDELEMMA, "watch", "--format=json"], cwd=project, stdout=pipe, stderr=pipe
    )
    threading.Thread(target=lambda: [*map(reports.put, watch.stdout)], daemon=True).start()

    def states():
        results = json.loads(reports.get(timeout=90))["results"]
        return " ".join(result["status"] for result in results)

    try:
        assert states() == "proved proved proved"
        write(project / ".lake/packages/x/X.lean", "example : False := sorry")
        write(project / "Demo/A.lean", "theorem a : 1 < 2 := sorry")
        assert states() == "sorry conditional proved"
        write(project / "Demo/New/D.lean", "axiom d : False")
        assert states() == "sorry conditional proved axiom"
        (project / "Demo/A.lean").unlink()
        assert states() == "error proved axiom"
    finally:
        watch.terminate()
        said = watch.stderr.read().decode()
        watch.wait()
    counts = [line.partition("Checking ")[2] for line in said.splitlines() if "Checking" in line]
    assert counts == ["3 of 3 files", "2 of 3 files", "1 of 4 files", "1 of 3 files"]
