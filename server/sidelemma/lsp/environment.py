"""What an editor may change in the server's own environment, without a restart."""

import os
from pathlib import Path

from sidelemma.api import SidelemmaError

_KEY, _CHOICE = "ANTHROPIC_API_KEY", "SIDELEMMA_USE_MODEL"


class Environment:
    def __init__(self) -> None:
        self._inherited = {name: os.environ.get(name) for name in (_KEY, _CHOICE)}
        self._path = os.get_exec_path()

    def use_key(self, key: object) -> None:
        """To store a key in the editor is to choose a model. One that is inherited is no choice."""
        is_stored = isinstance(key, str) and key.isprintable() and key
        for name, value in ({_KEY: key, _CHOICE: "true"} if is_stored else self._inherited).items():
            if isinstance(value, str):
                os.environ[name] = value
            else:
                os.environ.pop(name, None)

    def look_for_lean_in(self, given: object) -> None:
        """A folder, or the program in it. It comes after those that were on PATH."""
        if not (isinstance(given, str) and given.isprintable()):
            raise SidelemmaError(f"`sidelemma.lean` must be the name of a folder, not {given!r}.")
        place = Path(os.path.expanduser(given))  # noqa: PTH111 (`Path` raises for an unknown user)
        if given and not place.is_absolute():
            raise SidelemmaError(f"`sidelemma.lean` must be a full path, not {given!r}.")
        folder = place.parent if place.is_file() else place
        os.environ["PATH"] = os.pathsep.join([*self._path, str(folder)] if given else self._path)
