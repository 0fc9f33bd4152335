import inspect
import json
import re
import runpy
import subprocess
import sys
from dataclasses import fields

import pytest

from harness import ROOT
from manual import DOCS, GUIDES, PAGES, README, REFERENCE, blocks, name_of, text_of
from sidelemma import api

API = DOCS / "api.md"
HALF_AN_HOUR = 6500
"""In words."""
OTHERS_FLAGS = {"--help", "--json", "--load-dynlib", "--plugin", "--server", "--tstack"}
"""Of Lean and of argparse."""


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(ROOT / "scripts" / "reference.py"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", text_of(page))


def code_in(text):
    return re.findall(r"`([^`\n]+)`", text)


def first_cells(page):
    """The code in the first column of its tables."""
    return code_in(" ".join(re.findall(r"(?m)^\| (.*?) \|", text_of(page))))


def test_the_python_example_runs(tmp_path):
    (code,) = blocks("python", API)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.decode().startswith("1 proved\nexample (a b : Nat) : a + b = b + a := by ")


def test_every_public_name_is_documented():
    named = {code.partition("(")[0] for code in code_in(prose(API))}
    assert [name for name in api.__all__ if name not in named] == []


def test_every_public_function_has_a_row_with_its_real_parameters():
    rows = dict(re.findall(r"(?m)^\| `([a-z_]+)\((.*?)\)` \|", text_of(API)))
    assert set(rows) == {name for name in api.__all__ if name.islower()}
    for name, shown in rows.items():
        real = list(inspect.signature(getattr(api, name)).parameters)
        by_place, _, by_name = (re.findall(r"\w+", side) for side in shown.partition("*"))
        assert by_place == real[: len(by_place)] and set(by_name) <= set(real), name


def test_the_generated_pages_are_current(generator):
    for page, text in generator["pages"]().items():
        assert text_of(page) == text, "Run `python scripts/reference.py`."


def test_every_setting_has_one_row():
    names = [field.name for field in fields(api.Settings) if field.compare]
    assert sorted(first_cells(DOCS / "reference" / "settings.md")) == sorted(names)


def test_every_flag_that_a_page_names_exists():
    flags = {code.split()[0] for code in first_cells(DOCS / "reference" / "commands.md")}
    for page in [README, *GUIDES, *REFERENCE]:
        named = re.findall(r"--[a-z][a-z-]*", " ".join(code_in(prose(page))))
        assert set(named) - flags - OTHERS_FLAGS == set(), page


def test_every_editor_setting_of_vs_code_is_documented():
    manifest = json.loads(text_of(ROOT / "vscode-client" / "package.json"))
    offered = re.findall(r'"sidelemma\.([\w.]+)": \{', json.dumps(manifest["contributes"]))
    names = {re.sub(r"[A-Z]", r"_\g<0>", name).lower() for name in offered}
    pages = [DOCS / "reference" / name for name in ("settings.md", "editors.md")]
    assert names and names <= {cell for page in pages for cell in first_cells(page)}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        yield (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        (name_of(page), target.name, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_is_in_a_table_of_contents():
    contents = [README, DOCS / "reference" / "README.md"]
    listed = {target for page in contents for target, _ in links(page)}
    assert [name_of(page) for page in PAGES if page.resolve() not in listed] == []


def test_the_readme_and_the_guides_take_half_an_hour():
    assert sum(len(text_of(page).split()) for page in [README, *GUIDES]) <= HALF_AN_HOUR


@pytest.mark.parametrize("page", [README, *GUIDES], ids=name_of)
def test_a_newcomer_meets_no_word_of_the_insides(page):
    visible = re.sub(r"\]\([^)]*\)", "", text_of(page))
    assert re.findall(r"(?i)\b(?:worker|part|stand-in|gate|rule|hole)s?\b", visible) == []


def test_the_steps_in_the_guide_to_ci_are_those_of_the_workflow():
    (steps,) = blocks("yaml", DOCS / "guides" / "ci.md")
    assert text_of(DOCS / "workflows" / "gate.yml").endswith(f"steps:\n{steps}")


def test_the_example_of_a_rule_is_a_real_one():
    rule = text_of(next(ROOT.glob("lean_bridge/*/worker/lean/Sidelemma/Rules/Sizes.lean")))
    assert rule in blocks("lean", DOCS / "contributing.md")
