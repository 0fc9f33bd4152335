"""A job's access to language models. Without one of these, no function calls a model."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from sidelemma.api.drafts import StoredDrafts
from sidelemma.api.settings import ROLES, Settings
from sidelemma.core import events
from sidelemma.core.graph import Reduction
from sidelemma.core.purse import Purse, Usage
from sidelemma.core.search import Job, Rule, Task
from sidelemma.models.broker import Broker, CallLimits, Journal
from sidelemma.models.protocol import ModelUnusable
from sidelemma.models.routes import Route
from sidelemma.models.run_log import Replay, RunLog
from sidelemma.reasoning.attribute import Counsel

_ROLE_OF = {"direct": "prover", "agent": "agent", "decompose": "planner"}
_CHEAP_SAMPLES = 4
CHOOSING_FLAGS = "--model or --max-cost"


def routes_of(settings: Settings) -> dict[str, Route]:
    return {role: Route.of(settings.role_models.get(role, settings.model)) for role in ROLES}


def at_most(rule: str, settings: Settings) -> Settings:
    """With every other rule switched off."""
    return replace(settings, rules=(rule,) if rule in settings.rules else ())


def _with_share(
    purse: Purse, rule: Rule, name: str, rules_left: int, task: Task
) -> AsyncGenerator[Reduction, None]:
    task.job.share = purse.share(name, rules_left, task.job.budget.remaining)
    return rule(task)


class Models:
    """The models, the spending caps and the run log of one job, however many holes it has."""

    def __init__(self, settings: Settings, journal: Journal | None = None) -> None:
        self._settings = settings
        self._purse = Purse(settings.max_calls, settings.max_tokens, settings.max_cost)
        self._log = RunLog(Path(settings.log).expanduser() if settings.log else None)
        self._drafts = StoredDrafts(is_read=settings.cache and not settings.replay)
        replay = Replay(Path(settings.replay).expanduser()) if settings.replay else None
        self._is_chosen = settings.use_model or replay is not None
        self._new_broker = partial(
            Broker,
            routes_of(settings),
            prices=settings.prices,
            limits=CallLimits(settings.reply_tokens, settings.context_tokens, settings.effort),
            replay=replay,
            journal=journal,
        )
        self._broker = self._new_broker(self._purse)
        self._by_project: dict[Path, Broker] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for broker in self._brokers:
            await broker.close()

    @property
    def _brokers(self) -> list[Broker]:
        return [self._broker, *self._by_project.values()]

    def _paying(self, settings: Settings) -> Broker:
        """A project that has caps of its own has a purse of its own, within the job's."""
        if not (project := settings.project_caps):
            return self._broker
        if project.home not in self._by_project:
            purse = Purse(settings.max_calls, settings.max_tokens, settings.max_cost, self._purse)
            self._by_project[project.home] = self._new_broker(purse)
        return self._by_project[project.home]

    @property
    def usage(self) -> Usage:
        return self._purse.usage

    @property
    def account(self) -> str:
        """What was spent, and whatever made a model do less than was asked."""
        warnings = dict.fromkeys(said for broker in self._brokers for said in broker.warnings)
        return "; ".join([str(self.usage), *warnings])

    @property
    def is_capped(self) -> bool:
        """A call was not made because of a cap."""
        return any(broker.is_capped for broker in self._brokers)

    @property
    def log_path(self) -> Path | None:
        """None until a model has been asked, or if the folder for logs cannot be written."""
        return self._log.path

    @property
    def was_asked(self) -> bool:
        return self._log.has_begun

    @property
    def lacking(self) -> str | None:
        """What to set, if that is all that keeps a model from being used: a key, a flag or both."""
        if self._settings.no_model:
            return None
        if any(map(self._broker.serves, ROLES)):
            return None if self._is_chosen else CHOOSING_FLAGS
        key = self._key_for(ROLES[0])
        return key if self._is_chosen else f"{key} and either {CHOOSING_FLAGS}"

    def _key_for(self, role: str) -> str:
        return routes_of(self._settings)[role].key_variable

    def choose(self) -> None:
        """To ask for a job that cannot run without a model is to choose one."""
        self._is_chosen = True

    def _is_off(self, settings: Settings) -> bool:
        return settings.no_model or self._settings.no_model or not self._is_chosen

    def listen(self, event: events.Event) -> None:
        self._log.listen(event)

    def _wanted(self, settings: Settings) -> list[str]:
        if self._is_off(settings):
            return []
        served = [rule for rule, role in _ROLE_OF.items() if self._broker.serves(role)]
        return [rule for rule in served if rule in settings.rules]

    def can_prove(self, settings: Settings) -> bool:
        return bool(self._wanted(settings))

    def rules(self, path: Path, settings: Settings, is_public: bool = False) -> list[Rule]:
        """These need a template engine and a validator, which a job with no model never loads."""
        if not self.can_prove(settings):
            return []
        from sidelemma.api.tools import access_of
        from sidelemma.rules.agent import agent
        from sidelemma.rules.decompose import Planning, decompose
        from sidelemma.rules.direct import Sampling, direct, resume
        from sidelemma.rules.workbench import Workbench

        broker, memory, seconds = self._paying(settings), settings.memory, settings.time / 2
        benches: dict[str, Workbench] = {}

        def bench_for(job: Job) -> Workbench:
            return benches.setdefault(job.id, Workbench(job, seconds, self._drafts))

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
        names = self._wanted(settings)
        shared = [
            partial(_with_share, broker.purse, rules[name], name, len(names) - at)
            for at, name in enumerate(names)
        ]
        return [resume(bench_for, self._drafts), *shared]

    def broker_for(self, role: str, settings: Settings) -> Broker | None:
        if self._is_off(settings) or not self._broker.serves(role):
            return None
        return self._paying(settings)

    def require(self, role: str, settings: Settings, task: str) -> Broker:
        if broker := self.broker_for(role, settings):
            return broker
        if settings.no_model or self._settings.no_model:
            remedy = "Drop --no-model"
        elif not self._is_chosen:
            remedy = f"Set {self.lacking}"
        else:
            remedy = f"Set {self._key_for(role)}"
        raise ModelUnusable(f"{task} needs a model. {remedy}.")

    def counsel(self, path: Path, settings: Settings) -> Counsel | None:
        """For errors that no evidence explains."""
        if not (broker := self.broker_for("error_judge", settings)):
            return None
        from sidelemma.reasoning.judges import judge_error

        direct = at_most("direct", settings)
        return Counsel(partial(judge_error, broker), self.rules(path, direct), settings.model_time)
