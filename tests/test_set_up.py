"""The scripts behind the README's commands."""

import os
import subprocess
import sys

import pytest

from harness import ROOT


def in_scripts(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=ROOT / "scripts", env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("raise SystemExit(7)", "failed with exit code 7"),
        ("import os; os.kill(os.getpid(), 15)", "ended by a signal (Terminated"),
    ],
)
def test_a_failed_step_is_named(step, said):
    done = in_scripts(f"import dev, sys; dev.run(sys.executable, '-c', {step!r})")
    assert done.returncode == 1
    assert said in done.stderr and step in done.stderr


def test_a_missing_program_is_named():
    done = in_scripts("import dev; dev.run('no-such-program')")
    assert "`no-such-program` is not on PATH" in done.stderr


@pytest.mark.slow
def test_twenty_installs_in_a_row_end_cleanly(tmp_path):
    for number in range(20):
        install = f"conda_forge.provide('lint{number}', 'actionlint==1.7.12', 'actionlint')"
        code = f"import asyncio, conda_forge; asyncio.run({install})"
        done = in_scripts(code, SIDELEMMA_CACHE_DIR=str(tmp_path))
        assert done.returncode == 0, done.stderr
        assert (tmp_path / f"lint{number}" / "bin" / "actionlint").is_file()
