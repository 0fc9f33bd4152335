"""A long day in the editor: edits, jobs and cancellations, with workers killed at random."""

import asyncio
import contextlib
import random
import re
from collections import Counter

import psutil
import pytest
from lsprotocol import types

from harness import is_running, lean_messages, write
from lsp_harness import eventually
from sidelemma_lean.running.memory import private_bytes

pytestmark = pytest.mark.slow

STEPS = 1000
TRUE = ("(a b : Nat) : a + {} + b = b + a + {}", "(xs : List Nat) : ({} :: xs).length + {} > 0")
FALSE = "(a : Nat) : a - {} + {} = a"
JOBS = ("Prove this sorry", "Prove all sorries", "Find a counterexample")
THEOREM = re.compile(r"(?m)^theorem (\w+) (.*) :=(.*(?:\n  .*)*)\n")


class Day:
    def __init__(self, editor):
        self.editor, self.random = editor, random.Random(1)
        self.stated, self.jobs, self.seen, self.done = {}, set(), set(), Counter()
        self.buffers = [editor.open("-- 😀\n", f"{name}.lean") for name in "AB"]
        self.proofs = set()

    def add(self, buffer):
        name, number = f"t{len(self.stated)}", self.random.randint(1, 99)
        self.stated[name] = self.random.choice([*TRUE, FALSE]).format(number, number)
        places = [0, *(found.end() for found in THEOREM.finditer(buffer.text))]
        at = self.random.choice(places)
        buffer.splice((at, at, f"theorem {name} {self.stated[name]} := sorry\n"))
        if len(places) > 6:
            buffer.splice((*self.random.choice([*THEOREM.finditer(buffer.text)]).span(), ""))

    def falsify(self, buffer):
        """A proof that is on its way for the old statement must not land."""
        for found in [f for f in THEOREM.finditer(buffer.text) if f[3] == " sorry"][:1]:
            self.stated[found[1]] = FALSE.format(2, 2)
            buffer.splice((*found.span(2), self.stated[found[1]]))

    def type(self, buffer):
        buffer.replace("😀", "😀 é" if len(buffer.text) % 2 else "😀")

    def save(self, buffer):
        buffer.save()

    async def start(self, buffer):
        if "sorry" in buffer.text:
            with contextlib.suppress(ValueError):  # An edit has just taken the sorry away.
                self.jobs.add(await buffer.start(self.random.choice(JOBS)))

    async def cancel(self, _):
        await self.editor.execute(types.Command(title="", command="sidelemma.cancel"))

    def kill(self, _):
        for pid in self.editor.workers[:1]:
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()

    async def settle(self, _=None):
        await asyncio.wait_for(asyncio.gather(*self.jobs), 300)
        self.jobs.clear()

    async def step(self):
        weights = {self.add: 25, self.start: 25, self.type: 12, self.settle: 12, self.save: 8}
        weights |= {self.cancel: 8, self.falsify: 6, self.kill: 4}
        (act,) = self.random.choices([*weights], weights.values())
        self.done[act.__name__] += 1
        if waiting := act(self.random.choice(self.buffers)):
            await waiting
        await asyncio.sleep(self.random.random() / 10)
        self.seen.update(self.editor.children)
        for buffer in self.buffers:
            assert THEOREM.sub("", buffer.text).replace(" é", "") == "-- 😀\n"
            for found in THEOREM.finditer(buffer.text):
                assert found[2] == self.stated[found[1]]
                self.proofs |= {found[0]} if "sorry" not in found[3] else set()

    async def memory(self):
        """Of the server and a worker that has just proved something."""
        await self.cancel(None)
        await self.settle()
        probe = self.editor.open("example (a : Nat) : a + 1 > a := sorry\n", "Probe.lean")
        await probe.run("Prove this sorry")
        assert "sorry" not in probe.text
        probe.close()
        return private_bytes(self.editor.process.pid)


async def test_soak(editor, tmp_path):
    await editor.start(time=2, backgroundTime=0.5, idleTime=5)
    day, levels = Day(editor), []
    for number in range(1, STEPS + 1):
        await day.step()
        if number in (100, STEPS):
            levels.append(await day.memory())
    print(dict(day.done), f"{len(editor.applied)} edits; MB:", [level >> 20 for level in levels])
    assert len(day.proofs) > 30
    assert lean_messages(write(tmp_path / "All.lean", "".join(day.proofs))) == []
    assert levels[1] <= 1.5 * levels[0]
    await eventually(lambda: not editor.children and not any(map(is_running, day.seen)))
