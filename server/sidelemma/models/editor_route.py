"""A model that the editor provides, as VS Code's Language Model API does. It takes only text."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from sidelemma.models.protocol import CallFailed, ModelUnusable, Prompt, Reply, Request

AskEditor = Callable[[Mapping[str, object]], Awaitable[Any]]
"""Sends `model`, `messages` and `mostCharacters`. The answer has `text` and `isCut`, or else
`error` and `code`. Cancelling it cancels the editor's request."""

_CHARACTERS_A_TOKEN = 4
_REMEDIES = {
    "NotFound": "Choose another model",
    "NoPermissions": "Allow sidelemma to use it when the editor asks, or choose another model",
    "Blocked": "Check the quota of your subscription, or choose another model",
}
_NOT_RETRIED = 499
"""The editor does not say whether another try could succeed, and each counts against a quota."""


def _messages(request: Request) -> list[dict[str, str]]:
    """The API has no role for a system prompt, so that opens the first message."""
    messages = [
        {"role": "user", "text": "\n\n".join(turn.parts)}
        if isinstance(turn, Prompt)
        else {"role": "assistant", "text": turn.text or "…"}
        for turn in request.turns
    ]
    if request.system:
        messages[0]["text"] = f"{request.system}\n\n{messages[0]['text']}"
    return messages


class EditorModel:
    def __init__(self, name: str, ask: AskEditor) -> None:
        self._name, self._ask = name, ask
        self.concessions: dict[str, str] = {}

    async def complete(self, request: Request, max_tokens: int) -> Reply:
        if request.tools:
            self.concessions["tools"] = "takes no tools through the editor, and was asked without"
        most = max_tokens * _CHARACTERS_A_TOKEN
        call = {"model": self._name, "messages": _messages(request), "mostCharacters": most}
        match await self._ask(call):
            case {"text": str(text), "isCut": bool(is_cut)}:
                return Reply(text, stop="cut" if is_cut else "done")
            case {"error": str(said), "code": str(code)} if code in _REMEDIES:
                raise ModelUnusable(
                    f"{self._name} cannot be used: {said.rstrip('. ')}. {_REMEDIES[code]}."
                )
            case {"error": str(said)}:
                raise CallFailed(said, status=_NOT_RETRIED)
        raise CallFailed("the editor sent no reply", status=_NOT_RETRIED)

    def adapt(self, refusal: CallFailed) -> None:
        """No parameter is sent that could be left out."""

    async def close(self) -> None:
        """The editor owns the connection."""
