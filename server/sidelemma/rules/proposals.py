"""From the Lean that a model wrote to a draft. Only proofs and new declarations are taken."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import suppress

from sidelemma.core.search import Job
from sidelemma_lean.assistance import Outlined
from sidelemma_lean.backend import Backend, Hole
from sidelemma_lean.lake.paths import project_root, real, sources_under
from sidelemma_lean.source.draft import Draft, is_private, name_of, word
from sidelemma_lean.source.text import Span

_LEMMA_KEYWORD = re.compile(r"^((?:@\[.*\] +)?(?:private +|protected +)?)lemma(?= )", re.MULTILINE)
_KEYWORDS = {"theorem": "theorem", "definition": "def", "noncomputable": "noncomputable def"}
_OPENING = re.compile(r"\s*(:=)?\s*(by(?![\w'!?]))?")


def _squeezed(text: str) -> str:
    return "".join(text.split())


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


async def _proof_in(backend: Backend, hole: Hole, main: Outlined) -> str:
    """Of a whole declaration, the part that stands where the hole does."""
    proof = " " * main.column + main.value
    command = hole.snapshot[hole.command].rstrip()
    for original in (await backend.outline(hole, command))[:1]:
        stop = hole.command.start + len(command)
        before = _squeezed(hole.snapshot[Span(stop - len(original.value), hole.span.start)])
        after = _squeezed(hole.snapshot[Span(hole.span.stop, stop)])
        marks = [match.start() for match in re.finditer(r"\S", proof)]
        if before not in (":=", ":=by") and _squeezed(proof).startswith(before):
            if after and _squeezed(proof).endswith(after):
                proof = proof[: marks[-len(after)]]
            return _blanked(proof, marks[len(before) - 1] + 1) if before else proof
    return proof


def _main_of(declarations: list[Outlined], hole: Hole) -> Outlined | None:
    names = {name.rpartition(".")[2] for name in (hole.declaration, hole.parent) if name}
    named = [one for one in declarations if one.name.rpartition(".")[2] in names]
    provable = [one for one in declarations if one.kind in ("theorem", "example")]
    return (named or provable)[-1] if named or provable else None


def _unused(name: str, text: str) -> str:
    options = (f"{name}_aux{number or ''}" for number in itertools.count())
    return next(option for option in options if not word(option).search(text))


def _new_lemmas(job: Job, hole: Hole, proposed: list[Outlined], is_public: bool) -> dict[str, str]:
    """Without those that the file has already. Of two with one name, the later is a correction."""
    above = _squeezed(hole.snapshot.text[: hole.command.start])
    keywords = _KEYWORDS if job.policy.is_blueprint else {"theorem": "theorem"}
    lemmas = {}
    for one in proposed:
        is_target = one.name.rpartition(".")[2] == hole.declaration.rpartition(".")[2]
        is_known = _squeezed(f"{one.name}{one.signature}{one.value[0]}") in above
        if one.kind in keywords and not is_target and not is_known:
            docstring = f"{one.docstring}\n" if one.docstring else ""
            opening = f"{docstring}{'private ' * (not is_public)}{keywords[one.kind]}"
            lemmas[one.name] = f"{opening} {one.name}{one.signature}{one.value}"
    return lemmas


def _apart_from(draft: Draft, names: Iterable[str], text: str) -> Draft:
    for name in (name.rpartition(".")[2] for name in names):
        if word(name).search(text):
            draft = draft.renamed(name, _unused(name, f"{text}\n{draft.snapshot.text}"))
    return draft


def uniquely_named(job: Job, draft: Draft, unless_known: Sequence[str] = ()) -> Draft:
    """No name of the job's graph, but for those of the given texts that it has word for word."""
    known = {lemma.text for lemma in job.graph.lemmas}.intersection(unless_known)
    names = [name_of(text) for text in draft.lemmas if text not in known]
    return _apart_from(draft, names, " ".join(job.taken))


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
            texts += [text] * any(name in text for name in names)
    return _apart_from(draft, names, "\n".join(texts))


async def drafts_from(
    job: Job, hole: Hole, blocks: Sequence[str], is_public: bool = False
) -> list[Draft]:
    """The last block holds the proof: tactics, a term, or the declaration after its lemmas.

    Earlier blocks may hold lemmas for it. Whatever statement the model gives is left behind.
    """
    *earlier, last = map(tidied, blocks)
    helpers = [one for block in earlier for one in await job.backend.outline(hole, block)]
    declarations = await job.backend.outline(hole, last)
    if main := _main_of(declarations, hole):
        last = await _proof_in(job.backend, hole, main)
        helpers += declarations[: declarations.index(main)]
    lemmas = _new_lemmas(job, hole, helpers, is_public)
    drafts = [Draft.of(hole, script, lemmas.values()) for script in scripts_from(last)]
    return [_apart_from(draft, lemmas, hole.snapshot.text) for draft in drafts]
