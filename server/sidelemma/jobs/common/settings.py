"""One schema for settings, wherever they come from. docs/settings.md describes each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
    time: float = 10.0
    """Seconds of search for each hole."""
    load_time: float = 600.0
    """Seconds that Lean may take to load a file, or to certify a proof."""
    total_time: float = 0.0
    """Seconds for a whole run of `prove`; 0 for no limit."""
    jobs: int = 1
    job_memory: int = 1024
    """Megabytes that must be free for each job, until one is seen to take more."""
    build: bool = False
    """Build imports that are missing or out of date."""
    allow_conditional: bool = False
    allow_native: bool = False
    allowed_axioms: tuple[str, ...] = ()
    """Those that `check` admits beside Lean's three."""
    leanchecker: bool = False
    """`check` also has Lean's own `leanchecker` replay each module."""
    tactics: tuple[str, ...] = ()
    """The project's own closing tactics, to try beside Lean's."""
    avoid_tactics: tuple[str, ...] = ()
    avoid_rules: tuple[str, ...] = ()
    """Rules of the search to switch off."""
    trace: bool = False
    """`prove` prints what the search tries, and so uses no stored result."""
    cache: bool = True
    """Start from stored results. They are certified again."""

    max_file_size: int = 10_000_000
    """Characters."""
    max_holes: int = 10_000
    max_nesting: int = 1_000
    memory_limit: int = 4096
    """Megabytes of private memory for each job; the language server runs one at a time."""

    no_model: bool = False
    use_model: bool = True
    """Whether a model was chosen. A program chooses by making `Models`; for a person, see
    `load_settings`.
    """
    model: str = ""
    """Empty for the default."""
    role_models: Mapping[str, str] = field(default_factory=dict)
    effort: str = ""
    preset: str = ""
    """`load_settings` puts a preset's values beneath all others."""
    rules: tuple[str, ...] = RULES
    attempts: int = 4
    """How often each rule may ask a model for a whole proof of a hole."""
    proof_samples: int = 0
    """Proofs that `direct` asks for at once; 0 to go by the model's price."""
    prompt_style: str = "chat"
    revise: bool = True
    """If not, each attempt is an independent sample."""
    sketches: int = 2
    depth: int = 3
    lemma_jobs: int = 4
    review: bool = True
    share_lemmas: bool = True
    rounds: int = 3
    statements: int = 4
    statement_judge: bool = True
    completeness_judge: bool = False
    agent_calls: int = 25
    agent_tools: bool = True
    agent_documents: bool = False
    """The agent may read the project's documents too, and so send them to its provider."""
    model_time: float = 3600.0
    """Seconds for each hole, after automation."""
    reply_tokens: int = 16_000
    context_tokens: int = 0
    """The model's context, for the prompt and the reply together; 0 if it is large."""
    max_calls: int = 200
    max_tokens: int = 2_000_000
    max_cost: float = 2.0
    """The three caps are for a whole job."""
    project_caps: ProjectCaps | None = field(default=None, compare=False)
    """No setting: `load_settings` notes here that a project's file has lowered a cap."""
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    loogle: str = ""
    leansearch: str = ""
    log: str = ""
    replay: str = ""

    # Only the language server reads these.
    check_on_save: bool = True
    """Report what each theorem rests on, when its file is opened or saved."""
    background: bool = True
    """After a save, look for proofs of the easy holes."""
    background_time: float = 2.0
    code_lens: bool = True
    idle_time: float = 300.0
    """Seconds after which an unused Lean process is stopped."""

    @property
    def memory(self) -> int:
        """How many failed attempts a model is reminded of."""
        return 4 if self.revise else 0

    @property
    def policy(self) -> Policy:
        return Policy(self.allow_native, self.avoid_tactics, self.avoid_rules)
