"""Writing a polynomial as a sum of multiples of others, as `linear_combination` takes them."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from sidelemma_lean.algebra import polynomials as poly
from sidelemma_lean.algebra.polynomials import Polynomial
from sidelemma_lean.algebra.program import Program, Vector

_MOST_MONOMIALS = 800
_LARGEST_DENOMINATOR = 10**6


def multipliers(
    target: Polynomial, parts: Sequence[Polynomial], whole: int, seconds: float
) -> list[Polynomial] | None:
    """One for each part, of low degree. The first `whole` have integer coefficients."""
    atoms = poly.atoms_of(target, *parts)
    lowest = poly.degree(target)
    for degree in range(lowest, lowest + 3):
        if math.comb(len(atoms) + degree, degree) > _MOST_MONOMIALS:
            break
        if found := _of_degree(target, parts, whole, degree, seconds / 3):
            return found
    return None


def _of_degree(
    target: Polynomial, parts: Sequence[Polynomial], whole: int, degree: int, seconds: float
) -> list[Polynomial] | None:
    atoms = poly.atoms_of(target, *parts)
    rows = poly.monomials(atoms, degree)

    def column(polynomial: Polynomial) -> Vector:
        return np.array([float(polynomial.get(row, 0)) for row in rows])

    program = Program(column(target), seconds)
    choices = [
        (index, monomial, sign)
        for index, part in enumerate(parts)
        for monomial in poly.monomials(atoms, degree - poly.degree(part))
        for sign in (1, -1)
    ]
    for index, monomial, sign in choices:
        multiple = poly.times(parts[index], {monomial: Fraction(sign)})
        program.add(column(multiple), 1 + len(monomial), index < whole)
    if (weights := program.solve()) is None:
        return None
    exact = [Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR) for weight in weights]
    terms = [(i, m, sign * weight) for (i, m, sign), weight in zip(choices, exact, strict=True)]
    found = [poly.collected((m, c) for i, m, c in terms if i == n) for n in range(len(parts))]
    total = poly.collected(t for one in map(poly.times, found, parts) for t in one.items())
    return found if total == target else None
