"""A patch fits what git stores, whatever line endings the checkout has."""

import pytest

from batch_harness import commit, git, prove
from harness import write

TEXT = b"theorem a : 1 < 2 := by\r\n  sorry\r\n\r\ndef b := 1\r\n"


@pytest.mark.parametrize(
    ("autocrlf", "attributes", "is_set_first"),
    [
        ("true", "", True),
        ("false", "*.lean text eol=crlf", True),
        ("false", "", True),
        ("true", "*.lean -text", True),
        ("true", "", False),
    ],
)
def test_from_a_crlf_checkout(tmp_path, autocrlf, attributes, is_set_first):
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "config", "core.autocrlf", autocrlf if is_set_first else "false")
    write(tmp_path / ".gitattributes", attributes)
    file = write(tmp_path / "my sources" / "A.lean", "")
    file.write_bytes(TEXT)
    commit(tmp_path)
    git(tmp_path, "config", "core.autocrlf", autocrlf)
    assert prove(tmp_path, ".", "--write", "--report=patch=.git/proofs.patch").code == 0
    written = file.read_bytes()
    for flags in (["--index"], []):
        git(tmp_path, "reset", "--hard")
        git(tmp_path, "apply", *flags, ".git/proofs.patch")
        assert file.read_bytes() == written != TEXT
