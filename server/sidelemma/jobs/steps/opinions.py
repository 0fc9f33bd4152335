"""What else a model does for step checking: it writes solutions, divides them, and rates them."""

import re
from collections.abc import Sequence

from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.briefing import prompt
from sidelemma.jobs.steps.split import located
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.protocol import Prompt, Reply, Request
from sidelemma.models.replies import without_thoughts
from sidelemma_lean.source.text import Span

_NUMBER = r"(\d*\.\d+|\d+)(?![.,]?\d)\s*(%|/\s*100?\b)?"
_SCALES = {None: 1, "%": 100, "/10": 10, "/100": 100}


async def _ask(broker: Broker, task: Task, role: str, *turns: Prompt | Reply) -> str:
    reply = await broker.ask(task, role, Request(prompt(task, role), turns))
    if reply.stop != "done":
        why = "was cut short (`reply_tokens`)" if reply.stop == "cut" else "was a refusal"
        raise NoReply(f"a reply of the {role.replace('_', ' ')} {why}")
    return without_thoughts(reply.text)


def _case(task: Task, problem: str, solution: str = "") -> Prompt:
    shown = prompt(task, "problem", problem=problem, reasoning=solution, answer=None, lean="")
    return Prompt((shown,))


async def sampled(broker: Broker, task: Task, problem: str) -> str:
    return await _ask(broker, task, "reasoner", _case(task, problem))


async def divided(broker: Broker, task: Task, solution: str) -> list[Span] | None:
    reply = await _ask(broker, task, "splitter", Prompt((solution,)))
    return located(solution, re.split(r"(?m)^[ \t]*---[ \t\r]*$", reply))


def _probability(said: str, role: str) -> float:
    """Reward models are often trained to say only `+` or `-`."""
    if said in ("+", "-"):
        return float(said == "+")
    found = [*re.finditer(rf"(?im)(?:\bscore[*:= ]+|^\**(?=[\d.]+\W*$)){_NUMBER}", said)]
    scale = _SCALES[found[-1][2] and re.sub(r"\s", "", found[-1][2])] if found else 1
    if not found or (value := float(found[-1][1]) / scale) > 1:
        raise NoReply(f"the {role} gave no score from 0 to 1")
    return value


async def judged(broker: Broker, task: Task, problem: str, steps: Sequence[str]) -> float:
    said = await _ask(broker, task, "solution_judge", _case(task, problem, "\n".join(steps)))
    return _probability(said, "solution judge")


async def rewarded(broker: Broker, task: Task, problem: str, steps: Sequence[str]) -> float:
    """The lowest reward of any step. Each is a turn of one conversation, as such models expect."""
    turns: list[Prompt | Reply] = []
    lowest = 1.0
    for step in filter(str.strip, steps):
        turns.append(Prompt((step if turns else f"{problem}\n\n{step}".strip(),)))
        said = await _ask(broker, task, "reward_model", *turns)
        lowest = min(lowest, _probability(said, "reward model"))
        turns.append(Reply(said))
    return lowest
