"""The public Python interface: snapshots in, plain results and edits out.

Nothing here writes a source file or prints. docs/api.md describes each name.
"""

from sidelemma.api.blueprint import blueprint, extract
from sidelemma.api.buffer import recertify
from sidelemma.api.check import check
from sidelemma.api.dependencies import Blueprint, Node, dependencies
from sidelemma.api.explain import Explanation, explain, repair
from sidelemma.api.inspect import Inspection, inspect
from sidelemma.api.loading import load_settings
from sidelemma.api.models import Models
from sidelemma.api.prove import prove, refute
from sidelemma.api.results import Errored, Open, Outcome, Proved, Refuted, Result, Skipped
from sidelemma.api.settings import Settings
from sidelemma.api.shorten import Shortening, shorten
from sidelemma.api.solve import Solved, solve
from sidelemma.api.steps import check_steps
from sidelemma.api.verify import verify
from sidelemma.core import events as events
from sidelemma.core.purse import Usage
from sidelemma.models.protocol import ModelUnusable
from sidelemma.reasoning.steps.results import Exercise, Ranking, Solution, Step
from sidelemma_lean.backend.declarations import Declaration, Support
from sidelemma_lean.certify import Certificate, Repair, Suggestion, Verdict
from sidelemma_lean.certify.standing import Standing
from sidelemma_lean.errors import BuildFailed as BuildFailed
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.errors import StaleImports as StaleImports
from sidelemma_lean.pool.pool import Pool
from sidelemma_lean.source.text import Edit, Snapshot, Span

__all__ = [
    "Blueprint",
    "Certificate",
    "Declaration",
    "Edit",
    "Errored",
    "Exercise",
    "Explanation",
    "Inspection",
    "ModelUnusable",
    "Models",
    "Node",
    "Open",
    "Outcome",
    "Pool",
    "Proved",
    "Ranking",
    "Refuted",
    "Repair",
    "Result",
    "Settings",
    "Shortening",
    "SidelemmaError",
    "Skipped",
    "Snapshot",
    "Solution",
    "Solved",
    "Span",
    "Standing",
    "Step",
    "Suggestion",
    "Support",
    "Usage",
    "Verdict",
    "blueprint",
    "check",
    "check_steps",
    "dependencies",
    "explain",
    "extract",
    "inspect",
    "load_settings",
    "prove",
    "recertify",
    "refute",
    "repair",
    "shorten",
    "solve",
    "verify",
]
