import re
import subprocess
import sys
from dataclasses import fields

from harness import ROOT
from sidelemma import api

PAGES = sorted((ROOT / "docs").glob("*.md"))


def doc(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_python_example_runs(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", doc("api.md"), re.DOTALL)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.decode().startswith("1 proved\nexample (a b : Nat) : a + b = b + a := by ")


def test_every_public_name_is_documented():
    assert [name for name in api.__all__ if f"`{name}" not in doc("api.md")] == []


def test_every_setting_is_documented():
    text = "".join(doc(page.name) for page in PAGES).replace("_", "").lower()
    names = [field.name for field in fields(api.Settings) if field.compare]
    assert [name for name in names if f"`{name.replace('_', '')}`" not in text] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *PAGES]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                file,
                anchor,
            )


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


def test_the_example_of_a_rule_is_a_real_one():
    rule = next(ROOT.glob("lean_bridge/*/worker/lean/Sidelemma/Rules/Sizes.lean")).read_text(
        "utf-8"
    )
    assert f"```lean\n{rule}```" in doc("contributing.md")
