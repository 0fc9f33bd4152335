"""What Lean tells someone who writes proofs as text. None of it is a verdict."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from sidelemma_lean.backend import messages
from sidelemma_lean.source.comments import comments_in
from sidelemma_lean.source.lexer import scan
from sidelemma_lean.source.text import Edit, Snapshot, Span


@dataclass(frozen=True)
class Outlined:
    """A declaration in proposed text, as Lean's parser divides it."""

    kind: Literal["theorem", "example", "definition", "noncomputable"]
    name: str
    docstring: str | None
    signature: str
    """What follows the name, up to the value."""
    value: str
    """From the `:=`, or the first alternative, on."""
    column: int
    """How many characters stand before the value on its line."""


@dataclass(frozen=True)
class Contents:
    """What follows a file's imports."""

    body: str
    keywords: tuple[str, ...]
    """The first word of each command. One that does not parse has none, and is the last."""


@dataclass(frozen=True)
class Claim:
    """A `have`, a line of `calc`, or the choice of a disjunct or a witness."""

    span: Span
    hole: Edit
    """Leaves a hole whose goal is what is claimed."""


@dataclass(frozen=True)
class Problem:
    """An error in a fill that may have holes. Offsets refer to the text with the fill."""

    offset: int
    text: str
    is_syntax: bool = False
    goals: str = ""
    """The proof state at the step that failed."""
    mend: Edit | None = None
    """Turns that step, and those that depend on it, into holes."""
    stop: int = 0
    claims: tuple[Claim, ...] = ()
    """For an error in the user's own text: where it ends, and what is claimed on the way to it."""
    tag: str = ""
    """Lean's own name for this kind of message."""
    local_names: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    """The tags of the goals that the step has met."""
    definitions: tuple[str, ...] = ()
    """The user's own, in that goal or in the message."""
    deprecation: tuple[str, str] | None = None
    """The name there, and the one that Lean has for it."""
    hints: tuple[Edit, ...] = ()
    """What Lean offers for it."""

    @property
    def kind(self) -> messages.Kind:
        return messages.kind_of(self.tag, self.text)

    @property
    def unknown_name(self) -> str | None:
        return messages.unknown_name(self.text)

    @property
    def renaming(self) -> tuple[str, str] | None:
        return self.deprecation or messages.deprecation(self.text)


@dataclass(frozen=True)
class Original:
    """A command as its author wrote it."""

    snapshot: Snapshot
    span: Span
    """It takes in the space and the comments after the command."""
    declaration: str
    is_theorem: bool
    value: int | None
    """Where its `:=` or first alternative stands."""
    refused: int
    """How many things it has that the gate refuses, such as a `sorry`."""

    @property
    def is_broken(self) -> bool:
        return False

    @property
    def stop(self) -> int:
        """Of its last token, as far as text can tell."""
        code = [token for token in scan(self.snapshot[self.span]) if token.kind != "comment"]
        return self.span.start + code[-1].span.stop if code else self.span.stop

    def span_in(self, text: Snapshot) -> Span:
        """In a text that differs only within it."""
        return Span(self.span.start, self.span.stop + len(text.text) - len(self.snapshot.text))

    def in_text(self, text: Snapshot) -> Self:
        """The same command, in a text that differs only within its value."""
        return replace(self, snapshot=text, span=self.span_in(text))

    @property
    def blanked(self) -> Snapshot | None:
        """With `sorry` for its whole proof. The proof's comments stay."""
        if self.value is None or not self.is_theorem:
            return None
        snapshot, proof = self.snapshot, Span(self.value, self.stop)
        if not (comments := comments_in(snapshot[proof])):
            return snapshot.apply([Edit(proof, ":= sorry")])
        gap = snapshot.newline_at(proof.start) + " " * (
            snapshot.position(self.span.start).column + 1
        )
        lines = [":= by", *(comment.text.rstrip() for comment in comments), "sorry"]
        return snapshot.apply([Edit(proof, gap.join(lines))])


@dataclass(frozen=True)
class Fault(Original):
    """A command that has errors, with whatever of it Lean took for further commands."""

    problems: tuple[Problem, ...]
    deprecations: tuple[Problem, ...] = ()
    is_registration: bool = False
    """Such as `attribute`: it states nothing."""
    seconds: float = field(default=0, compare=False)
    """That Lean takes to say so."""
    hides_bodies: bool = False
    """A `def` in its place needs `@[expose]` for importers to unfold it."""

    @property
    def is_broken(self) -> bool:
        return bool(self.problems)

    @property
    def causes(self) -> list[Problem]:
        """The kernel speaks at the declaration's name, but mostly of what another error left."""
        return [one for one in self.problems if one.kind != "kernel"] or [*self.problems]


LemmaUser = Literal["simp", "grind", "other"]
"""The tactic that lemmas are wanted for. `simp only` is another, as it starts with none."""


@dataclass(frozen=True)
class CommandAbove:
    span: Span
    bearing: Literal["definition", "scope", "other"]
    """It declares something that the goal leads to; or it is an `open`, `variable` or the like."""


@dataclass(frozen=True)
class Setting:
    """What surrounds a goal."""

    version: str
    commands: tuple[CommandAbove, ...]
    """Those above its declaration."""
    imported: tuple[str, ...]
    """The definitions that it leads to in other files, less those of standard libraries."""
    premises: tuple[str, ...]
    """The statements of the theorems that look most like it."""
    deprecated: tuple[str, ...] = ()
    """Those of the tactics asked about that Lean warns of."""
