"""One connection between a command and a server.

Messages are pickled. Both ends are the same user's, and whoever can ask Lean can run code anyway.
"""

import asyncio
import contextlib
import io
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from sidelemma_lean.source.text import Snapshot

_SIZE_BYTES = 8
_PARTING_SECONDS = 5.0


class Closed(Exception):
    """The other end has gone."""


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, spelling: Callable[[Path], str]) -> None:
        super().__init__(file)
        self._spelling = spelling

    def persistent_id(self, value: object) -> str | None:
        return self._spelling(value) if isinstance(value, Path) else None

    def reducer_override(self, value: object) -> Any:
        """A snapshot goes without what it has cached."""
        if isinstance(value, Snapshot):
            return Snapshot, (value.path, value.text)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, path_of: Callable[[str], Path]) -> None:
        super().__init__(file)
        self._path_of = path_of

    def persistent_load(self, spelling: str) -> Path:
        return self._path_of(spelling)


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def _spelling(self, path: Path) -> str:
        return str(path)

    def _path_of(self, spelling: str) -> Path:
        return Path(spelling)

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()

    def send(self, *message: object) -> None:
        _Pickler(content := io.BytesIO(), self._spelling).dump(message)
        if self.is_open:
            self._writer.write(content.tell().to_bytes(_SIZE_BYTES) + content.getvalue())

    async def receive(self) -> Any:
        try:
            size = int.from_bytes(await self._reader.readexactly(_SIZE_BYTES))
            content = await self._reader.readexactly(size)
        except (asyncio.IncompleteReadError, OSError) as error:
            raise Closed from error
        return _Unpickler(io.BytesIO(content), self._path_of).load()

    def send_failure(self, error: Exception) -> None:
        """Pickle would call the error's class with its message, which not every class takes."""
        self.send("failure", (type(error), error.args, vars(error)))

    async def aclose(self) -> None:
        self._writer.close()


class Caller(Channel):
    """A command's end. The server has another current folder, so paths are absolute there."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        notify: Callable[[str], None],
    ) -> None:
        super().__init__(reader, writer)
        self._notify = notify
        self._given: dict[str, Path] = {}

    @classmethod
    async def to(cls, address: Path, notify: Callable[[str], None] = lambda _: None) -> Self:
        try:
            return cls(*await asyncio.open_unix_connection(address), notify)
        except OSError as error:
            raise Closed from error

    def _spelling(self, path: Path) -> str:
        self._given[spelling := str(path.absolute())] = path
        return spelling

    def _path_of(self, spelling: str) -> Path:
        return self._given.get(spelling) or Path(spelling)

    def _as_given(self, text: str) -> str:
        for spelling, path in self._given.items():
            text = text.replace(spelling, str(path))
        return text

    def _failure(
        self, kind: type[Exception], arguments: tuple[object, ...], fields: dict[str, object]
    ) -> Exception:
        error = kind.__new__(kind)
        error.args = tuple(self._as_given(a) if isinstance(a, str) else a for a in arguments)
        vars(error).update(fields)
        return error

    async def ask(self, name: str, /, *arguments: object, **named: object) -> Any:
        """If the wait is cancelled, so is the request, and the channel is closed."""
        self.send(name, arguments, named)
        try:
            while (reply := await self.receive())[0] == "notice":
                self._notify(self._as_given(reply[1]))
        except BaseException:
            await self.aclose()
            raise
        if reply[0] == "failure":
            raise self._failure(*reply[1])
        return reply[1]

    async def aclose(self) -> None:
        """Waits until the server has its process back, so that the next request finds it warm."""
        try:
            with contextlib.suppress(OSError):
                if self.is_open:
                    self._writer.write_eof()
                    await asyncio.wait_for(self._reader.read(), _PARTING_SECONDS)
        finally:
            await super().aclose()
