"""How `lake build` calls Lean, where `lake setup-file` says something else.

That command serves the editor. It leaves out `moreLeanArgs` and `weakLeanArgs`, and it adds
`moreServerOptions`: for a file in no library, and from 4.35 for every file.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sidelemma_lean.lake.lakefile import Lakefile, Table, Target
from sidelemma_lean.lake.paths import module_path

_SHORT = {"-D": "-D", "-E": "--error", "-s": "--tstack"}
_FLAGS = {*_SHORT.values(), "--plugin", "--load-dynlib"}
_USUAL_STACK_KB = 2**20
"""Of a Lean that reads `LEAN_STACK_SIZE_KB`. A search may need it all, so it is never lowered."""
_ERROR_KINDS = "weak.sidelemma.errorKinds"
"""Only the worker knows this option. Being `weak`, it is passed over by Lean itself."""


def _flags(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Those that we follow, each by its long name and with its value."""
    rest = iter(words)
    for word in rest:
        if word[:2] in _SHORT:
            flag, value = _SHORT[word[:2]], word[2:]
        else:
            flag, _, value = word.partition("=")
        if flag in _FLAGS:
            yield flag, value or next(rest, "")


def _values(lakefile: Lakefile, target: Target, flag: str) -> list[str]:
    keys, tables = ("weakLeanArgs", "moreLeanArgs"), (lakefile.package, target.table)
    words = [word for key in keys for table in tables for word in table.get(key, [])]
    return [value for name, value in _flags(words) if name == flag]


def _options(given: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A lakefile has them as nested tables, or as a list."""
    if isinstance(given, list):
        for entry in given:
            yield (entry["name"], entry["value"]) if isinstance(entry, dict) else tuple(entry)
    elif isinstance(given, dict):
        for name, value in given.items():
            yield from _options(value, f"{prefix}.{name}" if prefix else name)
    else:
        yield prefix, given


def _without_the_editors(options: Mapping[str, Any], tables: Sequence[Table]) -> dict[str, Any]:
    def setting(key: str) -> dict[str, Any]:
        return dict(pair for table in tables for pair in _options(table.get(key, {})))

    editors = set(map(module_path, setting("moreServerOptions")))
    kept = {name: value for name, value in options.items() if module_path(name) not in editors}
    return kept | {n: v for n, v in setting("leanOptions").items() if module_path(n) in editors}


def _plugin(home: Path, argument: str) -> str | dict[str, str]:
    file, _, initializer = argument.partition("=")
    return {"path": str(home / file), "initFn": initializer} if initializer else str(home / file)


def as_built(lakefile: Lakefile, setup: Mapping[str, Any]) -> dict[str, Any]:
    """For a `ModuleSetup` from `lake setup-file`."""
    target = lakefile.holder_of(module_path(setup["name"]))
    if target is None:
        return {**setup, "options": _without_the_editors(setup["options"], [lakefile.package])}
    home = lakefile.path.parent
    definitions = (value.partition("=") for value in _values(lakefile, target, "-D"))
    options: dict[str, Any] = {name: value for name, _, value in definitions}
    options |= _without_the_editors(setup["options"], [lakefile.package, target.table])
    if kinds := _values(lakefile, target, "--error"):
        options[_ERROR_KINDS] = " ".join(kinds)
    dynlibs = [str(home / file) for file in _values(lakefile, target, "--load-dynlib")]
    plugins = [_plugin(home, argument) for argument in _values(lakefile, target, "--plugin")]
    return {
        **setup,
        "options": options,
        "dynlibs": [*dynlibs, *setup["dynlibs"]],
        "plugins": [*plugins, *setup["plugins"]],
    }


def stack_variables(lakefile: Lakefile) -> dict[str, str]:
    """One process serves files of many targets, so it gets the largest stack that any asks for."""
    sizes = [size for target in lakefile.targets for size in _values(lakefile, target, "--tstack")]
    largest = max((int(size) for size in sizes if size.isdecimal()), default=0)
    return {"LEAN_STACK_SIZE_KB": str(largest)} if largest > _USUAL_STACK_KB else {}
