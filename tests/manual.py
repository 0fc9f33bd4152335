"""The pages of the manual."""

import re

from harness import ROOT

DOCS = ROOT / "docs"
README = ROOT / "README.md"
GUIDES = sorted((DOCS / "guides").glob("*.md"))
REFERENCE = sorted((DOCS / "reference").glob("*.md"))
PAGES = [README, *sorted(DOCS.rglob("*.md"))]


def text_of(page):
    return page.read_text("utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(language, page):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text_of(page))
