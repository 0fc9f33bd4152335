import pytest

from harness import lean_messages, prove, write
from sidelemma import api
from sidelemma_lean.backend import Counterexample, Goal, Policy, Rejection
from sidelemma_lean.certify import certify_refutation

pytestmark = pytest.mark.warm

SMALLEST = [
    ("(n : Nat) : n < 1000", {"n": "1000"}),
    ("(i : Int) : i.natAbs = i", {"i": "-1"}),
    ("(a b : Bool) (h : a = true) : (a && b) = a", {"a": "true", "b": "false"}),
    ("(i : Fin 5) : i + 1 > i", {"i": "4"}),
    ("(n : Nat) (i : Fin n) : i.val = 0", {"n": "2", "i": "1"}),
    ("(x : BitVec 4) : x &&& 8 = 0", {"x": "8"}),
    ("(x : UInt8) : x < x + 1", {"x": "255"}),
    ("(c : Char) : c.isLower = true", {"c": "'A'"}),
    ('(s : String) : s ++ "a" = "a" ++ s', {"s": '"b"'}),
    ("(xs : List Nat) : xs.length < 3", {"xs": "[0, 0, 0]"}),
    ("(a : Array Nat) : a.pop.size < a.size", {"a": "#[]"}),
    ("(o : Option Nat) : o.getD 0 = 0", {"o": "some 1"}),
    ("(p : Nat × Bool) : p.2 = false", {"p": "(0, true)"}),
    ("{α : Type u} (x : α) (xs : List α) : xs = []", {"α": "Nat", "x": "0", "xs": "[0]"}),
    (": ∀ n : Nat, 3 ∣ n → n % 2 = 0", {"n": "3"}),
    (": 2 + 2 = 5", {}),
    (": ∃ n : Nat, n + 1 = 0", {}),
]
SOME = [
    "(f : Nat → Nat) : f 0 = f 1",
    "(p q : Prop) (h : p ∨ q) : p",
    "(p : Nat → Bool) (xs : List Nat) : xs.filter p = xs",
    "(p : Nat → Prop) (xs : List Nat) : xs.filter (open Classical in fun x => p x) = xs",
    "{α : Type} [DecidableEq α] (x : α) (xs : List α) : x ∉ xs.erase x",
    "(n : Nat) (h : Even n) : n < 3",
    "(r : Range) : r.low = r.high",
    "(xs : List Nat) (h : xs.Pairwise (· < ·)) : xs.length < 7",
    "(xs ys zs : List Nat) (h : xs = ys ++ 7 :: 9 :: zs) : xs.length < 5",
    "(a : Array Nat) (h : ∀ i, i + 1 < a.size → a[i]! < a[i + 1]!) : a.size < 4",
    "(xs : List Nat) (h : Each (· < 3) xs) : xs.sum < 3",
    "(s : String) (h : s.toList.count '(' = 2) : s.length < 2",
    "(n : Nat) : twice n = n",
]
PRELUDE = """
inductive Even : Nat → Prop
  | zero : Even 0
  | step {n : Nat} : Even n → Even (n + 2)
structure Range where
  low : Nat
  high : Nat
  ordered : low ≤ high
def Each (p : Nat → Prop) : List Nat → Prop
  | [] => True
  | x :: xs => p x ∧ Each p xs
def twice (n : Nat) : Nat := Id.run do
  let mut (left, total) := (n, 0)
  while left > 0 do
    (left, total) := (left - 1, total + 2)
  return total
"""


def refuted(folder, statements):
    """The counterexample to each. Plain Lean must accept the refutations."""
    text = PRELUDE + "".join(f"theorem t{n} {one} := sorry\n" for n, one in enumerate(statements))
    run, after = prove(folder, text, "--time=60")
    outcomes = [(result["status"], result.get("scope")) for result in run.results]
    assert (run.code, outcomes) == (1, [("refuted", "statement")] * len(statements))
    assert after == text.lstrip("\n")
    checks = "\n".join(result["refutation"] for result in run.results)
    messages = lean_messages(write(folder / "Check.lean", PRELUDE + checks))
    assert [
        m["data"] for m in messages if m["severity"] == "error" or m["kind"] == "hasSorry"
    ] == []
    return [result["counterexample"] for result in run.results]


def test_the_smallest_counterexample_with_a_proof_that_lean_accepts(tmp_path):
    statements, values = zip(*SMALLEST, strict=True)
    assert refuted(tmp_path, statements) == list(values)


def test_functions_predicates_and_invariants(tmp_path):
    assert all(refuted(tmp_path, SOME))


def test_what_only_evaluation_doubts_stays_open(tmp_path):
    text = """
        def next (n : Nat) : Nat := n + 1
        theorem t (n : Nat) : next n = n := sorry
        """
    write(tmp_path / "sidelemma.toml", 'avoid_tactics = ["intro"]')
    (result,) = prove(tmp_path, text, "--time=2")[0].results
    assert (result["status"], result["warnings"]) == ("open", ["likely_false"])


def test_a_partial_definition_is_run_and_its_input_named(tmp_path):
    text = """
        partial def halvings (n : Nat) : Nat := if n < 2 then 0 else 1 + halvings (n / 2)
        theorem t (n : Nat) : halvings n < 2 := sorry
        """
    (result,) = prove(tmp_path, text, "--time=2")[0].results
    assert (result["status"], result["warnings"]) == ("open", ["likely_false"])
    assert result["reason"] == "when it is run, the statement is false for n = 4"


def test_an_opaque_value_refutes_nothing(tmp_path):
    (result,) = prove(tmp_path, "opaque n : Nat\ntheorem t : n = 5 := sorry", "--time=2")[0].results
    assert (result["status"], result["warnings"]) == ("open", [])


async def test_refute_does_not_prove(pool, tmp_path):
    snapshot = api.Snapshot(
        tmp_path / "A.lean", "example : 1 = 1 := sorry\nexample : 1 = 2 := sorry"
    )
    results = [result async for result in api.refute(pool, snapshot, api.Settings(time=1))]
    assert [result.status for result in results] == ["open", "refuted"]


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("exact absurd wrong (by decide)", "rests on the sorry in `wrong`"),
        ("set_option debug.skipKernelTC true in decide +kernel", "option"),
        ("decide", "false"),
        ("intro claim", "incomplete"),
    ],
)
async def test_a_true_goal_cannot_be_refuted(pool, tmp_path, script, why):
    text = "theorem wrong : 1 = 2 := sorry\ntheorem t : 1 = 1 := sorry"
    snapshot = api.Snapshot(tmp_path / "A.lean", text)
    async with pool.lease(snapshot) as lease:
        goal = Goal((await lease.backend.holes(snapshot))[1])
        claimed = Counterexample("statement", (), script)
        outcome = await certify_refutation(lease.backend, goal, claimed, Policy())
    assert isinstance(outcome, Rejection)
    assert why in outcome.reason


def test_words_are_tested_at_the_sign_bit(tmp_path):
    statements = ["(x : BitVec 32) (h : x ≠ 0) : -x ≠ x", "(x : Int64) (h : x < 0) : 0 < -x"]
    assert refuted(tmp_path, statements) == [{"x": "2147483648"}, {"x": "-9223372036854775808"}]


def test_the_sat_solver_finds_a_word_that_no_test_would(tmp_path):
    text = "import Std.Tactic.BVDecide\nexample (x : UInt32) : x * 5 + 1 ≠ 271826 := sorry"
    (result,) = prove(tmp_path, text, "--time=10")[0].results
    assert (result["status"], result["counterexample"]) == ("refuted", {"x": "54365"})
