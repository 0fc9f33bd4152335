"""Seeded Lean projects with a leanblueprint document, and leanblueprint's own reading of one."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass, field

from harness import lake, lake_project, write

WEB = r"""
\documentclass{report}
\usepackage{amsmath, amsthm}
\usepackage[dep_graph]{blueprint}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{definition}[theorem]{Definition}
\newtheorem{remark}[theorem]{Remark}
\newcommand{\beginlemma}[1]{\begin{lemma}\label{#1}}
\newcommand{\finishlemma}{\end{lemma}}
\newcommand{\shortproof}[1]{\begin{proof}#1\end{proof}}
\begin{document}
\input{content}
\end{document}
"""
_PLASTEX = """
import json
from plasTeX.client import collect_renderer_config
from plasTeX.Compile import load_renderer, parse
from plasTeX.Config import defaultConfig

collect_renderer_config(config := defaultConfig())
config["general"]["plugins"] = ["plastexdepgraph", "plastexshowmore", "leanblueprint"]
document = parse("web.tex", config).ownerDocument
(graph,) = document.userdata["dep_graph"]["graphs"].values()
nodes = {
    n.id: [n.userdata.get("leandecls", []), bool(n.userdata.get("leanok")), n.userdata["proved"]]
    for n in graph.nodes
}
edges = [[user.id, used.id] for used, user in graph.edges | graph.proof_edges]
load_renderer("HTML5", config).render(document)
print(json.dumps([nodes, sorted(edges)]))
"""


def built_by_leanblueprint(folder):
    """Its nodes, each with its names and its two claims, and its edges."""
    done = subprocess.run([sys.executable, "-c", _PLASTEX], cwd=folder, capture_output=True)
    assert (done.returncode, b"ERROR" in done.stderr) == (0, False), done.stderr.decode()
    assert (folder / "dep_graph_document.html").exists()
    return json.loads(done.stdout.splitlines()[-1])


def as_we_read(document):
    nodes = {
        s.label: [[n.text for n in s.names], bool(s.claims), bool(s.proof and s.proof.claims)]
        for s in document.statements
        if s.is_node
    }
    edges = {
        (s.label, used.label)
        for s in document.statements
        for block in s.blocks
        for used in document.used_by(block)
        if s.is_node
    }
    return [nodes, sorted(map(list, edges))]


@dataclass
class Lemma:
    """What the document says of it. At first that is true."""

    number: int
    state: str
    """`proved`, `open`, `hidden` where the sorry is in a helper, or `planned`."""
    cited: list[int]
    """In Lean; some of them through a helper."""
    uses: list[str]
    style: int
    name: str = ""
    claims: list[bool] = field(default_factory=list)

    @property
    def label(self):
        return f"lem:n{self.number}"


def lemmas_of(seed, count=24):
    chance, lemmas = random.Random(seed), []
    for number in range(count):
        state = chance.choice(["proved"] * 4 + ["open", "hidden", "planned"])
        stated = [one.number for one in lemmas if one.state != "planned"]
        cited = chance.sample(stated, min(len(stated), chance.randint(1, 3)))
        cited = [] if state in ("open", "planned") else cited
        planned = chance.sample(range(number), min(number, 2)) if not cited else []
        uses = [f"lem:n{other}" for other in cited + planned]
        name = "" if state == "planned" else f"Demo.fact{number}"
        claims = [state != "planned", state == "proved"]
        lemmas.append(Lemma(number, state, cited, uses, chance.randrange(6), name, claims))
    return lemmas


def _lean(lemma):
    number, claim = lemma.number, f": {lemma.number} < size := "
    facts = [f"have _ := fact{other}; " for other in lemma.cited]
    ending = "by decide" if lemma.state == "proved" else "sorry"
    if lemma.state == "open":
        yield f"theorem fact{number} {claim}sorry"
    elif lemma.state != "planned":
        yield f"private theorem helper{number} {claim}{''.join(facts[1:])}{ending}"
        yield f"theorem fact{number} {claim}{''.join(facts[:1])}helper{number}"
    if lemma.state != "planned":
        yield f'@[deprecated fact{number} (since := "1")] def old{number} := ()'


def _latex(lemma):
    separator = [", ", ",", ",\n    ", ", % why\n    ", " , ", ", "][lemma.style]
    uses = [rf"\uses{{{separator.join(lemma.uses)}}}"] if lemma.uses else []
    stated = [rf"\lean{{{lemma.name}}}"] if lemma.name else []
    stated += [r"\leanok"] * lemma.claims[0] + [r"\uses{def:size}", "It is $<$ 100\\%."]
    proved = [r"\leanok"] * lemma.claims[1] + uses + [r"By \verb|\leanok|. % \uses{no}"]
    gap = [" ", "\n  ", "\n", "\n\t", "%\n  ", "\n  "][lemma.style]
    statement, proof = (gap + gap.join(parts) + "\n" for parts in (stated, proved))
    if lemma.style == 5:
        return f"\\beginlemma{{{lemma.label}}}{statement}\\finishlemma\n\\shortproof{{{proof}}}\n"
    return (
        f"\\begin{{lemma}}[A {{[title]}}]{gap}\\label{{{lemma.label}}}{statement}\\end{{lemma}}\n"
        f"\\begin{{proof}}{proof}\\end{{proof}}\n"
    )


def write_document(project, lemmas, newline="\n"):
    """Gives the file to ask about."""
    size = r"\begin{definition}\label{def:size}\lean{Demo.size}\leanok A size.\end{definition}"
    texts = {"web": WEB, "later": "\n".join(map(_latex, lemmas[10:]))}
    texts["content"] = "\n".join([size, *map(_latex, lemmas[:10]), "\\input{later}\n"])
    for name, text in texts.items():
        path = write(project / "blueprint" / "src" / f"{name}.tex", "")
        path.write_bytes(text.replace("\n", newline).encode())
    return path


def write_project(folder, lemmas):
    first, rest = (
        "\n".join(t for one in part for t in _lean(one)) for part in (lemmas[:9], lemmas[9:])
    )
    files = {
        "A": f"namespace Demo\ndef size := 100\n{first}\n",
        "B": f"import Demo.A\nnamespace Demo\n{rest}\n",
    }
    lake(lake_project(folder, files), "build")
    return folder
