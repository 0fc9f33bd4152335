"""Calls and tokens for some tasks, with sidelemma or with a plain loop of file, errors, file.

Both ask the server that ANTHROPIC_BASE_URL names. `sidelemma verify` judges both.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import anthropic
from anthropic.types import MessageParam

from sidelemma.api import Settings
from sidelemma.models.replies import last_block

_ASK = (
    "Replace the sorry in this Lean 4.33.0 file with a proof. Change no statement or definition. "
    "End your reply with the whole file in one ```lean block.\n\n```lean\n{}```"
)


def _run(*command: str, cwd: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )


def _sidelemma(file: Path, most_calls: int) -> tuple[int, int]:
    flags = ("--write", "--no-cache", "--format=json")
    command = (sys.executable, "-m", "sidelemma", "prove", file.name, *flags)
    done = _run(
        *command, cwd=file.parent, SIDELEMMA_USE_MODEL="1", SIDELEMMA_MAX_CALLS=str(most_calls)
    )
    usage = json.loads(done.stdout).get("usage", {"calls": 0, "tokens": {}})
    return usage["calls"], usage["tokens"].get("input", 0) + usage["tokens"].get("output", 0)


def _plain(file: Path, most_calls: int, project: Path | None) -> tuple[int, int]:
    turns: list[MessageParam] = [{"role": "user", "content": _ASK.format(file.read_text("utf-8"))}]
    client, tokens = anthropic.Anthropic(max_retries=0, timeout=3600), 0
    for calls in range(1, most_calls + 1):
        reply = client.messages.create(model=Settings.model, max_tokens=16_000, messages=turns)
        tokens += reply.usage.input_tokens + reply.usage.output_tokens
        text = "".join(block.text for block in reply.content if block.type == "text")
        file.write_text(last_block(text) + "\n", "utf-8")
        lean = ("lake", "env", "lean") if project else ("lean",)
        done = _run(*lean, str(file), cwd=project or file.parent)
        if done.returncode == 0 and "sorry" not in done.stdout:
            return calls, tokens
        turns += [{"role": "assistant", "content": text}, {"role": "user", "content": done.stdout}]
    return most_calls, tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=("sidelemma", "plain"))
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--project", type=Path, help="a built project that the tasks need")
    parser.add_argument("--calls", type=int, default=12, help="at most, for each task")
    options = parser.parse_args()
    for task in options.tasks:
        with tempfile.TemporaryDirectory(
            dir=options.project and options.project.resolve()
        ) as folder:
            old, file = (shutil.copyfile(task, Path(folder, n)) for n in ("B.lean", "A.lean"))
            if options.way == "plain":
                calls, tokens = _plain(file, options.calls, options.project)
            else:
                calls, tokens = _sidelemma(file, options.calls)
            judge = (sys.executable, "-m", "sidelemma", "verify", file.name, "--against", old.name)
            status = "open" if _run(*judge, cwd=file.parent).returncode else "proved"
        print(f"{task.stem}: {status}, {calls} calls, {tokens} tokens", flush=True)


if __name__ == "__main__":
    main()
