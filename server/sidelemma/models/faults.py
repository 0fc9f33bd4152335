"""From what the SDKs raise to a `CallFailed`. The two are generated alike, and fail alike."""

import contextlib
import os
import re
from collections.abc import Mapping
from typing import Any

from sidelemma.models.protocol import CallFailed

KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")

_LONGEST_MESSAGE = 300
_LONGEST_TOKEN = 16
_SHORTEST_KEY = 8
"""Anything shorter is a placeholder for a local server, such as `none`."""
_TIMEOUTS = (408, 504, 524)
"""A gateway gave up waiting. The model may have gone on, and be paid for it."""
_NO_CREDIT = re.compile(
    r"credit balance|insufficient[_ ](?:quota|credit|balance|funds)|out of credit"
    r"|billing_(?:error|hard_limit|not_active)|spend(?:ing)?[_ ]limit|API usage limits?",
    re.IGNORECASE,
)
"""Anthropic says so with the status 400, and OpenAI with 429, which otherwise means "wait"."""
_TOOLS = r"(?:tools|tool[ _-](?:use|calling|calls|choice)|function[ _-]call(?:ing|s)?)"
_CANNOT = (
    r"(?:not (?:\w+ )?(?:supported|allowed|permitted|enabled|available|implemented)|unsupported)"
)
NO_TOOLS = (
    r"^(?!.*(?:messages?(?:\[|\.\d| at )|tools(?:\[|\.)\d|_id\b|tool_result|schema))"
    r".*(?:"
    r"(?:(?:not|n't|that) support|unsupported|unknown|unrecognized|unexpected)"
    rf"[^.;]{{0,40}}\b{_TOOLS}\b"
    rf"|\b{_TOOLS}\b[^.;]{{0,40}}(?:{_CANNOT}|requires --))"
)
"""The server takes no tools at all. A complaint about one call, message or schema is not that."""


def without_keys(text: str) -> str:
    for key in (os.environ.get(name, "").strip() for name in KEY_VARIABLES):
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(key, "[key]")
    return text


def _said(body: object) -> str:
    body = body[0] if isinstance(body, list) and body else body  # Gemini's comes in a list.
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = " ".join(without_keys(str(body or "")).split())
    return "a web page" if text.startswith("<") else text[:_LONGEST_MESSAGE]


def fault_of(error: Any) -> CallFailed:
    """The SDKs do not validate what a server sends, so a bad reply can raise anything."""
    status, body = getattr(error, "status_code", 200), getattr(error, "body", None)
    said, is_broke = _said(body), status == 402 or bool(_NO_CREDIT.search(str(body)))
    if status >= 300:
        wait = None
        with contextlib.suppress(ValueError):
            wait = float(error.response.headers.get("retry-after", ""))
        return CallFailed(
            f"the server answered {status}: {said}",
            status=status,
            wait=wait,
            may_be_billed=status in _TIMEOUTS,
            is_out_of_credit=is_broke,
        )
    if type(error).__name__ == "APIConnectionError" and "Connect" in repr(error.__cause__):
        return CallFailed("the server cannot be reached", may_be_billed=False)
    return CallFailed(
        f"the reply broke off ({said or type(error).__name__})", is_out_of_credit=is_broke
    )


def unfinished() -> CallFailed:
    return CallFailed("the server sent no whole reply in the format of its API")


def is_overlong(characters: int, max_tokens: int) -> bool:
    """Some servers ignore the limit on a reply, and never stop."""
    return characters > _LONGEST_TOKEN * max_tokens


class Extras:
    """Parameters that a call can do without. Which model takes which cannot be known beforehand."""

    def __init__(self, by_pattern: Mapping[str, str]) -> None:
        self._by_pattern = by_pattern
        self.refused: dict[str, str] = {}

    def allowed(self, **parameters: object) -> dict[str, Any]:
        return {k: value for k, value in parameters.items() if value and k not in self.refused}

    def give_up(self, refusal: CallFailed) -> None:
        """The first whose pattern is in the refusal."""
        for pattern, name in self._by_pattern.items():
            if re.search(pattern, str(refusal).lower()) and name not in self.refused:
                self.refused[name] = f"refuses `{name}`, and was asked without that"
                return
