"""The author's own macros and conditionals, expanded as far as a blueprint needs."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import takewhile

from sidelemma.jobs.document.latex.stream import Stream
from sidelemma.jobs.document.latex.tokens import Token, text_of

_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand")
_ENVIRONMENTS = ("newenvironment", "renewenvironment")
_UNREAD_ARGUMENTS = {"NewDocumentCommand": 3, "RenewDocumentCommand": 3}
_UNREAD_ARGUMENTS |= {"NewDocumentEnvironment": 4, "RenewDocumentEnvironment": 4}
"""plasTeX does not know these either."""
_UNDECIDED = ("if", "ifx", "ifnum", "ifdim", "ifodd", "ifcat", "ifcase", "ifmmode", "ifdefined")
_MOST_EXPANDED = 2_000_000
"""Tokens, in a whole document."""


@dataclass(frozen=True)
class _Macro:
    body: Sequence[Token]
    count: int = 0
    default: Sequence[Token] | None = None
    """For its first argument, if that is optional."""


def _is_command(token: Token, *names: str) -> bool:
    return token.kind == "command" and token.text in names


class Macros:
    """A macro is not expanded within itself, and an undecided conditional has both branches."""

    def __init__(self, stream: Stream, fixed: Container[str]) -> None:
        """The `fixed` commands keep their meaning, however the printed version defines them."""
        self._stream, self._fixed = stream, fixed
        self._known: dict[str, _Macro] = {}
        """An environment has two, named as in `begin lemma` and `end lemma`."""
        self._conditions: dict[str, bool | None] = dict.fromkeys(_UNDECIDED)
        self._conditions |= {"iftrue": True, "iffalse": False, "ifplastex": True}
        self._open: list[bool | None] = []
        self._expanded = 0

    def handles(self, command: Token) -> bool:
        """Does what the command asks, if it defines a macro, calls one, or makes a choice."""
        return self._defines(command) or self._chooses(command.text) or self.expands(command)

    def expands(self, call: Token, name: str | None = None) -> bool:
        name = name or call.text
        if not (macro := self._known.get(name)) or name in call.macros:
            return False
        arguments: list[Sequence[Token]] = []
        if macro.default is not None:
            given = self._stream.optional()
            arguments.append(self._at(call, name, macro.default) if given is None else given)
        arguments += [self._stream.argument() for _ in range(macro.count - len(arguments))]
        by_parameter = {f"#{number}": one for number, one in enumerate(arguments, 1)}
        uses = Counter(token.text for token in macro.body if token.kind == "parameter")
        self._expanded += len(macro.body) + sum(uses[k] * len(v) for k, v in by_parameter.items())
        if self._expanded > _MOST_EXPANDED:
            raise call.fault(
                f"the macros expand to over {_MOST_EXPANDED:,} tokens. Look for one that loops."
            )
        result: list[Token] = []
        for token in self._at(call, name, macro.body):
            if token.kind != "parameter":
                result.append(token)
            elif token.text not in by_parameter:  # `##1` is `#1` of a macro that this defines.
                result.append(token._replace(text=token.text[len(token.text) // 2 :]))
            elif uses[token.text] == 1:
                result += by_parameter[token.text]
            else:  # An edit for one of its uses would change the others too.
                result += [one._replace(is_written=False) for one in by_parameter[token.text]]
        self._stream.put_first(result)
        return True

    @staticmethod
    def _at(call: Token, name: str, body: Sequence[Token]) -> list[Token]:
        macros, place = call.macros | {name}, (call.source, call.start, call.stop)
        return [Token(one.kind, one.text, *place, is_written=False, macros=macros) for one in body]

    def _signed(self) -> _Macro:
        """From what follows the name in a `\\newcommand`."""
        count = text_of(self._stream.optional() or ())
        default = self._stream.optional()
        return _Macro(
            self._stream.argument(), int(count) if count in [*"123456789"] else 0, default
        )

    def _define(self, name: str, macro: _Macro | None) -> None:
        self._known.pop(name, None)
        if macro and name not in self._fixed:
            self._known[name] = macro

    def _def(self) -> _Macro | None:
        """None if its parameters have delimiters."""
        pattern = [*takewhile(lambda token: token.kind != "{", self._stream)]
        self._stream.put_first(filter(None, [self._stream.last]))
        body, signs = self._stream.argument(), [token for token in pattern if not token.is_space]
        return _Macro(body, len(signs)) if all(t.kind == "parameter" for t in signs) else None

    def _defines(self, command: Token) -> bool:
        stream, word = self._stream, command.text
        if word in _COMMANDS:
            stream.skips("*")
            name, macro = stream.word().removeprefix("\\"), self._signed()
            if word != "providecommand" or name not in self._known:
                self._define(name, macro)
        elif word in _ENVIRONMENTS:
            stream.skips("*")
            name = stream.word()
            self._define(f"begin {name}", self._signed())
            self._define(f"end {name}", _Macro(stream.argument()))
        elif word in ("def", "gdef", "edef", "xdef"):
            self._define(stream.word().removeprefix("\\"), self._def())
        elif word == "let":
            name = stream.word().removeprefix("\\")
            stream.skips("=")
            meaning = stream.argument()
            self._define(name, self._known.get(text_of(meaning)[1:], _Macro(meaning)))
        elif word == "newif":
            name = stream.word().removeprefix("\\")
            self._conditions.setdefault(name, False)
        elif word in _UNREAD_ARGUMENTS:
            for _ in range(_UNREAD_ARGUMENTS[word]):
                stream.argument()
        else:
            return False
        return True

    def _skip_branch(self) -> bool:
        """True if an `\\else` ends it."""
        depth = 0
        for token in self._stream:
            if depth == 0 and _is_command(token, "else", "fi"):
                return token.text == "else"
            depth += _is_command(token, *self._conditions) - _is_command(token, "fi")
        return False

    def _chooses(self, word: str) -> bool:
        if word in self._conditions:
            if (holds := self._conditions[word]) is not False or self._skip_branch():
                self._open.append(holds)
        elif word == "else" and self._open[-1:] == [True]:
            self._skip_branch()
            self._open.pop()
        elif word == "fi":
            del self._open[-1:]
        elif word.endswith("true") and f"if{word.removesuffix('true')}" in self._conditions:
            self._conditions[f"if{word.removesuffix('true')}"] = True
        elif word.endswith("false") and f"if{word.removesuffix('false')}" in self._conditions:
            self._conditions[f"if{word.removesuffix('false')}"] = False
        else:
            return False
        return True
