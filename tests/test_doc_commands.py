"""Each command that the manual or `--help` prints, run on files of the names that it gives."""

import json
import re
import shlex
import subprocess

import pytest

from harness import SIDELEMMA, lean_messages, sidelemma, write
from manual import DOCS, PAGES, blocks, name_of, text_of
from scripted import lean
from sidelemma.cli import examples
from sidelemma.cli.arguments import parser

OLD = "theorem sort_spec (xs : List Nat) : xs.length ≤ xs.length + 1 := sorry\n"
NEW = OLD.replace("sorry", "by omega")
BROKEN = OLD.replace("sorry", "Nat.le_sucs _")
LONG = OLD.replace("sorry", "by\n  have unused : 1 = 1 := rfl\n  omega")
PROBLEM = "Twice a number is 14. What is the number?"
ROWS = [
    {"problem": f"{n} + 1?", "solutions": [f"{n} + 1 = {n + k}" for k in (1, 2)], "answer": n + 1}
    for n in range(6)
]
FILES = {
    "Old.lean": OLD,
    "New.lean": NEW,
    "Sheet.lean": OLD,
    "submissions/One.lean": NEW,
    "submissions/Two.lean": OLD,
    "problem.md": PROBLEM,
    "blueprint/src/content.tex": r"\begin{lemma}\label{a}\lean{sort_spec}\end{lemma}",
    "problems.jsonl": json.dumps({"problem": PROBLEM}),
    "solutions.md": "1 + 1 = 2.",
    "solutions.jsonl": "\n".join(map(json.dumps, ROWS)),
}
"""Each is there for the commands that name it, or its folder. `Sort.lean` always is."""
SORT = {"explain": BROKEN, "repair": BROKEN, "shorten": LONG, "eval": NEW, "verify": NEW}
"""What `Sort.lean` has become since the last commit, for the command to have work to do."""
BEFOREHAND = {
    "merge": [f"check --shard {n}/2 --format json > {n}.json" for n in (1, 2)],
    "train": ["steps solutions.jsonl --format json > run.json"],
}
SOLUTION = [
    "Halve both sides.\nAnswer: 7",
    lean(
        "def answer : Nat := 7\n\n"
        "theorem problem (n : Nat) (h : 2 * n = 14) : n = answer := by sorry"
    ),
    "It is faithful.\nVerdict: accept",
]
REPLIES = {
    "solve problem.md": SOLUTION,
    "solve problems.jsonl": SOLUTION,
    "prove Euler.lean --max-cost 0.50": [lean("exact ⟨641, 6700417, by decide⟩")],
}
"""What the model says. No other command may call one."""

WRITTEN = r"proved sort_spec\n\n1 proved; written\n"
REPAIRED = r"repaired sort_spec\n.*\n1 repaired; written\n"
EXPECTED = {
    "blueprint Sort.lean --decl sort_spec": (0, r"\n\+theorem sort_spec .*sort_spec: proved"),
    "blueprint Sort.lean --decl sort_spec --show": (1, r"^sort_spec: open "),
    "blueprint Sort.lean --decl sort_spec --show --export plan.html": (1, r"^sort_spec: open "),
    "blueprint blueprint/src/content.tex": (1, r"missing_leanok a: "),
    "blueprint blueprint/src/content.tex --write --ready": (0, r"Mended 1 .*prove a: unblocks 0"),
    "check": (1, r"sorry sort_spec: it has a sorry\n"),
    "check --shard 1/2 --format json": (1, r'"status": "sorry"'),
    "check --shard 2/2 --format json": (0, r'"results": \[\]'),
    "check --update-baseline": (0, r"1 sorry: passed\nWrote sidelemma-baseline.json"),
    "doctor": (0, r"ok +proving: a sample goal was proved"),
    "eval . --blank --sample 5": (0, r"\n1 tasks: 1 proved"),
    "explain Sort.lean --write": (0, r"syntax \(certified\) sort_spec\n"),
    "install": (0, r"\+name: sidelemma\n.*4 files for claude and codex; --write writes them"),
    "install --write": (0, r"4 files for claude and codex; written"),
    "install --write --assistant cursor": (0, r"2 files for cursor; written"),
    "merge 1.json 2.json --format sarif": (1, r'"ruleId": "sorry"'),
    "prove . --write": (0, WRITTEN),
    "prove . --write --jobs 2": (0, WRITTEN),
    "prove . --write --jobs 2 --total-time 1800": (0, WRITTEN),
    "prove Sort.lean": (0, r"\n\+theorem sort_spec .*\n1 proved; --write applies the diff\n"),
    "prove Sort.lean --trace": (0, r"proved sort_spec\n"),
    "repair --build --write --sorry --since HEAD --jobs 2": (0, REPAIRED),
    "repair --write": (0, REPAIRED),
    "repair --write --sorry --since HEAD": (0, REPAIRED),
    "shorten Sort.lean": (0, r"shortened sort_spec\n.*-  have unused"),
    "solve problem.md": (0, r"\nCERTIFIED: the answer is 7 \(problem.lean\)"),
    "solve problems.jsonl": (0, r" CERTIFIED: the answer is 7 \(problems.solved/"),
    "steps solutions.jsonl --format json": (1, r'"proved": 6, .*"refuted": 6'),
    "steps solutions.md": (0, r"1 ✓ proved"),
    "steps solutions.md --scorer scorer.json": (0, r"1 ✓ proved"),
    "train run.json --out scorer.json": (0, r"scorer\.json"),
    "verify . --against HEAD": (0, r"Sort.lean: accepted sort_spec"),
    "verify . --against origin/main": (0, r"Sort.lean: accepted sort_spec"),
    "verify New.lean --against Old.lean": (0, r"New.lean: accepted sort_spec"),
    "verify submissions/ --against Sheet.lean --jobs 2": (1, r"1/1 +\S+One.lean\n0/1 +\S+Two.lean"),
}
"""The exit code of each command, and a pattern that its output has."""
SERVERS = ("watch", "lsp", "mcp", "serve")
"""These never end, and `--scheduler` needs an address. Their own tests run them."""


