"""A job's prompts, replies and verdicts as JSON Lines, and the replies read back from them."""

import json
import secrets
from collections import defaultdict, deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from sidelemma import __version__
from sidelemma.core import events
from sidelemma.core.purse import Tokens
from sidelemma.models.faults import without_keys
from sidelemma.models.protocol import ModelUnusable, Reply, ToolCall
from sidelemma_lean.errors import SidelemmaError

FORMAT = "sidelemma-run"
FORMAT_VERSION = 1

_LOGS_KEPT = 200


def _new_path() -> Path:
    folder = platformdirs.user_log_path("sidelemma", appauthor=False)
    for old in sorted(folder.glob("run-*.jsonl"))[:-_LOGS_KEPT]:
        with suppress(OSError):
            old.unlink()
    return folder / f"run-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"


class RunLog:
    """It begins at the first prompt. A file that exists is added to."""

    def __init__(self, chosen: Path | None) -> None:
        self._chosen = chosen
        self.has_begun = False
        self.path: Path | None = None

    def listen(self, event: events.Event) -> None:
        if not isinstance(event, events.Logged):
            return
        if not self.has_begun and event.kind == "prompt":
            self.has_begun, self.path = True, self._chosen or _new_path()
            self._write(kind="start", format=FORMAT, version=FORMAT_VERSION, sidelemma=__version__)
        self._write(kind=event.kind, file=str(event.path), **event.facts)

    def _write(self, **record: object) -> None:
        if self.path is None:
            return
        line = json.dumps({"time": f"{datetime.now(UTC):%FT%TZ}", **record}, ensure_ascii=False)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(without_keys(line) + "\n")
        except OSError as error:
            if not self._chosen:  # A read-only home should not cost a proof.
                self.path = None
                return
            raise ModelUnusable(
                f"cannot write the run log {self.path}: {error.strerror}. "
                "Name another file with the setting `log`."
            ) from error


class Replay:
    """Replies go by file name, declaration and role: prompts vary with how far search got."""

    def __init__(self, path: Path) -> None:
        self._replies: defaultdict[tuple[str, str, str], deque[Reply]] = defaultdict(deque)
        try:
            lines = path.read_text("utf-8-sig").split("\n")
        except (OSError, ValueError) as error:
            raise SidelemmaError(f"cannot read the run log {path} as UTF-8: {error}.") from error
        records = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        for number, line in records or [(1, "")]:
            try:
                self._take(line, is_first=not records or number == records[0][0])
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                # A job that was killed can leave half a line, with no line break after it.
                if number == len(lines) and len(records) > 1:
                    break
                raise SidelemmaError(
                    f"{path}:{number} is no line of a run log in version {FORMAT_VERSION} of the "
                    "format. Give a file that `--log` wrote, or upgrade sidelemma."
                ) from error

    def _take(self, line: str, is_first: bool) -> None:
        record = json.loads(line)
        if is_first or record["kind"] == "start":
            if (record["format"], record["version"]) != (FORMAT, FORMAT_VERSION):
                raise ValueError
        elif record["kind"] == "reply":
            calls = tuple(ToolCall(**call) for call in record["calls"])
            name = record["file"].replace("\\", "/").rpartition("/")[2]
            reply = Reply(str(record["text"]), calls, record["stop"], Tokens())
            self._replies[name, record["declaration"], record["role"]].append(reply)

    def next(self, file: Path, declaration: str, role: str) -> Reply | None:
        waiting = self._replies[file.name, declaration, role]
        return waiting.popleft() if waiting else None
