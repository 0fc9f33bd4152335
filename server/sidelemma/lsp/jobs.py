"""Running actions and chores: progress, cancellation, and errors that end as messages."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lsprotocol import types

from sidelemma.api import BuildFailed, Models, Pool, SidelemmaError, Snapshot, Span, StaleImports
from sidelemma.jobs.common.revision import Anchor
from sidelemma.lsp import chores, wording
from sidelemma.lsp.actions.action import Action
from sidelemma.lsp.actions.build import build
from sidelemma.lsp.background import Background, Chore
from sidelemma.lsp.board import Board
from sidelemma.lsp.configuration import Configuration
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.job import Button, EditorJob
from sidelemma.lsp.progress import Progress
from sidelemma_lean.guard.guard import Guard

_QUIET_SECONDS = 1.0
"""A chore that is over sooner shows no progress."""
_CORES = min(os.cpu_count() or 1, 4)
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


def _remedies(error: SidelemmaError) -> list[Button]:
    if isinstance(error, BuildFailed):
        place = (error.path, error.line, error.column)
        return [Button("Show the error", lambda job, _: job.editor.show(*place))]
    return [Button("Build imports", build)] if isinstance(error, StaleImports) else []


class Jobs:
    def __init__(
        self,
        editor: Editor,
        configuration: Configuration,
        show: Callable[[Document], None],
        open_texts: Callable[[], Mapping[Path, Snapshot]],
    ) -> None:
        self._editor = editor
        self._configuration = configuration
        self._show, self._open_texts = show, open_texts
        # One more than a job may use, so that another never has to wait for it.
        self._pool = Pool(_CORES + 1, notify=self._notice, is_for_editor=True)
        self._guard = Guard(self._pool, self._notice)
        self._questions: set[asyncio.Task[None]] = set()
        self._running: dict[asyncio.Task[None], _Request] = {}
        self._displays: set[Progress] = set()
        self.background = Background(self._do_chore, self._note_cancelled)
        self.board = Board(editor)

    async def run(self, action: Action, document: Document, selection: Anchor) -> None:
        """Returns when the job has ended, in whatever way."""
        if not document.is_open:  # A message outlives its file, whose text may be another by now.
            self._editor.warn(f"{document.path.name} was closed since that was offered. Ask again.")
            return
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

    def close_document(self, document: Document) -> None:
        """An editor closes a preview tab by itself, so the user may not expect its jobs to end."""
        for request in (r for r in self._running.values() if r.document is document):
            self._editor.warn(
                f'"{request.action.title}" ended, as {document.path.name} was closed.'
            )
        self.cancel(document)

    async def close(self) -> None:
        self.background.forget()
        self.cancel()
        for question in self._questions:
            question.cancel()
        await asyncio.gather(self.background.close(), *self._running, return_exceptions=True)
        await self._pool.close()
        self._guard.close()

    def _notice(self, text: str) -> None:
        self._editor.log(text)
        for progress in self._displays:
            progress.report(text)

    def _tell(
        self,
        document: Document,
        text: str,
        *buttons: Button,
        kind: types.MessageType = types.MessageType.Info,
    ) -> None:
        """Other editors would stop the user with a prompt, so they get no buttons."""
        anchors = [document.current.anchor(button.span) for button in buttons]

        async def follow() -> None:
            pressed = await self._editor.ask(text, (button.title for button in buttons), kind)
            for button, anchor in zip(buttons, anchors, strict=True):
                if button.title == pressed:
                    await self.run(Action("", pressed, lambda *_: (), button.run), document, anchor)

        if buttons and self._editor.has("sidelemmaButtons"):
            self._questions.add(question := asyncio.create_task(follow()))
            question.add_done_callback(self._questions.discard)
        else:
            self._editor.tell(text, kind)

    @asynccontextmanager
    async def _job(self, document: Document, title: str, delay: float) -> AsyncIterator[EditorJob]:
        settings = await self._configuration.settings(document.path)
        self._pool.limit(settings.load_time, settings.idle_time, settings.memory_limit)
        with Progress(self._editor, title, delay) as progress:
            self._displays.add(progress)
            try:
                yield EditorJob(
                    self._pool,
                    replace(settings, jobs=_CORES),
                    listener=progress.listen,
                    editor=self._editor,
                    document=document,
                    progress=progress,
                    board=self.board,
                    guard=self._guard,
                    open_texts=self._open_texts,
                    show_findings=lambda: self._show(document),
                    tell=partial(self._tell, document),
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
                said, kind = wording.of_error(error), types.MessageType.Error
                self._tell(document, said, *_remedies(error), kind=kind)
                if isinstance(error, StaleImports):
                    document.findings.record_failure(error)
            except Exception:
                self._report_bug(request.action.title)
            self._show(document)
            if document.current is not before:
                self.background.request(Chore.CHECK, document)

    async def _with_models(self, action: Action, job: EditorJob, selection: Span) -> None:
        async with Models(job.settings) as models:
            try:
                await action.run(replace(job, models=models), selection)
            finally:
                if models.was_asked:
                    self._editor.tell(f"{models.account}.")
                    self._editor.log(f"run log: {models.log_path or 'could not be written'}")

    async def _do_chore(self, chore: Chore, document: Document) -> None:
        verb, work = _CHORES[chore]
        try:
            async with self._job(document, f"{verb} {document.path.name}", _QUIET_SECONDS) as job:
                await work(job.with_settings(build=False))
        except SidelemmaError as error:
            self._note_failure(chore, document, error)
        except Exception:
            self._report_bug(f"{verb} {document.path.name}")
            self._note_failure(chore, document, SidelemmaError("there was an internal error."))

    def _note_failure(self, chore: Chore, document: Document, error: SidelemmaError) -> None:
        document.findings.record_failure(error)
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
