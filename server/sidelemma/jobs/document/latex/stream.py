"""Tokens that wait to be read, and the ways in which a command takes its arguments from them."""

from collections.abc import Iterable, Iterator

from sidelemma.jobs.document.latex.tokens import Token, text_of


class Stream:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._layers: list[Iterator[Token]] = [iter(tokens)]
        self.last: Token | None = None
        """The token that was taken last."""

    def put_first(self, tokens: Iterable[Token]) -> None:
        self._layers.append(iter(tokens))

    def __iter__(self) -> Iterator[Token]:
        return iter(self.take, None)

    def take(self) -> Token | None:
        while self._layers:
            if token := next(self._layers[-1], None):
                self.last = token
                return token
            self._layers.pop()
        return None

    def peek(self) -> Token | None:
        """The next token that is no space."""
        last, passed = self.last, []
        for token in self:
            passed.append(token)
            if not token.is_space:
                break
        self.put_first(passed)
        self.last = last
        return passed[-1] if passed and not passed[-1].is_space else None

    def _visible(self) -> Token | None:
        return next((token for token in self if not token.is_space), None)

    def _enclosed(self, opening: Token, closing: str) -> list[Token]:
        inside, depth = list[Token](), 0
        for token in self:
            if token.kind == closing and depth == 0:
                return inside
            depth += (token.kind == "{") - (token.kind == "}")
            inside.append(token)
        raise opening.fault(f"this `{opening.text}` is never closed. Add its `{closing}`.")

    def argument(self) -> list[Token]:
        """A group without its braces, or else one letter or command."""
        if not (first := self._visible()):
            return []
        if first.kind == "{":
            return self._enclosed(first, "}")
        if first.kind == "}":
            self.put_first([first])
            return []
        if first.kind != "text":
            return [first]
        start = len(first.text) - len(first.text.lstrip())
        if start + 1 < len(first.text):
            self.put_first([first.part(start + 1, len(first.text))])
        self.last = first.part(start, start + 1)
        return [self.last]

    def word(self) -> str:
        return text_of(self.argument())

    def optional(self) -> list[Token] | None:
        if not ((first := self.peek()) and first.kind == "["):
            return None
        self._visible()
        return self._enclosed(first, "]")

    def skips(self, sign: str) -> bool:
        """Takes the sign, such as a star, if it comes next."""
        first = self.peek()
        is_next = bool(first and first.kind == "text" and first.text.lstrip().startswith(sign))
        if is_next:
            self.argument()
        return is_next
