"""Step checking with no model: accuracy on two public data sets, and what it costs.

DATA is a folder that holds gsm8k/example_model_solutions.jsonl and
bigbench-mistake/multistep_arithmetic.jsonl. Every figure comes from the installed command.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any

import psutil

from sidelemma.jobs.steps.scoring.choice import Method
from sidelemma.jobs.steps.scoring.stored import DEFAULT, load_scorer
from sidelemma.jobs.steps.scoring.training import credit
from sidelemma.output.steps.runs import labelled

Json = dict[str, Any]

SIDELEMMA = [sys.executable, "-m", "sidelemma"]
STEPS = [*SIDELEMMA, "steps", "--no-model", "--format=json"]
MODELS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


def read(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def written(rows: Iterable[Json], folder: Path) -> Path:
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def checked(rows: Iterable[Json], folder: Path) -> Json:
    done = subprocess.run([*STEPS, str(written(rows, folder))], capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return dict(json.loads(done.stdout))


def first_refuted(result: Json) -> int | None:
    states = [step["state"] for step in result["solutions"][0]["steps"]]
    return states.index("refuted") if "refuted" in states else None


def traces(data: Path) -> list[Json]:
    found = read(data / "bigbench-mistake" / "multistep_arithmetic.jsonl")
    return [row | {"problem": row["input"], "solutions": [row["steps"]]} for row in found]


def references(data: Path) -> list[Json]:
    found = read(data / "gsm8k" / "example_model_solutions.jsonl")
    return [{"problem": row["question"], "solutions": [row["ground_truth"]]} for row in found]


def candidates(data: Path) -> list[Json]:
    """Shuffled, since the last of the four comes from the best model."""
    rows, shuffler = [], random.Random(0)
    for row in read(data / "gsm8k" / "example_model_solutions.jsonl"):
        four = shuffler.sample([row[model] for model in MODELS], len(MODELS))
        solutions, labels = [one["solution"] for one in four], [one["is_correct"] for one in four]
        rows.append({"problem": row["question"], "solutions": solutions, "correct": labels})
    return rows


def mistakes(options: argparse.Namespace, folder: Path) -> None:
    rows = traces(options.data)
    pairs = [*zip(rows, map(first_refuted, checked(rows, folder)["results"]), strict=True)]
    faulty = [at == row["mistake_index"] for row, at in pairs if row["mistake_index"] is not None]
    print(f"first mistake found: {sum(faulty)} of {len(faulty)} ({fmean(faulty):.1%})")
    for name, is_right in (("right", True), ("wrong", False)):
        flags = [
            at is not None
            for row, at in pairs
            if row["mistake_index"] is None and (row["answer"] == row["target"]) == is_right
        ]
        print(f"flagged, with no label and a {name} answer: {sum(flags)} of {len(flags)}")


def flagged(options: argparse.Namespace, folder: Path) -> None:
    run = checked(references(options.data), folder)
    found = [
        (n, r, at) for n, r in enumerate(run["results"]) if (at := first_refuted(r)) is not None
    ]
    print(f"reference solutions flagged: {len(found)} of {len(run['results'])}; {run['summary']}")
    for number, result, at in found:
        print(f"  problem {number}: {result['solutions'][0]['steps'][at]['text']}")


def interval(values: Sequence[float]) -> str:
    """A percentile bootstrap over problems."""
    sampler = random.Random(0)
    cuts = quantiles((fmean(sampler.choices(values, k=len(values))) for _ in range(2000)), n=40)
    return f"{100 * fmean(values):5.1f} [{100 * cuts[0]:.1f}, {100 * cuts[-1]:.1f}]"


def choice(options: argparse.Namespace, folder: Path) -> None:
    """Even-numbered problems are for training, odd-numbered ones for measuring."""
    results = checked(candidates(options.data), folder)["results"]
    run = folder / "run.json"
    run.write_text(json.dumps({"schema": 1, "results": results[::2]}), "utf-8")
    files = {"default": DEFAULT}
    losses = ("pairwise", "balanced") if options.lstm else ()
    files |= {f"LSTM, {loss}": folder / f"{loss}.safetensors" for loss in losses}
    for out in [*files.values()][not options.refit :]:
        flags = [f"--out={out}"]
        if out != DEFAULT:
            flags.append(f"--loss={out.stem}")
        subprocess.run([*SIDELEMMA, "train", str(run), *flags], check=True, capture_output=True)
    problems = [*map(labelled, results[1::2])]

    def credits(scores: Iterable[Sequence[float]], pools: bool) -> list[float]:
        return [
            credit(Method(pools=pools).scores(own, None, [t.answer for t in p.traces]), p.labels)
            for p, own in zip(problems, scores, strict=True)
        ]

    majority = credits(([1.0] * len(p.traces) for p in problems), pools=True)
    gates = ([0.02 if "refuted" in t.states else 1.0 for t in p.traces] for p in problems)
    table = {
        "random": [fmean(p.labels) for p in problems],
        "majority": majority,
        "majority of the unrefuted": credits(gates, pools=True),
        "`best`, as printed": [float(r["solutions"][r["best"]]["correct"]) for r in results[1::2]],
    }
    for name, file in files.items():
        scorer = load_scorer(file)
        scores = [scorer.scores(p.traces) for p in problems]
        table |= {
            f"{name}, alone": credits(scores, False),
            f"{name}, pooled": credits(scores, True),
        }
    table["perfect"] = [float(any(p.labels)) for p in problems]
    print(
        f"{len(problems)} held-out problems; % right, and the gain on majority, with 95% intervals"
    )
    for name, values in table.items():
        gains = [value - base for value, base in zip(values, majority, strict=True)]
        print(f"  {name:<27}{interval(values):<22}{interval(gains)}")


def cost(command: list[str]) -> tuple[float, float, Counter[str]]:
    """CPU seconds with its children, wall seconds, and each process's peak private megabytes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    peaks: Counter[str] = Counter()
    while process.poll() is None:
        with suppress(psutil.Error):
            for one in (process, *process.children(recursive=True)):
                memory, name = one.memory_info(), "Python" if one is process else "Lean"
                peaks[name] = max(peaks[name], (memory.rss - memory.shared) >> 20)
        time.sleep(0.05)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - start, peaks


