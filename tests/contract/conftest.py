import os

import pytest

BACK_ENDS = os.environ.get("CONTRACT_BACK_ENDS", "worker lsp").split()


@pytest.fixture(autouse=True, params=BACK_ENDS)
def back_end(request, monkeypatch, _no_personal_settings):
    """Every test in this folder runs on both."""
    monkeypatch.setenv("SIDELEMMA_BACKEND", request.param)
    return request.param
