"""Dividing a run's files among machines, and joining their reports into that of one run."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sidelemma.api import SidelemmaError
from sidelemma.batch import gate
from sidelemma.batch.baseline import Known, here
from sidelemma.batch.stored import read_json, shaped
from sidelemma.output.ci.notes import Report, Row

FORMAT_VERSION = 1
Command = Literal["check", "prove", "repair", "shorten"]

_REMEDY = "Give the file as `--shard I/N --format json` wrote it."
_UNRECORDED = {"sorries": 0, "begun": False}
"""Version 1 began without these fields in the rows of `check`."""


@dataclass(frozen=True)
class Shard:
    """What a report needs beside its results, so that merging needs no checkout."""

    version: int
    command: Command
    index: int
    count: int
    files: str
    """A digest of the whole run's files and their weights."""
    patch: str = ""
    baseline: list[tuple[Known, bool]] | None = None
    """This shard's share of the entries, each with whether the run must come across it."""


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def divided(
    command: Command,
    paths: Sequence[Path],
    weight: Callable[[Path], int],
    part: tuple[int, int],
) -> tuple[list[Path], Shard]:
    """The heaviest file goes to the lightest shard, so that every machine decides alike."""
    index, count = part
    weighed = sorted((-weight(path), here(path), path) for path in paths)
    loads, ours = [0] * min(count, len(paths)), set()
    for lack, _, path in weighed:
        lightest = loads.index(min(loads))
        loads[lightest] += 1 - lack
        if lightest == index - 1:
            ours.add(path)
    digest = _digest([entry[:2] for entry in weighed])
    return [p for p in paths if p in ours], Shard(FORMAT_VERSION, command, index, count, digest)


def _seal(content: Mapping[str, object]) -> str:
    """So that nothing goes missing from a report unnoticed."""
    return _digest([content.get(key) for key in ("results", "shard", "usage")])


def marked(report: Report, shard: Shard, baseline: gate.Baseline | None = None) -> Report:
    shard = replace(shard, patch=report.patch)
    if baseline:
        share = sorted(baseline.entries)[shard.index - 1 :: shard.count]
        shard = replace(shard, baseline=[(e, e in baseline.expected) for e in share])
    more = {**report.more, "shard": asdict(shard)}
    return replace(report, more={**more, "digest": _seal({**more, "results": report.rows})})


def _read(path: Path) -> tuple[Shard, Mapping[str, Any]]:
    content = read_json(path, "report", _REMEDY)
    if not isinstance(content.get("shard"), dict):
        raise SidelemmaError(f"{path} is not the report of a shard. {_REMEDY}")
    if content["shard"].get("version") != FORMAT_VERSION:
        raise SidelemmaError(
            f"{path} is not in version {FORMAT_VERSION} of the format. "
            "Merge with the version of sidelemma that wrote it."
        )
    if content.get("digest") != _seal(content):
        raise SidelemmaError(f"the contents of {path} were changed after the run. {_REMEDY}")
    return shaped(Shard, content["shard"], path, _REMEDY), content


def _require_whole(shards: Mapping[Path, Shard]) -> None:
    (first, model), *_ = shards.items()
    seen: dict[int, Path] = {}
    for path, shard in shards.items():
        if len({(s.command, s.count, s.files, s.baseline is None) for s in (model, shard)}) > 1:
            raise SidelemmaError(
                f"{first} and {path} are not of the same run. "
                "Start all shards with the same arguments, on the same commit."
            )
        if seen.setdefault(shard.index, path) != path:
            raise SidelemmaError(
                f"{seen[shard.index]} and {path} are both shard {shard.index}. Give each once."
            )
    if missing := next((n for n in range(1, model.count + 1) if n not in seen), None):
        raise SidelemmaError(
            f"the report of shard {missing}/{model.count} is missing. Give them all."
        )


def _usage(contents: Sequence[Mapping[str, Any]]) -> dict[str, object]:
    if not (used := [content["usage"] for content in contents if "usage" in content]):
        return {}
    tokens: Counter[str] = Counter()
    for usage in used:
        tokens.update(usage["tokens"])
    # Version 1 began with no `uncounted`, and with a null `cost` where the price was unknown.
    costs = [usage["cost"] for usage in used]
    return {
        "usage": {
            "calls": sum(usage["calls"] for usage in used),
            "cost": None if None in costs else sum(costs),
            "uncounted": sum(usage.get("uncounted", 0) for usage in used),
            "tokens": dict(tokens),
        }
    }


def _judged(rows: Sequence[Row], baseline: gate.Baseline) -> Report:
    """What a row did not record counts as it does in a baseline, and stays out of the report."""
    report = gate.judged([{**_UNRECORDED, **row} for row in rows], baseline)
    verdicts = [
        {key: value for key, value in verdict.items() if key in row or key not in _UNRECORDED}
        for row, verdict in zip(rows, report.rows, strict=False)
    ]
    return replace(report, rows=[*verdicts, *report.rows[len(rows) :]])


def merged(paths: Sequence[Path]) -> Report:
    """The baseline is applied afresh: only here is it known that a theorem is in no shard."""
    read = {path: _read(path) for path in paths}
    _require_whole({path: shard for path, (shard, _) in read.items()})
    shards, contents = zip(*sorted(read.values(), key=lambda pair: pair[0].index), strict=True)
    rows: list[Row] = sorted(
        (row for c in contents for row in c["results"]), key=lambda r: r["file"]
    )
    if (command := shards[0].command) != "check":
        return Report(command, rows, _usage(contents), "".join(shard.patch for shard in shards))
    entries = [pair for shard in shards for pair in shard.baseline or ()]
    expected = frozenset(entry for entry, is_expected in entries if is_expected)
    return gate.whole(_judged(rows, gate.Baseline([entry for entry, _ in entries], expected)))
