"""What is asked of a model, whichever API serves it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from sidelemma.core.purse import Tokens
from sidelemma_lean.errors import SidelemmaError

THINKING = ("thinking", "redacted_thinking")
"""The kinds of Anthropic's blocks that hold only under the history that they were made in."""
_BYTES_PER_TOKEN = 2.5
"""Lean text is denser in tokens than prose."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object
    """Whatever the model wrote; it need not be an object."""


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Prompt:
    """Our turn."""

    parts: tuple[str, ...] = ()
    results: tuple[ToolResult, ...] = ()


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...] = ()
    stop: Literal["done", "cut", "refused"] = "done"
    tokens: Tokens | None = None
    """None if the server does not say."""
    blocks: tuple[Mapping[str, Any], ...] = ()
    """What its API wants back, beside the text and the calls."""
    fatal: str = ""
    """Why further calls are of no use, if the reply shows that."""


@dataclass(frozen=True)
class Request:
    system: str
    turns: tuple[Prompt | Reply, ...]
    tools: tuple[ToolSpec, ...] = ()
    stable: int = 1
    """How many of the first parts come again in later calls, and so are cached.

    The very first may come again with more text at its end, as when a later hole sees more file.
    """


def estimated_tokens(content: object) -> int:
    return round(len(str(content).encode(errors="replace")) / _BYTES_PER_TOKEN)


class CallFailed(Exception):
    """A call brought no reply."""

    def __init__(
        self,
        text: str,
        *,
        status: int | None = None,
        wait: float | None = None,
        may_be_billed: bool = True,
        is_out_of_credit: bool = False,
    ) -> None:
        super().__init__(text)
        self.status, self.wait = status, wait
        self.may_be_billed, self.is_out_of_credit = may_be_billed, is_out_of_credit

    @property
    def is_transient(self) -> bool:
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500

    @property
    def may_be_a_refusal(self) -> bool:
        """Of a parameter. OpenRouter refuses tools with 404, and llama.cpp with 500."""
        return self.status in (400, 404, 422, 500, 501) and not self.is_out_of_credit


class ModelUnusable(SidelemmaError):
    """No call can succeed until the user changes something, so the job stops."""


class Model(Protocol):
    @property
    def concessions(self) -> Mapping[str, str]:
        """What the server has refused so far; each with a clause for the user, if it matters."""

    async def complete(self, request: Request, max_tokens: int) -> Reply:
        """One streamed call, with no retry. Raises `CallFailed`. Cancelling closes the stream."""

    def adapt(self, refusal: CallFailed) -> None:
        """Leave out from now on what the server has refused."""

    async def close(self) -> None: ...
