"""Each export, with names and docstrings that would be markup if they were not text."""

import asyncio
import html
import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import write
from sidelemma import api
from sidelemma.output.blueprint.export import exporter
from sidelemma.output.blueprint.latex import latex
from sidelemma.output.blueprint.picture import BOX_HEIGHT, picture

NAME = """«<script>"a' 5% b_c \\d {e} #$ [f],»"""
PROSE = """<script>alert("x")</script> 100% a_b \\input{/x} \\end{lemma} -- ~^&$ 'q' ]"""
TEXT = f"""\
def size_of (n : Nat) := n % 2
/-- {PROSE} -/
theorem {NAME} (n : Nat) : size_of n < 2 := sorry
theorem small_one : 0 < 1 := by decide
theorem top : size_of 0 < 2 ∧ 0 < 1 := ⟨{NAME} 0, small_one⟩
"""
WEB = r"""\documentclass{report}
\usepackage{amsthm}
\usepackage[dep_graph]{blueprint}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{definition}[theorem]{Definition}
\begin{document}
\chapter{Plan}
\input{content}
\end{document}
"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    async def derive():
        async with api.Pool() as pool:
            snapshot = api.Snapshot(tmp_path_factory.mktemp("export") / "A.lean", TEXT)
            return await api.dependencies(pool, snapshot, "top")

    return asyncio.run(derive())


def exported(graph, path):
    exporter(path)(graph)
    return path.read_text("utf-8")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_leanblueprint_builds_the_latex(graph, tmp_path):
    source = write(tmp_path / "src" / "web.tex", WEB).parent
    content = exported(graph, source / "content.tex")
    assert "\\lean{top}\n  \\leanok\n  \\uses{size_of}" in content
    assert content.count(r"\leanok") == 6
    plastex = [sys.executable, "-c", "from plasTeX.client import plastex; plastex()", "web.tex"]
    flags = ["--plugins", "plastexdepgraph", "plastexshowmore", "leanblueprint", "--dir=../web"]
    done = subprocess.run([*plastex, *flags, "--split-level=0"], cwd=source, capture_output=True)
    assert (done.returncode, b"ERROR" in done.stderr) == (0, False), done.stderr.decode()
    assert (tmp_path / "lean_decls").read_text().split() == ["size_of", "small_one", "top"]
    pages = {file.name: file.read_text("utf-8") for file in (tmp_path / "web").glob("*.html")}
    assert "small_one -> top" in pages["dep_graph_document.html"].replace('"', "")
    for name in ("sect0001.html", "dep_graph_document.html"):
        text = Page(pages[name]).text.replace("’", "'")  # TeX curls it.
        assert PROSE in text and NAME in text
    assert not re.search('<script>(alert|")', "".join(pages.values()))


def test_the_page_is_self_contained(graph, tmp_path):
    page = Page(exported(graph, tmp_path / "a.HTML"))
    assert PROSE in page.text and NAME in page.text
    assert not {"script", "link", "img"} & {tag for tag, _ in page.tags}
    links = {attributes["href"] for tag, attributes in page.tags if tag == "a"}
    assert links == {"#" + attributes["id"] for tag, attributes in page.tags if tag == "section"}
    assert len(links) == 3


def test_mermaid(graph, tmp_path):
    chart = exported(graph, tmp_path / "a.mmd")
    labels = re.findall(r'^  n\d\["([^"<>\\]*)<br>(\w+)"\]', chart, re.MULTILINE)
    decoded = [(html.unescape(text.replace("#", "&#")), status) for text, status in labels]
    assert decoded == [("top", "conditional"), (NAME, "open"), ("small_one", "proved")]
    assert "n0 --> n1\n  n0 --> n2\n" in chart


def test_json(graph, tmp_path):
    data = json.loads(exported(graph, tmp_path / "a.json"))
    assert (data["schema"], data["declaration"], data["status"]) == (1, "top", "conditional")
    assert (data["nodes"][1]["name"], data["nodes"][1]["docstring"]) == (NAME, PROSE)


@given(text=st.text())
def test_no_text_opens_a_tex_command_or_group(graph, text):
    def skeleton(docstring):
        lone = replace(graph.root, docstring=docstring, statement_uses=(), proof_uses=())
        rest = re.sub(r"\\text\w+|\\[#$%&_{}]", "", latex(api.Blueprint((lone,))))
        assert rest.count("{") == rest.count("}")
        return re.findall(r"\\\w*|[%$#]", rest)

    assert skeleton(text) == skeleton("")


@given(st.lists(st.sets(st.integers(0, 30), min_size=1, max_size=3), max_size=25))
def test_boxes_never_overlap_and_lemmas_are_to_the_right(users):
    links = {str(n): [] for n in range(len(users) + 1)}
    for number, parents in enumerate(users, 1):
        for parent in {parent % number for parent in parents}:
            links[str(parent)].append(str(number))
    ((_, _, part),) = picture(links).parts
    boxes = {box.name: box for box in part.boxes}
    assert all(boxes[a].x + boxes[a].width < boxes[b].x for a in links for b in links[a])
    for a, b in ((a, b) for a in boxes.values() for b in boxes.values() if a.name < b.name):
        assert a.x != b.x or abs(a.y - b.y) >= BOX_HEIGHT
