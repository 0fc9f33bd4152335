"""A declaration's state as JSON, and in words."""

import os
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from sidelemma.api import Settings, Standing, Support
from sidelemma.output.ci.notes import Row
from sidelemma_lean.lake.paths import nearby
from sidelemma_lean.source.text import Position

_NAMES_SHOWN = 6


def _place(position: Position | None) -> dict[str, int | None]:
    if position is None:
        return {"line": None, "column": None}
    return {"line": position.line, "column": position.column}


@cache
def _spelled(file: Path, _cwd: str) -> str:
    """Chains name the same few files many times."""
    return nearby(file).as_posix()


def _step(support: Support) -> Row:
    file = support.file and _spelled(support.file, os.getcwd())  # noqa: PTH109
    return {"declaration": support.name, "file": file, **_place(support.position)}


def _assumptions(standing: Standing, settings: Settings) -> list[str]:
    """All that keeps it from passing on its own, each as a word and a name."""
    found = [f"axiom {name}" for name in standing.axioms if name not in settings.allowed_axioms]
    found += [f"native {name}" for name in standing.native if not settings.allow_native]
    found += [f"sorry {name}" for name in standing.sorries]
    if standing.status == "sorry" and standing.declaration not in standing.sorries:
        found.append(f"sorry {standing.declaration}")
    return sorted(found)


def standing_json(standing: Standing, settings: Settings) -> Row:
    return {
        "file": standing.file.as_posix(),
        **_place(standing.position),
        "declaration": standing.declaration,
        "kind": standing.kind,
        "status": standing.status,
        "statement": standing.statement,
        "sorries": standing.sorry_count,
        "begun": standing.is_begun,
        "depends_on": standing.sorries,
        "axioms": standing.axioms,
        "assumes": _assumptions(standing, settings),
        "replayed": standing.is_replayed,
        "chain": [*map(_step, standing.chain)],
        **({"steps_left_out": standing.steps_left_out} if standing.steps_left_out else {}),
        **({"reason": standing.reason} if standing.reason else {}),
    }


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(f"`{name}`" for name in names[:_NAMES_SHOWN]) + more


def in_words(row: Row, assumptions: Collection[str]) -> tuple[str, str]:
    """The worst of these, as a rule's name and a sentence about the declaration."""
    if row["status"] == "sorry" and f"sorry {row['declaration']}" in assumptions:
        return "sorry", "it has a sorry"
    names = {
        word: sorted(a.removeprefix(f"{word} ") for a in assumptions if a.startswith(f"{word} "))
        for word in ("sorry", "axiom", "native")
    }
    word = next(word for word, found in names.items() if found)
    remedy = {"axiom": "; `allowed_axioms` admits one", "native": "; --allow-native admits it"}
    if word != "sorry" and names[word] == [row["declaration"]]:
        return word, (
            "it is an axiom" if word == "axiom" else "it uses native evaluation"
        ) + remedy[word]
    cause = {"sorry": "the sorry in", "axiom": "the axiom", "native": "native evaluation in"}[word]
    sentence = f"it rests on {cause} {_listed(names[word])}"
    steps = [row["declaration"], *(step["declaration"] for step in row["chain"])]
    if len(steps) > 2 and steps[-1] in names[word]:
        shown = steps if len(steps) <= _NAMES_SHOWN else [*steps[:3], "…", *steps[-2:]]
        sentence += f" ({' → '.join(shown)})"
    return "conditional" if word == "sorry" else word, sentence + remedy.get(word, "")