def listings():
    for page in PAGES:
        for block in blocks("sh", page):
            if lines := re.findall(r"(?m)^sidelemma (.*)", block):
                yield pytest.param(lines, id=name_of(page))
    for command in examples.EXAMPLES:
        lines = re.findall(r"  sidelemma (.*)", examples.of(command))
        lines = [*BEFOREHAND.get(command, []), *lines]
        yield pytest.param(lines, id=f"{command} --help", marks=pytest.mark.slow)


def git(folder, *arguments):
    person = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *person, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture(autouse=True)
def _nothing_stored(monkeypatch, _no_personal_settings):
    """A proof that another test has stored would be shown instead, and would spare the model."""
    monkeypatch.setenv("SIDELEMMA_CACHE", "false")


def run_as_shown(words, folder, model):
    replies = REPLIES.get(" ".join(words), [])
    model.says(*replies, "unscripted")
    model.requests.clear()
    run = sidelemma(*words, cwd=folder)
    assert len(model.requests) == len(replies), run
    return run


@pytest.mark.parametrize("lines", [*listings()])
def test_each_listed_command_does_its_job(tmp_path, lines, unchosen, monkeypatch):
    write(tmp_path / "Sort.lean", OLD)
    for arguments in (["init"], ["add", "."], ["commit", "--message=Start"]):
        git(tmp_path, *arguments)
    git(tmp_path, "update-ref", "refs/remotes/origin/main", "HEAD")
    monkeypatch.setenv("SIDELEMMA_TIME", "60")
    for line in lines:
        call, _, output = line.partition(" > ")
        words = shlex.split(call, comments=True)
        options = parser().parse_args(words)
        if options.command in SERVERS or "--scheduler" in words:
            continue
        write(tmp_path / "Sort.lean", SORT.get(options.command, OLD))
        named = [name for name in FILES if name.partition("/")[0] in call.partition(" ")[2]]
        if ".tex" in call:
            write(tmp_path / "lakefile.toml", 'name = "sort"\n[[lean_lib]]\nname = "Sort"\n')
        for name in named:
            write(tmp_path / name, FILES[name])
        run = run_as_shown(words, tmp_path, unchosen)
        code, pattern = EXPECTED[" ".join(words)]
        assert run.code == code and re.search(pattern, run.stdout, re.DOTALL), (line, run)
        for name in named:
            (tmp_path / name).unlink()
        if output:
            write(tmp_path / output, run.stdout)


DIFF = re.compile(r"(?ms)^--- a/.*?\n(?=\n)")


def steady(output, words):
    """Which proof is found can depend on the machine's speed, and so can the lines after it.

    A count of heartbeats moves a little with each change to the worker.
    """
    output = re.sub(r'"seconds": [\d.]+|\d+ to \d+ heartbeats', "", DIFF.sub("(a diff)", output))
    if "--prove" in words:
        output = re.sub(r"(?m)(?<=\.lean):\d+$", "", output)
    return output.strip()


def finishes_its_file(diff, folder):
    """Plain Lean has nothing to say of the patched file: no error, and no sorry."""
    name = re.match(r"--- a/(.*)", diff)[1]
    copy = write(folder / ".patched" / name, text_of(folder / name))
    patch = subprocess.run(["git", "apply"], input=diff.encode(), cwd=copy.parent)
    return patch.returncode == 0 and lean_messages(copy) == []


def save_files_of(page, folder):
    for name, content in re.findall(r"(?s)as\s`([\w.]+)`:\n\n```\w+\n(.*?)```", text_of(page)):
        write(folder / name, content)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks("console", page)], ids=name_of)
def test_each_transcript_is_real(tmp_path, page, unchosen, monkeypatch):
    save_files_of(page, tmp_path)
    for block in blocks("console", page):
        for step in block.split("$ sidelemma ")[1:]:
            call, _, shown = step.partition("\n")
            words = call.split()
            is_search_to_fail = "--max-cost" in words
            monkeypatch.setenv("SIDELEMMA_TIME", "0.5" if is_search_to_fail else "60")
            run = run_as_shown(words, tmp_path, unchosen)
            assert steady(run.stdout, words) == steady(shown, words), run
            for real, ours in zip(DIFF.findall(run.stdout), DIFF.findall(shown), strict=True):
                if real != ours:
                    assert finishes_its_file(real, tmp_path), real
                    assert finishes_its_file(ours, tmp_path), ours


def test_a_wrong_proof_in_a_transcript_would_be_noticed(tmp_path):
    save_files_of(page := DOCS / "guides" / "proving.md", tmp_path)
    (diff,) = DIFF.findall(text_of(page))
    assert finishes_its_file(diff, tmp_path)
    assert not finishes_its_file(diff.replace("[rev, rev_append]", "[rev]"), tmp_path)


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [SIDELEMMA[0], "-X", "importtime", *SIDELEMMA[1:], "--help"], capture_output=True, text=True
    )
    assert "examples:" in done.stdout
    assert not re.search(r"\| +(asyncio|rich|sidelemma\.api)$", done.stderr, re.MULTILINE)
