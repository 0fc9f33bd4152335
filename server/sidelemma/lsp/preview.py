"""Showing a change, or a text too long for a message, and asking what to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from pygls.exceptions import JsonRpcException

from sidelemma.api import Blueprint, Snapshot
from sidelemma.lsp.editor import Editor, as_message, as_title
from sidelemma.output import report

PANEL = "sidelemmaBlueprint"
"""What an editor announces if it has a panel for graphs and previews."""
_MOST_UNSEEN_LINES = 4


@dataclass(frozen=True, kw_only=True)
class Preview:
    about: str
    """A declaration's name."""
    question: str
    choices: Sequence[str] = ()
    dismissal: str = "Discard"
    sections: Sequence[tuple[str, str]] = ()
    """Each a heading, and a text that is shown as it is."""
    diff: Sequence[str] = ()
    graph: Blueprint | None = None


def diff_of(old: Snapshot, new: Snapshot) -> list[str]:
    return [line for line, _ in report.diff_lines(old, new)][2:]


def is_long(diff: Sequence[str]) -> bool:
    """Too long to take in at a glance, once it is in the text."""
    return sum(line.startswith(("+", "-")) for line in diff) > _MOST_UNSEEN_LINES


def drawing(graph: Blueprint, has_buttons: bool) -> dict[str, str]:
    from sidelemma.output.blueprint.page import view  # It loads a template engine.

    return view(graph, has_buttons)


async def answer_to(editor: Editor, preview: Preview) -> str | None:
    """One of its choices. An editor with no panel shows it as a question."""
    if editor.has(PANEL):
        content = {
            "declaration": preview.about,
            "question": as_title(preview.question),
            "choices": [*preview.choices, preview.dismissal],
            "sections": [{"heading": heading, "text": text} for heading, text in preview.sections],
            "diff": preview.diff,
            **(drawing(preview.graph, has_buttons=False) if preview.graph else {}),
        }
        try:
            answer = await editor.request("sidelemma/preview", content)
        except JsonRpcException:
            return None
    else:
        parts = [as_message(preview.question, preview.about)]
        parts += [f"{heading}:\n{text}" for heading, text in preview.sections]
        text = "\n\n".join([*parts, "\n".join(preview.diff)]).rstrip()
        answer = await editor.ask(text, [*preview.choices, preview.dismissal])
    return answer if answer in preview.choices else None
