"""Running actions and chores: progress, cancellation, and errors that end as messages."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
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
from sidelemma.lsp.messages import Messages
from sidelemma.lsp.progress import Progress
from sidelemma_lean.errors import NoLean
from sidelemma_lean.guard.guard import Guard
from sidelemma_lean.running.process import CORES

_QUIET_SECONDS = 1.0
"""A chore that is over sooner shows no progress."""
_ALL = "All of them"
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
    subject: str

    def repeats(self, other: "_Request") -> bool:
        is_alike = (self.action, self.document) == (other.action, other.document)
        return is_alike and self.selection.now == other.selection.now


async def _open_lean_setting(job: EditorJob, _: Span) -> None:
    job.editor.server.protocol.notify("sidelemma/openSetting", {"name": "sidelemma.lean"})


def _remedies(error: SidelemmaError) -> list[Button]:
    if isinstance(error, NoLean):
        return [Button("Open the setting", _open_lean_setting)]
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
        self._pool = Pool(CORES + 1, notify=self._notice, is_for_editor=True)
        self._guard = Guard(self._pool, self._notice)
        self.messages = Messages(editor)
        self._has_told_of_no_lean = False
        self._running: dict[asyncio.Task[None], _Request] = {}
        self._displays: list[Progress] = []
        self.background = Background(self._do_chore, self._note_cancelled)
        self.board = Board(editor, open_texts)

    async def run(
        self, action: Action, document: Document, selection: Anchor, subject: str = ""
    ) -> None:
        """Returns when the job has ended, in whatever way."""
        if not document.is_open:  # A message outlives its file, whose text may be another by now.
            text = f"{document.path.name} was closed since that was offered. Ask again."
            self.messages.tell(text, types.MessageType.Warning, subject)
            return
        if action.is_for_declaration and not document.is_latex and (span := selection.now):
            subject = document.name_at(span.start)
        request = _Request(action, document, selection, subject)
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

    async def cancel_chosen(self) -> None:
        """Ends the only job, or else those that the user picks."""
        displays = {f"{n}. {one.label}": one for n, one in enumerate(self._displays, 1)}
        if len(displays) > 1:
            chosen = await self._editor.pick("Which job should end?", [*displays, _ALL])
        else:
            chosen = next(iter(displays), None)
        if chosen == _ALL:
            self.cancel()
        elif chosen:
            displays[chosen].cancel()

    def close_document(self, document: Document) -> None:
        """An editor closes a preview tab by itself, so the user may not expect its jobs to end."""
        for request in (r for r in self._running.values() if r.document is document):
            text = f'"{request.action.title}" ended, as {document.path.name} was closed.'
            self.messages.tell(text, types.MessageType.Warning, request.subject)
        self.cancel(document)

    async def close(self) -> None:
        self.background.forget()
        self.cancel()
        self.messages.close()
        await asyncio.gather(self.background.close(), *self._running, return_exceptions=True)
        await self._pool.close()
        self._guard.close()

    def _lean_texts(self) -> dict[Path, Snapshot]:
        return {p: text for p, text in self._open_texts().items() if p.suffix.lower() != ".tex"}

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
        about: str = "",
    ) -> None:
        def step(button: Button) -> Callable[[], Awaitable[None]]:
            action = Action("", button.title, lambda *_: (), button.run, is_for_declaration=False)
            return partial(self.run, action, document, document.current.anchor(button.span), about)

        self.messages.tell(text, kind, about, {button.title: step(button) for button in buttons})

    @asynccontextmanager
    async def _job(
        self, document: Document, title: str, subject: str = "", delay: float = 0
    ) -> AsyncIterator[EditorJob]:
        began_on = document.current
        settings = await self._configuration.settings(document.path)
        self._pool.limit(settings.load_time, settings.idle_time, settings.memory_limit)
        place = subject or ("" if delay else document.path.name)
        with Progress(self._editor, title, place, delay) as progress:
            self._displays.append(progress)
            try:
                yield EditorJob(
                    self._pool,
                    replace(settings, jobs=CORES),
                    listener=progress.listen,
                    editor=self._editor,
                    document=document,
                    began_on=began_on,
                    subject=subject,
                    progress=progress,
                    board=self.board,
                    guard=self._guard,
                    open_texts=self._lean_texts,
                    show_findings=lambda: self._show(document),
                    tell=partial(self._tell, document, about=subject),
                )
            finally:
                self._displays.remove(progress)

    async def _do_action(self, request: _Request) -> None:
        document = request.document
        before = document.current
        with self.background.held():
            try:
                async with self._job(document, request.action.title, request.subject) as job:
                    if (selection := request.selection.now) is None:
                        raise SidelemmaError("That text was edited meanwhile. Ask again.")
                    await self._with_models(request.action, job, selection)
            except SidelemmaError as error:
                self._tell_error(document, error, request.subject)
                if isinstance(error, StaleImports):
                    document.findings.record_failure(error)
            except Exception:
                self._report_bug(request.action.title)
            self._show(document)
            if document.current is not before:
                self.background.request(Chore.CHECK, document)

    def _tell_error(self, document: Document, error: SidelemmaError, about: str = "") -> None:
        said, kind = wording.of_error(error), types.MessageType.Error
        self._tell(document, said, *_remedies(error), kind=kind, about=about)

    async def _with_models(self, action: Action, job: EditorJob, selection: Span) -> None:
        ask = self._editor.ask_model if self._editor.has("sidelemmaModels") else None
        async with Models(job.settings, ask_editor=ask) as models:
            try:
                await action.run(replace(job, models=models), selection)
            finally:
                if models.was_asked:
                    job.tell(f"{models.account}.")
                    self._editor.log(f"run log: {models.log_path or 'could not be written'}")

    async def _do_chore(self, chore: Chore, document: Document) -> None:
        verb, work = _CHORES[chore]
        title = f"{verb} {document.path.name}"
        try:
            async with self._job(document, title, delay=_QUIET_SECONDS) as job:
                await work(job.with_settings(build=False))
        except SidelemmaError as error:
            self._note_failure(chore, document, error)
        except Exception:
            self._report_bug(title)
            self._note_failure(chore, document, SidelemmaError("there was an internal error."))
        if (
            isinstance(failure := document.findings.failure, NoLean)
            and not self._has_told_of_no_lean
        ):
            self._has_told_of_no_lean = True
            self._tell_error(document, failure)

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
        self.messages.tell(text, types.MessageType.Error)
