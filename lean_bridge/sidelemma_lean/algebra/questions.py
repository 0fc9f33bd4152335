"""What the worker asks in the middle of a search, and the answers."""

from typing import Any, Literal

from pydantic import BaseModel

from sidelemma_lean.algebra import combination, products
from sidelemma_lean.algebra import polynomials as poly


class _Fact(BaseModel):
    value: Any
    sign: Literal["positive", "nonnegative", "zero"]


class _Question(BaseModel):
    atoms: list[str]
    """As they can stand in a product."""
    facts: list[_Fact]
    target: Any = None
    """With it, the question is which multiples of the facts add up to it."""
    whole: int = 0
    """So many of the facts, from the first, may only have multiples with integer coefficients."""
    ms: int


def answer(line: bytes) -> list[Any] | None:
    question = _Question.model_validate_json(line)
    try:
        return _refutation(question) if question.target is None else _combination(question)
    except (poly.TooLarge, OverflowError):
        return None


def _combination(question: _Question) -> list[str] | None:
    parts = [poly.expanded(fact.value) for fact in question.facts]
    target = poly.expanded(question.target)
    found = combination.multipliers(target, parts, question.whole, question.ms / 1000)
    return [poly.written(multiplier, question.atoms) for multiplier in found] if found else None


def _refutation(question: _Question) -> list[dict[str, Any]] | None:
    def text(polynomial: poly.Polynomial | None) -> str | None:
        return poly.written(polynomial, question.atoms) if polynomial else None

    facts = [products.Fact(poly.expanded(fact.value), fact.sign) for fact in question.facts]
    found = products.contradiction(facts, question.ms / 1000)
    if not found:
        return None
    return [
        {
            "facts": one.facts,
            "square": text(one.square),
            "factor": text({one.factor: poly.ONE[()]} if one.factor else None),
        }
        for one in found
    ]
