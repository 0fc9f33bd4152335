"""Each kind of drift, planted in the document of a seeded project, is reported and mended."""

import asyncio
import random
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents import as_we_read, built_by_leanblueprint, lemmas_of, write_document, write_project
from harness import sidelemma
from sidelemma.api import Pool, Settings
from sidelemma.jobs.document.comparison import Comparison
from sidelemma.jobs.document.job import declarations_for
from sidelemma.jobs.document.latex.reading import read_document
from sidelemma.jobs.document.order import Acyclic, Reach


def false_statement(lemma, _):
    """A sorry in a proof leaves its statement's claim true, so this claims a lost name."""
    if lemma.state == "planned":
        lemma.name, lemma.claims[0] = "Demo.unheard_of", True
        return "false_leanok"
    return None


def false_proof(lemma, _):
    if lemma.state in ("open", "hidden"):
        lemma.claims[1] = True
        return "false_leanok"
    return None


def unclaimed_statement(lemma, _):
    lemma.claims[0] = False
    return "missing_leanok" if lemma.name else None


def unclaimed_proof(lemma, _):
    lemma.claims[1] = False
    return "missing_leanok" if lemma.state == "proved" else None


def moved_name(lemma, _):
    lemma.name = lemma.name.replace("Demo.", "Old.")
    return "name" if lemma.name else None


def deprecated_name(lemma, _):
    lemma.name = lemma.name.replace("fact", "old")
    return "name" if lemma.name else None


def lost_edge(lemma, chance):
    if lemma.cited:
        lemma.uses.remove(chance.choice(lemma.uses))
        return "missing_uses"
    return None


def relabelled(lemma, chance):
    if lemma.uses:
        place = chance.randrange(len(lemma.uses))
        lemma.uses[place] = lemma.uses[place].replace("lem:", "thm:")
        return "label"
    return None


def stray_label(lemma, chance):
    if lemma.state == "proved":
        lemma.uses.insert(chance.randint(0, len(lemma.uses)), "nowhere")
        return "label"
    return None


def loop(lemma, chance):
    users = [one for one in chance.lemmas if lemma.number in one.cited]
    if lemma.state == "proved":
        lemma.uses.insert(chance.randint(0, len(lemma.uses)), chance.choice([*users, lemma]).label)
        return "cycle"
    return None


MENDABLE = [false_proof, unclaimed_statement, unclaimed_proof, moved_name, deprecated_name]
MENDABLE += [lost_edge, relabelled, stray_label, loop]


def drifted(seed, trial, drifts):
    """The lemmas with each drift in one of them, and the findings that are due."""
    chance, due = random.Random(trial), []
    chance.lemmas = lemmas = lemmas_of(seed)
    untouched = chance.sample(lemmas, len(lemmas))
    for drift in drifts:
        lemma, kind = next((one, k) for one in untouched if (k := drift(one, chance)))
        untouched.remove(lemma)
        due.append((lemma.label, kind))
    return lemmas, due


@pytest.fixture(
    scope="module", params=[1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 9))]
)
def generated(request, tmp_path_factory):
    lemmas = lemmas_of(request.param)
    project = write_project(tmp_path_factory.mktemp("project"), lemmas)
    document = read_document(write_document(project, lemmas))

    async def read():
        async with Pool() as pool:
            return await declarations_for(pool, document, Settings(), may_build_own=False)

    return request.param, project, asyncio.run(read()), as_we_read(document)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_drift_is_reported_and_mended(generated, newline):
    seed, project, declarations, truth = generated
    for trial in range(36):
        drifts = MENDABLE if trial % 2 else [MENDABLE[trial // 2 % len(MENDABLE)]]
        lemmas, due = drifted(seed, trial, drifts)
        path = write_document(project, lemmas, newline)
        comparison = Comparison(read_document(path), declarations)
        assert Counter((one.subject, one.kind) for one in comparison.findings) == Counter(due)
        for old, new in comparison.mended():
            assert new.text.count("\n") == new.text.count(newline)
            assert new.text.count("% ") == old.text.count("% ")
            assert new.text.count(newline * 2) == old.text.count(newline * 2)
            new.path.write_bytes(new.text.encode())
        assert as_we_read(mended := read_document(path)) == truth
        assert not Comparison(mended, declarations).findings


def test_leanblueprint_builds_what_the_command_has_mended(generated):
    seed, project, _, (nodes, edges) = generated
    lemmas, due = drifted(seed, 0, [false_statement, *MENDABLE])
    path, (lost, _) = write_document(project, lemmas), due[0]
    run = sidelemma("blueprint", path, "--write", "--format=json", cwd=project)
    found = Counter((row["declaration"], row["status"]) for row in run.results if row["accepted"])
    left = [(row["declaration"], row["status"]) for row in run.results if not row["accepted"]]
    assert (run.code, found, left) == (1, Counter(due), [(lost, "name")])
    nodes = nodes | {lost: [["Demo.unheard_of"], False, False]}
    assert built_by_leanblueprint(path.parent) == [nodes, edges]


SAVED_AS = {
    "as it is": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: "\ufeff" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line ending": str.rstrip,
    "tabs": lambda text: text.replace("  ", "\t"),
    "spaces before arguments": lambda text: text.replace("uses{", "uses {").replace("n{", "n {"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_document_in_step_is_left_alone(generated, saved_as):
    seed, project, declarations, truth = generated
    path = write_document(project, lemmas_of(seed))
    for file in path.parent.glob("*.tex"):
        file.write_bytes(SAVED_AS[saved_as](file.read_text("utf-8")).encode())
    comparison = Comparison(document := read_document(path), declarations)
    assert (comparison.findings, comparison.mended(), as_we_read(document)) == ([], [], truth)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=30))
def test_an_edge_is_left_out_just_if_it_closes_a_cycle(edges):
    graph = Acyclic()
    for user, used in edges:
        reach = Reach(graph.uses)
        closes = user == used or bool(reach.beyond([used]) & reach.bits([user]))
        cycle = graph.add(user, used)
        assert bool(cycle) == closes
        if cycle:
            assert cycle[0] == cycle[-1] == user and cycle[1] == used
            assert all(b in graph.uses[a] for a, b in pairwise(cycle[1:]))
