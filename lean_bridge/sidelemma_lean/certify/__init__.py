"""The only place where a result becomes "proved". docs/certification.md says what that means."""

from sidelemma_lean.certify.completion import Verdict, verify_completion
from sidelemma_lean.certify.decision import Decision, certify_decisions
from sidelemma_lean.certify.fill import Certificate, certify_fill, certify_script
from sidelemma_lean.certify.imports import Renewal, renew_import
from sidelemma_lean.certify.refutation import Refutation, certify_refutation
from sidelemma_lean.certify.repair import Repair, Suggestion, certify_repair

__all__ = [
    "Certificate",
    "Decision",
    "Refutation",
    "Renewal",
    "Repair",
    "Suggestion",
    "Verdict",
    "certify_decisions",
    "certify_fill",
    "certify_refutation",
    "certify_repair",
    "certify_script",
    "renew_import",
    "verify_completion",
]
