"""What a declaration rests on, shown over its name."""

import re
from collections.abc import Sequence

from lsprotocol import types

from sidelemma.api import Span, Support
from sidelemma.lsp import wording
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor
from sidelemma.lsp.findings import Checked
from sidelemma.lsp.links import location

_MOST_ITEMS = 20


def _plain(text: str) -> str:
    """Any ASCII punctuation may be escaped in Markdown. Backticks stay, to mark names."""
    pieces = re.split(r"(`[^`]+`)", text) if text.count("`") % 2 == 0 else [text]
    return "".join(
        piece if index % 2 else re.sub(r"[!-+/:-@\[-`{-~]", r"\\\g<0>", piece)
        for index, piece in enumerate(pieces)
    )


def _listed(editor: Editor, document: Document, supports: Sequence[Support]) -> str:
    items = []
    for support in supports[:_MOST_ITEMS]:
        label = _plain(f"`{support.name}`")
        if (place := location(editor, document, support)) and place.uri.startswith("file:"):
            target = place.uri.replace("(", "%28").replace(")", "%29")
            label = f"[{label}]({target}#L{place.range.start.line + 1})"
        items.append(label)
    return ", ".join(items) + (", …" if len(supports) > _MOST_ITEMS else "")


def _markdown(editor: Editor, document: Document, checked: Checked) -> str:
    if failure := document.findings.failure:
        return f"**sidelemma**: not checked. {_plain(wording.of_error(failure))}"
    if not checked.holds_for(document.current):
        return "**sidelemma**: not checked since the latest changes. Saving checks it again."
    declaration = checked.declaration
    lines = [f"**sidelemma**: {_plain(wording.verdict(declaration)[1])}", ""]
    for label, supports in (("Unfinished", declaration.sorries), ("Axioms", declaration.axioms)):
        if supports:
            lines.append(f"- {label}: {_listed(editor, document, supports)}")
    if checked.from_build:
        lines += ["", "Read from Lake's build."]
    return "\n".join(lines).strip()


def hover(editor: Editor, document: Document, position: types.Position) -> types.Hover | None:
    snapshot = document.current.snapshot
    offset = editor.offset(snapshot, position)
    for checked in document.findings.checked:
        declaration, name = checked.declaration, checked.name.now
        is_of_interest = declaration.is_theorem or declaration.sorries
        if is_of_interest and name and name.touches(Span(offset, offset)):
            text = _markdown(editor, document, checked)
            formats = editor.can("text_document.hover.content_format") or ()
            is_rich = types.MarkupKind.Markdown in formats
            # A bare string is the older form, which every editor takes for Markdown.
            contents = types.MarkupContent(types.MarkupKind.Markdown, text) if is_rich else text
            return types.Hover(contents=contents, range=editor.range(snapshot, name))
    return None
