"""The prompts, one file each, and their strict renderer. A project can replace any of them."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from jinja2 import (
    Environment,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

OVERRIDES = Path(".sidelemma", "prompts")


class PromptError(Exception):
    """The message names the file and the remedy."""


def clipped(text: str, length: int) -> str:
    """Both ends are kept: Lean puts the point of an error first, and that of a goal last."""
    if len(text) <= length:
        return text
    return f"{text[: length // 2]}\n[… {len(text) - length:,} characters …]\n{text[-length // 2 :]}"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text.strip(chr(10)).rstrip()}\n{fence}"


class _Loader(FileSystemLoader):
    """A link in a cloned project could otherwise send any of the user's files to the model."""

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        found = super().get_source(environment, template)
        if Path(found[1]).resolve().parent not in map(Path, self.searchpath):
            raise TemplateError("it is a link, and must be a plain file")
        return found


@functools.cache
def _environment(root: Path) -> ImmutableSandboxedEnvironment:
    folders = [root.resolve() / OVERRIDES, Path(__file__).resolve().parent]
    environment = ImmutableSandboxedEnvironment(
        loader=_Loader(folders, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        cache_size=0,
    )
    environment.filters |= {"fenced": fenced, "clipped": clipped}
    return environment


def render(prompt: str, root: Path, /, **values: object) -> str:
    """Values are only ever inserted; none is read as a template."""
    try:
        return _environment(root).get_template(f"{prompt}.md").render(values).strip()
    except (
        TemplateError,
        OSError,
        ValueError,
        TypeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        line = f":{error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
        raise PromptError(
            f"{root / OVERRIDES / prompt}.md{line} cannot be rendered: {error}. "
            f"It can use: {', '.join(values) or 'no variable'}. Fix it or delete it."
        ) from error
