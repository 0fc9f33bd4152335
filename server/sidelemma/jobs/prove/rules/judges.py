"""Magenta's judges. Each gives a model's opinion, which is never shown as more than that."""

import re
from dataclasses import dataclass

from sidelemma.core.search import Task
from sidelemma.jobs.prove.rules.briefing import briefing, prompt
from sidelemma.models.broker import Broker, NoReply
from sidelemma.models.opinion import Opinion
from sidelemma.models.protocol import Prompt, Request
from sidelemma.models.replies import prose, verdict


@dataclass(frozen=True)
class Ruling:
    verdict: str | None
    reason: str


async def ruling(
    broker: Broker, task: Task, role: str, words: tuple[str, ...], *parts: str
) -> Ruling:
    request = Request(prompt(task, role), (Prompt(parts),), stable=max(1, len(parts) - 1))
    reply = await broker.ask(task, role, request)
    said = prose(reply.text)
    reason = re.sub(r"(?im)^\W*verdict\b.*$", "", said)
    return Ruling(verdict(said, words), " ".join(reason.split())[:600])


async def judge_error(broker: Broker, task: Task, attempt: str, errors: str) -> Opinion | None:
    """None if the judge does not say. Whoever asked then takes it for syntax."""
    case = prompt(task, "failure", attempt=attempt, errors=errors)
    try:
        found = await ruling(
            broker, task, "error_judge", ("math", "syntax"), *await briefing(task), case
        )
    except NoReply:
        return None
    if found.verdict is None:
        return None
    return Opinion("math" if found.verdict == "math" else "syntax", found.reason)
