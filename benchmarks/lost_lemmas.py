"""Whether a blueprint finds the author's track, once a lemma that one theorem cites is deleted.

    python benchmarks/lost_lemmas.py collect TASKS.json FOLDER...
    python benchmarks/lost_lemmas.py measure TASKS.json
    python benchmarks/lost_lemmas.py control TASKS.json

Each FOLDER has sources of a built project. `collect` draws from the folders in turn, until it has
30 theorems that `prove` misses without their helper. `measure` prints each one's blueprint. That is
on the track if, with the helper back, `prove` fills each of its sorries. `control` counts the
theorems that `prove` finds with the helper and no blueprint. No file is changed.
"""

import asyncio
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from pathlib import Path

from sidelemma import api
from sidelemma.api import Edit, Pool, Settings, Snapshot, Span
from sidelemma.jobs.common.applying import unchecked
from sidelemma_lean.lake.paths import sources_under
from sidelemma_lean.source.commands import Command, commands

_TASKS = 30
_SETTINGS = Settings(cache=False, allow_conditional=True)
_WORD = re.compile(r"[\w'!?]+")


@dataclass(frozen=True)
class Task:
    """Its declarations are given by their numbers among the file's commands."""

    file: str
    helper: int
    theorem: int

    def command(self, number: int) -> Command:
        return commands(Snapshot.read(Path(self.file)).text)[number]

    def __str__(self) -> str:
        helper, theorem = (_name(self.command(n)) for n in (self.helper, self.theorem))
        return f"{Path(self.file).name}: {theorem} without {helper}"

    def blanked(self) -> Snapshot:
        """The file as far as the theorem, whose proof is a sorry."""
        value = self.command(self.theorem).value
        assert value
        above = Snapshot.read(Path(self.file)).until(value.span.start)
        text = above.apply([Edit(self.command(self.helper).span, "")]).text
        return Snapshot(above.path, text + ":= by\n  sorry\n")

    def with_helper(self, snapshot: Snapshot) -> Snapshot:
        span = self.command(self.helper).span
        helper = Snapshot.read(Path(self.file))[span]
        return snapshot.apply([Edit(Span(span.start, span.start), helper)])

    def rest_of(self, snapshot: Snapshot) -> Span:
        """From where the theorem began, in a text that has the helper."""
        return Span(self.command(self.theorem).span.start, len(snapshot.text))


def _name(command: Command) -> str:
    return command.heads[0][1].text.rpartition(".")[2]


def _is_finished_theorem(command: Command) -> bool:
    is_named = command.is_theorem and _name(command) != "example"
    return is_named and bool(command.value) and not command.holes


def _candidates(folder: Path) -> Iterator[Task]:
    """A helper has no attribute, and the name of it stands in no other file."""
    texts = {file: Snapshot.read(file).text for file in sorted(sources_under(folder))}
    files_with = Counter(word for text in texts.values() for word in set(_WORD.findall(text)))
    for file, text in texts.items():
        found = commands(text)
        words = [{w for t in one.tokens for w in t.text.split(".")} for one in found]
        for number, helper in enumerate(found):
            if not _is_finished_theorem(helper) or "@[" in words[number]:
                continue
            name = _name(helper)
            citing = [n for n, own in enumerate(words) if name in own and n != number]
            if files_with[name] > 1 or len(citing) != 1 or citing[0] < number:
                continue
            if _is_finished_theorem(found[citing[0]]) and _name(found[citing[0]]) != name:
                yield Task(str(file), number, citing[0])


def _drawn(folder: Path) -> list[Task]:
    tasks = list({(task.file, task.theorem): task for task in _candidates(folder)}.values())
    return random.Random(0).sample(tasks, len(tasks))


async def _statuses(pool: Pool, snapshot: Snapshot, within: Span) -> list[str]:
    try:
        results = api.prove(pool, snapshot, _SETTINGS, within=within, apply=unchecked)
        return [result.status async for result in results]
    except api.SidelemmaError:
        return ["error"]


async def _collect(pool: Pool, saved: Path, folders: list[Path]) -> None:
    missed: list[Task] = []
    for task in filter(None, chain(*zip_longest(*map(_drawn, folders)))):
        snapshot = task.blanked()
        statuses = await _statuses(pool, snapshot, snapshot.possible_holes[-1])
        print(task, *statuses, flush=True)
        if statuses == ["open"]:
            missed.append(task)
            saved.write_text(json.dumps([*map(asdict, missed)]))
        if len(missed) == _TASKS:
            return


async def _verdict(pool: Pool, task: Task) -> str:
    snapshot = task.blanked()
    hole = snapshot.possible_holes[-1]
    search = api.blueprint(pool, snapshot, _SETTINGS, within=hole, apply=unchecked)
    (result,) = [result async for result in search]
    if not result.applied:
        return "no blueprint"
    planned = task.with_helper(result.applied.result)
    print(planned[task.rest_of(planned)])
    if result.status == "proved":
        return "proved outright"
    kind = "a skeleton" if result.status == "open" else "lemmas"
    statuses = await _statuses(pool, planned, task.rest_of(planned))
    print("with the helper:", *statuses)
    is_on_track = all(status in ("proved", "conditional") for status in statuses)
    return f"{kind}, {'on' if is_on_track else 'off'} the track"


async def _measure(pool: Pool, saved: Path) -> None:
    verdicts: Counter[str] = Counter()
    for task in (Task(**data) for data in json.loads(saved.read_text())):
        print(f"-- {task}")
        verdict = await _verdict(pool, task)
        print(f"-- {verdict}\n", flush=True)
        verdicts[verdict] += 1
    for verdict, count in verdicts.most_common():
        print(f"{count} {verdict}")


async def _control(pool: Pool, saved: Path) -> None:
    counts: Counter[str] = Counter()
    for task in (Task(**data) for data in json.loads(saved.read_text())):
        snapshot = task.with_helper(task.blanked())
        counts.update(statuses := await _statuses(pool, snapshot, snapshot.possible_holes[-1]))
        print(task, *statuses, flush=True)
    print(dict(counts))


async def main(command: str, saved: str, *folders: str) -> None:
    async with Pool() as pool:
        if command == "collect":
            await _collect(pool, Path(saved), [Path(folder).resolve() for folder in folders])
        else:
            await {"measure": _measure, "control": _control}[command](pool, Path(saved))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
