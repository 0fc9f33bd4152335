"""What Lean says of a change to a file, and of a whole file that it has compiled."""

from dataclasses import dataclass

from sidelemma_lean.source.text import Position, Span


@dataclass(frozen=True, kw_only=True)
class Reach:
    """What later commands, and other files, can observe of a change."""

    alters_interface: bool = False
    """It changes more than the proofs of theorems: a definition, a default or an attribute, or
    whether `dsimp` uses a theorem."""
    new_names: tuple[str, ...] = ()
    """Of the declarations that importers now see too."""
    theorems: tuple[str, ...] = ()
    """Those whose proofs have changed. Like `new_names`, each is the last part of a name."""
    alters_axioms: bool = False
    """A sorry counts as one."""
    mends_error: bool = False
    """So the file did not compile before, and neither did its importers."""
    is_rest_checked: bool = False
    """Certification has made sure that no later command of the file minds the new proof."""


@dataclass(frozen=True)
class Error:
    position: Position
    text: str


@dataclass(frozen=True)
class Meaning:
    name: str
    """Empty for an example."""
    digest: str
    """Of its statement and its value, without the proofs in them."""


@dataclass(frozen=True)
class CompiledCommand:
    span: Span
    errors: tuple[Error, ...]
    meanings: tuple[Meaning, ...]
