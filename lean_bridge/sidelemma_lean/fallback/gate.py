"""What is refused on sight.

Where no constant is replayed, Lean's own kernel check has to count. It does only if no code in the
file can go round it, or answer for `#print`.
"""

import re

from sidelemma_lean.backend import Fill, Policy
from sidelemma_lean.lake.project import Setup
from sidelemma_lean.source.commands import DECLARING, KEYWORDS, commands
from sidelemma_lean.source.lexer import BRACKETS, Token, code_of, tokens
from sidelemma_lean.worker_sources import gate_words

_CODE = r"run_(?:cmd|elab|meta|tac|conv)|by_elab|elab|elab_rules|d?simproc\w*|initialize"
_METAPROGRAM = re.compile(rf"skipKernelTC|\b(?:{_CODE}|Lean)\b")
_IMPORT = re.compile(r"(?m)^(?:public |meta )*import .*")
_NEW_SYNTAX = r"macro|macro_rules|syntax|notation\d?|infix[lr]?|prefix|postfix"
_SENSITIVE = re.compile(
    rf"\b(?:{_NEW_SYNTAX}|unsafe|implemented_by|extern|csimp|axiom|include_str|eval|\w*unexpander)\b"
    r"|#exit|#guard|`|\$[\w(\[]"
)
_RUNS_CODE = re.compile("|".join([_CODE, *gate_words("codeKeywords"), "#[a-z_]{4,}.*"]))
_SEARCH = re.compile(r"(?:exact|apply|rw|d?simp\w*|try|grind|aesop|omega|bv_decide|tauto)\?")
_NATIVE = {*gate_words("nativeKeywords"), "native"}
_HARMLESS = gate_words("harmlessOptions")
_SIMPLE = re.compile(r"(?:by )?(?:[\w.']+(?: only)?(?: \[[^\[\]]*\])?|exact [^|;]*)")
WHY = "which only the worker can check"


def distrust(text: str, setup: Setup | None) -> str | None:
    """Why Lean's word on this text is not enough."""
    code = _IMPORT.sub("", code_of(text))
    if found := _METAPROGRAM.search(code + str(setup and setup.lake["options"])):
        return f"the file uses `{found[0]}`, {WHY}"
    if "#print" in code and re.search(rf"\b(?:{_NEW_SYNTAX})\b(?:(?!\n\S).)*#print", code, re.S):
        return f"the file redefines `#print`, {WHY}"
    return None


def new_means(before: str, after: str) -> str | None:
    """A completion may bring no syntax, axiom or running code of its own."""
    known = {line.strip() for line in code_of(before).split("\n")}
    for number, line in enumerate(code_of(after).split("\n"), 1):
        if line.strip() not in known and (found := _SENSITIVE.search(line)):
            return f"line {number} is new and uses `{found[0]}`, {WHY}"
    return None


def _objection(token: Token, following: str, policy: Policy) -> str | None:
    word = token.text
    if token.is_hole or word == "stop" or "sorryAx" in word:
        return "it leaves a hole"
    if _RUNS_CODE.fullmatch(word):
        return f"`{word}` runs arbitrary code"
    if word in KEYWORDS or word in ("`(", "@[") or word.startswith(("_hole", "_filled")):
        return "it contains a command or a quotation"
    if word in _NATIVE and not policy.allow_native:
        return "it uses native evaluation, which `--allow-native` admits"
    if _SEARCH.fullmatch(word):
        return f"`{word}` is a search tactic"
    if word in policy.avoid_tactics:
        return f"the setting `avoid_tactics` names `{word}`"
    if word == "set_option" and following.partition(".")[0] not in _HARMLESS:
        return f"it sets the option `{following}`"
    return None


def objections(text: str, policy: Policy, allow_holes: bool = False) -> list[str]:
    """To a term, a run of tactics, or a declaration after its keyword."""
    found, closers, said = tokens(text), [], []
    for token, following in zip(found, [*(t.text for t in found[1:]), ""], strict=False):
        if not (allow_holes and token.is_hole):
            said.append(_objection(token, following, policy))
        if token.text in BRACKETS:
            closers.append(BRACKETS[token.text])
        elif token.text in BRACKETS.values() and (not closers or closers.pop() != token.text):
            said.append("its brackets do not match")
        elif token.kind == "literal" and re.search(r"[{}]", token.text):
            said.append(f"it has code in a string, {WHY}")
    # A comment that is left open would swallow the mark.
    is_closed = not closers and "¶" in (token.text for token in tokens(text + "\n¶")[-1:])
    is_closed &= not any(token.text in ('"', "«") for token in found)
    said += [distrust(text, None), None if is_closed else "it leaves something open"]
    return [objection for objection in said if objection]


def refusal(fill: Fill, policy: Policy, allow_holes: bool = False) -> str | None:
    below = {token.text.rpartition(".")[2] for token in tokens(fill.hole.snapshot.text)}
    kinds = ("theorem", "def") if policy.is_blueprint else ("theorem",)
    for lemma in commands(fill.lemmas):
        words = [t for t in lemma.tokens if not t.is_docstring]
        keyword, *rest = [t for t in words if t.text not in ("private", "noncomputable")] or words
        if keyword.text not in kinds or not rest or any(t.text in DECLARING for t in rest):
            return "only plain theorems may be added"
        if any(token.text in ("where", "rec", "deriving") for token in rest):
            return "only plain theorems may be added"
        if rest[0].text.rpartition(".")[2] in below:
            return f"the name of the lemma `{rest[0].text}` is in use"
        body = fill.lemmas[keyword.span.stop : lemma.span.stop]
        if found := objections(body, policy, allow_holes):
            return found[0]
    return next(iter(objections(fill.edit.text, policy, allow_holes)), None)


def is_delimited(fill: Fill) -> bool:
    """Whether the text around the fill is sure to stay out of it, and the fill in one piece."""
    text, hole, own = fill.hole.snapshot.text, fill.hole.span, fill.edit.text
    words = [token.text for token in tokens(own)]
    if words[:1] == ["("] and not objections(own.strip()[1:-1], Policy(allow_native=True)):
        return True
    before = next((t for t in reversed(tokens(text)) if t.span.stop <= hole.start), None)
    after = next((t for t in tokens(text) if t.span.start >= hole.stop), None)
    opens_block = before and before.text in ("by", "=>", ":=", "·", ".", "from", "(", "⟨", "{", ",")
    column = fill.hole.snapshot.position(hole.start).column - 1
    starts_line = not text[hole.start - column : hole.start].strip()
    is_simple = bool(_SIMPLE.fullmatch(own))
    if not (opens_block or ((starts_line or is_simple) and fill.hole.is_tactic)):
        return False
    if after is None or after.text in BRACKETS.values():
        return True
    if not after.starts_line:
        return is_simple and after.text in (",", ";")
    least = min([column, *(t.column for t in tokens(own) if t.starts_line and t.span.start)])
    return after.column < least or (
        fill.hole.is_tactic and after.column == least and after.text not in ("|", "<;>")
    )
