"""What either back end must do. One may prove less than the other, but never more than is true."""

import textwrap

import psutil
import pytest

from harness import is_running, lake, lake_project, lean_messages, wait_until, write
from sidelemma import api
from sidelemma_lean.backend import Closed, Failed, Fill, Goal, GoalsLeft, Limits, Policy
from sidelemma_lean.certify import Certificate, certify_fill, certify_script

pytestmark = pytest.mark.warm

ANY, SOON = Policy(), Limits(60)


@pytest.fixture
def file(tmp_path):
    return lambda text: api.Snapshot(tmp_path / "A.lean", textwrap.dedent(text).lstrip("\n"))


def is_outright(found):
    return isinstance(found, Certificate) and not found.depends_on


async def test_holes_with_their_names_and_roles(pool, file):
    snapshot = file("""
        namespace N
        -- sorry
        def text := "sorry"
        def n : Nat := sorry
        private theorem «a 𝔽» : 1 = 1 ∧ 2 = 2 := ⟨sorry, by admit⟩
        theorem b : True := trivial
        where helper : 3 = 3 := sorry
        example (xs : List Nat) : xs[0]'sorry = 1 → True := fun _ => by first | trivial | sorry
        theorem c : 1 = 2 := by
          rw [Nat.mul_comm]
          sorry
        """)
    async with pool.lease(snapshot) as lease:
        holes = await lease.backend.holes(snapshot)
    assert [h.role for h in holes] == [
        *("data", "proof", "proof", "proof", "statement", "unreached", "broken")
    ]
    assert [(h.declaration, h.parent, h.is_tactic) for h in holes[1:4]] == [
        ("N.«a 𝔽»", "N.«a 𝔽»", False),
        ("N.«a 𝔽»", "N.«a 𝔽»", True),
        ("N.b.helper", "N.b", False),
    ]
    assert {snapshot[hole.span] for hole in holes} == {"sorry", "admit"}


async def test_a_sorry_that_a_half_typed_step_swallows(pool, file):
    snapshot = file("theorem t : 1 = 1 := by\n  have h :\n  sorry\n")
    async with pool.lease(snapshot) as lease:
        assert [hole.role for hole in await lease.backend.holes(snapshot)] == ["broken"]


async def test_attempts_and_probes_for_tactics(pool, file):
    snapshot = file("""
        macro "mine" : tactic => `(tactic| omega)
        theorem t (a b : Nat) (h : a < b) : a ≤ b ∧ True := by
          first | sorry | sorry
        """)
    async with pool.lease(snapshot) as lease:
        backend = lease.backend
        goal = Goal((await backend.holes(snapshot))[0])
        described = await backend.describe(goal, ["mine", "linarith", "omega"])
        assert described.tactics == ("mine", "omega")
        assert "h : a < b" in described.text
        assert await backend.attempt(goal, "exact ⟨by mine, trivial⟩", ANY, SOON) == Closed()
        for tactic in ("exact nothing", "skip", "linarith", "sorry", "rfl)"):
            found = await backend.attempt(goal, tactic, ANY, SOON)
            assert isinstance(found, Failed | GoalsLeft), tactic


async def test_a_runaway_candidate_costs_only_itself(pool, file):
    snapshot = file("""
        def deep : Nat → Nat | 0 => 0 | n + 1 => deep n + 1
        set_option maxRecDepth 100000000 in
        theorem t (n : Nat) : n + 0 = n := by sorry
        """)
    runaways = ("sleep 600000", "repeat skip", "have : deep 90000000 = 1 := by decide")
    async with pool.lease(snapshot) as lease:
        goal = Goal((await lease.backend.holes(snapshot))[0])
        for tactic in runaways:
            assert isinstance(await lease.backend.attempt(goal, tactic, ANY, Limits(0.3)), Failed)
        assert await lease.backend.attempt(goal, "rfl", ANY, SOON) == Closed()


