"""Keeping Lean's linter quiet about the variables that a new lemma turned out not to need."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sidelemma.core.graph import ProofText
from sidelemma.core.proving import Proved, certify
from sidelemma.core.search import Task
from sidelemma_lean.source.lexer import tokens

_UNUSED = re.compile(r"(?:unused variable|Variable name) `([^`]+)`")
_MOST_TRIED = 4
"""Places for each warning."""


def _renamings(solution: ProofText, name: str) -> Iterator[ProofText]:
    """A warning has no place, so each is a guess. Where the name is rarest, it is likeliest."""
    pieces = [*solution.lemmas, solution.script]
    places = [[t.span.start for t in tokens(piece) if t.text == name] for piece in pieces]
    for index in sorted(range(len(pieces)), key=lambda index: len(places[index])):
        text = pieces[index]
        if any(token.is_hole for token in tokens(text)):  # The linter leaves those alone.
            continue
        for at in places[index]:
            renamed = [*pieces[:index], f"{text[:at]}_{text[at:]}", *pieces[index + 1 :]]
            yield replace(solution, script=renamed[-1], lemmas=tuple(renamed[:-1]))


async def without_unused_names(task: Task, proof: Proved) -> Proved:
    """Each such variable gets an underscore before its name, and the whole is certified again."""
    for unused in filter(None, map(_UNUSED.match, proof.certificate.warnings)):
        for guess in [*_renamings(proof.solution, unused[1])][:_MOST_TRIED]:
            found, warnings = await certify(task, guess), proof.certificate.warnings
            if isinstance(found, Proved) and len(found.certificate.warnings) < len(warnings):
                proof = found
                break
    return proof
