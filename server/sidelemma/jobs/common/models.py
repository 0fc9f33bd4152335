"""A job's access to language models. Without one of these, no function calls a model."""

from functools import partial
from pathlib import Path
from typing import Self

from sidelemma.core import events
from sidelemma.core.purse import Purse, Usage
from sidelemma.jobs.common.drafts import StoredDrafts
from sidelemma.jobs.common.settings import ROLES, Settings
from sidelemma.models.broker import Broker, CallLimits, Journal
from sidelemma.models.editor_route import AskEditor
from sidelemma.models.protocol import ModelUnusable
from sidelemma.models.routes import Route
from sidelemma.models.run_log import Replay, RunLog
from sidelemma_lean.words import counted

_ROLE_OF = {"direct": "prover", "agent": "agent", "decompose": "planner"}
CHOOSING_FLAGS = "--model or --max-cost"
OTHER_MODEL = "another `model` (one that begins with `editor:` works only in VS Code)"


def routes_of(settings: Settings) -> dict[str, Route]:
    return {role: Route.of(settings.role_models.get(role, settings.model)) for role in ROLES}


class Models:
    """The models, the spending caps and the run log of one job, however many holes it has."""

    def __init__(
        self,
        settings: Settings,
        journal: Journal | None = None,
        ask_editor: AskEditor | None = None,
    ) -> None:
        self._settings = settings
        self._purse = Purse(settings.max_calls, settings.max_tokens, settings.max_cost)
        self._log = RunLog(Path(settings.log).expanduser() if settings.log else None)
        self.drafts = StoredDrafts(is_read=settings.cache and not settings.replay)
        replay = Replay(Path(settings.replay).expanduser()) if settings.replay else None
        self._is_chosen = settings.use_model or replay is not None
        self._new_broker = partial(
            Broker,
            routes_of(settings),
            prices=settings.prices,
            limits=CallLimits(settings.reply_tokens, settings.context_tokens, settings.effort),
            replay=replay,
            journal=journal,
            ask_editor=ask_editor,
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

    def paying(self, settings: Settings) -> Broker:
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
        spent = str(self.usage)
        if all(route.is_editors for route in routes_of(self._settings).values()):
            spent = f"{counted(self.usage.calls, 'model call')} through the editor"
        return "; ".join([spent, *warnings])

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
        route = routes_of(self._settings)[role]
        return OTHER_MODEL if route.is_editors else route.key_variable

    def choose(self) -> None:
        """To ask for a job that cannot run without a model is to choose one."""
        self._is_chosen = True

    def _is_off(self, settings: Settings) -> bool:
        return settings.no_model or self._settings.no_model or not self._is_chosen

    def listen(self, event: events.Event) -> None:
        self._log.listen(event)

    def wanted_rules(self, settings: Settings) -> list[str]:
        if self._is_off(settings):
            return []
        served = [rule for rule, role in _ROLE_OF.items() if self._broker.serves(role)]
        return [rule for rule in served if rule in settings.rules]

    def can_prove(self, settings: Settings) -> bool:
        return bool(self.wanted_rules(settings))

    def broker_for(self, role: str, settings: Settings) -> Broker | None:
        if self._is_off(settings) or not self._broker.serves(role):
            return None
        return self.paying(settings)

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
