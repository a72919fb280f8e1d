"""The file in which each running Claude Code names its session and its status."""

import re
from pathlib import Path

import msgspec

from harnesses.claude.files import SESSION_ID, config_folder
from harnesses.contract import Process

_CLOCK_SLACK_SECONDS = 2.0
_FOLLOWS_CLEARS_SINCE = [2, 1, 358]  # the oldest version in which we have seen it


class PidFile(msgspec.Struct, rename="camel"):
    session_id: str
    cwd: str = ""
    version: str = ""
    proc_start: str | int | None = None
    started_at: float | None = None  # epoch milliseconds
    status: str | None = None
    waiting_for: str | None = None

    @property
    def follows_clears(self) -> bool:
        return [int(part) for part in re.findall(r"\d{1,9}", self.version)] >= _FOLLOWS_CLEARS_SINCE


def config_of(process: Process) -> Path:
    return process.cwd / config_folder(process.environ)


def read_pid_file(process: Process) -> PidFile | None:
    """None also for a file left by a killed process whose pid this one was given."""
    path = config_of(process) / "sessions" / f"{process.pid}.json"
    try:
        record = msgspec.json.decode(path.read_bytes(), type=PidFile)
        ticks = _start_ticks(process.pid)
        if ticks and str(record.proc_start).isdigit():
            is_current = str(record.proc_start) == ticks
        else:
            written_at = record.started_at / 1000 if record.started_at else path.stat().st_mtime
            is_current = written_at >= process.started_at - _CLOCK_SLACK_SECONDS
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None
    return record if is_current and SESSION_ID.fullmatch(record.session_id) else None


def _start_ticks(pid: int) -> str | None:
    """Field 22 of the process's stat file, which no change of the clock can move. Linux only."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
    except (OSError, IndexError):
        return None
