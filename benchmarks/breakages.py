"""How often `repair` mends a library file in which one lemma has been changed.

    python benchmarks/breakages.py [--cases N] [--seed N] [--keep FOLDER]

The files are those of `Init/Data` that ship with Lean. A case counts if plain `lean` accepts the
result with no sorry, and each changed line names the lemma, had an error, or calls `simp`.
"""

import argparse
import difflib
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sidelemma_lean.fills.draft import word
from sidelemma_lean.source.commands import Command, commands

_LONGEST_FILE = 30_000
_WORDS = ("self", "iff", "left", "right", "of", "eq", "def", "apply")
_BINDERS = re.compile(
    r"\(([\w'₀-₉]+) ([\w'₀-₉]+) :|(\([\w'₀-₉ ]+ : [^()]*\)) (\([\w'₀-₉ ]+ : [^()]*\))"
)

Change = Callable[[str, str, random.Random], str]
"""Of a lemma's text, given the last part of its name."""


def _renamed(text: str, name: str, draw: random.Random) -> str:
    words, extra = name.split("_"), draw.choice(_WORDS)
    at = draw.randrange(len(words))
    options = [
        [*words[:at], extra, *words[at:]],
        [*words, extra],
        [*words[:at], extra, *words[at + 1 :]],
        [*words[:at], *words[at + 1 :]] if len(words) > 2 else words[::-1],
        [f"fact{draw.randrange(100)}"],
    ]
    return re.sub(rf"(?<![\w']){re.escape(name)}(?![\w'?!])", "_".join(draw.choice(options)), text)


def _reordered(text: str, *_: object) -> str:
    return _BINDERS.sub(lambda m: f"({m[2]} {m[1]} :" if m[1] else f"{m[4]} {m[3]}", text, count=1)


def _unsimped(text: str, *_: object) -> str:
    return re.sub(r"@\[simp\]\s*|(?<=@\[)simp, ", "", text, count=1)


_CHANGES: dict[str, Change] = {"rename": _renamed, "reorder": _reordered, "unsimp": _unsimped}


def _errors(file: Path) -> list[range]:
    """The lines of each, and of each warning of a sorry."""
    said = subprocess.run(["lean", "--json", file], capture_output=True).stdout.splitlines()
    found = (
        m for m in map(json.loads, said) if m["severity"] == "error" or m["kind"] == "hasSorry"
    )
    return [range(m["pos"]["line"], (m["endPos"] or m["pos"])["line"] + 1) for m in found]


def _lemmas() -> list[tuple[str, Command]]:
    prefix = subprocess.check_output(["lean", "--print-prefix"], encoding="utf-8").strip()
    files = sorted(Path(prefix, "src", "lean", "Init", "Data").rglob("*.lean"))
    texts = (text for file in files if len(text := file.read_text("utf-8")) < _LONGEST_FILE)
    return [(text, one) for text in texts for one in commands(text) if one.is_theorem]


def _case(kind: str, file: Path, lemmas: list[tuple[str, Command]], seed: str) -> bool:
    draw = random.Random(seed)
    while True:
        text, lemma = draw.choice(lemmas)
        name, span = lemma.heads[0][1].text.rpartition(".")[2], lemma.span
        changed = _CHANGES[kind](old := text[span.start : span.stop], name, draw)
        is_used = kind == "unsimp" or word(name).search(text, span.stop)
        new = commands(changed)[0].heads[0][1].text.rpartition(".")[2]
        is_taken = new != name and word(new).search(text)
        if changed == old or "_" not in name or is_taken or not is_used:
            continue
        broken = text[: span.start] + changed + text[span.stop :]
        file.write_text(broken, "utf-8")
        last = broken.count("\n", 0, span.start + len(changed)) + 1
        if (errors := _errors(file)) and min(lines.start for lines in errors) > last:
            file.write_text(text, "utf-8")
            if not _errors(file):
                break
    file.write_text(broken, "utf-8")
    file.with_suffix(".broken").write_text(broken, "utf-8")
    command = [sys.executable, "-m", "sidelemma", "repair", str(file), "--write", "--no-model"]
    file.with_suffix(".log").write_bytes(subprocess.run(command, capture_output=True).stdout)
    before, after = broken.split("\n"), file.read_text("utf-8").split("\n")
    spans = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    is_small = all(
        name in before[at] or "simp" in before[at] or any(at + 1 in lines for lines in errors)
        for tag, start, stop, *_ in spans
        for at in (range(start, stop) if tag != "equal" else ())
    )
    verdict = "broken" if _errors(file) else "mended" if is_small else "mended on other lines"
    print(f"{file.stem}: {name}: {verdict}", flush=True)
    return verdict == "mended"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the cases")
    options, lemmas = parser.parse_args(), _lemmas()
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(2) as pool:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for kind in _CHANGES:
            names = [f"{kind}{number}" for number in range(options.cases)]
            runs = [
                pool.submit(_case, kind, folder / f"{n}.lean", lemmas, f"{options.seed} {n}")
                for n in names
            ]
            print(f"{kind}: {sum(run.result() for run in runs)} of {options.cases}", flush=True)


if __name__ == "__main__":
    main()
