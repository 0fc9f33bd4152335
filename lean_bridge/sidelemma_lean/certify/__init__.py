"""The only place where a result becomes "proved".

docs/reference/certification.md says what that means.
"""

from sidelemma_lean.certify.completion import Verdict, verify_completion
from sidelemma_lean.certify.decision import Decision, certify_decisions
from sidelemma_lean.certify.duplicate import certify_deletion
from sidelemma_lean.certify.fill import Certificate, certify_fill, certify_script
from sidelemma_lean.certify.imports import certify_relocation, certify_renewal
from sidelemma_lean.certify.refutation import Refutation, certify_refutation
from sidelemma_lean.certify.repair import Repair, Suggestion, certify_repair

Change = Certificate | Repair
"""A certified edit. It has the `snapshot` that it is for, its `edits`, `result` and `reach`."""

__all__ = [
    "Certificate",
    "Change",
    "Decision",
    "Refutation",
    "Repair",
    "Suggestion",
    "Verdict",
    "certify_decisions",
    "certify_deletion",
    "certify_fill",
    "certify_refutation",
    "certify_relocation",
    "certify_renewal",
    "certify_repair",
    "certify_script",
    "verify_completion",
]
