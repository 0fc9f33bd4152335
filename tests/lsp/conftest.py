import pytest

from lsp_harness import editor  # noqa: F401


@pytest.fixture
def keyed(model, request):
    """The editor, started once the key is in the environment."""
    return request.getfixturevalue("editor")
