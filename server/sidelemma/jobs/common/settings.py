"""One schema for settings, wherever they come from. docs/reference/settings.md lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sidelemma.jobs.common.removed_rules import still_rules
from sidelemma.jobs.common.step_settings import STEP_ROLES, StepSettings
from sidelemma_lean.backend import Policy

ROLES = (
    *("prover", "agent", "planner", "reviewer"),
    *("reasoner", "formalizer", "statement_judge", "error_judge", "completeness_judge"),
    *STEP_ROLES,
)
RULES = ("automation", "direct", "agent", "decompose")
PROMPT_STYLES = ("chat", "completion")
_OPEN_PROVER: dict[str, object] = {"rules": ["automation", "direct"], "prompt_style": "completion"}
PRESETS: Mapping[str, Mapping[str, object]] = {
    "ax-prover": {"rules": ["agent"], "agent_calls": 200, "attempts": 200, "model_time": 1500},
    "leap": {
        "rules": ["direct", "decompose"],
        "attempts": 20,
        "sketches": 4,
        "depth": 10,
        "model_time": 86_400,
    },
    "magenta": {
        "rules": ["direct"],
        "rounds": 32,
        "statements": 512,
        "attempts": 4096,
        "model_time": 86_400,
    },
    "goedel-prover": _OPEN_PROVER | {"context_tokens": 40_960, "reply_tokens": 32_768},
    "deepseek-prover": _OPEN_PROVER
    | {"context_tokens": 32_768, "reply_tokens": 8192, "revise": False},
    "kimina-prover": _OPEN_PROVER | {"context_tokens": 32_768, "reply_tokens": 8096},
}


@dataclass(frozen=True)
class ProjectCaps:
    """A job can span several projects. Each is held to its own caps, and all to the user's."""

    home: Path
    users: Mapping[str, Any]
    """The caps as they would be without the project's file."""


