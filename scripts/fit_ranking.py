"""Fit the ranking of the user's own lemmas on the lemmas that authors' proofs name.

    python scripts/fit_ranking.py [--write] FILE...

The files may be of several built Lake projects. It prints how many of the named theorems are among
the first that are ranked: now, and with weights that were fitted on the other projects.
"""

import argparse
import asyncio
import json
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sidelemma.api import Pool, Snapshot
from sidelemma_lean.backend import Goal
from sidelemma_lean.source.text import Edit, Span
from sidelemma_lean.worker.driver import Worker
from sidelemma_lean.worker_sources import PRICES

Candidate = dict[str, Any]
Weights = dict[str, float]
"""By "file" or "project", and the name of a sign."""

WEIGHTS = PRICES.with_name("Sidelemma") / "Premises" / "Weights.lean"
COUNTS = (8, 16, 32)
BLANK = ":= by\n  sorry"
MOST_CANDIDATES = 500


@dataclass(frozen=True)
class Proof:
    candidates: list[Candidate]
    named: set[str]
    """Those of the candidates that its text names."""


def references(project: Path, file: Path, snapshot: Snapshot) -> Iterator[tuple[int, str]]:
    """Each constant that the text names, with its offset. A theorem's own name is left out."""
    built = project / ".lake/build/lib/lean" / file.with_suffix(".ilean")
    lines = snapshot.text.split("\n")
    for key, reference in json.loads(built.read_text("utf-8"))["references"].items():
        name = json.loads(key).get("c", {}).get("n")
        for line, column, _, _, *user in reference["usages"]:
            before = lines[line].encode("utf-16-le")[: 2 * column].decode("utf-16-le")
            if name and [name] != user:
                yield sum(len(text) + 1 for text in lines[:line]) + len(before), name


async def proofs_in(pool: Pool, project: Path, file: Path) -> list[Proof]:
    snapshot = Snapshot.read(project / file)
    named, found = list(references(project, file, snapshot)), []
    async with pool.lease(snapshot) as lease:
        worker = await lease.hold()
        assert isinstance(worker, Worker)
        spans = await lease.backend.finished_proofs(snapshot, ("theorem", "lemma"))
        blanked = snapshot.apply([Edit(span, BLANK) for span in spans])
        holes, shift = await lease.backend.holes(blanked), 0
        for span in spans:
            place = Span(span.start + shift, span.start + shift + len(BLANK))
            shift += len(BLANK) - (span.stop - span.start)
            for hole in [hole for hole in holes if hole.span.touches(place)][:1]:
                candidates = await worker.premises(Goal(hole), MOST_CANDIDATES)
                wanted = {name for offset, name in named if span.start <= offset < span.stop}
                found.append(Proof(candidates, wanted & {one["name"] for one in candidates}))
    return [proof for proof in found if proof.named]


async def gathered(files: Sequence[Path]) -> dict[Path, list[Proof]]:
    found = defaultdict[Path, list[Proof]](list)
    async with Pool() as pool:
        for file in files:
            project = next(folder for folder in file.parents if (folder / ".lake/build").is_dir())
            found[project] += await proofs_in(pool, project, file.relative_to(project))
    return found


def columns(candidate: Candidate) -> dict[str, float]:
    if not candidate["signs"]:
        return {"library": 1, "library score": candidate["score"]}
    origin = "file" if candidate["isInFile"] else "project"
    # What the two origins share is one more column, so that the rarer can learn from the other.
    return {f"{one} {name}": value for name, value in candidate["signs"] for one in (origin, "own")}


def fitted(projects: Sequence[Sequence[Proof]]) -> Weights:
    """On the scale of the libraries' scores, which stay as they are."""
    rows = [
        (columns(one), one["name"] in proof.named, 300 / max(300, len(proofs)) / len(proof.named))
        for proofs in projects
        for proof in proofs
        for one in proof.candidates
    ]
    signs, outcomes, shares = zip(*rows, strict=True)
    vectorizer = DictVectorizer()
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(vectorizer.fit_transform(signs), outcomes, sample_weight=shares)
    raw = defaultdict(float, zip(vectorizer.feature_names_, model.coef_[0], strict=True))
    raw["own always"] -= raw["library"]
    names = [name for name, _ in next(filter(None, _signs_in(projects)))]
    return {
        f"{origin} {name}": (raw[f"own {name}"] + raw[f"{origin} {name}"]) / raw["library score"]
        for name in names
        for origin in ("file", "project")
    }


def _signs_in(projects: Sequence[Sequence[Proof]]) -> Iterator[list[Any]]:
    return (one["signs"] for proofs in projects for proof in proofs for one in proof.candidates)


def scoring(weights: Weights) -> Callable[[Candidate], float]:
    scale = weights | {"library score": 1}
    return lambda one: sum(scale.get(name, 0) * value for name, value in columns(one).items())


def recalls(proofs: Sequence[Proof], score: Callable[[Candidate], float]) -> str:
    def share(proof: Proof, ranked: Sequence[Candidate]) -> float:
        return sum(one["name"] in proof.named for one in ranked) / len(proof.named)

    rankings = [(proof, sorted(proof.candidates, key=score, reverse=True)) for proof in proofs]
    means = (
        statistics.mean(share(p, ranked[:count]) for p, ranked in rankings) for count in COUNTS
    )
    return " ".join(f"{mean:.0%}" for mean in means)


def lean_text(weights: Weights) -> str:
    names = [key.removeprefix("file ") for key in weights if key.startswith("file ")]
    rows = (f'("{n}", {weights[f"file {n}"]:.2f}, {weights[f"project {n}"]:.2f})' for n in names)
    return (
        "/-- In the file, and in an import. `scripts/fit_ranking.py` writes this. -/\n"
        "def Sidelemma.Premises.ownWeights : List (String × Float × Float) := [\n  "
        + ",\n  ".join(rows)
        + "]\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the worker's weights")
    options = parser.parse_args()
    projects = asyncio.run(gathered([file.resolve() for file in options.files]))
    for project, proofs in projects.items():
        print(f"{project.name}, {len(proofs)} proofs, among the first {COUNTS}")
        print(f"  now: {recalls(proofs, lambda one: one['score'])}")
        if others := [theirs for other, theirs in projects.items() if other != project]:
            print(f"  fitted on the others: {recalls(proofs, scoring(fitted(others)))}")
    if options.write:
        WEIGHTS.write_text(lean_text(fitted(list(projects.values()))), "utf-8")


if __name__ == "__main__":
    main()
