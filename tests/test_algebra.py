"""The solver behind `products`, `linear_combination` and `quotient`. Lean checks its answers."""

import json
import math
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from sidelemma_lean.algebra import polynomials as poly
from sidelemma_lean.algebra.combination import multipliers
from sidelemma_lean.algebra.products import Fact, contradiction
from sidelemma_lean.algebra.questions import answer

NAMES = ["a", "b", "c"]
A, B, C = (["atom", number] for number in range(3))
PATIENCE = 60

terms = st.recursive(
    st.integers(0, 5) | st.sampled_from([A, B, C]),
    lambda parts: (
        st.tuples(st.sampled_from("+-*"), parts, parts)
        | st.tuples(st.just("^"), parts, st.integers(0, 2))
        | st.tuples(st.just("/"), parts, st.integers(0, 3))
    ),
    max_leaves=5,
)
points = st.tuples(*[st.integers(-3, 3).map(Fraction)] * 3)
linear = st.lists(st.integers(-3, 3).map(Fraction), min_size=3, max_size=3).map(
    lambda values: poly.collected(zip([(), (0,), (1,)], values, strict=True))
)


def value_of(term, point):
    match term:
        case int():
            return Fraction(term)
        case ["atom", number]:
            return point[number]
    sign, left, right = term[0], value_of(term[1], point), value_of(term[2], point)
    if sign in "/^":
        return left ** int(right) if sign == "^" else left / right if right else Fraction(0)
    return {"+": left + right, "-": left - right, "*": left * right}[sign]


def at(polynomial, point):
    return sum(c * math.prod(point[atom] for atom in m) for m, c in polynomial.items())


def plus(*polynomials):
    return poly.collected(term for one in polynomials for term in one.items())


def ask(facts, **more):
    stated = [{"value": value, "sign": sign} for value, sign in facts]
    question = {"atoms": NAMES, "facts": stated, "ms": 1000 * PATIENCE, **more}
    return answer(json.dumps(question).encode())


@given(terms, points)
def test_expanding_keeps_the_value(term, point):
    assert at(poly.expanded(term), point) == value_of(term, point)


@given(terms, points)
def test_the_text_has_the_value(term, point):
    text = poly.written(poly.expanded(term), NAMES).replace("^", "**")
    written = eval(text, dict(zip(NAMES, point, strict=True)))
    assert math.isclose(written, value_of(term, point), abs_tol=1e-6)


@settings(max_examples=30)
@given(st.lists(linear.filter(poly.degree), min_size=1, max_size=2))
def test_a_sum_of_squares_is_never_below_minus_one(roots):
    total = plus(poly.ONE, *(poly.times(root, root) for root in roots))
    denial = Fact(poly.times(total, {(): Fraction(-1)}), "positive")
    assert contradiction([denial], PATIENCE)


@settings(max_examples=30)
@given(st.lists(st.tuples(linear, linear), min_size=1, max_size=3), points)
def test_facts_that_hold_somewhere_are_not_refuted(pairs, point):
    values = [poly.times(*pair) for pair in pairs]
    signed = [poly.times(one, {(): Fraction(-1 if at(one, point) < 0 else 1)}) for one in values]
    facts = [Fact(one, "positive" if at(one, point) else "zero") for one in signed]
    assert contradiction(facts, PATIENCE) is None


@settings(max_examples=30)
@given(st.lists(st.tuples(linear.filter(poly.degree), linear), min_size=1, max_size=2))
def test_multiples_are_found_again(pairs):
    parts, target = [part for part, _ in pairs], plus(*(poly.times(*pair) for pair in pairs))
    found = multipliers(target, parts, 0, PATIENCE)
    assert plus(*map(poly.times, found, parts)) == target


def test_only_the_squares_that_are_needed_are_given():
    squares = ["+", ["+", ["^", A, 2], ["^", B, 2]], ["^", C, 2]]
    products = ["+", ["+", ["*", A, B], ["*", B, C]], ["*", C, A]]
    found = ask([(["-", products, squares], "positive")])
    roots = [set(one["square"].split(" - ")) for one in found if one["square"]]
    assert sorted(map(sorted, roots)) == [["a", "b"], ["a", "c"], ["b", "c"]]


def test_a_ring_gets_no_fractions():
    assert ask([(["*", 2, A], "zero")], target=A) == ["1 / 2"]
    assert ask([(["*", 2, A], "zero")], target=A, whole=1) is None


def test_a_huge_power_is_refused():
    assert ask([(["^", ["+", A, B], 1000], "positive")]) is None
