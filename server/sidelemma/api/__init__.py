"""The public Python interface: snapshots in, plain results and edits out.

Nothing here writes a source file or prints. docs/api.md describes each name.
"""

from sidelemma.core import events as events
from sidelemma.core.purse import Usage
from sidelemma.jobs.blueprint.dependencies import Blueprint, Node, dependencies
from sidelemma.jobs.blueprint.job import blueprint, extract
from sidelemma.jobs.check.inspect import Inspection, inspect
from sidelemma.jobs.check.job import check
from sidelemma.jobs.common.loading import load_settings
from sidelemma.jobs.common.models import Models
from sidelemma.jobs.common.settings import Settings
from sidelemma.jobs.explain.job import explain
from sidelemma.jobs.prove.buffer import recertify
from sidelemma.jobs.prove.job import prove, refute
from sidelemma.jobs.prove.results import Errored, Open, Outcome, Proved, Refuted, Result, Skipped
from sidelemma.jobs.repair.explanation import Explanation
from sidelemma.jobs.repair.job import repair
from sidelemma.jobs.shorten.job import Shortening, shorten
from sidelemma.jobs.solve.job import Solved, solve
from sidelemma.jobs.steps.job import check_steps
from sidelemma.jobs.steps.results import Exercise, Ranking, Solution, Step
from sidelemma.jobs.verify.job import verify
from sidelemma.models.protocol import ModelUnusable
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
