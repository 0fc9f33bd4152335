"""Reading a final answer from a reply, and comparing two."""

import re
from contextlib import suppress
from fractions import Fraction

_MARKED = re.compile(r"(?im)^\W*(?:final )?answer\W*?[:：]\**[ \t]*(.+)$|\\boxed\{(.+)\}")
_DECORATION = re.compile(r"\\(?:boxed|text|mathrm|left|right|[,;!()\[\]$ ])|[$*`\s]|\.$")
_NO_ANSWER = ("none", "n/a", "proof")


def answer_in(reasoning: str) -> str | None:
    """Empty for a problem that asks only for a proof; None if the reply does not say."""
    if not (found := _MARKED.findall(reasoning)):
        return None
    answer = str(found[-1][0] or found[-1][1]).strip().rstrip("*").strip()
    return "" if _plain(answer) in _NO_ANSWER else answer


def _plain(answer: str) -> str:
    text = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2", answer.replace("−", "-"))
    return re.sub("[{}]", "", _DECORATION.sub("", text)).lower()


def number(answer: str) -> Fraction | None:
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", _plain(answer))
    with suppress(ValueError, ZeroDivisionError):
        return Fraction(text) if re.fullmatch(r"[-+]?[\d./]{1,200}", text) else None
    return None


def are_equal(one: str, other: str) -> bool:
    """As numbers where both are; otherwise as text without its decoration."""
    a, b = number(one), number(other)
    return _plain(one) == _plain(other) if a is None or b is None else a == b
