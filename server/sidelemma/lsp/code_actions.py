"""The list of code actions. Each is a command, since an inline edit could be applied stale."""

from collections.abc import Iterator

from lsprotocol import types

from sidelemma.lsp.actions import ACTIONS
from sidelemma.lsp.actions.action import Offer
from sidelemma.lsp.commands import command
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor


def code_actions(
    editor: Editor, document: Document, params: types.CodeActionParams
) -> Iterator[types.CodeAction | types.Command]:
    selection = editor.span(document.current.snapshot, params.range)
    only = params.context.only
    if only and not {"", types.CodeActionKind.QuickFix}.intersection(only):
        return
    has_error = any(
        one.severity == types.DiagnosticSeverity.Error and one.source != "sidelemma"
        for one in params.context.diagnostics
    )
    for action in (action for action in ACTIONS if action.suits(document)):
        is_due = action.is_for_errors and has_error
        for offer in [Offer(selection)] if is_due else action.offers(document, selection):
            run = command(editor, action.command, offer.title or action.title, document, offer.span)
            if not editor.can("text_document.code_action.code_action_literal_support"):
                yield run
                continue
            yield types.CodeAction(
                title=run.title,
                kind=types.CodeActionKind.QuickFix,
                command=run,
                is_preferred=offer.is_preferred or None,
            )
