"""From the Lean that a model wrote to a draft. Only proofs and new declarations are taken."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sidelemma.core.search import Task
from sidelemma_lean.backend import Backend, Hole
from sidelemma_lean.backend.assistance import Outlined
from sidelemma_lean.fills.draft import Draft, is_private, name_of, word
from sidelemma_lean.fills.layout import split_termination
from sidelemma_lean.lake.paths import project_root, real, sources_under
from sidelemma_lean.source import alignment
from sidelemma_lean.source.commands import commands
from sidelemma_lean.source.comments import without_comments

_LEMMA_KEYWORD = re.compile(r"^((?:@\[.*\] +)?(?:private +|protected +)?)lemma(?= )", re.MULTILINE)
_KEYWORDS = {"theorem": "theorem", "definition": "def", "noncomputable": "noncomputable def"}
_OPENING = re.compile(r"\s*(:=)?\s*(by(?![\w'!?]))?")
_GOES_ON = ("termination_by", "decreasing_by", "where", "|", "deriving", ")", "}", "⟩")
_PROVABLE = ("theorem", "example")
_MOST_ANSWERS = 4


@dataclass(frozen=True)
class Proposal:
    """One answer in a reply."""

    readings: Sequence[Draft]
    """The likeliest first."""
    hint: str = ""
    """A `termination_by` that the user's declaration lacks."""
    as_lemma: Sequence[Draft] = ()
    """Where it departs from the user's text: the model's declaration as a lemma for the hole."""
    is_whole: bool = False
    """It came as the whole declaration."""


def _squeezed(text: str) -> str:
    return "".join(without_comments(text).split())


def tidied(block: str) -> str:
    """Without Mathlib, Lean has no `lemma`."""
    text = textwrap.dedent(block.expandtabs(2))
    return _LEMMA_KEYWORD.sub(r"\1theorem", re.sub(r"[ \r]+$", "", text, flags=re.MULTILINE))


def _blanked(text: str, count: int) -> str:
    """The first `count` characters become spaces, so that the columns after them stay."""
    return re.sub(r"\S", " ", text[:count]) + text[count:]


def _flush(text: str) -> str:
    return textwrap.dedent(text).strip("\n").rstrip()


def scripts_from(proof: str) -> list[str]:
    """The ways in which the text may be meant, the likeliest first."""
    opening = _OPENING.match(proof)
    assert opening
    body = _flush(_blanked(proof, opening.end()))
    first, _, rest = body.partition("\n")
    head = "exact fun" if body.startswith("|") else "exact"
    term = f"{head}\n{textwrap.indent(body, '  ')}" if rest else f"{head} {body}"
    if (opening[1] and not opening[2]) or body.startswith("|"):
        return [term]
    realigned = f"{first.strip()}\n{_flush(rest)}".rstrip()
    return list(dict.fromkeys([body, realigned, term]))


def _is_target(one: Outlined, hole: Hole) -> bool:
    if one.kind == "example":
        return True
    return one.name.rpartition(".")[2] in {
        n.rpartition(".")[2] for n in (hole.declaration, hole.parent)
    }


def _with_tactics_apart(block: str, hole: Hole) -> list[str]:
    """A block of helpers may end in bare tactics: at the margin, or after a blank line."""
    if not ((found := commands(block)) and (helpers := [c for c in found if c.heads and c.value])):
        return [block]
    if helpers[-1].heads[0][1].text.rpartition(".")[2] in (
        hole.declaration.rpartition(".")[2],
        "example",
    ):
        return [block]
    value, starts = helpers[-1].value, []
    later = [t for c in found for t in c.outer if value and t.span.start >= value.span.start]
    for before, token in itertools.pairwise(later):
        is_apart = block.count("\n", before.span.stop, token.span.start) > 1
        is_new = before.text not in (":=", "by", "=>", "with") and token.text not in _GOES_ON
        if token.text == "end" or token.text.startswith("#"):
            break
        if token.starts_line and is_new and (token.column == 0 or is_apart):
            starts.append((token.column, before.span.stop, token.span.start - token.column))
    if not starts:
        return [block]
    column, stop, start = min(starts, key=lambda one: (one[0], one[1] * (-1 if one[0] else 1)))
    parts = [block[:stop], tidied(block[start:])]
    return [block, *parts] if column > 0 else parts


def _unused(name: str, text: str) -> str:
    options = (f"{name}_aux{number or ''}" for number in itertools.count())
    return next(option for option in options if not word(option).search(text))


def _text(one: Outlined, is_public: bool) -> str:
    docstring = f"{one.docstring}\n" if one.docstring else ""
    keyword = _KEYWORDS.get(one.kind, "theorem")
    modifier = "" if is_public else "private "
    return f"{docstring}{modifier}{keyword} {one.name}{one.signature}{one.value}"


def _is_above(one: Outlined, hole: Hole) -> bool:
    above = hole.snapshot.text[: hole.command.start]
    if not word(one.name).search(above):
        return False
    return _squeezed(f"{one.name}{one.signature}{one.value[0]}") in _squeezed(above)


def _in_order(lemmas: Mapping[str, str], kept: Mapping[str, str], script: str) -> list[str]:
    """With those of the kept ones that are named, each before its first user."""
    known, seen = {**kept, **lemmas}, set()
    ordered: list[str] = []

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for other in (other for other in known if word(other).search(code[name])):
                visit(other)
            ordered.append(known[name])

    code = {name: without_comments(text) for name, text in known.items()}
    for name in (*lemmas, *(name for name in kept if word(name).search(script))):
        visit(name)
    return ordered


def _apart_from(draft: Draft, names: Iterable[str], text: str) -> Draft:
    for name in (name.rpartition(".")[2] for name in names):
        if word(name).search(text):
            draft = draft.renamed(name, _unused(name, f"{text}\n{draft.snapshot.text}"))
    return draft


