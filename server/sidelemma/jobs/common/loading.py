"""Reading settings from their sources, and checking them."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic_core import SchemaValidator, ValidationError
from pydantic_core import core_schema as schema

from sidelemma.jobs.common.settings import (
    PRESETS,
    PROMPT_STYLES,
    ROLES,
    RULES,
    ProjectCaps,
    Settings,
)
from sidelemma.jobs.common.step_settings import STEP_CHOICES, STEP_PRESETS
from sidelemma.models.prices import listed_price
from sidelemma.models.routes import Route
from sidelemma_lean.errors import SidelemmaError
from sidelemma_lean.lake.paths import home_of, real
from sidelemma_lean.personal import FILE_NAME, PASS_ENV, user_settings_path

__all__ = ["FILE_NAME", "load_settings", "user_settings_path"]

FORMAT_VERSION = 1

_DEFAULTS = asdict(Settings()) | {PASS_ENV: ()}
del _DEFAULTS["project_caps"]
_PRESETS = {**PRESETS, **STEP_PRESETS}
_CHOICES = {**STEP_CHOICES, "prompt_style": PROMPT_STYLES}
_CAPS = ("max_calls", "max_tokens", "max_cost")
_PERSONAL = (
    *("use_model", "prices", "agent_documents", "loogle", "leansearch"),
    *("log", "replay", PASS_ENV),
)
"""With these, a cloned project could spend, send text elsewhere, write files or read secrets."""
_RATES = ("input", "output", "cache_read", "cache_write")
_NUMBER: Any = {"strict": True, "allow_inf_nan": False}


def _expectation(name: str) -> tuple[schema.CoreSchema, str]:
    """What fits, as a schema and in words. The rest of pydantic is slow to import."""
    text, rate = schema.str_schema(strict=True), schema.float_schema(ge=0, **_NUMBER)
    may_be_zero = name in _CAPS or _DEFAULTS[name] == 0
    bound: Any = {"ge": 0} if may_be_zero else {"gt": 0}
    least = "from 0" if may_be_zero else "above 0"
    match name, _DEFAULTS[name]:
        case "preset", _:
            return schema.literal_schema(["", *_PRESETS]), f"one of {', '.join(_PRESETS)}"
        case _ if choices := _CHOICES.get(name):
            return schema.literal_schema([*choices]), f"one of {', '.join(choices)}"
        case "alpha", _:
            return schema.float_schema(ge=0, le=1, **_NUMBER), "a number from 0 to 1"
        case "rules", _:
            rules = schema.tuple_variable_schema(schema.literal_schema([*RULES]))
            return rules, f"a list of some of {', '.join(RULES)}"
        case "role_models", _:
            table = schema.dict_schema(schema.literal_schema([*ROLES]), text)
            return table, f"a table from some of {', '.join(ROLES)} to a model's name"
        case "prices", _:
            rates = {r: schema.typed_dict_field(rate, required="cache" not in r) for r in _RATES}
            table = schema.dict_schema(
                text, schema.typed_dict_schema(rates, extra_behavior="forbid")
            )
            return table, 'a table such as { "my-model" = { input = 3, output = 15 } }'
        case _, bool():
            return schema.bool_schema(strict=True), "true or false"
        case _, int():
            return schema.int_schema(strict=True, **bound), f"a whole number {least}"
        case _, float():
            return schema.float_schema(**bound, **_NUMBER), f"a number {least}"
        case _, str():
            return text, "a string"
    return schema.tuple_variable_schema(text), 'a list of strings, such as ["grind"]'


def _checked(name: str, value: object, origin: str) -> Any:
    if name not in _DEFAULTS:
        near = difflib.get_close_matches(name, _DEFAULTS, 1)
        hint = f"Did you mean `{near[0]}`?" if near else "docs/reference/settings.md lists them."
        if "key" in name or "url" in name:
            hint = "Keys and their addresses come from the environment alone."
        raise SidelemmaError(f"{origin}: there is no setting `{name}`. {hint}")
    fitting, expected = _expectation(name)
    try:
        return SchemaValidator(fitting).validate_python(value)
    except ValidationError:
        raise SidelemmaError(f"{origin}: `{name}` must be {expected}, not {value!r}.") from None


def _layer(origin: object, values: Mapping[str, object] | None) -> dict[str, Any]:
    return {name: _checked(name, value, str(origin)) for name, value in (values or {}).items()}


def _from_file(path: Path) -> dict[str, object]:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise SidelemmaError(f"{path} cannot be read as TOML in UTF-8: {error}.") from error
    if (version := values.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise SidelemmaError(
            f"{path} has the `version` {version!r}, not the number {FORMAT_VERSION}. "
            "Correct that, or upgrade sidelemma."
        )
    return values


def _from_environment() -> dict[str, object]:
    values: dict[str, object] = {}
    for name, default in _DEFAULTS.items():
        if not (text := os.environ.get(f"SIDELEMMA_{name.upper()}", "").strip()):
            continue
        if isinstance(default, bool):
            values[name] = {"1": True, "true": True, "0": False, "false": False}.get(text, text)
        elif isinstance(default, str):
            values[name] = text
        elif isinstance(default, tuple):
            values[name] = [item.strip() for item in text.split(",")]
        else:
            try:
                values[name] = int(text) if isinstance(default, int) else float(text)
            except ValueError:
                values[name] = text
    return values


def _from_project(file: Path, own: Mapping[str, Any]) -> dict[str, Any]:
    """A project can lower the user's caps and switch models off, but not the reverse."""
    values = _layer(file, _from_file(file))
    for name in (name for name in _PERSONAL if name in values):
        raise SidelemmaError(
            f"{file}: a project cannot set `{name}`. Move it to {user_settings_path()}."
        )
    for name in filter(None, [values.get("model"), *values.get("role_models", {}).values()]):
        is_own = name in (own.get("model"), *own.get("role_models", {}).values())
        if not (is_own or listed_price(Route.of(name), own.get("prices", {}))):
            raise SidelemmaError(
                f"{file}: a project cannot choose {name}: its price is unknown, so `max_cost` "
                f"would not bind. Choose it, or add it to `prices`, in {user_settings_path()}."
            )
    for name in (name for name in _CAPS if name in values):
        values[name] = min(values[name], own.get(name, _DEFAULTS[name]))
    return values | ({"no_model": True} if own.get("no_model") else {})


