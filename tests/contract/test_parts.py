"""A Lean that lacks a name costs the worker only the parts that need it."""

import asyncio
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

import test_backend as contract
from harness import ROOT, write
from sidelemma import api
from sidelemma.cli.main import main
from sidelemma_lean import worker_sources
from sidelemma_lean.lake.toolchain import toolchain_for
from sidelemma_lean.worker import build
from sidelemma_lean.worker.bundles import bundles, joined

SOURCES = dict(worker_sources.modules())
PARTS = {part.name: part for part in worker_sources.parts()}
ALTERNATIVES = re.compile(r"(?m)by first\n((?:  \| exact .*\n(?:    .*\n)*)+)")
LATER_NAMES = """
def Lean.Core.Context.setOptions (core : Lean.Core.Context) (options : Lean.Options) :=
  { core with options }
def Lean.Kernel.Environment.replay (constants : Std.HashMap Lean.Name Lean.ConstantInfo)
    (env : Lean.Kernel.Environment) : IO Lean.Kernel.Environment :=
  Lean.Environment.toKernelEnv <$> (Lean.Environment.ofKernelEnv env).replay constants
"""
"""With the signatures that releases after 4.33 give them."""


@pytest.fixture(autouse=True)
def back_end(monkeypatch, _no_personal_settings):
    monkeypatch.delenv("SIDELEMMA_BACKEND")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """A copy of the build, so that only what a test changes is compiled."""
    toolchain = asyncio.run(toolchain_for(ROOT))
    built = asyncio.run(build.ensure_worker(toolchain, print)).path.parent
    folder = tmp_path_factory.mktemp("parts")
    shutil.copytree(built / "build", folder / "worker" / built.name / "build")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def change(cache, monkeypatch):
    monkeypatch.setenv("SIDELEMMA_CACHE_DIR", str(cache))
    return lambda changed: monkeypatch.setattr(worker_sources, "modules", lambda: SOURCES | changed)


def lacking_a_name(module):
    return {module: SOURCES[module] + "\ndef needed := Lean.nameThatIsGone\n"}


def with_alternative(text, rank):
    """Those before it lack a name, and none comes after it."""

    def chosen(block):
        spellings = block[1].split("  | exact ")[1:]
        number = min(rank, len(spellings) - 1)
        kept = ["Lean.nameThatIsGone\n"] * number + [spellings[number]]
        return "by first\n" + "".join(f"  | exact {spelling}" for spelling in kept)

    return ALTERNATIVES.sub(chosen, text)


async def proves(pool, tmp_path, claim="double n = 2 * n"):
    text = "def double : Nat → Nat | 0 => 0 | n + 1 => double n + 2\n"
    text += f"theorem t (n : Nat) : {claim} := sorry\n"
    snapshot, settings = api.Snapshot(tmp_path / "P.lean", text), api.Settings(time=60, cache=False)
    await pool.project(snapshot.path)  # Otherwise the stand-in would answer first.
    (result,) = [one async for one in api.prove(pool, snapshot, settings)]
    assert result.status == "proved"


async def does_every_job(pool, tmp_path, missing):
    def file(text):
        return api.Snapshot(tmp_path / "A.lean", textwrap.dedent(text).lstrip("\n"))

    await contract.test_what_declarations_rest_on(pool, file)
    await contract.test_only_an_honest_completion_is_accepted(pool, file, "honest")
    await contract.test_nothing_unsound_is_certified(pool, file, "no kernel above")
    if "refutation" not in missing:
        await contract.test_errors_are_explained(pool, file, tmp_path)
    path = write(tmp_path / "B.lean", "theorem a : 1 = 2 := sorry\ntheorem b : 2 = 1 := a.symm\n")
    _, b = await api.check(pool, [path])
    assert (b.status, b.is_replayed) == ("conditional", "check" not in missing)
    graph = await api.dependencies(pool, api.Snapshot.read(path), "b")
    assert (graph.root.uses, graph.is_replayed) == (("a",), "graph" not in missing)


async def left_out(tmp_path, every_job):
    """The parts that the one line of notice names."""
    said = []
    async with api.Pool(notify=said.append) as pool:
        await proves(pool, tmp_path, "double (n + 1) = 2 + double n")
        (line,) = [notice for notice in said if not notice.startswith("Compiling")]
        missing = set(re.fullmatch(r".* lacks these parts: (.*)\. See .*", line)[1].split(", "))
        if "rules.Induction" not in missing:
            await proves(pool, tmp_path)
        if every_job:
            await does_every_job(pool, tmp_path, missing)
    return missing


