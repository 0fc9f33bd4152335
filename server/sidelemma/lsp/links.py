"""Where the things that a declaration rests on were written."""

import re

from lsprotocol import types

from sidelemma.api import Span, Support
from sidelemma.lsp.document import Document
from sidelemma.lsp.editor import Editor


def location(editor: Editor, document: Document, support: Support) -> types.Location | None:
    findings = document.findings
    if (local := findings.local(support, document.path)) and (span := local.name.now):
        return types.Location(uri=document.uri, range=editor.range(document.current.snapshot, span))
    if not (support.file and (source := findings.sources.get(support.file))):
        return None
    start = 0
    if position := support.position:
        line = source.line(position.line)
        start = min(line.start + position.column - 1, line.stop)
    else:  # A `module` imports no positions. For a link, a good guess will do.
        name = re.escape(support.name.rpartition(".")[2])
        declared = rf"\b(?:theorem|lemma|def|abbrev|instance|axiom) +((?:\S+\.)?{name})(?!\S)"
        start = found.start(1) if (found := re.search(declared, source.text)) else 0
    uri = document.uri if support.file == document.path else support.file.as_uri()
    return types.Location(uri=uri, range=editor.range(source, Span(start, start)))
