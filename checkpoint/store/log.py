"""The local log of failures that a hook or command did not print in full."""

import os
import time
from contextlib import suppress

from checkpoint.store import files
from checkpoint.store.redact import redact

KEPT_BYTES = 200_000


def failure(folder: str, error: BaseException) -> str:
    """Log a traceback under the tool's folder, and return the log's path."""
    import traceback

    path = os.path.join(folder, "errors.log")
    text = redact(f"{time.ctime()}\n{''.join(traceback.format_exception(error))}\n")
    with suppress(OSError):
        files.write(path, files.read(path)[-KEPT_BYTES:] + text.encode(errors="replace"))
    return path