def needing(module):
    return {
        name for name, part in PARTS.items() if module in worker_sources.with_imports(part.module)
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", PARTS)
async def test_a_part_fails_alone(change, tmp_path, name):
    is_family = name.startswith("rules.")
    change(lacking_a_name(PARTS[name].module))
    missing = await left_out(tmp_path, every_job=not is_family)
    assert missing == (needing(PARTS[name].module) if is_family else {name})


@pytest.mark.slow
def test_doctor_names_a_part_that_fails_its_self_test(change, tmp_path, monkeypatch, capfd):
    module = PARTS["graph"].module
    change({module: SOURCES[module].replace("hasSorry := all.hasSorry", "hasSorry := false")})
    monkeypatch.setattr(sys, "argv", ["sidelemma", "doctor", str(tmp_path)])
    assert main() == 0
    said = capfd.readouterr().out
    assert "without the part `graph`" in said and "fails its self-test" in said


@pytest.mark.slow
async def test_with_no_spelling_left_only_those_who_need_it_go(change, tmp_path):
    module = "Sidelemma.Compat.Names"
    change({module: ALTERNATIVES.sub("Lean.nameThatIsGone\n", SOURCES[module])})
    missing = await left_out(tmp_path, every_job=True)
    assert missing == {name for name in needing(module) if not name.startswith("rules.")}
    assert missing.isdisjoint(["check", "inspection", "graph", "decision", "drafts"])


@pytest.mark.slow
async def test_without_the_core_the_stand_in_works(change, tmp_path):
    change(lacking_a_name("Sidelemma.Server.Requests"))
    said = []
    async with api.Pool(notify=said.append) as pool:
        await proves(pool, tmp_path)
    assert len(said) == 2 and "Using `lean --server`" in said[1] and "Requests.lean" in said[1]


@pytest.mark.slow
@pytest.mark.parametrize("rank", range(3))
def test_every_spelling_compiles_when_those_before_it_do_not(rank):
    order = ["Text", "Constants", "Hooks", "Frontend", "Axioms", "Names"]
    assert {f"Sidelemma.Compat.{n}" for n in order} == {m for m in SOURCES if ".Compat." in m}
    texts = [re.sub(r"(?m)^import .*", "", SOURCES[f"Sidelemma.Compat.{n}"]) for n in order]
    text = "import Lean\n" + LATER_NAMES + with_alternative("".join(texts), rank)
    done = subprocess.run(["lean", "--stdin"], input=text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
async def test_the_oldest_spellings_and_the_old_do_elaborator(change, tmp_path, monkeypatch):
    def aged(text):
        imports = re.match(r"(?:import .*\n)*", text)[0]
        return with_alternative(text, 99).replace(imports, imports + option, 1)

    option = "set_option backward.do.legacy true\n"
    change({module: aged(text) for module, text in SOURCES.items()})
    monkeypatch.setenv("SIDELEMMA_BACKEND", "worker")
    async with api.Pool() as pool:
        await proves(pool, tmp_path)
        await does_every_job(pool, tmp_path, ())
        await contract.test_proving_and_refuting_in_a_lake_project(pool, tmp_path)


def test_every_rule_is_listed():
    """`built%` would pass over a slip in a name as if its family had not been built."""
    texts = [text for module, text in SOURCES.items() if ".Rules." in module]
    rule = re.compile(r"(?m)^def (\w+)(?: \(.*\))? : Rule\b")
    defined = {name for text in texts for name in rule.findall(text)}
    lists = re.findall(r"built% \[([^]]*)\]", SOURCES["Sidelemma.Rules.All"])
    listed = {name for names in lists for name in re.findall(r"\w+", names)}
    assert listed - {"coreLadder", "projectLadder", "tactics", "libraryLadder"} == defined


def test_the_table_has_every_constant_of_the_core_and_of_check():
    script = [sys.executable, ROOT / "scripts" / "lean_constants.py"]
    listed = subprocess.run(script, capture_output=True, encoding="utf-8", check=True).stdout
    rows = [line.split("\t") for line in listed.splitlines() if line.startswith(("core", "check"))]
    assert len(rows) > 500
    assert [name for _, name, first, _ in rows if first == "?"] == []


def test_checks_do_not_wait_for_the_search(change, cache, tmp_path, capsys):
    change({"Sidelemma.Rules.All": SOURCES["Sidelemma.Rules.All"] + "\n-- It is not built yet.\n"})
    given = write(tmp_path / "A.lean", "theorem a : 1 < 2 := sorry\n")
    filled = write(tmp_path / "B.lean", "theorem a : 1 < 2 := by decide\n")
    assert [main(["check", str(file)]) for file in (given, filled)] == [1, 0]
    assert main(["verify", str(filled), "--against", str(given)]) == 0
    assert "lacks" not in capsys.readouterr().err
    assert build.is_unbuilt(asyncio.run(toolchain_for(tmp_path)))
    compiled = [file.read_text("utf-8") for file in cache.glob("worker/*/build/Bundle*.lean")]
    assert compiled and not any("not built yet" in text for text in compiled)


def test_each_module_is_in_one_bundle_after_its_imports():
    order = [module for bundle in bundles() for module in bundle.modules]
    assert sorted(order) == sorted(SOURCES)
    for place, module in enumerate(order):
        assert set(worker_sources.imports_of(module)) <= set(order[:place])


def test_a_line_of_a_bundle_is_found_in_its_module():
    for bundle in bundles():
        source = joined(bundle.name, bundle.modules, ["Another"])
        for number, text in enumerate(source.text.split("\n"), 1):
            if text.startswith("def "):
                module, line = source.place_of(number)
                assert SOURCES[module].split("\n")[line - 1] == text
