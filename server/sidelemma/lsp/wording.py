"""Sentences about results, shared by messages, diagnostics, lenses and hovers."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable

from sidelemma.api import (
    Declaration,
    Errored,
    Open,
    Proved,
    Refuted,
    Result,
    SidelemmaError,
    Skipped,
    StaleImports,
)
from sidelemma.jobs.common.revision import Revision
from sidelemma.lsp.findings import own_axioms
from sidelemma_lean.backend import falsity
from sidelemma_lean.errors import NoLean
from sidelemma_lean.words import counted, plural

LIKELY_FALSE = "This is probably false: a counterexample evaluates, but could not be certified."
NO_SORRY = "There is no sorry here. Put the cursor on one."
NO_MODEL = "With the setting `sidelemma.model`, a model would go on from here."
NO_LEAN = (
    "Lean 4 was not found on PATH or in ~/.elan. Install it (https://lean-lang.org/install), "
    "or give its bin folder in the setting `sidelemma.lean`."
)
VACUOUS = "The hypotheses of this theorem contradict each other, so it holds only vacuously."

_MOST_NAMES = 5
_SETTING = re.compile(
    r"`(load_time|model_time|memory_limit|max_cost|max_calls|no_model|allow_native|avoid_tactics)`"
    r"|(?<=\()`(time|model)`"
)
"""Those that an editor's settings page lists."""
_WHY_SKIPPED = {
    "data": "This sorry stands for data, not for a proof.",
    "statement": "The statement is unfinished, so there is nothing to prove yet.",
    "unreached": "Lean never reaches this sorry, so it has no goal.",
}


def names(given: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in given]
    more = f" and {len(quoted) - _MOST_NAMES} more" if len(quoted) > _MOST_NAMES else ""
    return ", ".join(quoted[:_MOST_NAMES]) + more


def headline(text: str) -> str:
    return text.partition("\n")[0]


def dated(said: str, found_on: Revision, current: Revision) -> str:
    is_current = found_on.means_the_same(current)
    return said if is_current else f"Before the latest changes: {said}"


def sentence(clause: str) -> str:
    """Lines after the first may be Lean's text, so they stay as they are."""
    first, *others = clause.split("\n")
    stop = "" if first.endswith((".", ":", "?")) else "."
    return "\n".join([f"{first[:1].upper()}{first[1:]}{stop}", *others])


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {what}" for what, count in counts.most_common()) + "."


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)


def _for_editors(text: str) -> str:
    """With the editor's names for settings, and for what a flag does."""
    text = text.replace("--no-model", "the setting `no_model`")
    text = text.replace("`--allow-native`", "the setting `allow_native`")
    return _SETTING.sub(lambda name: f"`sidelemma.{_camel(name[1] or name[2])}`", text)


def of_error(error: SidelemmaError) -> str:
    """The command line's remedies are flags; here they are actions and settings."""
    if isinstance(error, NoLean):
        return NO_LEAN
    if isinstance(error, StaleImports):
        return (
            "the imports of this file are not built, or out of date. "
            'Run `lake build`, or the action "Build imports".'
        )
    return _for_editors(str(error))


def in_brief(code: str, width: int = 48) -> str:
    """On one line. A mark stands for each line break, which parts two tactics."""
    text = " ⏎ ".join(" ".join(line.split()) for line in code.splitlines() if line.strip())
    return text if len(text) <= width else text[: width - 1] + "…"


def short_proof(proof: Proved) -> str:
    return in_brief(proof.certificate.fill.edit.text)


def _of_proof(proof: Proved) -> str:
    certificate = proof.certificate
    head = "A certified proof is ready"
    if certificate.depends_on:
        head = f"A proof was found, but it rests on the sorry in {names(certificate.depends_on)}"
    if proof.lemmas:
        head += f" (with {counted(len(proof.lemmas), 'new lemma')})"
    return f"{head}.\n{proof.script}"


def _why_open(outcome: Open) -> str:
    return sentence(_for_editors(outcome.reason.replace("--no-cache", "asking once more")))


def _of_failure(outcome: Open) -> str:
    lines = [_why_open(outcome)]
    if partial := outcome.partial:
        lines += ["The furthest attempt was", textwrap.indent(partial.text, "  "), "which leaves"]
        lines += [textwrap.indent(goal, "  ") for goal in partial.goals]
    return "\n".join(lines)


def of_counterexample(refuted: Refuted) -> str:
    return "T" + " ".join(falsity(refuted.scope, refuted.counterexample.items()).split())[1:]


def of_result(result: Result) -> str:
    """The first line stands on its own."""
    match result.outcome:
        case Proved() as proof:
            return _of_proof(proof)
        case Refuted() as refuted:
            return f"{of_counterexample(refuted)}.\nLean checked this:\n{refuted.refutation}"
        case Open() as failure:
            return _of_failure(failure)
        case Skipped(reason):
            return _WHY_SKIPPED[reason]
        case Errored(reason):
            without_leans_own = re.sub(r" \((line \d+): .*\)$", r" (\1)", _for_editors(reason))
            return f"Could not check this sorry: {without_leans_own.rstrip('.')}."


def summary(result: Result) -> str:
    if not isinstance(result.outcome, Open):
        return headline(of_result(result))
    why = _why_open(result.outcome)
    return f"{LIKELY_FALSE} {why}" if "likely_false" in result.warnings else why


def verdict(declaration: Declaration) -> tuple[bool, str]:
    """Whether the declaration is finished, and a sentence on it."""
    name = "This example" if declaration.name == "example" else f"`{declaration.name}`"
    if declaration.has_errors:
        return False, f"{name} is not verified: Lean reports an error in it."
    if declaration.failure:
        return False, f"{name} could not be checked: {headline(declaration.failure)}"
    if declaration.has_sorry:
        return False, f"{name} is not verified: it still has a sorry."
    if declaration.sorries:
        unfinished = names(support.name for support in declaration.sorries)
        return False, f"{name} is not verified: it rests on the unfinished {unfinished}."
    if declaration.is_unsafe:
        return False, f"{name} is not verified: it is unsafe, so the kernel does not check it."
    extras = ["native evaluation"] if declaration.native else []
    if axioms := own_axioms(declaration):
        extras.append(f"the {plural('axiom', len(axioms))} {names(a.name for a in axioms)}")
    if extras:
        return True, f"{name} has no sorry beneath it, but rests on {' and '.join(extras)}."
    assumptions = "only standard axioms" if declaration.axioms else "no axioms"
    return True, f"{name} is verified: no sorry beneath it, and {assumptions}."
