import pytest
from pytest_lsp import ClientServerConfig

from harness import SIDELEMMA
from lsp_harness import Editor


@pytest.fixture
async def editor(tmp_path, _no_personal_settings):
    """An editor and its server, over real stdio. The test calls `start`."""
    client = await ClientServerConfig(server_command=[*SIDELEMMA, "lsp"]).start()
    yield Editor(client, tmp_path)
    if client._server.returncode is None:
        await client.shutdown_session()
    await client.stop()
    assert not [
        m for m in client.messages if "internal error" in m.message or "in server" in m.message
    ]


@pytest.fixture
def keyed(model, request):
    """The editor, started once the key is in the environment."""
    return request.getfixturevalue("editor")
