"""The rules that ask a model, as the settings have them."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from functools import partial
from pathlib import Path

from sidelemma.core.graph import Reduction
from sidelemma.core.purse import Purse
from sidelemma.core.search import Rule, Task
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings

_CHEAP_SAMPLES = 4


def at_most(rule: str, settings: Settings) -> Settings:
    """With every other rule switched off."""
    return replace(settings, rules=(rule,) if rule in settings.rules else ())


def _with_share(
    purse: Purse, rule: Rule, name: str, rules_left: int, task: Task
) -> AsyncGenerator[Reduction, None]:
    task.notes.share = purse.share(name, rules_left, task.budget.remaining)
    return rule(task)


def model_rules(
    models: Models, path: Path, settings: Settings, is_public: bool = False
) -> list[Rule]:
    """These need a template engine and a validator, which a job with no model never loads."""
    if not models.can_prove(settings):
        return []
    from sidelemma.jobs.prove.rules.agent import agent
    from sidelemma.jobs.prove.rules.decompose import Planning, decompose
    from sidelemma.jobs.prove.rules.direct import Sampling, direct, resume
    from sidelemma.jobs.prove.rules.workbench import Workbench
    from sidelemma.jobs.prove.tools import access_of

    broker, memory, seconds = models.paying(settings), settings.memory, settings.time / 2
    benches: dict[str, Workbench] = {}

    def bench_for(task: Task) -> Workbench:
        return benches.setdefault(task.id, Workbench(task, seconds, models.drafts))

    planning = Planning(
        attempts=settings.attempts,
        sketches=settings.sketches,
        depth=settings.depth,
        memory=memory,
        seconds=seconds,
        has_reviewer=settings.review and broker.serves("reviewer"),
        shares_lemmas=settings.share_lemmas,
        is_public=is_public,
    )
    sampling = Sampling(
        attempts=settings.attempts,
        memory=memory,
        samples=settings.proof_samples or (_CHEAP_SAMPLES if broker.is_cheap("prover") else 1),
        is_completion=settings.prompt_style == "completion",
    )
    access = access_of(path, settings) if settings.agent_tools else None
    rules = {
        "direct": direct(broker, bench_for, sampling),
        "agent": agent(broker, bench_for, access, settings.agent_calls, settings.attempts),
        "decompose": decompose(broker, planning),
    }
    names = models.wanted_rules(settings)
    shared = [
        partial(_with_share, broker.purse, rules[name], name, len(names) - at)
        for at, name in enumerate(names)
    ]
    return [resume(bench_for, models.drafts), *shared]
