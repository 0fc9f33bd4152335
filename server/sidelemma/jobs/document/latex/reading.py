"""From files to a document. Where LaTeX and plasTeX differ, this does as plasTeX does."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sidelemma.jobs.document.latex.document import Block, Document, Item, Mark, Place, Statement
from sidelemma.jobs.document.latex.macros import Macros
from sidelemma.jobs.document.latex.stream import Stream
from sidelemma.jobs.document.latex.tokens import VERBATIM, Token, read_latex, text_of, tokens_of
from sidelemma_lean.lake.paths import real
from sidelemma_lean.source.text import Snapshot, Span

_DRAWN = ("definition", "lemma", "proposition", "theorem", "corollary")
_FLAGS = ("leanok", "mathlibok", "notready")
_LISTS = ("lean", "uses", "proves", "label", "discussion")
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_NUMBERED = ("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray")
"""A label after the start of one of these is for that, and no longer for the statement around."""
_THMS = re.compile(r"\bthms\s*=([^,]*)")
_MAIN_FILE = "web.tex"
_DEEPEST_INPUT = 100


@dataclass
class _Frame:
    """An environment that is open, or a group in braces."""

    name: str | None
    opening: Token
    block: Block | None = None
    prose_from: Token | None = None
    latest: Statement | None = None
    """Directly in it, and in the present section. A proof there is of this statement."""


def _place(first: Token, last: Token) -> Place:
    is_written = first.is_written and last.is_written and first.source is last.source
    stop = max(first.stop, last.stop) if first.source is last.source else first.stop
    return Place(first.source, Span(first.start, stop), is_written)


def _at(token: Token, offset: int) -> Place | None:
    return Place(token.source, Span(offset, offset)) if token.is_written else None


def _item(tokens: Sequence[Token]) -> Item | None:
    if not (visible := [token for token in tokens if token.text.strip()]):
        return None
    first, last = visible[0], visible[-1]
    if first.kind == "text":
        first = first.part(len(first.text) - len(first.text.lstrip()), len(first.text))
    if last.kind == "text":
        last = last.part(0, len(last.text.rstrip()))
    if len(visible) == 1:
        first = first._replace(stop=last.stop)
    place = _place(first, last)
    is_written = place.is_written and all(token.is_written for token in visible)
    return Item(text_of(tokens), replace(place, is_written=is_written))


def _items(tokens: Sequence[Token]) -> list[Item]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind != "text":
            parts[-1].append(token)
            continue
        for piece in re.finditer("[^,]+|,", token.text):
            if piece[0] == ",":
                parts.append([])
            else:
                parts[-1].append(token.part(*piece.span()))
    return [*filter(None, map(_item, parts))]


class _Reader:
    def __init__(self, main: Path, asked: Path, texts: Mapping[Path, Snapshot]) -> None:
        self._main, self._asked, self._texts = main, real(asked), texts
        self._verbatim, self._theorems, self._drawn = {*VERBATIM}, {*_DRAWN}, {*_DRAWN}
        self._inputs: list[Path] = []
        """The files that are being read, the innermost last."""
        self._sources: dict[Path, Snapshot] = {}
        self._stream = Stream(self._file(main))
        self._macros = Macros(self._stream, fixed={*_FLAGS, *_LISTS, "begin", "end", "input"})
        self._frames: list[_Frame] = []
        self._is_in_preamble = False
        self._labelled: Statement | None = None
        self._labels: dict[str, Statement | None] = {}
        self._statements: list[Statement] = []
        self._proofs: dict[Block, Statement | None] = {}

    def _file(self, path: Path) -> Iterator[Token]:
        file = real(path)
        source = self._sources.get(file) or self._texts.get(file) or read_latex(path)
        self._inputs.append(file)
        if self._asked in self._inputs:
            self._sources[file] = source
        for token in tokens_of(source, self._verbatim):
            if token.kind == "command" and token.text == "endinput":
                break
            yield token
        self._inputs.pop()

    def _input(self, command: Token) -> None:
        if (first := self._stream.peek()) and first.kind == "text":  # As in `\input chapter`.
            first = next(token for token in self._stream if not token.is_space)
            name = first.text.split()[0]
            rest = first.text.index(name) + len(name)
            self._stream.put_first([first.part(rest, len(first.text))])
        else:
            name = self._stream.word()
        folders = (self._main.parent, command.source.path.parent)
        options = (folder / file for folder in folders for file in (f"{name}.tex", name))
        if not (path := next(filter(Path.is_file, options), None)):
            if self._is_in_preamble:  # It may be part of the TeX distribution.
                return
            raise command.fault(f"there is no file `{name}` to input. Check its name.")
        if real(path) in self._inputs or len(self._inputs) > _DEEPEST_INPUT:
            raise command.fault(f"`{name}` inputs itself. Remove one of those commands.")
        self._stream.put_first(self._file(path))

    def _use_package(self) -> None:
        options = text_of(self._stream.optional() or ())
        for name in map(str.strip, self._stream.word().split(",")):
            own = self._main.parent / f"{name}.sty"
            if name == "blueprint" and (chosen := _THMS.search(options)):
                self._drawn = {kind.strip() for kind in chosen[1].split("+")}
                self._theorems |= self._drawn
            elif name != "blueprint" and own.is_file() and real(own) not in self._inputs:
                self._stream.put_first(self._file(own))

    def _begin(self, command: Token) -> None:
        name = self._stream.word()
        if name == "document":
            self._is_in_preamble = False
        if self._macros.expands(command, f"begin {name}"):
            return
        frame = _Frame(name, command)
        if name == "proof" or name in self._theorems:
            self._stream.optional()
            last = self._stream.last or command
            place, room = _place(command, last), _at(last, last.stop)
            if name == "proof":
                frame.block = Block(name, place, room)
                self._proofs[frame.block] = self._frames[-1].latest
            else:
                frame.block = Statement(name, place, room, is_node=name in self._drawn)
                self._labelled = self._frames[-1].latest = frame.block
                self._statements.append(frame.block)
        else:
            self._note_prose(command)
            self._labelled = None if name in _NUMBERED else self._labelled
        self._frames.append(frame)

    def _end(self, command: Token) -> None:
        name = self._stream.word()
        if self._macros.expands(command, f"end {name}"):
            return
        if not any(frame.name == name for frame in self._frames):
            return
        while (frame := self._frames.pop()).name != name:
            self._require_closed(frame)
        if block := frame.block:
            block.place = _place(frame.opening, self._stream.last or command)
            first = frame.prose_from
            if first and first.source is command.source:
                block.prose = first.source.text[first.start : command.start].strip()
            if command.source is frame.opening.source and command.start > frame.opening.start:
                block.room = block.room or self._before(command)

    @staticmethod
    def _before(ending: Token) -> Place:
        """The room in an environment that macros open and close, with nothing between them."""
        return Place(ending.source, Span(ending.start, ending.start))

    @staticmethod
    def _require_closed(frame: _Frame) -> None:
        if frame.block:
            raise frame.opening.fault(
                f"this `{frame.name}` is never closed. Add its `\\end{{{frame.name}}}`."
            )

    def _note_prose(self, token: Token) -> None:
        frame = self._frames[-1]
        if frame.block and not frame.prose_from and not token.is_space:
            if token.kind == "text":
                token = token.part(len(token.text) - len(token.text.lstrip()), len(token.text))
            frame.prose_from = token
        if frame.block and not frame.block.room and token.kind == "text":
            frame.block.room = _at(token, token.start)

    def _mark(self, command: Token) -> None:
        argument = self._stream.argument() if command.text in _LISTS else []
        last, frame = self._stream.last or command, self._frames[-1]
        is_list = command.text in ("lean", "uses")
        items = _items(argument) if is_list else [*filter(None, [_item(argument)])]
        for label in items if command.text == "label" else ():
            self._labels[label.text] = self._labelled
            if self._labelled:
                self._labelled.labels.append(label)
        if block := frame.block:
            block.marks.append(Mark(command.text, _place(command, last), items))
            if command.text in ("label", "lean", "proves") and not frame.prose_from:
                block.room = _at(last, last.stop) or block.room

    def _obey(self, command: Token) -> None:
        match command.text:
            case "begin":
                self._begin(command)
            case "end":
                self._end(command)
            case name if name in _FLAGS or name in _LISTS:
                self._mark(command)
            case "input" | "include":
                self._input(command)
            case "documentclass":
                self._is_in_preamble = True
            case "usepackage" | "RequirePackage":
                self._use_package()
            case "newtheorem" | "declaretheorem":
                self._stream.skips("*")
                self._stream.optional()
                self._theorems.add(self._stream.word())
            case "lstnewenvironment" | "excludecomment":
                self._verbatim.add(self._stream.word())
            case name if name in _SECTIONS:
                self._frames[-1].latest = None
                self._labelled = self._labelled if self._stream.skips("*") else None
            case "item" | "caption":
                self._labelled = None
            case _ if not self._macros.handles(command):
                self._note_prose(command)

    def _link_proofs(self) -> None:
        """Of several proofs of one statement, the last counts."""
        for proof, before in self._proofs.items():
            named = [item.text for mark in proof.all("proves") for item in mark.items]
            known = [label for label in named if label in self._labels]
            if statement := self._labels[known[-1]] if known else before:
                statement.proof = proof

    def read(self, asked: Path) -> Document:
        for token in self._stream:
            if not self._frames:
                self._frames.append(_Frame("", token))
            if token.kind == "command":
                self._obey(token)
            elif token.kind == "}" and self._frames[-1].name is None:
                self._frames.pop()
            else:
                self._note_prose(token)
                if token.kind == "{":
                    self._frames.append(_Frame(None, token))
        for frame in self._frames:
            self._require_closed(frame)
        self._link_proofs()
        sources = [*self._sources.values()]
        return Document(asked, self._statements, [*self._proofs], self._labels, sources)


def read_document(path: Path, texts: Mapping[Path, Snapshot] = {}) -> Document:
    """As part of the nearest `web.tex` that inputs it, which has its macros and its other labels.

    `texts`, by real path, count in place of what is on disk.
    """
    folders = [path.parent, *path.absolute().parents[1:3]]
    main = next(filter(Path.is_file, (folder / _MAIN_FILE for folder in folders)), None)
    if main and (whole := _Reader(main, path, texts).read(path)).sources:
        return whole
    return _Reader(path, path, texts).read(path)
