"""Which environment variables reach Lean, Lake and the programs that those start."""

import fnmatch
import re
from collections.abc import Iterable

_NEEDED = {
    "any program": """
        PATH HOME USER LOGNAME SHELL TERM TMPDIR TMP TEMP TZ TZDIR LANG LANGUAGE LC_* LOCPATH
        LOCALE_ARCHIVE XDG_*_HOME XDG_*_DIRS NO_COLOR CI SOURCE_DATE_EPOCH
    """,
    "Lean, Lake and elan": """
        LEAN LEAN_* LAKE LAKE_* ELAN ELAN_* RESERVOIR_API_URL RESERVOIR_API_BASE_URL MIMALLOC_*
        MATHLIB_CACHE_DIR MATHLIB_CACHE_GET_URL MATHLIB_NO_CACHE_ON_UPDATE
    """,
    "git": """
        GIT_EXEC_PATH GIT_TEMPLATE_DIR GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM
        GIT_ATTR_NOSYSTEM GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM GIT_SSH
        GIT_SSH_COMMAND GIT_SSH_VARIANT GIT_TERMINAL_PROMPT GIT_ALLOW_PROTOCOL GIT_PROXY_COMMAND
        GIT_LFS_SKIP_SMUDGE SUDO_UID
    """,
    "compilers and loaders": """
        CC CXX AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH
        LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX PKG_CONFIG_PATH CCACHE_DIR LD_LIBRARY_PATH
        LD_PRELOAD NIX_CC* NIX_BINTOOLS* NIX_CFLAGS* NIX_LD* NIX_HARDENING_ENABLE NIX_STORE
        CONDA_PREFIX CONDA_BUILD_SYSROOT
    """,
    "the Python script that tethers Lake": "PYTHONHOME PYTHONPATH PYTHONUSERBASE NIX_PYTHONPATH",
    "proxies and certificates": """
        HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE
        NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO GIT_SSL_CAPATH GIT_SSL_NO_VERIFY
    """,
    "macOS": """
        DYLD_* SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET __CF_USER_TEXT_ENCODING
    """,
    "Windows": """
        SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH
        APPDATA LOCALAPPDATA PROGRAMDATA ALLUSERSPROFILE PROGRAMFILES* PROGRAMW6432
        COMMONPROGRAMFILES* COMMONPROGRAMW6432 NUMBER_OF_PROCESSORS PROCESSOR_* MSYSTEM MSYS
        INCLUDE LIB LIBPATH
    """,
}
_IS_NEEDED = re.compile("|".join(map(fnmatch.translate, " ".join(_NEEDED.values()).split())))
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASS|PWD|CREDENTIAL|AUTH|COOKIE|_PAT$")
"""A family such as LAKE_* has secret members."""
_GIT_REPOSITORY = re.compile(
    r"GIT_(DIR|COMMON_DIR|INDEX_FILE|(IMPLICIT_)?WORK_TREE|PREFIX|NAMESPACE|CONFIG|QUARANTINE_PATH"
    r"|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE)"
)
"""git gives these to a hook. They would turn any git that we start onto the user's repository."""


def is_named(name: str, patterns: Iterable[str]) -> bool:
    """A pattern may hold `*`. Case does not count, as on Windows."""
    return any(fnmatch.fnmatchcase(name.upper(), pattern.upper()) for pattern in patterns)


def may_pass(name: str, added: Iterable[str]) -> bool:
    """`added` are the user's own patterns."""
    name = name.upper()
    if _GIT_REPOSITORY.fullmatch(name):
        return False
    if is_named(name, added):
        return True
    return bool(_IS_NEEDED.match(name)) and not _SECRET.search(name)