def speed(options: argparse.Namespace, folder: Path) -> None:
    for name, rows in (("GSM8K", references(options.data)), ("BIG-Bench", traces(options.data))):
        tenth = rows[::10]
        steps = [s for r in checked(tenth, folder)["results"] for s in r["solutions"][0]["steps"]]
        stated, plain = [step for step in steps if step["statement"]], []
        for step in stated[:: len(stated) // 10]:
            claim = f"¬ ({step['statement']})" if step["state"] == "refuted" else step["statement"]
            (folder / "A.lean").write_text(f"example : {claim} := by decide +kernel\n", "utf-8")
            plain.append(cost(["lean", str(folder / "A.lean")])[0])
        print(f"{name}: `lean` takes {1000 * median(plain):.0f} ms of CPU for a step")
        for times in (1, 10, 100)[: 2 + options.large]:
            cpu, wall, peaks = cost([*STEPS, str(written(tenth * times, folder))])
            each = cpu / times / len(stated)
            print(
                f"  {times * len(stated):>6} stated steps: {cpu:.1f} s CPU, {wall:.1f} s wall, "
                f"{1000 * each:.1f} ms each (1/{median(plain) / each:.0f}), MB {dict(peaks)}"
            )


JOBS: dict[str, Callable[[argparse.Namespace, Path], None]] = {
    job.__name__: job for job in (mistakes, flagged, choice, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", choices=JOBS, action="append")
    parser.add_argument("--lstm", action="store_true", help="train and measure the LSTMs too")
    parser.add_argument("--refit", action="store_true", help="rewrite the default scorer first")
    parser.add_argument("--large", action="store_true", help="time ten times the data, too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only or JOBS:
            JOBS[name](options, Path(folder))


if __name__ == "__main__":
    main()
