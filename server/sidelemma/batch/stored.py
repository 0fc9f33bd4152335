"""Reading a JSON file that we wrote, and that a person or a merge may have changed since."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from sidelemma.api import SidelemmaError

Shape = TypeVar("Shape")


def read_json(path: Path, what: str, remedy: str) -> Mapping[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise SidelemmaError(
            f"cannot read the {what} {path}: {error.strerror}. {remedy}"
        ) from error
    except (ValueError, RecursionError) as error:
        raise SidelemmaError(f"the {what} {path} is not valid JSON: {error}. {remedy}") from error
    if not isinstance(content, dict):
        raise SidelemmaError(f"{path} is no {what}. {remedy}")
    return content


def shaped(shape: type[Shape], content: object, path: Path, remedy: str) -> Shape:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise SidelemmaError(f"{path} is damaged at `{place}`: {first['msg']}. {remedy}") from None
