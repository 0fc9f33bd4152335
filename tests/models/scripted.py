"""A server on loopback that speaks both model APIs, and says what a test has scripted.

Scripted replies test the plumbing. They say nothing about how well a model proves.
"""

import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"
_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
_FINISH = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


def lean(code, prose="The idea."):
    return f"{prose}\n\n```lean\n{code}\n```"


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its input; a string is sent as it is."""
    stop: str = "end_turn"
    tokens: tuple | None = (1000, 100)
    ending: str = "whole"
    """Or `early`, `dropped`, `error` or `never`."""
    signature: dict | None = None
    """What Gemini adds to a call."""
    fingerprint: str | None = None
    reasoning: str = ""
    """What DeepSeek and Kimi send before a reply."""


@dataclass
class Http:
    status: int
    body: object = "no"
    headers: dict = field(default_factory=lambda: {"retry-after": "0.01"})


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def _raw(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _anthropic_events(say):
    used = dict(zip(("input_tokens", "output_tokens"), say.tokens or (0, 0), strict=True))
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"usage": used | {"output_tokens": 0}}}
    thought = [{"type": "thinking_delta", "thinking": "Hm."}]
    thought += [{"type": "signature_delta", "signature": "signed"}]
    blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
    blocks += [({"type": "text", "text": ""}, [{"type": "text_delta", "text": say.text}])]
    for number, (name, arguments) in enumerate(say.calls):
        start = {"type": "tool_use", "id": f"use_{number}", "name": name, "input": {}}
        blocks += [(start, [{"type": "input_json_delta", "partial_json": _raw(arguments)}])]
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    if say.ending == "error":
        yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    if say.ending == "whole":
        stop = "tool_use" if say.calls and say.stop == "end_turn" else say.stop
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": used}
        yield {"type": "message_stop"}


def _openai_events(say):
    def chunk(finish=None, **delta):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "c", "system_fingerprint": say.fingerprint, "choices": [choice]}

    for piece in filter(None, (say.reasoning[:2], say.reasoning[2:])):
        yield chunk(role="assistant", reasoning_content=piece)
    yield chunk(role="assistant", content=say.text)
    for index, (name, arguments) in enumerate(say.calls):
        start = {"index": index, "id": f"use_{index}", "function": {"name": name}}
        yield chunk(tool_calls=[start | {"extra_content": say.signature}])
        for half in (_raw(arguments)[:5], _raw(arguments)[5:]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": half}}])
    if say.ending == "error":
        yield {"error": {"message": "Overloaded"}}
    if say.ending == "whole":
        yield chunk("tool_calls" if say.calls and say.stop == "end_turn" else _FINISH[say.stop])
        if say.tokens:
            used = dict(zip(_COUNTS, say.tokens, strict=False))
            yield {"id": "c", "choices": [], "usage": used}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer({"path": self.path})

    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _answer(self, request):
        server = self.server
        server.requests.append(request)
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        step = step(request) if callable(step) else step
        step = Say(step) if isinstance(step, str) else step
        if isinstance(step, Http):
            is_text = isinstance(step.body, str)
            kind = "text/html" if is_text else "application/json"
            body = step.body if is_text else json.dumps(step.body)
            return self._send(step.status, {"Content-Type": kind, **step.headers}, body)
        if "chat/completions" in self.path:
            body = "".join(f"data: {json.dumps(event)}\n\n" for event in _openai_events(step))
            body += "data: [DONE]\n\n" * (step.ending == "whole")
        else:
            events = _anthropic_events(step)
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        promised = {"Content-Length": "999999"} if step.ending in ("dropped", "never") else {}
        self._send(200, {"Content-Type": "text/event-stream", **promised}, body)
        if step.ending == "never":
            server.is_streaming.set()
            if select.select([self.connection], [], [], 60)[0]:
                server.was_hung_up.set()
        return None

    def _send(self, status, headers, body):
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body.encode()))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """The last step of the script is repeated. A step may be a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = ["unscripted"], []
        self.is_streaming, self.was_hung_up = threading.Event(), threading.Event()
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def says(self, *script):
        self.script = list(script)

    def shown(self, number=-1):
        """The text of the last message of a request, tool results included."""
        messages = self.requests[number]["messages"]
        turn = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        parts = []
        for content in (message["content"] for message in messages[turn + 1 :]):
            blocks = [{"text": content}] if isinstance(content, str) else content
            parts += [block.get("text") or block["content"] for block in blocks]
        return "\n".join(parts)
