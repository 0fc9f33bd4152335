"""Reading a leanblueprint document, with no Lean."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents import WEB, as_we_read, built_by_leanblueprint
from harness import write
from sidelemma.api import SidelemmaError
from sidelemma.jobs.document.findings import Cite, Claim, Uncite, Unmark
from sidelemma.jobs.document.latex.reading import read_document
from sidelemma.jobs.document.mending import mended

ODD = r"""
\newenvironment{keylemma}[2][Key]{\begin{lemma}[#1]\label{#2}}{\end{lemma}}
\newcommand{\done}{\leanok}
\newcommand{\omitted}[1]{}
\def\needs#1{\uses{#1}}
\let\formal\lean
\newif\ifdraft
\chapter{One}
\begin{definition}\label{a}\formal{A.a,
    A.b}\mathlibok Text.\end{definition}
% \begin{lemma}\label{commented}\end{lemma}
\begin{verbatim}
\begin{lemma}\label{verbatim} 100% {
\end{verbatim}
\iffalse \begin{lemma}\label{false}\ifdraft\fi\end{lemma} \fi
\omitted{\begin{lemma}\label{omitted}\end{lemma}}
\ifdraft \begin{lemma}\label{draft}\end{lemma} \else
\begin{keylemma}{b}\done\needs{a}\lean{A.long_%
   name} See \verb+\uses{c}+.\end{keylemma}
\fi
Some words between.
\begin{proof}[Of $[0, 1)$ it]\proves{b}\leanok\uses{c}\uses{a} Only the last counts.\end{proof}
\begin{lemma}\label{c}{\leanok}
  \begin{itemize}\item \uses{a} Nested marks do not count.\end{itemize}
  \begin{equation}\label{equation} 1 \end{equation}
\end{lemma}
\begin{remark}\label{remark} It takes the proof.\end{remark}
\begin{proof}\leanok\uses{b} Text.\end{proof}
\begin{theorem}\label{d}\notready Text.\end{theorem}
\begin{theorem}\label{e}\uses{d} Text.\end{theorem}
\section{Two}
\begin{proof}\leanok Of nothing, in a new section.\end{proof}
\begin{proof}\proves{d}\leanok\uses{b,
  c} Text.\end{proof}
"""


def document_of(folder, text):
    write(folder / "web.tex", WEB)
    return read_document(write(folder / "content.tex", text))


def test_we_read_what_leanblueprint_reads(tmp_path):
    text = ODD.replace(
        "$[0, 1)$ ", ""
    )  # plasTeX pairs the brackets in a title, and LaTeX does not.
    ours = as_we_read(document_of(tmp_path, text))
    assert ours == built_by_leanblueprint(tmp_path) == as_we_read(document_of(tmp_path, ODD))
    assert [*ours[0]] == ["a", "b", "c", "d", "e"]
    assert ours[0]["b"] == [["A.long_name"], True, True]
    assert ours[1] == [["b", "a"], ["d", "b"], ["d", "c"], ["e", "d"]]


def test_a_chapter_is_read_as_part_of_the_whole(tmp_path):
    web = r"\usepackage[dep_graph, thms=dfn + lem]{blueprint}\input{parts/one} \input parts/two"
    write(tmp_path / "web.tex", r"\documentclass{book}\input{xy}" + web + "\n")
    write(tmp_path / "parts" / "one.tex", r"\begin{dfn}\label{a}\end{dfn}\endinput\begin{lem}")
    write(tmp_path / "parts" / "three.tex", r"\begin{lemma}\label{c}\end{lemma}")
    two = write(
        tmp_path / "parts" / "two.tex", r"\begin{lem}\label{b}\uses{a}\end{lem}\input{three}"
    )
    document = read_document(two)
    assert [source.path.name for source in document.sources] == ["two.tex", "three.tex"]
    assert as_we_read(document) == [
        {"a": [[], False, False], "b": [[], False, False]},
        [["b", "a"]],
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"\n\\input{missing}", "content.tex:2: there is no file `missing`"),
        (b"\\input{content}", "`content` inputs itself"),
        (b"\n\\begin{lemma}", "content.tex:2: this `lemma` is never closed"),
        (b"\\begin{lemma}\\lean{a\n\\end{lemma}", "content.tex:1: this `{` is never closed"),
        (b"\n\nSch\xf6n", "is not valid UTF-8 (line 3)"),
        ("\\leanok".encode("utf-16-le"), "is in UTF-16"),
        (b"a\rb", "carriage returns alone"),
        (b"\\def\\a#1{" + b"#1" * 2000 + b"}\\a{" + b"[]" * 1000 + b"}", "the macros expand to"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, said):
    (tmp_path / "content.tex").write_bytes(content)
    with pytest.raises(SidelemmaError) as raised:
        read_document(tmp_path / "content.tex")
    assert said in str(raised.value)


PIECES = [*"{}[]%,#\\\n ", "a", "#1", "\\verb|", "\\iffalse", "\\else", "\\fi", "\\a", "\\input"]
PIECES += ["\\begin{lemma}", "\\end{lemma}", "\\begin{proof}", "\\end{proof}", "\\begin", "\\end"]
PIECES += ["\\lean", "\\uses", "\\label", "\\leanok", "\\def", "\\let", "\\newcommand", "\\end{}"]


@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.tex"
    path.write_bytes("".join(pieces).encode())
    try:
        document = read_document(path)
    except SidelemmaError as error:
        assert "any.tex" in str(error)
    else:
        assert len(document.statements) <= pieces.count("\\begin{lemma}") + pieces.count("\\a")


@pytest.mark.parametrize(
    ("before", "mends", "after"),
    [
        ("\n  \\label{a}\n  Text", "+ok +b", "\n  \\label{a}\n  \\leanok\n  \\uses{b}\n  Text"),
        ("\n\tText", "+ok", "\n\t\\leanok\n\tText"),
        ("[T]Text", "+ok", "[T] \\leanok Text"),
        ("\\lean{a}% why\nText", "+ok", "\\lean{a} \\leanok% why\nText"),
        ("\n \\leanok\n Text", "+b +c", "\n \\leanok\n \\uses{b, c}\n Text"),
        ("\n \\leanok\n Text", "-ok +b", "\n \\uses{b}\n Text"),
        ("\n \\leanok % why\n Text", "-ok", "\n % why\n Text"),
        ("\\label{a} \\leanok Text", "-ok", "\\label{a} Text"),
        ("\\uses{a,b}", "+c", "\\uses{a,b,c}"),
        ("\\uses{a,\n      b,}", "+c", "\\uses{a,\n      b,\n      c,}"),
        ("\\uses{}", "+c", "\\uses{c}"),
        ("\\uses{a, b, c}", "-a -c", "\\uses{b}"),
        ("\\uses{a, b}", "-a -b +c", "\\uses{c}"),
        ("\\uses{a, % x, y\n b}", "-b", "\\uses{a % x, y\n }"),
        ("\n \\uses{a,\n b}\n Text", "-a -b", "\n Text"),
    ],
)
def test_an_edit_keeps_the_layout(tmp_path, before, mends, after):
    (block,) = document_of(tmp_path, f"\\begin{{lemma}}{before}\n\\end{{lemma}}").statements
    known = {f"-{item.text}": Uncite(block, item) for item in block.uses} | {"+ok": Claim(block)}
    known |= {"-ok": Unmark(block, block.claims[0])} if block.claims else {}
    ((_, new),) = mended(known.get(word) or Cite(block, word[1:]) for word in mends.split())
    assert new.text == f"\\begin{{lemma}}{after}\n\\end{{lemma}}"
