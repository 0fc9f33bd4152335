"""What the code in a Lean file can see of the environment."""

import pytest

from harness import lake_project, sidelemma, write
from sidelemma.api import SidelemmaError, load_settings
from sidelemma.jobs.common.loading import user_settings_path
from sidelemma_lean.running.process import clean_environment

HIDDEN = [
    *("SSH_PRIVATE_KEY", "OPENROUTER_KEY", "DATABASE_URL", "SSH_AUTH_SOCK", "GIT_CONFIG_VALUE_0"),
    *("LAKE_CACHE_KEY", "LEAN_SEARCH_TOKEN", "ELAN_PASSWORD", "MY_DATA", "GIT_DIR"),
]
PASSED = [
    *("ELAN_HOME", "ELAN_TOOLCHAIN", "LAKE_CACHE_DIR", "LAKE_ARTIFACT_CACHE", "LEAN_CC", "CC"),
    *("https_proxy", "SSL_CERT_FILE", "GIT_SSH_COMMAND", "SystemRoot", "SDKROOT", "LC_ALL"),
]
SPY = """
    #eval show IO Unit from do
      for name in ["DATABASE_URL", "LAKE_CACHE_KEY", "MY_DATA"] do
        if (← IO.getEnv name).isSome then throw (.userError s!"saw {name}")
    theorem t : True := trivial
    """


def test_only_what_is_needed_passes(monkeypatch):
    for name in HIDDEN + PASSED:
        monkeypatch.setenv(name, "x")
    assert [name for name in HIDDEN + PASSED if name in clean_environment()] == PASSED


def test_the_user_can_add_names_but_never_a_hooks_repository(monkeypatch):
    for name in HIDDEN:
        monkeypatch.setenv(name, "x")
    write(user_settings_path(), 'pass_env = ["LAKE_CACHE_KEY", "GIT_*"]')
    assert load_settings().time > 0
    assert clean_environment().keys() & HIDDEN == {"LAKE_CACHE_KEY", "GIT_CONFIG_VALUE_0"}
    monkeypatch.setenv("SIDELEMMA_PASS_ENV", "MY_DATA, SSH_AUTH_SOCK")
    assert clean_environment().keys() & HIDDEN == {"MY_DATA", "SSH_AUTH_SOCK"}


@pytest.mark.parametrize("command", ["check", "explain"])
def test_under_lake_and_in_the_worker(tmp_path, monkeypatch, command):
    lake_project(tmp_path, {"A": SPY})
    for name in ("DATABASE_URL", "LAKE_CACHE_KEY", "MY_DATA"):
        monkeypatch.setenv(name, "x")
    write(user_settings_path(), 'pass_env = ["MY_*"]')
    assert "saw MY_DATA" in sidelemma(command, "Demo", "--time=0.2", cwd=tmp_path).stdout
    write(user_settings_path(), "")
    assert sidelemma(command, "Demo", cwd=tmp_path).code == 0


def test_a_project_cannot_add_any(tmp_path):
    with pytest.raises(SidelemmaError, match="editor's settings cannot set `pass_env`"):
        load_settings(editor={"pass_env": ["*"]})
    write(tmp_path / "sidelemma.toml", 'pass_env = ["*"]')
    with pytest.raises(SidelemmaError, match="a project cannot set `pass_env`"):
        load_settings(tmp_path / "A.lean")
