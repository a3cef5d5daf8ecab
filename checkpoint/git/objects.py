"""Read any number of objects through one `git cat-file` process."""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress


class Objects:
    def __init__(self, start: Callable[[], subprocess.Popen[bytes]]) -> None:
        self._start = start
        self._process: subprocess.Popen[bytes] | None = None

    def resolve(self, name: str) -> str | None:
        """The id of an object (`HEAD`, `rev:path`, ...), or None if this clone has no such object."""
        found = self._ask("info", name)
        return found[0] if found else None

    def kind(self, name: str) -> str | None:
        found = self._ask("info", name)
        return found[1] if found else None

    def size(self, name: str) -> int | None:
        found = self._ask("info", name)
        return found[2] if found else None

    def read(self, name: str, limit: float = float("inf")) -> bytes | None:
        """A blob's content; None if this clone has no such blob, or if it has more bytes than `limit`."""
        found = self._ask("contents", name, limit)
        return found[3] if found and found[1] == "blob" else None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _ask(
        self, command: str, name: str, limit: float = float("inf")
    ) -> tuple[str, str, int, bytes] | None:
        if "\0" in name:
            return None
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        process.stdin.write(os.fsencode(f"{command} {name}\0"))
        process.stdin.flush()
        header = process.stdout.readline().split()
        if (
            len(header) != 3
            or not header[2].isdigit()
            or header[1] not in (b"blob", b"tree", b"commit", b"tag")
        ):
            # Git dies on some names, and echoes others over several lines; a new process is in step again.
            if not header or "\n" in name:
                self.close()
            return None
        if (size := int(header[2])) > limit:
            self.close()
            return None
        body = process.stdout.read(size + 1)[:-1] if command == "contents" else b""
        return header[0].decode(), header[1].decode(), size, body
