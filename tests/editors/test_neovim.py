"""Real Neovim, with the configuration that the docs print."""

import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path

from harness import ROOT, lean_messages, provided, write

TEXT = """theorem base (a b : Nat) : /- 𝔸 -/ a + b = b + a := sorry
/-- 😀 -/ theorem top : 1 + 2 = 2 + 1 := base 1 2
"""


def test_diagnostic_quick_fix_edit_and_undo(tmp_path):
    nvim = provided("nvim") / "bin" / "nvim"
    manual = (ROOT / "docs" / "guides" / "editor.md").read_text("utf-8")
    [configuration] = re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)
    write(tmp_path / "init.lua", configuration)
    file = write(tmp_path / "A.lean", TEXT)
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    script = Path(__file__).with_name("drive.lua")
    done = subprocess.run(
        [nvim, "--headless", "--clean", "-n", "-u", "init.lua", "-l", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "XDG_STATE_HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads((tmp_path / "seen.json").read_bytes())
    assert (seen["encoding"], seen["marked"]) == ("utf-8", "top")
    assert "rests on the sorry in `base`" in seen["message"]
    typed = "-- typed meanwhile\n" + TEXT
    head, tail = typed.split("sorry")
    assert seen["proved"].startswith(head)
    assert seen["proved"].endswith(tail)
    assert seen["undone"] == typed
    assert lean_messages(file) == []
