"""The tools that take the client's own Lean text. They may do more than our agent's would."""

from dataclasses import replace

from pydantic import Field

from sidelemma.api import SidelemmaError
from sidelemma.jobs.prove.proposed import check_proposed
from sidelemma.jobs.prove.snippet import run_snippet
from sidelemma.jobs.prove.tools import LEAN_TOOLS, ProofAtSorry, tools
from sidelemma.mcp.workspace import OnFile, Workspace

_LONGEST_CODE = 100_000


class _Proof(ProofAtSorry, OnFile):
    declaration: str | None = Field(
        None, description="Replace this theorem's whole proof, be it finished, broken or begun"
    )
    write: bool = Field(False, description="Write the proof into the file, if it is certified")


class _Code(OnFile):
    code: str = Field(
        pattern=r"\S",
        max_length=_LONGEST_CODE,
        description="Commands, such as `#eval f 3` or `example : ... := by ...`",
    )
    line: int | None = Field(
        None, ge=1, description="Run it above this line's declaration; 1 gives only the imports"
    )


async def check_proof(workspace: Workspace, given: _Proof) -> str:
    snapshot, settings = workspace.open(given.file)
    with workspace.writing(snapshot, given.write) as writer:
        async with workspace.lean_on(snapshot, settings) as context:
            checked = await check_proposed(
                context, settings, given.code, given.line, given.declaration
            )
        if not given.write:
            return checked.said
        if not checked.change:
            return f"Nothing was written: {checked.objection}.\n\n{checked.said}"
        try:
            await writer.apply(checked.change)
        except SidelemmaError as why:
            raise SidelemmaError(f"Nothing was written: {why}\n\n{checked.said}") from why
    return f"Written to {given.file}.\n\n{checked.said}"


async def run_code(workspace: Workspace, given: _Code) -> str:
    """Run Lean text with a file's imports and declarations, without changing the file.

    Gives Lean's messages and the goal of each sorry. It certifies nothing.
    """
    snapshot, settings = workspace.open(given.file)
    return await run_snippet(workspace.pool, snapshot, settings, given.code, given.line)


_CHECK_PROOF, _RUN_CODE = tools(check_proof, run_code)
_AGENTS = next(tool for tool in LEAN_TOOLS if tool.name == _CHECK_PROOF.name)
TOOLS = (replace(_CHECK_PROOF, description=_AGENTS.description), _RUN_CODE)
