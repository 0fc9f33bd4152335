"""Whatever a file or a message holds, it stays text in every report."""

import json
import re
import tarfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import cmarkgfm
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from batch_harness import commit, git
from harness import provided, sidelemma, write
from sidelemma.batch.shards import divided
from sidelemma.output.ci.github import annotations
from sidelemma.output.ci.markdown import markdown
from sidelemma.output.ci.notes import Report

_PIECES = [
    *"%\r\n,:|`*_<>&\\[]()# ∀a",
    "%0A",
    "::error::",
    "<b>",
    "www.a.org",
    "http://a.org",
    "```",
]
awkward = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=12).map("".join)


def report_of(name, reason, file="A.lean"):
    place = {"file": file, "line": 3, "column": 4, "declaration": name}
    verdict = {"status": "sorry", "accepted": False, "rule": "sorry", "reason": reason}
    return Report("check", [place | verdict])


@given(awkward, awkward)
def test_an_annotation_is_one_line_that_reads_back(name, reason):
    line, _summary = annotations(report_of(name + "x", reason, "a,b:c%.lean")).splitlines()
    properties, message = re.fullmatch(r"::error ([^:]*)::(.*)", line).groups()
    read = {key: unquote(value) for key, value in (p.split("=") for p in properties.split(","))}
    assert read.pop("file").endswith("a,b:c%.lean")
    assert read == {"line": "3", "col": "4", "title": f"sidelemma: sorry {name}x"}
    assert unquote(message) == reason


class _Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)


@given(awkward, awkward)
def test_a_summary_has_no_markup_but_its_own(name, reason):
    unsafe = cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    report = report_of(name, reason)
    report = Report("check", report.rows, patch=f" {reason}\n")
    tags = _Tags(cmarkgfm.github_flavored_markdown_to_html(markdown(report), unsafe)).tags
    frame = "h3 p strong table thead tr th th th th tbody tr td td td td details summary pre"
    assert [tag for tag in tags if tag not in ("code", "br")] == frame.split()


def test_a_long_summary_fits_a_pull_request():
    rows = report_of("t", "x" * 5000).rows * 3000
    text = markdown(Report("check", rows, patch="+\n" * 14_000))
    assert len(text) < 65_536 and "more are in the JSON" in text


@given(st.lists(st.integers(0, 50), max_size=20), st.integers(1, 6))
def test_shards_share_out_every_file_once(weights, count):
    weight = {Path(f"{number}.lean"): value for number, value in enumerate(weights)}
    orders = [[*weight][:: (-1) ** index] for index in range(count)]
    parts = [divided("check", orders[i], weight.get, (i + 1, count)) for i in range(count)]
    assert sorted(path for paths, _ in parts for path in paths) == sorted(weight)
    assert len({shard.files for _, shard in parts}) == 1
    loads = [sum(weight[path] + 1 for path in paths) for paths, _ in parts]
    assert max(loads) - min(loads) <= max(weights, default=0) + 1


@pytest.fixture(scope="module")
def schema():
    [archive] = provided("sarif").glob("*.tgz")
    with tarfile.open(archive) as files:
        return json.load(files.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        (["check"], ["sorry", "conditional", "sorry", "error"]),
        (["prove", ".", "--time=60"], ["proved", "refuted", "error"]),
        (["verify", "a é.lean", "--against", "a é.lean"], ["rejected"] * 2),
    ],
)
def test_sarif_is_valid(tmp_path, schema, command, rules):
    text = "theorem a : 1 < 2 := sorry\ntheorem b : 1 < 2 := a\ntheorem c : 2 < 1 := sorry\n"
    write(tmp_path / "a é.lean", text)
    (tmp_path / "z.lean").write_bytes(b"\xff")
    log = sidelemma(*command, "--format=sarif", cwd=tmp_path).json
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    results = log["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == rules
    place = results[0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "a%20%C3%A9.lean",
        1,
    )


def test_the_merged_patch_applies_at_the_top_of_the_repository(tmp_path):
    texts = {
        'a "é".lean': "example : 1 < 2 := sorry",
        "b.lean": "\nexample : 2 < 3 := by\r\n  sorry\r\n",
    }
    files = [write(tmp_path / "sub" / name, text) for name, text in texts.items()]
    commit(tmp_path)
    for index in (1, 2):
        flags = [f"--shard={index}/2", f"--report=json=../{index}.json", "--write"]
        assert sidelemma("prove", tmp_path / "sub", *flags, cwd=tmp_path / "sub").code == 0
    written = [file.read_bytes() for file in files]
    git(tmp_path, "checkout", ".")
    merged = sidelemma("merge", "1.json", "2.json", "--format=patch", cwd=tmp_path)
    git(tmp_path, "apply", stdin=merged.stdout.encode())
    assert [file.read_bytes() for file in files] == written and b"sorry" not in b"".join(written)


def test_stopgaps_are_counted_among_the_repairs():
    real, stopgap = ({"status": "repaired", "repair": {"stopgap": flag}} for flag in (False, True))
    report = Report("repair", [real, stopgap, {"status": "sorried"}])
    assert report.summary == "2 repaired (1 by a stopgap), 1 sorried"
