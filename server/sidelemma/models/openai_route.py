"""Chat completions, as llama.cpp, vLLM, Ollama and hosted services offer them; through the SDK."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionChunk

from sidelemma.core.purse import Tokens
from sidelemma.models.faults import NO_TOOLS, Extras, fault_of, is_overlong, unfinished
from sidelemma.models.protocol import CallFailed, Prompt, Reply, Request, ToolCall

_Json = dict[str, Any]
_EXTRAS = {"stream_options": "stream_options", "effort": "reasoning_effort", NO_TOOLS: "tools"}
_EFFORT_WITH_TOOLS, _OLD_LIMIT = "reasoning_effort with tools", "max_tokens"
_SIGNED = "extra_content"
"""Gemini puts a thought signature there, and refuses a history whose calls lack theirs."""
_REASONING = "reasoning_content"
"""DeepSeek and Kimi put their thinking there, and refuse a history with tools that lacks it."""
_ALWAYS_REASONING, _NEVER_REASONING = f"{_REASONING} in every turn", f"{_REASONING} in no turn"
_USUAL_CONTEXTS = (2048, 4096, 8192)
_MOST_CHARACTERS_A_TOKEN = 5


def _messages(turn: Prompt | Reply) -> list[_Json]:
    if isinstance(turn, Prompt):
        results = [
            {"role": "tool", "tool_call_id": result.call_id, "content": result.text}
            for result in turn.results
        ]
        if turn.parts:
            results.append({"role": "user", "content": "\n\n".join(turn.parts)})
        return results
    signed = {block["id"]: block for block in turn.blocks if _SIGNED in block}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": sent}}
        | dict(signed.get(call.id, {}))
        for call in turn.calls
        for sent in [json.dumps(call.arguments if isinstance(call.arguments, dict) else {})]
    ]
    message: _Json = {"role": "assistant", "content": turn.text or ("" if calls else "…")}
    return [message | ({"tool_calls": calls} if calls else {})]


def _tokens(usage: CompletionUsage) -> Tokens | None:
    cached = (usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens) or 0
    prompt = usage.prompt_tokens or 0
    # Some servers count thinking only in the total.
    output = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - prompt)
    counts = (prompt - cached, output, cached)
    return Tokens(*(max(0, int(count)) for count in counts)) if any(counts) else None


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: object = None

    def finished(self, number: int) -> ToolCall:
        try:
            arguments = json.loads(self.arguments or "{}")
        except ValueError:
            arguments = self.arguments
        return ToolCall(self.id or f"call_{number}", self.name, arguments)


@dataclass
class _Received:
    """The SDK's own accumulator raises at `max_tokens`, and loses the text and its cost."""

    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    is_refusal: bool = False
    tokens: Tokens | None = None
    is_ollama: bool = False
    calls: list[_Call] = field(default_factory=list)
    _latest: dict[int | None, _Call] = field(default_factory=dict)

    def _call(self, index: int | None, identity: str | None) -> _Call:
        """Gemini gives all the calls of a turn one index, or none."""
        known = self._latest.get(index)
        if not known or (identity and known.id not in ("", identity)):
            self.calls.append(known := _Call())
            self._latest[index] = known
        return known

    def add(self, chunk: ChatCompletionChunk) -> None:
        self.is_ollama |= chunk.system_fingerprint == "fp_ollama"
        self.tokens = _tokens(chunk.usage) if chunk.usage else self.tokens
        for choice in (chunk.choices or [])[:1]:
            self.finish = choice.finish_reason or self.finish
            if not (delta := choice.delta):
                continue
            self.text += delta.content or ""
            self.reasoning += getattr(delta, _REASONING, None) or ""
            self.is_refusal |= bool(delta.refusal)
            for part in delta.tool_calls or []:
                call = self._call(part.index, part.id)
                call.id = part.id or call.id
                call.signature = getattr(part, _SIGNED, None) or call.signature
                if part.function:
                    call.name = part.function.name or call.name
                    call.arguments += part.function.arguments or ""

    @property
    def size(self) -> int:
        return (
            len(self.text) + len(self.reasoning) + sum(len(call.arguments) for call in self.calls)
        )

    def reply(self) -> Reply:
        thought = ({_REASONING: self.reasoning},) if self.reasoning else ()
        if self.is_refusal or self.finish == "content_filter":
            return Reply(self.text, stop="refused", tokens=self.tokens, blocks=thought)
        if self.finish == "length":
            return Reply(self.text, stop="cut", tokens=self.tokens, blocks=thought)
        calls = tuple(call.finished(number) for number, call in enumerate(self.calls))
        pairs = zip(calls, self.calls, strict=True)
        signed = tuple({"id": c.id, _SIGNED: got.signature} for c, got in pairs if got.signature)
        return Reply(self.text, calls, tokens=self.tokens, blocks=thought + signed)

    def truncation(self, characters: int) -> str:
        """Ollama cuts a prompt to its context without a word, so only the count shows it."""
        read = self.tokens.input + self.tokens.cache_read if self.tokens else 0
        is_full = any(abs(read - size) <= 4 for size in _USUAL_CONTEXTS)
        is_few = 0 < read < characters / _MOST_CHARACTERS_A_TOKEN
        if self.is_ollama + is_full + is_few < 2:
            return ""
        return (
            f"the server read only {read:,} tokens of a prompt of {characters:,} characters. "
            "Give it a larger context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768"
        )


