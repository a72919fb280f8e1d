"""Keeps the history archive current from a process of its own, so that it never delays a round or a reset."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from math import inf
from pathlib import Path

from coral_tui.wording import one_line
from harnesses.files import Environ

_LEAST_GAP_SECONDS = 120
_LONGEST_GAP_SECONDS = 3600  # sessions outside tmux are archived too
_NICENESS = 15


class BackgroundIndexer:
    def __init__(self, data_folder: Path, settings_path: Path, environ: Environ) -> None:
        self.notice: str | None = None
        # -P, so that a folder called coral_tui or harnesses beside the person is not imported.
        self._command = [sys.executable, "-P", "-m", "coral_tui.history.indexer"]
        self._command += ["--data-folder", str(data_folder), "--settings", str(settings_path)]
        self._environ = environ
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = -inf
        self._indexed_progress: object = None

    def tend(self, progress: object) -> None:
        """`progress` is anything that changes when the agents' transcripts grow."""
        if self._process:
            if self._process.poll() is None:
                return
            complaint = self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            self.notice = (
                f"History is not being archived: {one_line(complaint)}" if self._process.returncode else None
            )
            self._process = None
        gap = _LONGEST_GAP_SECONDS if progress == self._indexed_progress else _LEAST_GAP_SECONDS
        if time.monotonic() - self._started_at >= gap:
            self._started_at, self._indexed_progress = time.monotonic(), progress
            self._start()

    def close(self) -> None:
        """The indexer resumes from wherever it is ended."""
        if self._process:
            self._process.terminate()
            self._process.communicate()

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command,
                env=self._environ,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            self.notice = f"History is not being archived: {error.strerror}"
            return
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)