def _with_choice(layer: dict[str, Any]) -> dict[str, Any]:
    """To name a model is to choose it, but only in a layer that is the user's own."""
    if layer.get("model") or layer.get("role_models"):
        return {"use_model": True} | layer
    return layer


def _from_editor(given: Mapping[str, object] | None) -> dict[str, Any]:
    if PASS_ENV in (values := _layer("the editor's settings", given)):
        raise SidelemmaError(
            f"the editor's settings cannot set `{PASS_ENV}`, since a project can bring its own. "
            f"Move it to {user_settings_path()}."
        )
    return _with_choice(values)


def _from_flags(given: Mapping[str, object] | None) -> dict[str, Any]:
    """In a file, a cap is a precaution. As a flag it asks for a model, as a preset does."""
    values = _layer("the command line", given)
    if "max_cost" in values or values.get("preset") or values.get("prospective", "none") != "none":
        return {"use_model": True} | values
    return _with_choice(values)


def _settings(values: dict[str, Any]) -> Settings:
    """What Lean's processes may see is not up to a job, so `Settings` has no `pass_env`."""
    preset = _layer("the preset", _PRESETS.get(values.get("preset", "")))
    return Settings(**{k: value for k, value in (preset | values).items() if k != PASS_ENV})


def load_settings(
    path: Path | None = None,
    *,
    editor: Mapping[str, object] | None = None,
    flags: Mapping[str, object] | None = None,
    use_model: bool = True,
) -> Settings:
    """The settings for a Lean file. Of the layers, a later one wins.

    `use_model` holds unless a layer says otherwise. A front end that makes `Models` for every job
    passes False, so that a key which happens to be in the environment is not enough.
    """
    own = _layer(user_settings_path(), _from_file(user_settings_path()))
    own = {"use_model": use_model} | _with_choice(own)
    later = _from_editor(editor)
    later |= _with_choice(_layer("the SIDELEMMA_* variables", _from_environment()))
    later |= _from_flags(flags)
    without_project = _settings(own | later)
    if not path or (file := home_of(path) / FILE_NAME) == user_settings_path():
        return without_project
    settings = _settings(own | _from_project(file, own) | later)
    caps = {name: getattr(without_project, name) for name in _CAPS}
    if all(getattr(settings, name) == cap for name, cap in caps.items()):
        return settings
    return replace(settings, project_caps=ProjectCaps(real(file.parent), caps))
