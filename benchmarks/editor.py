"""How the language server feels: start-up, code actions, a warm proof, and what it leaves running.

Run `python benchmarks/editor.py` on a quiet machine. It exits with 1 if a target is missed.
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

Json = dict[str, Any]
ROUNDS = 11
IDLE_SECONDS = 2
EASY = "theorem easy (a b : Nat) : a + b + {0} = {0} + (b + a) := by\n  sorry\n"
CAN = {"workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}}


class Client:
    """The least that speaks LSP, so that the times are the server's."""

    def __init__(self) -> None:
        command = [sys.executable, "-m", "sidelemma", "lsp"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.answered: set[int] = set()
        self.log: list[str] = []
        self.edits: list[float] = []
        self._last_id = 0
        self._version = 1

    def _send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def ask(self, method: str, params: Json | None) -> int:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def receive(self) -> Json:
        assert self.process.stdout
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        message: Json = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        match message:
            case {"method": "workspace/applyEdit"}:
                [change] = message["params"]["edit"]["documentChanges"]
                self._send(id=message["id"], result={"applied": self._apply(change)})
            case {"method": "window/logMessage" | "window/showMessage"}:
                self.log.append(message["params"]["message"])
            case {"id": number, "result": _}:
                self.answered.add(number)
            case {"error": error}:
                sys.exit(f"the server failed: {error}")
        return message

    def _apply(self, change: Json) -> bool:
        if change["textDocument"]["version"] != self._version:
            return False
        self.edits.append(time.perf_counter())
        for edit in reversed(change["edits"]):
            self.change(change["textDocument"]["uri"], edit["newText"], edit["range"])
        return True

    def request(self, method: str, params: Json | None) -> Any:
        number = self.ask(method, params)
        while (message := self.receive()).get("id") != number:
            pass
        return message["result"]

    def until_logged(self, text: str) -> None:
        while not any(text in line for line in self.log):
            self.receive()
        self.log.clear()

    def open(self, file: Path) -> str:
        item = {"uri": file.as_uri(), "languageId": "lean4", "version": self._version}
        self.notify("textDocument/didOpen", textDocument=item | {"text": file.read_text("utf-8")})
        return file.as_uri()

    def change(self, uri: str, text: str, place: Json | None = None) -> None:
        self._version += 1
        change = {"text": text} | ({"range": place} if place else {})
        name = {"uri": uri, "version": self._version}
        self.notify("textDocument/didChange", textDocument=name, contentChanges=[change])


@contextmanager
def session(**settings: object) -> Iterator[Client]:
    client = Client()
    try:
        client.request("initialize", {"processId": None, "rootUri": None, "capabilities": CAN})
        client.notify("initialized")
        client.notify("workspace/didChangeConfiguration", settings={"sidelemma": settings})
        yield client
    finally:
        client.process.kill()
        client.process.wait()


def cursor(line: int, character: int) -> Json:
    position = {"line": line, "character": character}
    return {"start": position, "end": position}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_quietly(*command: str | Path, cwd: Path | None = None) -> float:
    return seconds(lambda: subprocess.run(command, cwd=cwd, check=True, capture_output=True))


def verdict(name: str, figures: str, is_met: bool) -> bool:
    print(f"{'ok    ' if is_met else 'MISSED'} {name}: {figures}", flush=True)
    return is_met


def start_up() -> bool:
    imports, answers = [], []
    for _ in range(ROUNDS):
        imports.append(run_quietly(sys.executable, "-c", "import pygls.lsp.server"))
        start = time.perf_counter()
        with session():
            answers.append(time.perf_counter() - start)
    ours, theirs = statistics.median(answers), statistics.median(imports)
    figures = f"{ours * 1000:.0f} ms; importing pygls {theirs * 1000:.0f} ms ({ours / theirs:.2f}x)"
    return verdict("initialize", figures, ours <= 2 * theirs)


def code_actions(folder: Path) -> bool:
    """Each listing follows a keystroke, so nothing about the text is cached."""
    block = (
        "/-- Case {0} of ∀ a b. -/\ntheorem t{0} (a b : Nat) : a + b + {0} = {0} + (b + a) := by\n"
    )
    file = folder / "Long.lean"
    file.write_text(
        "".join((block + "  -- to do\n  sorry\n\n").format(n) for n in range(1000)), "utf-8"
    )
    with session(cache=False) as client:
        uri = client.open(file)
        prove_all = {"command": "sidelemma.proveAll", "arguments": [{"uri": uri}]}
        job = client.ask("workspace/executeCommand", prove_all)
        client.until_logged("proved t0")
        times = []
        for round in range(400):
            line = 5 * (999 - round) + 3
            start = time.perf_counter()
            client.change(uri, "x", cursor(line - 1, 5))
            place = {"textDocument": {"uri": uri}, "range": cursor(line, 3)}
            found = client.request(
                "textDocument/codeAction", place | {"context": {"diagnostics": []}}
            )
            times.append((time.perf_counter() - start) * 1000)
            assert "Prove this sorry" in [action["title"] for action in found]
            time.sleep(0.03)
            for _ in range(50 if round % 40 == 39 else 0):  # A pause, in which proofs can land.
                time.sleep(0.02)
                client.request(
                    "textDocument/hover",
                    {"textDocument": {"uri": uri}, "position": cursor(0, 0)["end"]},
                )
        assert job not in client.answered
    slow = statistics.quantiles(times, n=20)[-1]
    figures = f"median {statistics.median(times):.1f} ms, 95th percentile {slow:.1f} ms"
    return verdict(
        "code actions", f"{figures}; {len(client.edits)} proofs landed meanwhile", slow < 20
    )


def warm_seconds(
    file: Path, text: str, rounds: int, first: Callable[[Client], None] = lambda _: None
) -> float:
    """The text ends in a sorry, and gets a new numeral each round, so no stored result answers."""
    file.write_text(text.format(0), "utf-8")
    place, proofs = cursor(text.count("\n") - 1, 2), []
    with session() as client:
        first(client)
        uri = client.open(file)
        prove = {"command": "sidelemma.prove", "arguments": [{"uri": uri, "range": place}]}
        for round in range(rounds + 1):
            client.until_logged("at version")
            client.change(uri, text.format(time.time_ns() % 10**6 + round))
            start = time.perf_counter()
            client.request("workspace/executeCommand", prove)
            proofs.append(client.edits.pop() - start)
    return statistics.median(proofs[1:])


def warm_proof(name: str, file: Path) -> bool:
    ours = warm_seconds(file, EASY, ROUNDS)
    theirs = statistics.median(
        run_quietly("lean", file.name, cwd=file.parent) for _ in range(ROUNDS)
    )
    figures = f"{ours * 1000:.0f} ms; plain lean {theirs * 1000:.0f} ms"
    return verdict(f"warm proof, {name}", figures, ours < theirs)


def beside_a_model(folder: Path) -> bool:
    """The model is a socket on loopback that never answers."""
    hard = folder / "Hard.lean"
    hard.write_text("opaque f : Nat\ntheorem hard : f = 0 := sorry\n", "utf-8")

    def ask_the_model(client: Client) -> None:
        arguments = [{"uri": client.open(hard), "range": cursor(1, 25)}]
        client.ask(
            "workspace/executeCommand", {"command": "sidelemma.prove", "arguments": arguments}
        )
        calls.append(model.accept()[0])
        client.log.clear()

    usual, calls = warm_seconds(folder / "Easy.lean", EASY, ROUNDS), list[socket.socket]()
    with socket.create_server(("127.0.0.1", 0)) as model:
        model.settimeout(60)
        address = f"http://127.0.0.1:{model.getsockname()[1]}"
        chosen = {"ANTHROPIC_API_KEY": "none", "SIDELEMMA_USE_MODEL": "true"}
        with mock.patch.dict(os.environ, chosen, ANTHROPIC_BASE_URL=address):
            beside = warm_seconds(folder / "Easy.lean", EASY, ROUNDS, ask_the_model)
    figures = f"{beside * 1000:.0f} ms; alone {usual * 1000:.0f} ms"
    return verdict("warm proof while a job waits for a model", figures, beside <= 2 * usual)


def idle(file: Path) -> bool:
    with session(idleTime=IDLE_SECONDS) as client:
        client.open(file)
        client.until_logged("at version")
        server = psutil.Process(client.process.pid)
        before = len(server.children(recursive=True))
        time.sleep(IDLE_SECONDS + 1)
        after = len(server.children(recursive=True))
        megabytes = server.memory_info().rss / 2**20
    figures = f"{before} Lean process before, {after} after; the server holds {megabytes:.0f} MB"
    return verdict("idle", figures, before > 0 and after == 0)


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        project = folder / "project"
        project.mkdir()
        (project / "lakefile.toml").write_text('name = "demo"\n[[lean_lib]]\nname = "Easy"\n')
        run_quietly(sys.executable, "-m", "sidelemma", "doctor", folder)  # Builds the worker.
        met = [
            start_up(),
            code_actions(folder),
            warm_proof("plain file", folder / "Easy.lean"),
            warm_proof("Lake project", project / "Easy.lean"),
            beside_a_model(folder),
            idle(folder / "Easy.lean"),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