@dataclass(frozen=True, kw_only=True)
class Settings(StepSettings):
    """scripts/reference.py takes each comment here for a heading, and prints each docstring."""

    # Searching
    time: float = 10.0
    """Seconds of search for each hole. Searching and tidying end within a second more; only
    loading and certifying come on top.
    """
    total_time: float = 0.0
    """Seconds for a whole run of `prove`; 0 for no limit."""
    tactics: tuple[str, ...] = ()
    """Your project's own closing tactics, to try on the goal and on its subgoals."""
    avoid_tactics: tuple[str, ...] = ()
    """Keywords that no proof may contain. To avoid both `simp` and `simp_all`, name both."""
    avoid_rules: tuple[str, ...] = ()
    """Rules of the search to switch off."""
    trace: bool = False
    """`prove` prints what the search tries, and so uses no stored result."""
    cache: bool = True
    """Start from stored results. They are certified again."""

    # What is accepted
    allow_conditional: bool = False
    """Also use proofs that rest on other sorries."""
    allow_native: bool = False
    """Admit native evaluation, as in `native_decide` and `bv_decide`."""
    allowed_axioms: tuple[str, ...] = ()
    """Axioms that `check` admits beside Lean's three, by full name. Those of Lean's three that are
    named here may be gained by a proof from `shorten`.
    """
    leanchecker: bool = False
    """`check` also has Lean's own `leanchecker` replay each module."""

    # Processes and limits
    build: bool = False
    """Let Lake build imports that are missing or out of date."""
    jobs: int = 1
    """Lean processes that a command may use at once. An editor chooses for itself."""
    job_memory: int = 1024
    """Megabytes that must be free before a command starts a further Lean process. If an earlier
    one has taken more, that much must be free.
    """
    memory_limit: int = 4096
    """Megabytes of private memory at which a Lean process is stopped. In an editor, `mcp`, `watch`
    and `serve`, it is also what all the processes may keep together.
    """
    load_time: float = 600.0
    """Seconds that Lean may take to load a file, or to certify a proof."""
    idle_time: float = 300.0
    """Seconds after which a server stops a Lean process that is not in use."""
    share: bool = True
    """Commands use the Lean processes of a running `mcp`, `watch` or `serve`."""
    max_file_size: int = 10_000_000
    """The most characters in a Lean file."""
    max_holes: int = 10_000
    """The most sorries in a file."""
    max_nesting: int = 1_000
    """The most brackets within brackets."""

    # Choosing a model
    no_model: bool = False
    """Call no model, even if one is chosen."""
    use_model: bool = True
    """Whether you have chosen to use a model. Naming one in your own settings sets this. In
    Python it is true by default, since a program chooses by making `Models`.
    """
    model: str = ""
    """The model for every role: Claude's name, `openai:NAME`, or in VS Code `editor:VENDOR/ID`.
    If empty, `claude-opus-5-5`.
    """
    role_models: Mapping[str, str] = field(default_factory=dict)
    """A table from a role to a model of its own."""
    effort: str = ""
    """The API's reasoning effort, such as `low` or `high`."""
    preset: str = ""
    """A named group of settings. Any setting that you give yourself wins over it."""
    reply_tokens: int = 16_000
    """The longest reply, thinking included. One that runs on is cut off."""
    context_tokens: int = 0
    """The model's context, for the prompt and the reply together; 0 if it is large."""

    # Spending
    max_calls: int = 200
    """The most calls of a model in a whole job."""
    max_tokens: int = 2_000_000
    """The most tokens in a whole job."""
    max_cost: float = 2.0
    """The most dollars for a whole job."""
    project_caps: ProjectCaps | None = field(default=None, compare=False)
    """No setting: `load_settings` notes here that a project's file has lowered a cap."""
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Dollars for a million tokens, as in `{ "my-model" = { input = 3, output = 15 } }`. An entry
    may also have `cache_read` and `cache_write`.
    """
    log: str = ""
    """A file to which the run log is appended."""
    replay: str = ""
    """A run log from which to take the replies, so that no model is called."""

    # Proving with a model
    rules: tuple[str, ...] = RULES
    """The methods to use: `automation` is the search, and the others ask a model."""
    attempts: int = 4
    """How often each method may ask for a whole proof of a hole, or of a statement in `solve`."""
    revise: bool = True
    """Show the model what went wrong before. If not, each attempt is an independent sample."""
    model_time: float = 3600.0
    """Seconds that a model gets for each hole, after the search."""
    proof_samples: int = 0
    """Proofs that `direct` asks for at once. 0 means four from a cheap model, and otherwise one."""
    prompt_style: str = "chat"
    """`chat` sends instructions and premises with the goal. `completion` sends only the file."""
    agent_calls: int = 25
    """Calls that the agent may make for a hole."""
    agent_tools: bool = True
    """Give the agent its tools."""
    agent_documents: bool = False
    """The agent may read the project's documents too, and so send them to its provider."""
    loogle: str = ""
    """The address that gives the agent this tool, such as `https://loogle.lean-lang.org/json`."""
    leansearch: str = ""
    """The address that gives the agent this tool, such as `https://leansearch.net/search`."""

    # Blueprints from a model
    sketches: int = 2
    """Accepted sketches for one goal. Each has `attempts` tries."""
    depth: int = 3
    """Levels of lemmas."""
    lemma_jobs: int = 4
    """Lemmas of one sketch that are worked on at once."""
    review: bool = True
    """Have the role `reviewer` judge each sketch."""
    share_lemmas: bool = True
    """Prove two lemmas with the same statement only once."""

    # Problems in words
    rounds: int = 3
    """Chains of reasoning for each problem."""
    statements: int = 4
    """Lean statements to try for each chain."""
    statement_judge: bool = True
    """Have a model compare each statement with the words that it stands for, in `steps` too."""
    completeness_judge: bool = False
    """Have a model judge whether the proof covers the solution."""

    # Assistants
    answer_time: float = 50.0
    """Seconds after which an MCP call answers with a handle, and its job goes on."""
    answer_size: int = 25_000
    """Bytes in an MCP answer. A longer one comes in pages."""

    # Editors
    check_on_save: bool = True
    """Report what each theorem rests on, when its file is opened or saved."""
    background: bool = True
    """After a save, look for proofs of the easy holes."""
    background_time: float = 2.0
    """Seconds of search for each of those."""
    code_lens: bool = True
    """Show a code lens on each declaration that has a sorry."""

    @property
    def memory(self) -> int:
        """How many failed attempts a model is reminded of."""
        return 4 if self.revise else 0

    @property
    def policy(self) -> Policy:
        return Policy(self.allow_native, self.avoid_tactics, still_rules(self.avoid_rules))
