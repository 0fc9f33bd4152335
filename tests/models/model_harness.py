"""Running the model rules in this process."""

import textwrap
from dataclasses import dataclass

import anthropic  # noqa: F401 (so that no time limit of a test pays for the import)
import openai  # noqa: F401
import pytest

from harness import lean_messages
from sidelemma import api

ROUTES = pytest.mark.parametrize("route", ["claude-opus-5-5", "openai:local"])

EASY = "theorem t (a b : Nat) : a + b = b + a := by\n  sorry\n"
SUMS = """\
def sumTo : Nat → Nat
  | 0 => 0
  | n + 1 => sumTo n + (n + 1)

def cubesTo : Nat → Nat
  | 0 => 0
  | n + 1 => cubesTo n + (n + 1) ^ 3

"""
HARD = SUMS + "theorem cubes (n : Nat) : ∃ k, cubesTo n = k * k := by\n  sorry\n"
HELPER = """\
theorem twice_sumTo (n : Nat) : 2 * sumTo n = n * (n + 1) := by
  induction n with
  | zero => rfl
  | succ n ih => simp only [sumTo]; grind
"""
HARD_PROOF = f"""{HELPER}
theorem cubes (n : Nat) : ∃ k, cubesTo n = k * k := by
  refine ⟨sumTo n, ?_⟩
  induction n with
  | zero => rfl
  | succ n ih =>
    have := twice_sumTo n
    simp only [sumTo, cubesTo]
    grind
"""


@dataclass
class Done:
    results: list
    text: str
    models: api.Models

    @property
    def statuses(self):
        return [result.status for result in self.results]

    @property
    def reason(self):
        return self.results[-1].outcome.reason


async def ask(pool, folder, text, **given):
    """By default only the direct rule runs, so that an easy goal reaches the model."""
    snapshot = api.Snapshot(folder / "A.lean", textwrap.dedent(text))
    usual = {"rules": ("direct",), "cache": False, "time": 4, "proof_samples": 1}
    settings = api.Settings(**usual | given)
    async with api.Models(settings) as models:
        results = [r async for r in api.prove(pool, snapshot, settings, models=models)]
    applied = [result.applied.result for result in results if result.applied]
    return Done(results, (applied or [snapshot])[-1].text, models)


_COMPILED = set()


def assert_compiles(folder, text):
    if text in _COMPILED:
        return
    (folder / "Check.lean").write_text(text, "utf-8")
    faults = [m for m in lean_messages(folder / "Check.lean") if m["severity"] == "error"]
    assert (faults, "sorry" in text) == ([], False), text
    _COMPILED.add(text)
