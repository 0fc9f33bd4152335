"""Running actions and chores: progress, cancellation, and errors that end as messages."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from lsprotocol import types

from sidelemma.api import Models, Pool, SidelemmaError, Span
from sidelemma.lsp import chores, wording
from sidelemma.lsp.actions.action import Action
from sidelemma.lsp.background import Background, Chore
from sidelemma.lsp.board import Board
from sidelemma.lsp.configuration import Configuration
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.job import Job
from sidelemma.lsp.progress import Progress
from sidelemma.lsp.revision import Anchor
from sidelemma_lean.errors import StaleImports

_QUIET_SECONDS = 1.0
"""A chore that is over sooner shows no progress."""
_CHORES = {
    Chore.DRAW: ("Drawing the blueprint in", chores.draw),
    Chore.CHECK: ("Checking", chores.check),
    Chore.PROVE_AHEAD: ("Looking for proofs in", chores.prove_ahead),
}


@dataclass(frozen=True)
class _Request:
    action: Action
    document: Document
    selection: Anchor

    def repeats(self, other: "_Request") -> bool:
        is_alike = (self.action, self.document) == (other.action, other.document)
        return is_alike and self.selection.now == other.selection.now


class Jobs:
    def __init__(
        self, editor: Editor, configuration: Configuration, show: Callable[[Document], None]
    ) -> None:
        self._editor = editor
        self._configuration = configuration
        self._show = show
        # The spare keeps a file's imports warm while another file is read or checked.
        self._pool = Pool(notify=self._notice, spare=1, is_polite=True)
        self._running: dict[asyncio.Task[None], _Request] = {}
        self._displays: set[Progress] = set()
        self.background = Background(self._do_chore, self._note_cancelled)
        self.board = Board(editor)

    async def run(self, action: Action, document: Document, selection: Anchor) -> None:
        """Returns when the job has ended, in whatever way."""
        request = _Request(action, document, selection)
        if any(map(request.repeats, self._running.values())):
            return
        task = asyncio.create_task(self._do_action(request))
        self._running[task] = request
        task.add_done_callback(self._running.pop)
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            task.cancel()
            raise

    def cancel(self, document: Document | None = None) -> None:
        """Ends the jobs and chores of one document, or of all."""
        self.background.forget(document) if document else self.background.cancel()
        for task, request in self._running.items():
            if document in (None, request.document):
                task.cancel()

    async def close(self) -> None:
        self.background.forget()
        self.cancel()
        await asyncio.gather(self.background.close(), *self._running, return_exceptions=True)
        await self._pool.close()

    def _notice(self, text: str) -> None:
        self._editor.log(text)
        for progress in self._displays:
            progress.report(text)

    @asynccontextmanager
    async def _job(self, document: Document, title: str, delay: float) -> AsyncIterator[Job]:
        settings = await self._configuration.settings(document.path)
        self._pool.limit(settings.load_time, settings.idle_time, settings.memory_limit)
        with Progress(self._editor, title, delay) as progress:
            self._displays.add(progress)
            try:
                yield Job(
                    self._editor,
                    self._pool,
                    document,
                    settings,
                    progress,
                    lambda: self._show(document),
                    self.board,
                    lambda: self.background.held(-1),
                )
            finally:
                self._displays.remove(progress)

    async def _do_action(self, request: _Request) -> None:
        document = request.document
        before = document.current
        with self.background.held():
            try:
                async with self._job(document, request.action.title, 0) as job:
                    if (selection := request.selection.now) is None:
                        raise SidelemmaError("That text was edited meanwhile. Ask again.")
                    await self._with_models(request.action, job, selection)
            except SidelemmaError as error:
                self._editor.tell(wording.of_error(error), types.MessageType.Error)
                if isinstance(error, StaleImports):
                    document.findings.forget_check(error)
            except Exception:
                self._report_bug(request.action.title)
            self._show(document)
            if document.current is not before:
                self.background.request(Chore.CHECK, document)

    async def _with_models(self, action: Action, job: Job, selection: Span) -> None:
        async with Models(job.settings) as models:
            try:
                await action.run(replace(job, models=models), selection)
            finally:
                if models.was_asked:
                    self._editor.tell(f"{models.usage}.")
                    self._editor.log(f"run log: {models.log_path or 'could not be written'}")

    async def _do_chore(self, chore: Chore, document: Document) -> None:
        verb, work = _CHORES[chore]
        try:
            async with self._job(document, f"{verb} {document.path.name}", _QUIET_SECONDS) as job:
                await work(replace(job, settings=replace(job.settings, build=False)))
        except SidelemmaError as error:
            self._note_failure(chore, document, error)
        except Exception:
            self._report_bug(f"{verb} {document.path.name}")
            self._note_failure(chore, document, SidelemmaError("there was an internal error."))

    def _note_failure(self, chore: Chore, document: Document, error: SidelemmaError) -> None:
        document.findings.forget_check(error)
        self._show(document)
        if chore == Chore.DRAW:
            self.board.fail(wording.of_error(error))

    def _note_cancelled(self, chore: Chore, document: Document) -> None:
        """What was not brought up to date must not look as if it were."""
        if chore == Chore.CHECK:
            document.findings.failure = SidelemmaError("the check was cancelled. Save to run it.")
            self._show(document)
        elif chore == Chore.DRAW:
            self.board.fail("Drawing was cancelled. The next edit draws the graph again.")

    def _report_bug(self, title: str) -> None:
        logging.exception("%s failed", title)
        text = f'"{title}" met an internal error. Please report it, with the server\'s log.'
        self._editor.tell(text, types.MessageType.Error)
