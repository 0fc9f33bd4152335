"""The axioms of a `module`, on releases that do not let it ask for them itself.

The text is compiled as it stands, and a plain file, which sees every proof, imports it and asks.
"""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.running import process
from sidelemma_lean.source.text import Snapshot
from sidelemma_lean.stand_in.server import LeanServer


def _witness(number: int, name: str, signature: str) -> str:
    """The importer cannot name a private constant, so a public one mentions it."""
    universes = re.match(r"\S*\.\{([^}]*)\}", signature)
    levels = f".{{{re.sub('[^,]+', '0', universes[1])}}}" if universes else ""
    return f"public def _root_._witness{number} : True := let _ := @_root_.{name}{levels}; trivial"


async def axiom_answers(
    server: LeanServer, snapshot: Snapshot, names: Sequence[str], options: str
) -> list[str | None]:
    """What `#print axioms` says of each name, if Lean knows it."""
    assert server.setup
    signatures = await server.answers(snapshot, [f"#check _root_.{name}" for name in names])
    asked = {n: _witness(n, names[n], found) for n, found in enumerate(signatures) if found}
    project, lake = server.project, server.setup.lake
    with tempfile.TemporaryDirectory(prefix="sidelemma-") as folder:
        search = os.pathsep.join([folder, project.environment.get("LEAN_PATH", "")])
        environment = {**project.environment, "LEAN_PATH": search}
        lenient = lake["options"] | {"warningAsError": False, "weak.experimental.module": True}
        Path(folder, "setup.json").write_text(json.dumps({**lake, "options": lenient}), "utf-8")

        async def lean(lines: Sequence[str], *flags: str) -> list[dict[str, str]]:
            command = [str(project.toolchain.program("lean")), "--stdin", "--json", *flags]
            text = "\n".join(lines)
            done = await process.run(command, Path(folder), environment, text, server.load_seconds)
            if done.code:
                raise SidelemmaError(
                    f"{snapshot.path}: with {project.toolchain.name}, a `module` has to compile "
                    "up to the declaration that is checked. Mend its errors first."
                )
            return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]

        text = [snapshot.text, "", *asked.values()]
        await lean(text, "--setup=setup.json", "-o", "SidelemmaProbe.olean")
        questions = (f"{options}#print axioms _witness{number}" for number in asked)
        said = await lean(["import SidelemmaProbe", *questions])
    answers = dict(zip(asked, (message["data"] for message in said), strict=True))
    return [answers.get(number) for number in range(len(names))]