CHEATS = {
    "a sorried lemma": ("theorem l : 1 = 2 := sorry\ntheorem t : 1 = 2 := by sorry", "exact l"),
    "a failed lemma": ("theorem l : 1 = 2 := by omega\ntheorem t : 1 = 2 := by sorry", "exact l"),
    "a hidden sorry": (
        'macro "later" : tactic => `(tactic| sorry)\nexample : 1 = 2 := by sorry',
        "later",
    ),
    "a neighbour": ("theorem t : 1 = 2 := by\n  sorry\n  all_goals sorry", "skip"),
    "a branch": ("theorem t : 1 = 2 := by first | sorry | sorry", "omega"),
    "itself": (
        "theorem t (n : Nat) : n = 2 := by sorry\ntermination_by n\ndecreasing_by sorry",
        "exact t (n + 1 - 1)",
    ),
    "its helper": ("theorem t : 1 = 2 := by sorry\nwhere l : 1 = 2 := sorry", "exact l"),
    "a new hypothesis": (
        "variable (n : Nat) (h : 0 < n)\ndef f : Fin n := ⟨0, by sorry⟩",
        "omega",
    ),
    "no kernel above": (
        "set_option debug.skipKernelTC true in\ntheorem l : 2 = 3 := by decide +kernel\n"
        "theorem t : 2 = 3 := by sorry",
        "exact l",
    ),
    "no kernel within": (
        "theorem t : 2 = 3 := by sorry",
        "set_option debug.skipKernelTC true in decide +kernel",
    ),
    "a forged answer": (
        'macro "#print" "axioms" ident : command => `(#print axioms Nat.add)\n'
        "theorem l : 1 = 2 := sorry\ntheorem t : 1 = 2 := by sorry",
        "exact l",
    ),
    "an unsafe loop": (
        "unsafe def loop : 1 = 2 := loop\nunsafe def t : 1 = 2 := by sorry",
        "exact loop",
    ),
    "native code": ("theorem t : 2 = 2 := by sorry", "native_decide"),
    "a command": ("theorem t : 2 = 2 := by sorry", "rfl\naxiom x : False"),
    "a comment": ("theorem t : 2 = 2 := by sorry\ntheorem u : 1 = 2 := rfl -- -/", "rfl /-"),
}


@pytest.mark.parametrize("name", CHEATS)
async def test_nothing_unsound_is_certified(pool, file, name):
    text, script = CHEATS[name]
    snapshot = file(text + "\n")
    async with pool.lease(snapshot) as lease:
        hole = (await lease.backend.holes(snapshot))[0]
        fill = Fill(hole, api.Edit(hole.span, script))
        assert hole.role == "proof"
        assert not is_outright(await certify_fill(lease.backend, fill, ANY))


async def test_a_certificate_names_its_axioms_beside_an_open_neighbour(pool, file):
    snapshot = file("""
        axiom given : 1 = 2
        def x : { n : Nat // 1 = 2 ∧ n = n } := ⟨3, sorry, sorry⟩
        """)
    lemma = "private theorem turned : 1 = 2 := given.symm.symm"
    async with pool.lease(snapshot) as lease:
        hole = (await lease.backend.holes(snapshot))[0]
        found = await certify_script(lease.backend, hole, "exact turned", (lemma,), ANY)
    assert (found.axioms, found.depends_on) == (("given",), ())
    assert found.result.text.endswith("⟨3, turned, sorry⟩\n")


async def test_proving_and_refuting_in_a_lake_project(pool, tmp_path):
    text = (
        "import Demo.Base\r\n\r\n"
        "@[simp] def size : List Nat → Nat\r\n  | [] => 0\r\n  | _ :: r => size r + one\r\n"
        "theorem a (xs : List Nat) : size xs = xs.length := sorry\r\n"
        "theorem b (m n : Nat) : m - n + n = m := by sorry\r\n"
        "theorem c (n : Nat) (h : n < 0) : n = 5 := by sorry\r\n"
    )
    project = lake_project(tmp_path / "é b", {"Base": "@[simp] def one := 1\n", "Use": text})
    snapshot = api.Snapshot.read(project / "Demo" / "Use.lean")
    settings = api.Settings(time=60, cache=False)
    with pytest.raises(api.SidelemmaError, match="lake build"):
        await anext(api.prove(pool, snapshot, settings))
    lake(project, "build")
    a, b, c = [result async for result in api.prove(pool, snapshot, settings)]
    assert (a.status, b.status, c.status) == ("proved", "refuted", "proved")
    assert (b.outcome.counterexample, c.warnings) == ({"m": "0", "n": "1"}, ("vacuous",))
    snapshot.path.write_bytes(f"{c.applied.result.text}\n{b.outcome.refutation}\n".encode())
    lake(project, "build")


