import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from scripted import KEY, ScriptedServer
from sidelemma.api import Pool
from sidelemma_lean.cache import cache_folder

_OUR_VARIABLES = ("SIDELEMMA_", "ANTHROPIC_", "OPENAI_")
_MATHLIB = os.environ.get("SIDELEMMA_MATHLIB")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_personal_settings(monkeypatch, tmp_path_factory):
    """The built worker is shared between tests; the developer's own settings and keys are not."""
    cache = cache_folder()
    for name in [name for name in os.environ if name.startswith(_OUR_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SIDELEMMA_CACHE_DIR", str(cache))
    monkeypatch.setenv("SIDELEMMA_BACKEND", "worker")  # A broken worker must not go unnoticed.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
async def _warm_pools():
    """One for each back end. A second process keeps one test's imports from costing the others."""
    async with Pool(2) as worker, Pool(2) as lsp:
        yield {"worker": worker, "lsp": lsp}


@pytest.fixture
async def pool(request, _warm_pools):
    if request.node.get_closest_marker("warm"):
        yield _warm_pools[os.environ["SIDELEMMA_BACKEND"]]
    else:
        async with Pool() as pool:
            yield pool


@pytest.fixture
def tmp_path(request, tmp_path, tmp_path_factory):
    """A Lean process serves one folder, so the warm tests have the same one, emptied each time."""
    if not request.node.get_closest_marker("warm"):
        return tmp_path
    (folder := tmp_path_factory.getbasetemp() / "warm").mkdir(exist_ok=True)
    for entry in list(folder.iterdir()):
        entry.rename(tmp_path / entry.name)
    return folder


@pytest.fixture
def in_mathlib():
    """A scratch folder in a project that has Mathlib."""
    if not _MATHLIB:
        pytest.skip("set SIDELEMMA_MATHLIB to a built Lake project that has Mathlib")
    with tempfile.TemporaryDirectory(dir=_MATHLIB) as folder:
        yield Path(folder).resolve()


@pytest.fixture
def server():
    server = ScriptedServer()
    yield server
    server.close()


@pytest.fixture
def model(server, monkeypatch, _no_personal_settings):
    """The server, as the one that both SDKs talk to, and that the user has chosen."""
    monkeypatch.setenv("SIDELEMMA_USE_MODEL", "true")
    for api, path in (("ANTHROPIC", ""), ("OPENAI", "/v1")):
        monkeypatch.setenv(f"{api}_BASE_URL", server.address + path)
        monkeypatch.setenv(f"{api}_API_KEY", KEY)
    return server


@pytest.fixture
def unchosen(model, monkeypatch):
    """The server, with its key in the environment for some other program."""
    monkeypatch.delenv("SIDELEMMA_USE_MODEL")
    return model


@pytest.fixture(scope="module", params=["worker", pytest.param("lsp", marks=pytest.mark.slow)])
def chosen_back_end(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIDELEMMA_BACKEND", request.param)
        yield request.param


@pytest.fixture
def on_either_back_end(chosen_back_end, monkeypatch, _no_personal_settings):
    monkeypatch.setenv("SIDELEMMA_BACKEND", chosen_back_end)
