"""Whole jobs against a real llama.cpp. SmolLM2 writes no Lean, so they must end honestly."""

import json
import socket
import subprocess
import sys
from contextlib import suppress

import httpx2
import pytest

from harness import ROOT, prove, wait_until
from model_harness import HARD
from sidelemma_lean.cache import cache_folder

TOOLS = ROOT.parent / "shared" / "tools"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not TOOLS.is_dir(), reason=f"the model's converter is not in {TOOLS}"),
]


def is_up(address):
    with suppress(httpx2.HTTPError):
        return httpx2.get(f"{address}/health", trust_env=False).is_success
    return False


@pytest.fixture(scope="module")
def llama():
    subprocess.run([sys.executable, ROOT / "scripts" / "provide_llama.py"], check=True)
    weights = cache_folder() / "smollm2-135m.gguf"
    if not weights.exists():
        convert = [TOOLS / "togguf.py", "HuggingFaceTB/SmolLM2-135M-Instruct", f"{weights}.part"]
        subprocess.run([sys.executable, *convert], check=True)
        weights.with_suffix(".gguf.part").rename(weights)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [cache_folder() / "llama" / "bin" / "llama-server", "-m", weights, "-c", "8192"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--offline", "--no-webui", "--jinja"]
    command += ["--chat-template-file", TOOLS / "tools.jinja"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_up(f"http://127.0.0.1:{port}"))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.mark.parametrize(("api", "path"), [("anthropic", ""), ("openai", "/v1")])
def test_a_job_ends_honestly(llama, tmp_path, monkeypatch, api, path):
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", llama + path)
    monkeypatch.setenv(f"{api.upper()}_API_KEY", "none")
    (tmp_path / "sidelemma.toml").write_text("attempts = 2\nagent_calls = 3\nreply_tokens = 60")
    run, after = prove(tmp_path, HARD, "--time=1", f"--model={api}:smol", "--log=run.jsonl")
    assert (run.code, run.statuses, after) == (1, ["open"], HARD)
    records = map(json.loads, (tmp_path / "run.jsonl").read_text("utf-8").splitlines())
    replies = [record for record in records if record["kind"] == "reply"]
    assert {reply["role"] for reply in replies} == {"prover", "agent", "planner"}
    assert all(reply["tokens"]["output"] > 0 for reply in replies)
    assert (run.json["usage"]["calls"], run.json["usage"]["cost"]) == (len(replies), 0)
