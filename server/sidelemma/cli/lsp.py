"""`sidelemma lsp`: the language server, on standard input and output."""

import asyncio
import gc
import logging
import sys
from argparse import Namespace

from sidelemma.lsp.server import serve


def run(_: Namespace) -> int:
    logging.basicConfig(stream=sys.stderr, level=logging.ERROR)
    gc.freeze()  # Otherwise each full collection walks all of lsprotocol, and stalls a request.
    return 0 if asyncio.run(serve()) else 1
