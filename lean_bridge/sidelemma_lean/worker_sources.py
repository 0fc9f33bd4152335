"""The worker's Lean sources, and the parts into which they are divided."""

import functools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sidelemma_lean.cache import digest

FOLDER = Path(__file__).parent / "worker" / "lean"
PRICES = FOLDER / "prices.json"
"""The worker reads it when it runs, so fitting again needs no new build."""
MAIN = "Sidelemma.Server.Main"
_RULES = "Sidelemma.Rules.All"
_OWN_IMPORT = re.compile(r"^import (Sidelemma\.\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    """Left out if its module, or one that this imports, does not compile. The rest is the core."""

    name: str
    module: str
    without: str
    """What happens then."""


_STANDS_IN = "`lean --server` stands in for it"
_FEATURES = (
    Part("check", "Sidelemma.Check.Requests", f"{_STANDS_IN}, with no kernel replay"),
    Part("inspection", "Sidelemma.Check.Inspect", f"{_STANDS_IN} in the editor's diagnostics"),
    Part("graph", "Sidelemma.Check.Dependencies", f"{_STANDS_IN} in blueprints"),
    Part("explanation", "Sidelemma.Explain.Requests", f"{_STANDS_IN} in `explain`"),
    Part("decision", "Sidelemma.Certify.Decide", f"{_STANDS_IN} in `steps` and `solve`"),
    Part("search", _RULES, "only single tactics and one-line proofs are tried"),
    Part("patterns", "Sidelemma.Search.GrindPatterns", "`grind` is slower in the search"),
    Part("refutation", "Sidelemma.Refute.Requests", "no counterexample is looked for"),
    Part("library", "Sidelemma.Assist.Library", "`exact?` is not tried"),
    Part("lookup", "Sidelemma.Assist.Lookup", "a model cannot look lemmas up"),
    Part("shortening", "Sidelemma.Shorten.Requests", "`shorten` cannot run"),
    Part("guard", "Sidelemma.Guard.Requests", "no change that an importer can see is written"),
    Part("drafts", "Sidelemma.Assist.Requests", "a model's broken steps do not become sorries"),
)
FOR_CHECKS = ("check", "inspection", "graph", "explanation", "guard")
"""The parts that `check` and `verify` use. With the core, they are a fifth of the worker."""


@functools.cache
def modules() -> Mapping[str, str]:
    """The text of each, by its name."""
    return {
        ".".join(file.relative_to(FOLDER).with_suffix("").parts): file.read_text("utf-8")
        for file in sorted((FOLDER / "Sidelemma").rglob("*.lean"))
    }


def worker_version() -> str:
    return digest(*modules().values())


def imports_of(module: str) -> list[str]:
    return _OWN_IMPORT.findall(modules()[module])


def parts() -> Iterator[Part]:
    yield from _FEATURES
    for module in imports_of(_RULES):
        if (family := module.removeprefix("Sidelemma.Rules.")) not in (module, "Kit"):
            yield Part(f"rules.{family}", module, "the search goes on without these rules")


def needed_imports(module: str) -> list[str]:
    """Two modules list the parts, and compile without any of them."""
    optional = {part.module for part in parts()} if module in (MAIN, _RULES) else set()
    return [name for name in imports_of(module) if name not in optional]


def with_imports(module: str) -> set[str]:
    """The module, and all that it cannot do without."""
    found = [module]
    for one in found:
        found += [name for name in needed_imports(one) if name not in found]
    return set(found)


def needed_by(names: Collection[str]) -> set[str]:
    """The modules of the core and of the parts with these names."""
    roots = [MAIN, *(part.module for part in parts() if part.name in names)]
    return {module for root in roots for module in with_imports(root)}


def gate_words(name: str) -> tuple[str, ...]:
    """One of the lists in `Gate.lean`, which the gate on text shares."""
    gate = modules()["Sidelemma.Certify.Gate"]
    return tuple(re.findall(r"\w+", gate.partition(f"def {name} ")[2].split("[")[1].split("]")[0]))
