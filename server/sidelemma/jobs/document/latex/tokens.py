"""The tokens of one LaTeX file, without its comments and its verbatim text."""

import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pylatexenc.latexwalker import LatexWalker

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.source.text import Snapshot, before_reading

Kind = Literal["command", "text", "parameter", "{", "}", "[", "]"]

VERBATIM = frozenset({"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment"})
_PROSE = re.compile(r"[^\\%{}\[\]#]+")
_PARAMETER = re.compile(r"#+\d?")
_ENVIRONMENT = re.compile(r"\s*\{([^{}]*)\}")
_DELIMITED = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{[^}\n]*\}|(\S)[^\n]*?\1)")
_ADDRESS = re.compile(r"\{[^{}]*\}")
_VERBATIM_ARGUMENTS = {"verb": _DELIMITED, "lstinline": _DELIMITED}
_VERBATIM_ARGUMENTS |= {"url": _ADDRESS, "href": _ADDRESS}
_INTERNAL_NAME = re.compile("[A-Za-z]*@[A-Za-z@]+")
_BRACKETS: dict[str, Kind] = {"{": "{", "}": "}", "[": "[", "]": "]"}


class Token(NamedTuple):
    kind: Kind
    text: str
    """Of a command, its name."""
    source: Snapshot
    start: int
    stop: int
    is_written: bool = True
    """It can be edited in its place. Otherwise a macro gave it, and its place is the macro's."""
    macros: frozenset[str] = frozenset()
    """Those whose expansion it is part of."""

    @property
    def is_space(self) -> bool:
        return self.kind == "text" and self.text.isspace()

    def part(self, start: int, stop: int) -> "Token":
        """Of a text, by offsets into that."""
        if not self.is_written:
            return self._replace(text=self.text[start:stop])
        text = self.text[start:stop]
        return self._replace(text=text, start=self.start + start, stop=self.start + stop)

    def fault(self, problem: str) -> SidelemmaError:
        line = self.source.position(self.start).line
        return SidelemmaError(f"{self.source.path}:{line}: {problem}")


def text_of(tokens: Iterable[Token]) -> str:
    """As a name or a label is meant: `\\_` is an underscore, and all space is one space."""
    parts = (f"\\{t.text}" if t.kind == "command" and t.text != "_" else t.text for t in tokens)
    return " ".join("".join(parts).split())


def read_latex(path: Path) -> Snapshot:
    """A byte order mark stays in the text, so that it is written back."""
    try:
        before_reading.get()(path)
        text = path.read_bytes().decode()
    except OSError as error:
        raise SidelemmaError(
            f"cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SidelemmaError(
            f"{path} is not valid UTF-8 (line {line}). Save it as UTF-8."
        ) from error
    if "\0" in text or ("\r" in text and "\n" not in text):
        raise SidelemmaError(
            f"{path} is in UTF-16, or ends its lines with carriage returns alone. "
            "Save it as UTF-8, with LF or CRLF line endings."
        )
    return Snapshot(path, text)


def _verbatim_end(command: Token, verbatim: Container[str]) -> int | None:
    """Where the text ends that the command takes as it is, if it takes any."""
    text, after = command.source.text, command.stop
    if pattern := _VERBATIM_ARGUMENTS.get(command.text):
        found = pattern.match(text, after)
        return found.end() if found else None
    name = _ENVIRONMENT.match(text, after) if command.text == "begin" else None
    if not name or name[1] not in verbatim:
        return None
    ending = re.compile(rf"\\end\s*\{{{re.escape(name[1])}\}}").search(text, after)
    return ending.end() if ending else None


def tokens_of(source: Snapshot, verbatim: Container[str]) -> Iterator[Token]:
    """`verbatim` names the environments to pass over, and may grow meanwhile.

    pylatexenc gives prose one letter at a time, so it is asked only where prose ends.
    """
    text, at = source.text, 0
    walker = LatexWalker(text)
    state = walker.make_parsing_state()
    while at < len(text):
        if prose := _PROSE.match(text, at):
            yield Token("text", prose[0], source, at, at := prose.end())
        elif parameter := _PARAMETER.match(text, at):
            yield Token("parameter", parameter[0], source, at, at := parameter.end())
        elif bracket := _BRACKETS.get(text[at]):
            yield Token(bracket, bracket, source, at, at := at + 1)
        elif text[at] == "\\" and at + 1 == len(text):
            return
        elif (
            found := walker.get_token(at, environments=False, parsing_state=state)
        ).tok == "comment":
            at += found.len
        else:
            name = found.arg if found.tok == "macro" else found.arg[1:]
            if internal := _INTERNAL_NAME.match(text, at + 1):
                name = internal[0]
            command = Token("command", name, source, at, at + 1 + len(name))
            if (end := _verbatim_end(command, verbatim)) is None:
                yield command
            at = end or command.stop
