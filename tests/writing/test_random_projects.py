"""Every command that writes, through every front end, on projects that are drawn from a seed.

Afterwards Lake builds the project, and a script that shares no code with ours finds the same
statements and values. Refusing does not pass: the harmless changes must have been written.
"""

import itertools
import json
import subprocess
from pathlib import Path

import pytest

from harness import lake, sidelemma
from random_projects import FILES, PIECES, draw
from test_mcp import connected

FRONT_ENDS = ("file", "folder", "mcp", "editor")
PAIRS = [
    (command, front_end)
    for front_end, command in itertools.product(FRONT_ENDS, PIECES)
    if (command, front_end) not in [("extract", "mcp"), ("extract", "folder")]
    and (command, front_end) != ("blueprint", "folder")
]
QUICK = {
    ("prove", "folder"),
    ("prove", "editor"),
    ("repair", "folder"),
    ("shorten", "mcp"),
    ("extract", "file"),
    ("explain", "editor"),
}


def _case(seed):
    pair = PAIRS[seed % len(PAIRS)]
    marks = [] if seed < len(PAIRS) and pair in QUICK else [pytest.mark.slow]
    return pytest.param(seed, *pair, marks=marks)


CASES = [_case(seed) for seed in range(10 * len(PAIRS))]


def meanings(project):
    script = Path(__file__).with_name("Meanings.lean")
    done = subprocess.run(["lake", "env", "lean", script], cwd=project, capture_output=True)
    assert done.returncode == 0, done.stdout
    return {name: rest for name, *rest in map(json.loads, done.stdout.splitlines())}


def text_of(project, file):
    return (project / "Demo" / f"{file}.lean").read_bytes().decode()


async def through_a_file(project, command, file, targets):
    path, flags = f"Demo/{file}.lean", ["--write", "--no-cache"]
    if command in ("blueprint", "extract"):
        flags += ["--extract"] if command == "extract" else []
        for target in targets:
            assert sidelemma("blueprint", path, "--decl", target.name, *flags, cwd=project).code < 2
    else:
        assert sidelemma(command, path, *flags, cwd=project).code < 2


async def through_mcp(project, command, file, targets):
    named = [{"declaration": target.name} for target in targets]
    async with connected(project) as (_, use):
        for more in named if command == "blueprint" else [{}]:
            answer = await use(command, file=f"Demo/{file}.lean", write=True, **more)
            assert not answer.startswith("!"), answer


async def through_the_editor(editor, command, file, targets):
    buffer = editor.open(name=f"Demo/{file}.lean")
    buffer.splice((len(buffer.text), len(buffer.text), "-- not saved"))
    for target in targets:
        place = buffer.text.index(target.piece.target)
        code = target.piece.target.partition(" -- ")[0]
        word = "sorry" if "sorry" in code else code[-3:]
        at = buffer.cursor(buffer.text[buffer.text.index(word, place) :])
        for name in {"repair": ["explain", "repair"], "explain": ["explain", "repair"]}.get(
            command, [command]
        ):
            await editor.command(name, buffer, at)
    buffer.save()
    buffer.close()


@pytest.mark.parametrize(("seed", "command", "front_end"), CASES)
async def test_a_write_keeps_the_build_and_the_meaning(tmp_path, seed, command, front_end, editor):
    drawn = draw(project := tmp_path, seed, command)
    lake(project, "build")
    before = meanings(project)
    for target in (target for target in drawn.targets if target.piece.typo):
        text = text_of(project, target.file).replace(*target.piece.typo)
        (project / "Demo" / f"{target.file}.lean").write_bytes(text.encode())
    await editor.start(background=False)

    if front_end == "folder":
        flags = ["--build"] if command == "explain" else ["--jobs=2"]
        assert sidelemma(command, ".", "--write", "--no-cache", *flags, cwd=project).code < 2
    for file in FILES[:2] if front_end != "folder" else ():
        targets = [target for target in drawn.targets if target.file == file]
        if file == "Mid":
            lake(project, "build", "Demo.Base")
        if front_end == "editor":
            await through_the_editor(editor, command, file, targets)
        elif targets or (drawn.has_old_import and file == "Mid"):
            run = through_mcp if front_end == "mcp" else through_a_file
            await run(project, command, file, targets)

    lake(project, "build")
    assert before.items() <= meanings(project).items()
    for target in (target for target in drawn.targets if target.piece.is_harmless):
        assert target.piece.target not in text_of(project, target.file), editor.messages
    if drawn.has_old_import and front_end != "editor":
        assert "Demo.Old" not in text_of(project, "Mid")
