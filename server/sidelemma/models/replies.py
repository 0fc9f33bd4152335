"""Reading a plain-text reply."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sidelemma.models.protocol import Reply

_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"(`{3,})[ \t]*(\w*)[^\n`]*\n(.*?)(?:\1|\Z)", re.DOTALL)


def encodable(reply: Reply) -> Reply:
    """JSON can carry half of a surrogate pair, which neither Lean nor an API would take back."""

    def whole(value: object) -> Any:
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))

    calls = (replace(c, name=whole(c.name), arguments=whole(c.arguments)) for c in reply.calls)
    blocks = tuple(whole(reply.blocks))
    return replace(reply, text=whole(reply.text), calls=tuple(calls), blocks=blocks)


def lean_blocks(reply: str) -> list[str]:
    """The fenced blocks marked as Lean, or failing those the unmarked ones. One may be cut off."""
    text = _THOUGHTS.sub("", reply.replace("\r\n", "\n"))
    blocks = [(label.lower(), code) for _, label, code in _FENCED.findall(text) if code.strip()]
    marked = [code for label, code in blocks if label in ("lean", "lean4")]
    return marked or [code for label, code in blocks if not label]


def last_block(reply: str) -> str:
    """Empty if there is none."""
    return "".join(lean_blocks(reply)[-1:])


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply).strip()


def prose(reply: str) -> str:
    return _FENCED.sub("", without_thoughts(reply)).strip()


def verdict(said: str, words: Sequence[str]) -> str | None:
    """The last of these that follows `Verdict:`, or that stands alone on a line."""
    pattern = rf"(?im)(?:verdict\W*|^\W*(?=\w+\W*$))({'|'.join(words)})"
    return next((word.lower() for word in reversed(re.findall(pattern, said))), None)
