"""LaTeX, Markdown and typographic signs, rewritten in one plain notation."""

import functools
import re
import unicodedata

from sidelemma.jobs.steps.split import continues, without_marker

_SIGNS = str.maketrans(
    dict.fromkeys("−–‒‑﹣－", "-")
    | dict.fromkeys("×✕✖⨯·⋅∙∗＊", "×")
    | dict.fromkeys("\u200b\u2060\ufeff\u00ad`", "")
    | dict.fromkeys("✓✔✅", " ")
    | {"—": " - ", "⁄": "/", "∕": "/", "＋": "+", "＝": "=", "（": "(", "）": ")", "％": "%"}
    | {"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", "≅": "≈", "≃": "≈", "⩽": "≤", "⩾": "≥"}
)
_COMMANDS = (
    dict.fromkeys(("times", "cdot", "ast"), " × ")
    | dict.fromkeys(("left", "right", "big", "Big", "bigl", "bigr", "displaystyle", "!"), "")
    | dict.fromkeys((",", ";", ":", " ", "(", ")", "[", "]"), " ")
    | dict.fromkeys(("implies", "Rightarrow", "rightarrow", "therefore", "quad", "qquad"), " ; ")
    | dict.fromkeys(("dots", "ldots", "cdots"), "...")
    | {"div": " ÷ ", "approx": " ≈ ", "le": " ≤ ", "leq": " ≤ ", "ge": " ≥ ", "geq": " ≥ "}
    | {"ne": " ≠ ", "neq": " ≠ ", "lt": " < ", "gt": " > ", "%": "%", "$": "¤", "*": "*"}
)
_WRAPPER = r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it)|boxed|mbox)\s*\{([^{}]*)\}"
_FRACTION = r"\\[dtc]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))"
_SPACED = re.compile(r"(^|[-+*/×÷=≈($£€] ?)?(?<![\d.,])([1-9]\d{0,2}(?: \d{3})+)(?![\d,]\d|\d)")
_FIGURE = r"(-?[$£€]?\d+(?:,\d{3})*(?:\.\d+)?)"
_PHRASES = {
    re.compile(rf"(?i)\b(?:{words}) {_FIGURE}{link}(?= (?:is|equals) )"): formula
    for words, link, formula in (
        ("the sum of|adding", f" (?:and|to) {_FIGURE}", r"(\1 + \2)"),
        ("subtracting", f" from {_FIGURE}", r"(\2 - \1)"),
        ("the product of|multiplying", f" (?:and|by) {_FIGURE}", r"(\1 × \2)"),
        ("dividing", f" by {_FIGURE}", r"(\1 ÷ \2)"),
        ("half of", "", r"(\1 ÷ 2)"),
    )
}
_DEEPEST = 8
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_DOLLARS = re.compile(
    r"(?<![\\\w])\$(?=\S)([^$\n]*[^\s$+\-*/×÷=(])\$(?![\d.]?\d)|\$ ([^$\n]+) \$(?![ .]?\d)"
)


def _fraction(found: re.Match[str]) -> str:
    whole, above, below = found[1], found[2] or found[3] or "", found[4] or found[5] or ""
    if whole and above.isdecimal() and below.isdecimal():
        return f"({whole} + {above}/{below})"
    return f"{whole or ''}(({above})/({below}))"


def _vulgar(found: re.Match[str]) -> str:
    above, _, below = unicodedata.normalize("NFKC", found[2]).partition("⁄")
    return f"({found[1]} + {above}/{below})" if found[1] else f"({above}/{below})"


def _grouped(found: re.Match[str]) -> str:
    """In "day 1 200 + 5" the space parts two numbers, so it takes a further sign."""
    is_one_number = found[1] is not None or " 0" in found[2]
    return (found[1] or "") + found[2].replace(" ", ",") if is_one_number else found[0]


def _without_latex(text: str) -> str:
    text = _DOLLARS.sub(lambda found: f" {found[1] or found[2]} ", text.replace("$$", " "))
    text = re.sub(r"\\(?:begin|end)\{(?:align|equation|gather|split|eqnarray)\w*\*?\}", " ", text)
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,)(?=\d{3}(?!\d))", ",", text)
    text = re.sub(r"\\\\(?:\[\w+\])?[ \t]*\n?", "\n", text)
    text = re.sub(r"&(?=\s*[=\\<>≈+-])|(?<==)\s*&", " ", text)
    for _ in range(_DEEPEST if "\\" in text or "{" in text else 0):
        text = re.sub(r"\^\s*\{([^{}]*)\}", r"^(\1)", re.sub(r"_\{(\w+)\}", r"_\1", text))
        text = re.sub(_WRAPPER, r" \1 ", text)
        text = re.sub(r"(?:(?<![\d.,^])(\d+) ?)?" + _FRACTION, _fraction, text)
    return re.sub(r"\\([A-Za-z]+|.)", lambda found: _COMMANDS.get(found[1], found[0]), text)


def _one_line(text: str) -> str:
    """A line break parts two statements, unless the second goes on from the first."""
    parts, previous = [], ""
    for line in filter(None, map(str.strip, text.split("\n"))):
        if previous and continues(previous, line):
            parts.append(f" {line}")
        else:
            line = line.replace("|", " ; ") if re.fullmatch(r"\| .* \|", line) else line
            separator = " ; " if previous else ""
            parts.append(separator + without_marker(line))
        previous = line
    return "".join(parts)


def _with_signs(text: str) -> str:
    text = re.sub(r"(?<=[\d)%])(?:, which is| gives(?: us)?| yields| comes to) ", " is ", text)
    for phrase, formula in _PHRASES.items() if " is " in text or " equals " in text else ():
        text = phrase.sub(formula, text)
    return text


@functools.lru_cache(maxsize=256)
def plain(text: str) -> str:
    """What it does not know stays as it is, and so keeps the arithmetic around it unread."""
    text = text.translate(_SIGNS)
    text = re.sub(r"(?<=\d)[\u00a0\u2009\u202f'](?=\d{3}(?!\d))", ",", text)
    text = _SPACED.sub(_grouped, text)
    text = re.sub(r"(?<![\w)*])(\*\*|\*|__)(?=[^\s*])([^*\n]*?[^\s*])\1(?![\w(*])", r"\2", text)
    text = re.sub(r"(?:(\d+) ?)?([¼-¾⅐-⅞])", _vulgar, _without_latex(text))
    text = re.sub("(?<=[\\w)])[⁰¹²³⁴-⁹⁻]+", lambda found: f"^({found[0].translate(_RAISED)})", text)
    return _with_signs(_one_line(text))
