"""The examples in `--help`. The first of each command is also in the overview."""

EXAMPLES: dict[str, list[tuple[str, str]]] = {
    "prove": [
        ("Sort.lean", "show a diff that fills its sorries"),
        (". --write --jobs 2", "fill every sorry in this project"),
    ],
    "verify": [
        ("New.lean --against Old.lean", "judge someone's completion"),
        (". --against HEAD", "judge what has changed since a commit"),
    ],
    "check": [
        ("", "fail if anything has or rests on a sorry"),
        ("--update-baseline", "from now on, fail only on new ones"),
    ],
    "watch": [("", "check after each save")],
    "merge": [("1.json 2.json --format sarif", "one report from two shards")],
    "blueprint": [
        ("Sort.lean --decl sort_spec", "show lemmas that would prove it"),
        ("Sort.lean --decl sort_spec --show", "show what it rests on now"),
        ("blueprint/src/content.tex", "hold a LaTeX blueprint against Lean"),
    ],
    "explain": [("Sort.lean --write", "explain errors, and apply repairs")],
    "repair": [
        ("--write", "mend this project after a new toolchain"),
        ("--write --sorry --since HEAD", "and put a sorry where that fails"),
    ],
    "shorten": [("Sort.lean", "show shorter proofs")],
    "solve": [("problem.md", "needs a model; writes problem.lean")],
    "steps": [("solutions.md", "show the step that fails")],
    "train": [("run.json --out scorer.json", "for `steps --scorer`")],
    "eval": [(". --blank --sample 5", "see how it does on your own theorems")],
    "doctor": [("", "run it in your project")],
    "lsp": [("", "for an editor to start")],
    "mcp": [("", "for an MCP client to start")],
    "install": [
        ("", "show what an AI assistant needs here"),
        ("--write --assistant cursor", "write that for Cursor"),
    ],
    "serve": [("", "make the commands in this project quick")],
}
_IN_OVERVIEW = (
    "prove",
    "blueprint",
    "explain",
    "repair",
    "shorten",
    "check",
    "verify",
    "steps",
    "doctor",
)
_EXIT_CODES = "exit codes: 0 nothing remains, 1 findings remain, 2 the job could not run"


def _listed(rows: list[tuple[str, str]]) -> str:
    width = max(len(call) for call, _ in rows)
    return "examples:" + "".join(f"\n  sidelemma {call:<{width}}  # {note}" for call, note in rows)


def _rows(command: str) -> list[tuple[str, str]]:
    return [(f"{command} {arguments}".strip(), note) for arguments, note in EXAMPLES[command]]


def of(command: str) -> str:
    return _listed(_rows(command))


def overview() -> str:
    return f"{_listed([_rows(command)[0] for command in _IN_OVERVIEW])}\n\n{_EXIT_CODES}"
