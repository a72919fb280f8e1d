"""What every benchmark shares: a home of its own, the cost of a command and its daemons, and tables.

Linux only, since it adopts daemons with prctl and reads peak memory from /proc.
"""

import ctypes
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.05
_QUIET_SECONDS = 1
_QUIET_CPU_SECONDS = 0.03
_TIMEOUT_SECONDS = 3600


class BenchmarkError(Exception):
    pass


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


class Sandbox:
    """Runs commands in a scratch home, with none of our own environment but PATH."""

    def __init__(self, home: Path, variables: Mapping[str, str]) -> None:
        self.home = home
        self.environ = {
            "HOME": str(home),
            "TMUX_TMPDIR": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            **variables,
        }

    def output(self, command: Sequence[str], *, check: bool = True) -> str:
        done = subprocess.run(
            command,
            env=self.environ,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        if check and done.returncode:
            raise BenchmarkError(f"{' '.join(command)} ended with {done.returncode}: {done.stderr[-2000:]}")
        return done.stdout

    def wall_seconds(self, command: Sequence[str]) -> float:
        start = time.perf_counter()
        self.output(command)
        return time.perf_counter() - start

    def median_seconds(self, command: Sequence[str], repeats: int) -> float:
        """After one run that is not counted, and whatever it sets off in a daemon."""
        self.cost(command)
        return statistics.median(self.wall_seconds(command) for _ in range(repeats))

    def cost(self, command: Sequence[str]) -> Cost:
        """CPU and memory include every daemon, until it falls quiet. Wall time is the command's alone."""
        start_cpu_seconds, peak_bytes = _cpu_seconds(), 0
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.wall_seconds, command)
            while not running.done():
                peak_bytes = max(peak_bytes, _peak_bytes())
                wait([running], _SAMPLE_SECONDS)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while _descendants():
            before = _cpu_seconds()
            time.sleep(_QUIET_SECONDS)
            peak_bytes = max(peak_bytes, _peak_bytes())
            if _cpu_seconds() - before < _QUIET_CPU_SECONDS:
                break
            if time.monotonic() > deadline:
                raise BenchmarkError(f"a daemon of {command[0]} never fell quiet")
        return Cost(running.result(), _cpu_seconds() - start_cpu_seconds, peak_bytes)


@contextmanager
def sandbox(variables: Mapping[str, str]) -> Iterator[Sandbox]:
    """One at a time: all processes below this one count as the sandbox's, and are ended with it."""
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise BenchmarkError("cannot adopt daemons, so their cost would be missed")
    with tempfile.TemporaryDirectory(prefix="bench") as home:
        try:
            yield Sandbox(Path(home), variables)
        finally:
            while processes := _descendants():
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                psutil.wait_procs(processes, timeout=1)


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _cpu_seconds() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = ended.ru_utime + ended.ru_stime
    for process in _descendants():
        with suppress(psutil.NoSuchProcess):
            spent = process.cpu_times()
            total += spent.user + spent.system + spent.children_user + spent.children_system
    return total


def _peak_bytes() -> int:
    # Not ru_maxrss, which starts from the size of the process that forked.
    total = 0
    for process in _descendants():
        with suppress(OSError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            total += sum(int(kibibytes) * 1024 for kibibytes in re.findall(r"VmHWM:\s*(\d+)", status))
    return total


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def seconds(count: float) -> str:
    return f"{count * 1000:.0f} ms" if count < 1 else f"{count:,.1f} s"


def progress(message: str) -> None:
    print(message, file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    print(lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)
