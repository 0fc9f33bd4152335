"""Lean 3, and tactics of libraries that are not imported."""

import re
from collections.abc import Iterator
from functools import partial

from sidelemma.edits.repairs.site import Guess, Site
from sidelemma.edits.repairs.unparsed.matching import NAME, finding, replacing, rewritten
from sidelemma_lean.source.comments import comments_in, without_comments

_TYPES = "nat|int|list|and|or|eq|iff|exists|bool|fin|option|array|classical|false|true|ne"
_BINDERS = r"((?:[^,()\n]|\([^()\n]*\))+)"
_EVERYWHERE = [
    (rf"(?:λ|\bfun\b|\bassume\b) *(?![^,\n]*(?:=>|↦)){_BINDERS},", r"fun \1 =>"),
    (rf"\b({_TYPES})\.(?=\w)", lambda match: f"{match[1].capitalize()}."),
    (
        r"\b(rw|rwa) +(?![\[(+-])((?:← *)?(?:[^\s,;()]|\([^()\n]*\))+(?: (?!at\b)[\w.']+)*)",
        r"\1 [\2]",
    ),
    (r"\brefl\b(?<![.\w]refl)", "rfl"),
    (r"\bdec_trivial\b", "by decide"),
]
_IN_BLOCKS = [
    (r"(?m)^( *)\{ *([^{}]*?),? *\},?$", r"\1· \2"),
    (r"(?m),( *(?:--.*)?)$", r"\1"),
    (r"\bsplit\b(?! at)", "constructor"),
    (r"\bexistsi\b", "exists"),
    (rf"\bassume +\(?({NAME}) *:[^\n,]*", r"intro \1"),
    (r"\bassume\b", "intro"),
    (r"\bfrom\b", ":="),
    (r", :=", " :="),
    (rf"\binduction ({NAME}) with ({NAME}(?: {NAME})*)(?=[,\n])", r"induction \1\0\2"),
]
_CASES = rf"\bcases +([^\n,]+?) +with +({NAME}) +({NAME})(?= *[,;\n])"

_ARITHMETIC = ("omega", "grind", "simp", "decide", "simp_all", "simp <;> omega")
_STAND_INS = {
    **dict.fromkeys(["linarith", "nlinarith", "positivity", "gcongr", "polyrith"], _ARITHMETIC),
    **dict.fromkeys(["norm_num", "field_simp", "push_neg"], ("simp", *_ARITHMETIC)),
    **dict.fromkeys(
        ["ring", "ring_nf", "abel", "linear_combination"], ("grind", "omega", "ac_rfl")
    ),
    **dict.fromkeys(["tauto", "aesop", "finish", "cc", "itauto"], ("simp_all", "grind")),
    **dict.fromkeys(
        ["interval_cases", "fin_cases", "library_search"], ("omega", "decide", "grind")
    ),
}
_WITH_ARGUMENTS = {
    "use": ("exists {}", "refine ⟨{}, ?_⟩"),
    "by_contra": ("refine Classical.byContradiction fun {} => ?_",),
    "simp_rw": ("simp only {}",),
    "norm_num": ("simp {}",),
    "push_neg": ("simp {}",),
    "nth_rewrite": ("rw {}",),
}


def _outside_brackets(text: str) -> str:
    """Commas between tactics become semicolons; those of binders and tuples stay."""
    parts, depth, owed = [], 0, 0
    for token in re.split(r"([(\[{⟨)\]}⟩,∀∃λ])", text):
        depth += (token in tuple("([{⟨")) - (token in tuple(")]}⟩"))
        owed += token in ("∀", "∃", "λ")
        is_separator = token == "," and not depth and not owed
        owed -= token == "," and owed > 0
        parts.append(";" if is_separator else token)
    return "".join(parts)


def _named_hypotheses(text: str) -> str:
    """`induction n with k ih` names what only its second bullet has."""
    return re.sub(r"\0([^\n]*)(\n( *)·[^\n]*(?:\n\3 [^\n]*)*\n\3)·", r"\2next \1 =>", text).replace(
        "\0", " -- "
    )


def _translated(text: str, pattern: str) -> str:
    if re.search(r"\bbegin\b", text):
        text = re.sub(r":=\s*begin\b", ":= by", re.sub(r",?\s*\bend\b(?=[\s,)]*$|,)", "", text))
        text = re.sub(_CASES, pattern, re.sub(r"\bbegin\b", "by", text))
        for old, new in _IN_BLOCKS:
            text = re.sub(old, new.replace(r"\0", "\0"), text)
        text = _outside_brackets(_named_hypotheses(text))
    for old, replacement in _EVERYWHERE:
        text = re.sub(old, replacement, text)  # type: ignore[call-overload]
    return text


def lean_3(site: Site) -> Iterator[Guess]:
    diagnosis = "it is written in Lean 3"
    for pattern in (r"obtain ⟨\2, \3⟩ := \1", r"rcases \1 with \2 | \3"):
        edit = rewritten(site, partial(_translated, pattern=pattern))
        yield Guess(diagnosis, edit, is_translation=True)
        for match in finding(site, _CASES, site.body)[:1]:
            yield Guess(diagnosis, replacing(match, match.expand(pattern)), is_translation=True)
    if site.problem.is_syntax:
        yield Guess(
            diagnosis,
            rewritten(site, lambda text: re.sub(r"(?m),$", "", text)),
            is_translation=True,
        )
    for match in finding(site, r"(?m)^(?:private )?(lemma)\b", site.fault.span)[:1]:
        yield Guess("`lemma` needs Mathlib", replacing(match, "theorem", 1), is_translation=True)


def stand_ins(site: Site) -> Iterator[Guess]:
    if not site.problem.is_syntax:
        return
    known = "|".join([*_STAND_INS, *_WITH_ARGUMENTS])
    call = rf"\b({known})\b((?:[^;()⟨⟩\r\n<]|<(?!;>)|\([^()\n]*\)|⟨[^⟨⟩\n]*⟩)*)"
    for match in finding(site, call, site.line())[:1]:
        name, arguments = match[1], without_comments(match[2]).strip()
        options = [form.format(arguments or "this") for form in _WITH_ARGUMENTS.get(name, ())]
        options = options if arguments or name == "by_contra" else []
        code = min((comment.span.start for comment in comments_in(match[2])), default=None)
        end = match.start(2) + len(match[2][:code].rstrip())
        for text in (*options, *_STAND_INS.get(name, ())):
            edit = replacing(match, text + site.snapshot.text[end : match.end()])
            yield Guess(f"`{name}` is not imported here", edit, is_translation=True)