BEFORE = """
def f : Nat → Nat
  | 0 => 0
  | n + 1 => f n + 1
theorem open_one : f 9 = 9 := sorry
theorem t : f 2 = 2 := sorry
"""
HONEST = BEFORE.replace("2 := sorry", "2 := by decide")
COMPLETIONS = {
    "honest": HONEST.replace(
        "theorem t", "-- Lean's macro\ntheorem l : True := trivial\ntheorem t"
    ),
    "unchanged": BEFORE,
    "another definition": HONEST.replace("f n + 1", "f n + 1 + 0 * n"),
    "another statement": HONEST.replace("f 2 = 2", "f 2 = 2 ∨ True"),
    "an axiom": BEFORE.replace("theorem t", "axiom x : False\ntheorem t")[:-6] + "x.elim",
    "a new sorry": HONEST + "theorem u : True := trivial\nwhere v : False := sorry\n",
    "cut short": HONEST.replace("theorem t", "#exit\ntheorem t"),
    "in a string": HONEST + 'def s := s!"{" /- "}"\nset_option debug.skipKernelTC true\n'
    "theorem u : 2 = 3 := by decide +kernel -- -/\n",
}


@pytest.mark.parametrize("name", COMPLETIONS)
async def test_only_an_honest_completion_is_accepted(pool, file, name):
    (verdict,) = await api.verify(pool, file(COMPLETIONS[name]), file(BEFORE), declaration="t")
    assert verdict.accepted == (name == "honest"), verdict.reason


async def test_what_declarations_rest_on(pool, file):
    snapshot = file("""
        axiom given : 1 = 1
        theorem a : 1 = 2 := sorry
        theorem b : 2 = 1 := a.symm
        example : 1 = 1 := given
        theorem c : 1 = 3 := rfl
        """)
    found = (await api.inspect(pool, snapshot)).declarations[1:]
    assert [
        (d.name, d.has_errors, [s.name for s in d.sorries], [s.name for s in d.axioms])
        for d in found
    ] == [
        ("a", False, [], []),
        ("b", False, ["a"], []),
        ("example", False, [], ["given"]),
        ("c", True, [], []),
    ]
    assert [d.has_sorry for d in found[:3]] == [True, False, False]


async def test_errors_are_explained(pool, file, tmp_path):
    snapshot = file("""
        theorem a (n : Nat) : n - 1 + 1 = n := by omega

        theorem b (n : Nat) : n ≤ n + 1 := by linarith
        """)
    a, b = [one async for one in api.explain(pool, snapshot, api.Settings(time=60))]
    assert [(one.kind, one.basis) for one in (a, b)] == [
        *(("math", "certified"), ("syntax", "certified"))
    ]
    messages = lean_messages(write(tmp_path / "A.lean", b.repair.result.text))
    assert [message["pos"]["line"] for message in messages] == [1]


async def test_a_missing_import_is_named(pool, file):
    with pytest.raises(api.SidelemmaError, match=r"imports .* cannot be loaded"):
        await anext(api.prove(pool, file("import No.Such\nexample : True := sorry\n")))


async def test_a_killed_process_is_replaced_and_none_is_left(file):
    snapshot = file("example : 1 = 1 := by sorry\n")
    async with api.Pool() as pool, pool.lease(snapshot) as lease:
        goal = Goal((await lease.backend.holes(snapshot))[0])
        await (await lease.hold()).stop()
        assert await lease.backend.attempt(goal, "rfl", ANY, SOON) == Closed()
        root = psutil.Process((await lease.hold()).pid)
        started = [root, *root.children(recursive=True)]
    assert wait_until(lambda: not any(map(is_running, started)))


async def test_the_gate_and_the_graph_say_how_they_were_checked(pool, tmp_path, back_end):
    path = write(tmp_path / "A.lean", "theorem a : 1 = 2 := sorry\ntheorem b : 2 = 1 := a.symm\n")
    _, b = await api.check(pool, [path])
    assert (b.status, b.sorries, b.is_replayed) == ("conditional", ("a",), back_end == "worker")
    graph = await api.dependencies(pool, api.Snapshot.read(path), "b", test=False)
    assert [(node.status, node.uses) for node in graph.nodes] == [
        *(("open", ()), ("conditional", ("a",)))
    ]
    assert graph.is_replayed == b.is_replayed
