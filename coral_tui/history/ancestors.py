"""The processes above ours. On Linux they are read directly, as psutil takes longer to load than a search."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harnesses.files import Environ


class Ancestor(Struct):
    pid: int
    name: str
    environ: Environ | None  # as it was started with; None where we may not read it


def ancestors() -> Iterator[Ancestor]:
    """Nearest first, as far as a sandbox lets us see."""
    return _from_proc() if os.path.exists("/proc/self/stat") else _from_psutil()


def _from_proc() -> Iterator[Ancestor]:
    pid = os.getppid()
    with suppress(OSError):
        while pid:
            start, _, fields = os.fsdecode(Path(f"/proc/{pid}/stat").read_bytes()).rpartition(")")
            environ = None
            with suppress(PermissionError):
                pairs = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
                environ = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
            yield Ancestor(pid, start.partition("(")[2], environ)
            pid = int(fields.split()[1])


def _from_psutil() -> Iterator[Ancestor]:
    import psutil

    with suppress(psutil.Error, OSError):
        for process in psutil.Process().parents():
            facts = process.as_dict(["name", "environ"])
            yield Ancestor(process.pid, facts["name"] or "", facts["environ"])
