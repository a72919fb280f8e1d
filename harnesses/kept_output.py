"""Reads the output that a harness kept of a command, beyond what it showed the model."""

import os
import stat

from msgspec import json

from harnesses.events import OutputKept

MAX_SPILL_BYTES = 8 * 1024 * 1024


def kept_text(kept: OutputKept) -> str:
    """Empty once the file is gone: the harness and the system both clean these up."""
    try:
        if kept.path:
            return _read_spill(kept.path).decode(errors="replace")
        return json.decode(kept.json_text or b"null", type=str | None) or ""
    except (OSError, ValueError):
        return ""


def _read_spill(path: str) -> bytes:
    """Pi's are in the shared temporary folder, where anyone can put a link or a pipe in the place of one."""
    with open(
        path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
    ) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_uid != os.getuid():
            return b""
        if status.st_size <= MAX_SPILL_BYTES:
            return file.read(status.st_size)
        half = MAX_SPILL_BYTES // 2
        head = file.read(half)
        file.seek(status.st_size - half)
        # Whole lines only, since half a secret is not recognised.
        head, tail = head.rpartition(b"\n")[0] or head, file.read(half).split(b"\n", 1)[-1]
        return b"%b\n[%d bytes left out]\n%b" % (head, status.st_size - len(head) - len(tail), tail)