class OpenAIModel:
    def __init__(self, name: str, effort: str) -> None:
        # The SDK insists on a key, which a local server does not need.
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "none"
        self._client = openai.AsyncOpenAI(api_key=key, max_retries=0)
        self._name, self._effort = name, effort
        self._extras = Extras(_EXTRAS)
        self.concessions = self._extras.refused
        self._effort_with_tools = effort

    def _thought(self, reply: Reply) -> _Json:
        """It goes back only to a server that sent it, or that asks for it."""
        if _NEVER_REASONING in self.concessions:
            return {}
        for block in reply.blocks:
            if _REASONING in block:
                return dict(block)
        return {_REASONING: "…"} if _ALWAYS_REASONING in self.concessions else {}

    def _history(self, request: Request) -> list[_Json]:
        messages = [{"role": "system", "content": request.system}] if request.system else []
        for turn in request.turns:
            messages += _messages(turn)
            if isinstance(turn, Reply) and request.tools:
                messages[-1] |= self._thought(turn)
        return messages

    async def complete(self, request: Request, max_tokens: int) -> Reply:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in request.tools
        ]
        extras = self._extras.allowed(
            stream_options={"include_usage": True},
            reasoning_effort=self._effort_with_tools if functions else self._effort,
            tools=[{"type": "function", "function": function} for function in functions],
        )
        # Local servers may ignore the newer name silently.
        extras["max_completion_tokens" if _OLD_LIMIT in self.concessions else _OLD_LIMIT] = (
            max_tokens
        )
        messages: Any = self._history(request)
        received = _Received()
        try:
            async with await self._client.chat.completions.create(
                model=self._name, messages=messages, stream=True, **extras
            ) as stream:
                async for chunk in stream:
                    received.add(chunk)
                    if is_overlong(received.size, max_tokens):
                        return Reply("", stop="cut")
        except Exception as error:
            raise fault_of(error) from None
        if not received.finish:
            raise unfinished()
        characters = sum(len(" ".join(message["content"].split())) for message in messages)
        return replace(received.reply(), fatal=received.truncation(characters))

    def adapt(self, refusal: CallFailed) -> None:
        said = str(refusal)
        if "max_completion_tokens" in said:
            self.concessions[_OLD_LIMIT] = ""
        elif _REASONING in said:
            is_wanted = re.search(r"missing|passed back|required", said, re.IGNORECASE)
            self.concessions[_ALWAYS_REASONING if is_wanted else _NEVER_REASONING] = ""
        elif "tools with reasoning_effort" in said and _EFFORT_WITH_TOOLS not in self.concessions:
            # Some models reason by default, and take tools only if they are told not to.
            self._effort_with_tools = "none" if "'none'" in said else ""
            self.concessions[_EFFORT_WITH_TOOLS] = (
                "refuses `reasoning_effort` together with tools, so the agent did not reason"
            )
        else:
            self._extras.give_up(refusal)

    async def close(self) -> None:
        await self._client.close()
