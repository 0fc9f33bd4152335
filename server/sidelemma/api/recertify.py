"""Carrying a proof over to a newer version of its file."""

from dataclasses import replace

from sidelemma.api.limits import leased
from sidelemma.api.results import Errored, Proved
from sidelemma.api.settings import Settings
from sidelemma_lean.backend import Rejection
from sidelemma_lean.certify import certify_script
from sidelemma_lean.running.pool import Pool
from sidelemma_lean.source.text import Snapshot, Span


async def recertify(
    pool: Pool, snapshot: Snapshot, hole: Span, proof: Proved, settings: Settings | None = None
) -> Proved | Errored:
    """The same script, fitted into the hole at `hole` and certified there. Nothing is searched."""
    settings = settings or Settings()
    async with leased(pool, snapshot, settings) as lease:
        holes = [h for h in await lease.backend.holes(snapshot, hole) if h.span == hole]
        if not holes:
            return Errored("Lean no longer sees a hole there")
        if cause := holes[0].cause:
            return Errored(f"line {cause.position.line}: {cause.headline}")
        policy = replace(settings.policy, is_blueprint=proof.certificate.is_blueprint)
        found = await certify_script(lease.backend, holes[0], proof.script, proof.lemmas, policy)
    if isinstance(found, Rejection):
        return Errored(found.reason)
    return replace(proof, certificate=found)