def uniquely_named(task: Task, draft: Draft, unless_known: Sequence[str] = ()) -> Draft:
    """No name of the job's graph, but for those of the given texts that it has word for word."""
    known = {lemma.text for lemma in task.graph.lemmas}.intersection(unless_known)
    names = [name_of(text) for text in draft.lemmas if text not in known]
    return _apart_from(draft, names, " ".join(task.taken))


def apart_from_project(draft: Draft) -> Draft:
    """A public name must occur in no other file of the project: one may import both."""
    path = draft.hole.snapshot.path
    names = [name_of(text).rpartition(".")[2] for text in draft.lemmas if not is_private(text)]
    if not (names and (root := project_root(path))):
        return draft
    texts = []
    for other in (other for other in sources_under(root) if real(other) != real(path)):
        with suppress(OSError):
            text = other.read_text("utf-8", "replace")
            if any(name in text for name in names):
                texts.append(text)
    return _apart_from(draft, names, "\n".join(texts))


@dataclass(frozen=True)
class _Reader:
    backend: Backend
    hole: Hole
    is_public: bool
    kept: Mapping[str, str]

    def _drafts(self, scripts: Iterable[str], helpers: Sequence[Outlined]) -> list[Draft]:
        """Of two helpers with one name, the later is a correction."""
        hole = self.hole
        new = [one for one in helpers if not (_is_target(one, hole) or _is_above(one, hole))]
        lemmas = {one.name: _text(one, self.is_public) for one in new}
        drafts = [
            Draft.of(hole, s, _in_order(lemmas, self.kept, s)) for s in dict.fromkeys(scripts)
        ]
        return [_apart_from(draft, lemmas, hole.snapshot.text) for draft in drafts]

    def of_tactics(self, block: str, helpers: Sequence[Outlined]) -> Proposal:
        proof, hint = split_termination(block)
        return Proposal(self._drafts(scripts_from(proof), helpers), hint)

    def _as_lemma(self, main: Outlined, helpers: Sequence[Outlined]) -> list[Draft]:
        stem = main.name.rpartition(".")[2] or "goal"
        lemma = Outlined("theorem", f"{stem}_aux", None, main.signature, main.value, 0)
        if not _is_above(lemma, self.hole):
            lemma = replace(lemma, name=_unused(stem, self.hole.snapshot.text + str(helpers)))
        lemma = replace(lemma, value=word(stem).sub(lemma.name, main.value))
        scripts = [f"apply {lemma.name}{rest}" for rest in ("", " <;> assumption")]
        return self._drafts(scripts, [*helpers, lemma])

    async def of_declaration(self, main: Outlined, helpers: Sequence[Outlined]) -> Proposal:
        """Only what stands in place of the hole is taken, so the user's own text stays."""
        hole, whole = self.hole, " " * main.column + main.value
        (proof, hint), part, departs = split_termination(whole), None, False
        command = hole.snapshot[hole.command].rstrip()
        for own in (await self.backend.outline(hole, command))[:1]:
            value, known_hint = split_termination(" " * own.column + own.value)
            at = hole.span.start - hole.command.start - len(command) + len(own.value) + own.column
            if _squeezed(value).removeprefix(":=").removeprefix("by") not in ("sorry", "admit"):
                part = alignment.counterpart(value, at, proof)
            is_alike = _squeezed(own.signature + known_hint) == _squeezed(main.signature + hint)
            departs = not (is_alike and alignment.follows(value, proof))
            hint = "" if known_hint else hint
        scripts = [*(scripts_from(part) if part else ()), *scripts_from(proof)]
        as_lemma = self._as_lemma(main, helpers) if departs and main.kind in _PROVABLE else ()
        return Proposal(self._drafts(scripts, helpers), hint, as_lemma, is_whole=True)


async def changes_statement(backend: Backend, hole: Hole, block: str) -> bool:
    """Whether the block declares the hole's theorem with other words."""
    own = await backend.outline(hole, tidied(hole.snapshot[hole.command]))
    given = [one for one in await backend.outline(hole, tidied(block)) if _is_target(one, hole)]
    return bool(own and given) and _squeezed(own[0].signature) != _squeezed(given[-1].signature)


async def proposals_from(
    backend: Backend,
    hole: Hole,
    blocks: Sequence[str],
    is_public: bool = False,
    kept: Mapping[str, str] | None = None,
) -> list[Proposal]:
    """One for each block that holds tactics, a term or the declaration; the last block first.

    Any block may hold helpers. So do the `kept` texts, by name, which come in where they are named.
    """
    reader = _Reader(backend, hole, is_public, kept or {})
    texts = [part for block in blocks for part in _with_tactics_apart(tidied(block), hole)]
    outlines = [await backend.outline(hole, text) for text in texts]
    found: list[Proposal] = []
    for number, declared in reversed([*enumerate(outlines)]):
        # For this answer, what its own block and the earlier ones declare has the last word.
        helpers = [one for o in (*outlines[number + 1 :], *outlines[: number + 1]) for one in o]
        targets = [one for one in declared if _is_target(one, hole)]
        if not declared:
            found.append(reader.of_tactics(texts[number], helpers))
        elif targets:
            found.append(await reader.of_declaration(targets[-1], helpers))
    if not any(one.is_whole for one in found):  # The model may have renamed the theorem.
        for declared in [o for o in outlines if o and o[-1].kind in _PROVABLE][-1:]:
            others = [one for o in outlines for one in o if one is not declared[-1]]
            renamed = await reader.of_declaration(declared[-1], others)
            found.append(replace(renamed, is_whole=False))
    return found[:_MOST_ANSWERS] or [reader.of_tactics(texts[-1], [])]
