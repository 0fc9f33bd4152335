"""Polynomials with exact coefficients, read from the worker's terms and written as Lean text."""

import functools
import itertools
import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

Monomial: TypeAlias = tuple[int, ...]
"""The numbers of its atoms, in order, each as often as it is a factor."""
Polynomial: TypeAlias = dict[Monomial, Fraction]
Term: TypeAlias = int | Sequence["Term | str"]
"""A numeral, `["atom", number]`, or an operator with its two operands."""

ONE: Polynomial = {(): Fraction(1)}
_MOST_TERMS = 2000
_HIGHEST_POWER = 12


class TooLarge(Exception):
    """Expanding it would take longer than any search."""


def collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, Fraction(0)) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def merged(*monomials: Monomial) -> Monomial:
    return tuple(sorted(itertools.chain(*monomials)))


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > _MOST_TERMS:
        raise TooLarge
    return collected((merged(m, n), c * d) for m, c in left.items() for n, d in right.items())


def product(factors: Iterable[Polynomial]) -> Polynomial:
    return functools.reduce(times, factors, ONE)


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def atoms_of(*polynomials: Polynomial) -> set[int]:
    return {atom for polynomial in polynomials for monomial in polynomial for atom in monomial}


def monomials(atoms: Iterable[int], most: int) -> list[Monomial]:
    """All of degree up to `most`, the lowest first."""
    ordered = sorted(atoms)
    return [m for d in range(most + 1) for m in itertools.combinations_with_replacement(ordered, d)]


def expanded(term: Term | str) -> Polynomial:
    """The worker divides only by constants. As in Lean, dividing by zero gives zero."""
    match term:
        case int(value):
            return collected([((), Fraction(value))])
        case ["atom", int(number)]:
            return {(number,): Fraction(1)}
        case ["^", base, int(exponent)]:
            if exponent > _HIGHEST_POWER:
                raise TooLarge
            return product([expanded(base)] * exponent)
        case ["*", left, right]:
            return times(expanded(left), expanded(right))
        case ["/", left, right]:
            return times(expanded(left), {m: 1 / c for m, c in expanded(right).items()})
        case ["+" | "-" as sign, left, right]:
            signed = operator.pos if sign == "+" else operator.neg
            others = [(m, signed(c)) for m, c in expanded(right).items()]
            return collected([*expanded(left).items(), *others])
    raise ValueError(f"not a term: {term}")


def written(polynomial: Polynomial, atoms: Sequence[str]) -> str:
    """With the highest terms first, but starting with a positive one if there is any."""
    terms = sorted(polynomial.items(), key=lambda term: (-len(term[0]), term[0]))
    first = next((index for index, term in enumerate(terms) if term[1] > 0), 0)
    text = ""
    for monomial, coefficient in terms[first : first + 1] + terms[:first] + terms[first + 1 :]:
        powers = [(atoms[atom], monomial.count(atom)) for atom in dict.fromkeys(monomial)]
        factors = [name if power == 1 else f"{name} ^ {power}" for name, power in powers]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, str(abs(coefficient)).replace("/", " / "))
        sign = (" - " if text else "-") if coefficient < 0 else " + " if text else ""
        text += sign + " * ".join(factors)
    return text or "0"
