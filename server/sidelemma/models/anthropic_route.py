"""The Messages API, through Anthropic's SDK."""

from typing import Any, Literal

import anthropic
from anthropic.types import Message

from sidelemma.core.purse import Tokens
from sidelemma.models.faults import NO_TOOLS, Extras, fault_of, is_overlong, unfinished
from sidelemma.models.protocol import THINKING, CallFailed, Prompt, Reply, Request, ToolCall

_Json = dict[str, Any]
_CACHED = {"cache_control": {"type": "ephemeral"}}
_STOPS: dict[str | None, Literal["cut", "refused"]] = {
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "refusal": "refused",
}
_CONTENT = ("text", "thinking", "partial_json")
_SIGNATURE = "signature"
_EXTRAS = {"thinking": "thinking", "effort": "output_config", NO_TOOLS: "tools"}


def _text(text: str) -> _Json:
    return {"type": "text", "text": text}


def _blocks(turn: Prompt | Reply, with_thinking: bool) -> list[_Json]:
    if isinstance(turn, Reply):
        kept = [dict(b) for b in turn.blocks if with_thinking or b["type"] not in THINKING]
        return kept or [_text(turn.text.strip() or "…")]
    results: list[_Json] = [
        {"type": "tool_result", "tool_use_id": r.call_id, "content": r.text, "is_error": r.is_error}
        for r in turn.results
    ]
    return results + [_text(part) for part in turn.parts if part.strip()]


def _tokens(message: Message) -> Tokens | None:
    usage = message.usage
    counts = (
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_input_tokens,
        usage.cache_creation_input_tokens,
    )
    return Tokens(*(max(0, int(count or 0)) for count in counts)) if any(counts) else None


def _reply(message: Message) -> Reply:
    text = "".join(block.text for block in message.content if block.type == "text")
    if stop := _STOPS.get(message.stop_reason):  # A call that was cut short must not be run.
        return Reply(text, stop=stop, tokens=_tokens(message))
    calls: list[ToolCall] = []
    blocks: list[_Json] = []
    for block in message.content:
        if block.type == "tool_use":
            calls.append(ToolCall(block.id, block.name, block.input))
            sent = block.input if isinstance(block.input, dict) else {}
            blocks.append({"type": "tool_use", "id": block.id, "name": block.name, "input": sent})
        elif block.type == "text" and block.text.strip():
            blocks.append({"type": "text", "text": block.text})
        elif block.type in THINKING:  # These must go back unchanged.
            blocks.append(block.to_dict())
    kept = tuple(blocks) if calls or text.strip() else ()
    return Reply(text, tuple(calls), "done", _tokens(message), kept)


class AnthropicModel:
    def __init__(self, name: str, effort: str) -> None:
        self._client = anthropic.AsyncAnthropic(max_retries=0)
        self._name, self._effort = name, effort
        self._extras = Extras(_EXTRAS)
        self.concessions = self._extras.refused
        self._openings: dict[str, list[str]] = {}

    def _pieces(self, opening: str) -> list[str]:
        """The cache serves only whole blocks, so the text is cut where shorter ones ended."""
        if opening not in self._openings:
            sent = (
                s for s in self._openings if opening.startswith(s) and opening[len(s) :].strip()
            )
            known = max(sent, key=len, default="")
            self._openings[opening] = [*self._openings.get(known, ()), opening[len(known) :]]
        return self._openings[opening]

    def _messages(self, request: Request) -> list[_Json]:
        """With the system prompt's, there are four marks for the cache at most."""
        contents = [_blocks(turn, _SIGNATURE not in self.concessions) for turn in request.turns]
        pieces = [*map(_text, self._pieces(contents[0][0]["text"]))]
        marked = [pieces[-1], *contents[0][1 : request.stable][-1:]]
        contents[0][:1] = pieces
        if request.tools or len(contents) > 1:  # The next call will extend this one.
            marked.append(contents[-1][-1])
        for block in marked:
            block |= _CACHED
        roles = ["assistant" if isinstance(turn, Reply) else "user" for turn in request.turns]
        return [{"role": r, "content": c} for r, c in zip(roles, contents, strict=True)]

    async def complete(self, request: Request, max_tokens: int) -> Reply:
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
        extras = self._extras.allowed(
            thinking={"type": "adaptive"},
            output_config=self._effort and {"effort": self._effort},
            tools=tools,
            system=request.system and [_text(request.system) | _CACHED],
        )
        messages: Any = self._messages(request)
        so_far: Message | None = None
        size = 0
        try:
            async with self._client.messages.stream(
                model=self._name, messages=messages, max_tokens=max_tokens, **extras
            ) as stream:
                async for event in stream:
                    if event.type == "message_start":
                        so_far = stream.current_message_snapshot
                    elif event.type == "content_block_delta":
                        size += sum(len(v) for k, v in event.delta if k in _CONTENT)
                    if is_overlong(size, max_tokens):
                        return Reply("", stop="cut")
            if so_far and so_far.stop_reason:
                return _reply(so_far)
        except Exception as error:
            raise fault_of(error) from None
        raise unfinished()

    def adapt(self, refusal: CallFailed) -> None:
        if _SIGNATURE in str(refusal):  # A thinking block is bound to all that came before it.
            self.concessions[_SIGNATURE] = ""
        else:
            self._extras.give_up(refusal)

    async def close(self) -> None:
        await self._client.close()
