"""Slips in the steps of a proof."""

import itertools
import re
from collections.abc import Iterator

from sidelemma.edits.repairs.site import NAME, Guess, Site, replacing
from sidelemma_lean.source.text import Edit, Span

_ARGUMENT = r"(?:[\w.'!?]+|\((?:[^()\n]|\([^()\n]*\))*\))"
_RULE = r"(?:[^,\[\]()⟨⟩]|\([^()]*\)|\[[^\[\]]*\]|⟨[^⟨⟩]*⟩)+"


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" \t"))


def surplus(site: Site) -> Iterator[Guess]:
    problem, diagnosis = site.problem, "a tactic has nothing to do"
    if problem.mend and not problem.mend.text:
        yield Guess(diagnosis, problem.mend)
    line = site.line()
    is_whole_line = problem.offset == line.start + _indent(site.snapshot[line])
    if is_whole_line and line.stop < site.fault.stop + 1 and not problem.is_syntax:
        yield Guess(diagnosis, Edit(Span(site.line(-1).stop, line.stop), ""))


def indentation(site: Site) -> Iterator[Guess]:
    diagnosis = "a line is indented wrongly"
    if site.problem.text.startswith("`grind` failed"):
        return
    if "\t" in site.snapshot[site.body]:
        yield Guess(
            "Lean allows no tabs",
            site.rewritten(lambda text: text.expandtabs(2)),
            is_translation=True,
        )
    lines = [site.line(shift) for shift in (0, 1, 2, 3, -1)]
    for line in dict.fromkeys(line for line in lines if line.start > site.body.start):
        text = site.snapshot[line]
        above = site.snapshot[site.snapshot.line(site.snapshot.position(line.start).line - 1)]
        options = (_indent(above), _indent(above) + 2, _indent(text) - 2)
        for width in dict.fromkeys(width for width in options if 0 < width != _indent(text)):
            yield Guess(diagnosis, Edit(Span(line.start, line.start + _indent(text)), " " * width))


def brackets(site: Site) -> Iterator[Guess]:
    problem = site.problem
    if not problem.is_syntax:
        return
    if (found := site.snapshot.text[problem.offset : problem.offset + 1]) in tuple(")]}⟩"):
        yield Guess(f"a `{found}` is too many", Edit(Span(problem.offset, problem.offset + 1), ""))
    end = len(site.snapshot.text[: problem.offset].rstrip())
    for closer in re.findall(r"'([)\]}⟩])'", problem.text.partition("expected ")[2])[:2]:
        for at in dict.fromkeys((end, min(problem.stop, site.fault.stop))):
            yield Guess(f"a `{closer}` is missing", Edit(Span(at, at), closer))


def missing_by(site: Site) -> Iterator[Guess]:
    before = Span(site.body.start, min(site.problem.offset + 2, site.fault.stop))
    for match in site.finding(r"(?::=|=>)(?!\s*by\b)", before)[:2]:
        yield Guess("`by` is missing", replacing(match, f"{match[0]} by"), site.problem.is_syntax)
    if site.problem.is_syntax:
        for match in site.finding(
            rf"(?:(?<=\bby )|(?<==> )|(?<=· )|(?m:^) +)(?={NAME}|⟨)", site.line()
        )[:2]:
            yield Guess("a term needs `exact`", replacing(match, f"{match[0]}exact "))


def rewrite_direction(site: Site) -> Iterator[Guess]:
    for call in site.finding(rf"\b(?:rw|rwa|rewrite) *\[({_RULE}(?:,{_RULE})*)\]", site.body)[:2]:
        rules = site.finding(rf"(?=\S)(?:← *|<- *)?({_RULE})", Span(*call.span(1)))
        for rule in rules:
            turned = rule[1] if rule[0] != rule[1] else f"← {rule[1]}"
            yield Guess(f"`{rule[1].strip()}` rewrites the other way", replacing(rule, turned))
        for rule in rules[:1] if len(rules) > 1 else ():
            rest = [other[0].strip() for other in sorted(rules[1:], key=re.Match.start)]
            yield Guess(
                f"`{rule[1].strip()}` has nothing to rewrite", replacing(call, ", ".join(rest), 1)
            )


def argument_order(site: Site) -> Iterator[Guess]:
    if "mismatch" not in site.problem.text.partition("\n")[0]:
        return
    for pair in site.finding(rf"(?<=[ ⟨])(?=(({_ARGUMENT})(,? )({_ARGUMENT})))", site.line())[:3]:
        yield Guess(
            "two arguments are in the wrong order", replacing(pair, pair[4] + pair[3] + pair[2], 1)
        )
    term = site.snapshot[Span(site.problem.offset, site.problem.stop)].removeprefix("exact ")
    span = Span(site.problem.stop - len(term), site.problem.stop)
    whole = term if re.fullmatch(_ARGUMENT, term) else f"({term})"
    yield Guess("an equation is the wrong way round", Edit(span, f"{whole}.symm"))


def generalizing(site: Site) -> Iterator[Guess]:
    context = re.findall(rf"(?m)^((?:{NAME} )+):", f"{site.problem.text}\n{site.problem.goals}")
    stated = site.snapshot[Span(site.fault.span.start, site.body.start)].replace("(", " ").split()
    names = [name for name in dict.fromkeys(" ".join(context).split()) if name in stated][:6]
    for match in site.finding(rf"\binduction {NAME}(?! generalizing)(?= |\r?\n)", site.body)[:1]:
        for chosen in itertools.chain(names, map(" ".join, itertools.combinations(names, 2))):
            edit = replacing(match, f"{match[0]} generalizing {chosen}")
            yield Guess(f"the induction must generalise `{chosen}`", edit)


def missing_cases(site: Site) -> Iterator[Guess]:
    """The new cases have a `sorry`, which search then fills."""
    texts = [problem.text for problem in site.fault.problems]
    cases = re.findall(r"[Aa]lternative [`']([^`']+)[`'] has not been provided", "\n".join(texts))
    if site.problem.text.lower().startswith("missing cases"):
        cases = site.problem.text.strip().split("\n")[1:]
    after = Span(site.line().start, site.fault.stop)
    for first in re.compile(r"(?m)^ *(?=\| )").finditer(
        site.snapshot.text, after.start, after.stop
    ):
        block = re.compile(rf"(?:{first[0]}(?:\|| +\S)[^\r\n]*(?:\r?\n)*)+")
        found = block.match(site.snapshot.text, first.start(), site.fault.stop)
        if cases and found:
            end = first.start() + len(found[0].rstrip())
            added = "".join(f"{site.newline}{first[0]}| {case} => sorry" for case in cases)
            yield Guess(
                f"the case `{cases[0]}` is missing",
                Edit(Span(end, end), added),
                is_translation=True,
            )
        return
