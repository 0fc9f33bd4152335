"""The products and squares from which linear arithmetic gets a contradiction.

Products of the facts, each perhaps times a square, are not negative. If some of them, one being
positive, add up to zero, the facts cannot all hold. Finding such a sum is a linear program over
the monomials. While it has no solution, its prices act like a point at which all the facts hold,
and a square that is negative at that "point" is the next one to add (Ahmadi and Hall, "Sum of
squares basis pursuit with linear and second order cone programming", 2017).
"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from sidelemma_lean.algebra import polynomials as poly
from sidelemma_lean.algebra.polynomials import Monomial, Polynomial
from sidelemma_lean.algebra.program import NEGLIGIBLE, Program, Vector

_MOST_MONOMIALS = 500
_MOST_MULTIPLIERS = 400
_MOST_FACTORS = 3
_MOST_BINOMIALS = 3000
_ROUNDS = 25
_SCALES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 30, 50, 100])


@dataclass(frozen=True)
class Fact:
    value: Polynomial
    sign: Literal["positive", "nonnegative", "zero"]


@dataclass(frozen=True)
class Product:
    facts: tuple[int, ...]
    """The numbers of its factors among the facts."""
    square: Polynomial | None = None
    """What is squared."""
    factor: Monomial = ()
    """What an equation is multiplied by."""

    @property
    def length(self) -> int:
        """About how long it is to write. A fact on its own need not be written."""
        others = 2 * len(self.square or ()) + (3 if self.factor else 0)
        digits = sum(len(str(abs(c))) for c in (self.square or {}).values() if abs(c) != 1)
        return 0 if len(self.facts) <= 1 and not others else 3 * len(self.facts) + others + digits


def contradiction(facts: Sequence[Fact], seconds: float) -> list[Product] | None:
    """Few and short products that refute the facts. The first of them is mostly a goal's denial.

    Each further unknown multiplies the work, so those that speak only of its unknowns come first.
    """
    start, own = time.monotonic(), poly.atoms_of(facts[0].value) if facts else set()
    near = [fact if poly.atoms_of(fact.value) <= own else Fact({}, "nonnegative") for fact in facts]
    if near != [*facts] and (found := _at_lowest_degree(near, start + seconds / 3)) is not None:
        return found
    return _at_lowest_degree(facts, start + seconds)


def _at_lowest_degree(facts: Sequence[Fact], deadline: float) -> list[Product] | None:
    atoms = poly.atoms_of(*(fact.value for fact in facts))
    lowest = max(poly.degree(fact.value) for fact in facts)
    for degree in range(lowest, lowest + 3):
        if math.comb(len(atoms) + degree, degree) > _MOST_MONOMIALS:
            break
        if (found := _Search(facts, atoms, degree, deadline).run()) is not None:
            return found
    return None


class _Multiplier:
    """A product of inequalities, with the monomials whose squares it can be multiplied by."""

    def __init__(
        self,
        facts: tuple[int, ...],
        value: Polynomial,
        basis: list[Monomial],
        rows: dict[Monomial, int],
    ) -> None:
        self.facts, self.basis, self._rows = facts, basis, len(rows)
        self._coefficients = np.array([float(c) for c in value.values()])
        self._places = np.array(
            [[[rows[poly.merged(m, a, b)] for a in basis] for b in basis] for m in value]
        )

    def column(self, root: Vector) -> Vector:
        terms = np.multiply.outer(self._coefficients, np.outer(root, root))
        return np.bincount(self._places.ravel(), terms.ravel(), self._rows).astype(np.float64)

    def product(self, root: Vector) -> Product:
        square = poly.collected((m, Fraction(c)) for m, c in zip(self.basis, root, strict=True))
        return Product(self.facts, square if poly.degree(square) else None)

    def simple_roots(self, with_binomials: bool) -> Iterator[Vector]:
        units = np.eye(len(self.basis))
        yield from units
        for low, high in itertools.combinations(units if with_binomials else [], 2):
            yield from (high - low, high + low)

    def roots_against(self, point: Vector) -> Iterator[Vector]:
        """With small whole coefficients, and a square that the point makes negative."""
        form = np.tensordot(self._coefficients, point[self._places], 1)
        values, vectors = np.linalg.eigh(form / (np.abs(form).max() or 1))
        for vector in vectors.T[values < -NEGLIGIBLE][:2]:
            roots = np.rint(np.outer(_SCALES, vector / vector[np.abs(vector).argmax()]))
            depth = np.einsum("si,ij,sj->s", roots, form, roots) / (roots**2).sum(1)
            if depth.min() < 0:
                for index in {int(np.argmax(depth < depth.min() * share)) for share in (0.1, 0.9)}:
                    yield roots[index] / np.gcd.reduce(roots[index].astype(int))


class _Search:
    """The last row makes the weights of the positive products add up to one."""

    def __init__(self, facts: Sequence[Fact], atoms: set[int], degree: int, deadline: float):
        self._facts, self._atoms, self._degree, self._deadline = facts, atoms, degree, deadline
        self._rows = {m: row for row, m in enumerate(poly.monomials(atoms, degree))}
        self._products: list[Product] = []
        self._columns: list[Vector] = []
        self._known: set[bytes] = set()
        self._program = self._empty_program()

    def _empty_program(self) -> Program:
        return Program(np.eye(len(self._rows) + 1)[-1], self._deadline - time.monotonic())

    def _multipliers(self) -> Iterator[_Multiplier]:
        signed = [i for i, fact in enumerate(self._facts) if fact.sign != "zero" and fact.value]
        for count in range(_MOST_FACTORS + 1):
            for chosen in itertools.combinations_with_replacement(signed, count):
                factors = [self._facts[index].value for index in chosen]
                if (room := self._degree - sum(map(poly.degree, factors))) >= 0:
                    basis = poly.monomials(self._atoms, room // 2)
                    yield _Multiplier(chosen, poly.product(factors), basis, self._rows)

    def _add(self, product: Product, values: Vector) -> bool:
        is_positive = product.square is None and all(
            self._facts[index].sign == "positive" for index in product.facts
        )
        column = np.append(values / (np.abs(values).max() or 1), float(is_positive))
        if (key := column.tobytes()) in self._known:
            return False
        self._known.add(key)
        self._products.append(product)
        self._columns.append(column)
        self._program.add(column, 0)
        return True

    def _add_equations(self) -> None:
        for index, fact in enumerate(self._facts):
            room = self._degree - poly.degree(fact.value) if fact.sign == "zero" else -1
            for factor in poly.monomials(self._atoms, room):
                values = np.zeros(len(self._rows))
                for monomial, coefficient in fact.value.items():
                    values[self._rows[poly.merged(monomial, factor)]] = coefficient
                for signed in (values, -values):
                    self._add(Product((index,), factor=factor), signed)

    def run(self) -> list[Product] | None:
        slacks = np.eye(len(self._rows) + 1)[:-1]
        for slack in (*slacks, *-slacks):
            self._program.add(slack, 1)
        self._add_equations()
        multipliers = list(itertools.islice(self._multipliers(), _MOST_MULTIPLIERS))
        with_binomials = sum(len(one.basis) ** 2 for one in multipliers) <= _MOST_BINOMIALS
        for one in multipliers:
            for root in one.simple_roots(with_binomials):
                self._add(one.product(root), one.column(root))
        for _ in range(_ROUNDS):
            if time.monotonic() > self._deadline or (weights := self._program.solve()) is None:
                return None
            if weights[: 2 * len(slacks)].sum() < NEGLIGIBLE:
                return self._fewest()
            point = -self._program.prices
            added = [
                self._add(one.product(root), one.column(root))
                for one in multipliers
                if len(one.basis) > 1
                for root in one.roots_against(point)
            ]
            if not any(added):
                break
        return None

    def _fewest(self) -> list[Product] | None:
        """A product that had little weight gets dearer, until the solution does without it."""
        program = self._empty_program()
        lengths = np.array([float(product.length) for product in self._products])
        for column, length in zip(self._columns, lengths, strict=True):
            program.add(column, length)
        best = None
        for _ in range(3):
            if (weights := program.solve()) is None:
                break
            used = np.flatnonzero(weights > NEGLIGIBLE)
            if best is None or lengths[used].sum() < lengths[best].sum():
                best = used
            program.set_costs(lengths / (weights / weights.max() + 0.05))
        return None if best is None else [self._products[index] for index in best]
