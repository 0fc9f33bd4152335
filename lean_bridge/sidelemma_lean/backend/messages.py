"""What one of Lean's messages is about. This is the one place that reads their words.

Lean's tag decides where it gives one. Most errors of tactics have none, nor does the stand-in see
any, so each kind also has the phrase by which releases have been known to open it.
"""

import re
from typing import Literal

Kind = Literal[
    "unknown name",
    "unknown field",
    "private name",
    "taken name",
    "deprecated",
    "ill-typed",
    "simpa mismatch",
    "unsolved goals",
    "grind failed",
    "no progress",
    "wrong tag",
    "wrong alternative",
    "missing alternative",
    "missing cases",
    "wrong field",
    "missing fields",
    "instance of no class",
    "useless instance",
    "global attribute",
    "broken code",
    "noncomputable",
    "kernel",
    "termination",
    "index",
    "unused lemma",
    "unused variable",
    "other",
]

_TAGS: dict[str, Kind] = {
    "lean.unknownIdentifier._namedError": "unknown name",
    "lean.synthInstanceFailed._namedError": "ill-typed",
    "lean.dependsOnNoncomputable._namedError": "noncomputable",
    "Lean.Linter.deprecatedAttr": "deprecated",
    "Tactic.unsolvedGoals": "unsolved goals",
    "linter.unusedSimpArgs": "unused lemma",
    "linter.unusedVariables": "unused variable",
}
_PHRASES: dict[Kind, str] = {
    "unknown name": "unknown constant|unknown identifier",
    "unknown field": "does not contain",
    "taken name": "has already been declared",
    "deprecated": " deprecated",
    "simpa mismatch": "after simplification",
    "unsolved goals": "^unsolved goals",
    "grind failed": "^`grind` failed",
    "no progress": "made no progress",
    "wrong tag": "case tag .* not found",
    "wrong alternative": "invalid alternative name",
    "missing alternative": "has not been provided",
    "missing cases": "^missing cases",
    "wrong field": "is not a field of structure",
    "missing fields": "^fields missing",
    "instance of no class": "should not be an instance",
    "useless instance": "^this instance has .* cannot be inferred",
    "global attribute": "^despite the `in`",
    "noncomputable": "consider marking .* as .noncomputable",
    "kernel": r"^\(kernel\)",
    "broken code": "has not been implemented|^cannot evaluate code|^failed to find lcnf",
    "termination": "to show termination|to prove termination",
    "index": "failed to prove index is valid",
    "ill-typed": "mismatch|^invalid|instance problem|failed to synthesize|function expected",
}
"""In the first line. The first that is found decides."""
_UNKNOWN = re.compile(
    r"(?:nknown (?:constant|identifier)|does not contain|Hint: The identifier) [`']([^`\s]+)[`']"
)
_BOUND = re.compile(
    r"Invalid (?:projection|field notation): .*\n +(\w+_[\w'!?]+)\n(?:is not known|has type `?x✝)"
)
"""Lean has taken what looks like a lemma for a new implicit variable."""
_DEPRECATED = re.compile(r"(?s)`([^`\s]+)`[^`]* deprecated.*?\b[Uu]s(?:e|ing) `([^`]+)`")


def kind_of(tag: str, text: str) -> Kind:
    if "would need to be public" in text:  # Lean tags it as an unknown name.
        return "private name"
    first = text.partition("\n")[0].lower()
    found = (kind for kind, phrase in _PHRASES.items() if re.search(phrase, first))
    return _TAGS.get(tag) or next(found, "other")


def quoted(text: str) -> list[str]:
    """The names in the first line. Old releases put them between apostrophes."""
    line = text.partition("\n")[0]
    return re.findall(r"`([^`]+)`", line) or re.findall(r"(?<!\S)'(\S+)'", line)


def unknown_name(text: str) -> str | None:
    found = _UNKNOWN.search(text) or _BOUND.match(text)
    return found[1] if found else None


def deprecation(text: str) -> tuple[str, str] | None:
    """The old name and the new one, where only the author's own words give that."""
    found = _DEPRECATED.search(text)
    return (found[1], found[2]) if found else None


def exceeded_option(text: str) -> str | None:
    found = re.search(r"`set_option ([\w.]+) <num>`", text)
    return found[1] if found else None


def grind_limits(text: str) -> dict[str, int]:
    """Those that it has met."""
    found = re.findall(r"threshold: `\((\w+) := (\d+)\)`", text)
    return {name: int(value) for name, value in found}


def expected_brackets(text: str) -> list[str]:
    return re.findall(r"'([)\]}⟩])'", text.partition("expected ")[2])


def widens_transparency(option: str) -> bool:
    """With this `backward` option, Lean unfolds any definition to compare implicit arguments."""
    return "respectTransparency" in option and option.endswith("false")


def is_about_unfolding(option: str) -> bool:
    """Of the `backward` options, these are the ones that a broken proof needs most often."""
    return bool(re.search("(?i)defeq|transparency", option))
