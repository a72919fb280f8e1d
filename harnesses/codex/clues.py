"""What a pane, its process and its CODEX_HOME give away about the thread that it shows."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct, json

from harnesses.codex.command_line import parse_command_line
from harnesses.codex.composer import find_chat, find_composer
from harnesses.codex.rollouts import ROLLOUT_NAME, THREAD_ID, Header, Rollouts
from harnesses.contract import Sighting
from harnesses.files import Transcript

_LOCK_FOLDER = "thread-writer-locks"
_LOCK_NAME = re.compile(rf"({THREAD_ID})\.lock")
# Threads made in the same millisecond share their first 13 characters, so a shorter start proves nothing.
_ID_START = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){2}[-0-9a-f]{0,18})(?:\.\.\.|…)?")
_TITLE_ACTIVITY = re.compile(r"[\u2800-\u28ff]|\[ [!.] \]")


class _Named(Struct):
    id: str
    thread_name: str


class Threads:
    """One CODEX_HOME at this moment."""

    def __init__(self, rollouts: Rollouts) -> None:
        self._rollouts = rollouts
        # Locks first: a thread that is written in between then has both.
        self.loaded: set[str] = set()
        self.names: dict[str, str] = {}
        with suppress(OSError):
            locks = map(_LOCK_NAME.fullmatch, os.listdir(rollouts.home / _LOCK_FOLDER))
            self.loaded = {lock[1] for lock in locks if lock}
        with suppress(OSError):
            index = rollouts.home / "session_index.jsonl"
            status = index.stat()
            self.names = _read_names(index, (status.st_mtime_ns, status.st_size))
        self.paths = rollouts.paths()

    def header(self, thread_id: str) -> Header:
        return self._rollouts.header(self.paths[thread_id]) if thread_id in self.paths else Header()

    def transcript(self, thread_id: str) -> Transcript:
        return Transcript("codex", thread_id, Path(self.paths[thread_id]))

    def written_since(self, time: float) -> set[str]:
        found = set()
        for thread_id, path in self.paths.items():
            with suppress(OSError):
                if os.stat(path).st_mtime >= time:
                    found.add(thread_id)
        return found


@lru_cache(maxsize=8)
def _read_names(index: Path, _stamp: tuple[int, int]) -> dict[str, str]:
    names, decoder = {}, json.Decoder(_Named)
    with index.open("rb") as file:
        for line in file:
            with suppress(ValueError, RecursionError):
                entry = decoder.decode(line)
                names[entry.id] = entry.thread_name
    return names


class Clues:
    """One pane at this moment."""

    def __init__(self, sighting: Sighting, threads: Threads) -> None:
        process, screen, self.previous = sighting.process, sighting.screen, sighting.previous
        self.threads, self.started_at = threads, process.started_at
        self.command = parse_command_line(process.argv)
        self.folder = os.path.realpath(process.cwd / (self.command.folder or ""))
        self.chat = find_chat(screen)
        composer = find_composer(screen)
        self.has_composer = composer is not None

        # Only spaces part the activity sign from the items beside it.
        title = _TITLE_ACTIVITY.sub("|", screen.title)
        footer = [row.text for row in composer.footer] if composer else []
        labels = {label.strip() for text in (title, *footer) for label in re.split(r"[|·]|\s{3,}", text)}
        # The title also names the project.
        self._labels = labels - {"", *process.cwd.parts}
        self._title = title
        self.id_start = max(
            (start[1] for start in map(_ID_START.fullmatch, self._labels) if start), key=len, default=None
        )

        held = (_LOCK_NAME.fullmatch(f.name) or ROLLOUT_NAME.fullmatch(f.name) for f in process.open_files())
        self.held = {name[1] for name in held if name and threads.header(name[1]).is_interactive}

    @property
    def incumbent(self) -> str | None:
        """The thread that it showed last, or was told to resume."""
        if self.previous and self.previous.transcript:
            return self.previous.transcript.session_id
        return None if self.was_fresh else self.command.resumes

    @property
    def was_fresh(self) -> bool:
        return self.previous is not None and self.previous.certainty == "fresh"

    def shows_name_of(self, thread_id: str) -> bool:
        name = self.threads.names.get(thread_id)
        if not name:
            return False
        starts = (label.rstrip(".…") for label in self._labels if label.endswith(("...", "…")))
        return (
            name in self._labels
            or (("|" in name or "·" in name) and name in self._title)
            or any(len(start) > 10 and name.startswith(start) for start in starts)
        )

    def is_in_folder(self, thread_id: str) -> bool:
        cwd = self.threads.header(thread_id).cwd
        return bool(cwd) and "\0" not in cwd and os.path.realpath(cwd) == self.folder


def created_at(thread_id: str) -> float:
    """A version 7 UUID starts with its time in milliseconds."""
    return int(thread_id[:8] + thread_id[9:13], 16) / 1000
