"""The user's own settings file, and the one setting in it that is for every process we start."""

import os
import tomllib
from pathlib import Path

import platformdirs

FILE_NAME = "sidelemma.toml"
PASS_ENV = "pass_env"


def user_settings_path() -> Path:
    return platformdirs.user_config_path("sidelemma", appauthor=False) / FILE_NAME


def passed_variables() -> list[str]:
    """Read here and not handed down with a job's settings, so that no project has a say in it.

    A mistake in the file passes nothing. Loading the settings reports it.
    """
    if listed := os.environ.get(f"SIDELEMMA_{PASS_ENV.upper()}", "").strip():
        return [name.strip() for name in listed.split(",")]
    try:
        names = tomllib.loads(user_settings_path().read_text("utf-8-sig")).get(PASS_ENV)
    except (OSError, ValueError):
        return []
    return [str(name) for name in names] if isinstance(names, list) else []
