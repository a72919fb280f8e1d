"""The files that make up an agent's history, and the numbers that name a place in them."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from coral_tui.errors import UsageError
from coral_tui.store.database import Database, StoreError
from coral_tui.store.sessions import sessions_before
from harnesses import NAMES, transcript_files
from harnesses.events import Record
from harnesses.files import Environ, Transcript
from harnesses.reader import read_records

_TAGS = 10**6

Warn = Callable[[str], None]
Relation = Literal["current", "earlier", "other"]


class Source(Struct, frozen=True):
    """A session's main file, or one of its side files."""

    transcript: Transcript
    relation: Relation  # of its session to the caller
    side_file: Path | None = None

    @property
    def name(self) -> str:
        """Stays the same when the harness moves its files, as into an archive."""
        session_id = self.transcript.session_id
        return f"{session_id}/{_side_name(self.side_file, self.transcript)}" if self.side_file else session_id

    def number(self, line: int) -> int:
        return line * _TAGS + zlib.crc32(self.name.encode(errors="replace")) % _TAGS

    def line_of(self, number: int) -> int | None:
        """The line that `number` names, if it is one of this file's numbers."""
        line = number // _TAGS
        return line if self.number(line) == number else None

    def records(self, warn: Warn) -> Iterator[Record]:
        path = self.side_file or self.transcript.path
        try:
            yield from read_records(path, transcript_files(self.transcript.harness).parser())
        except OSError as error:
            if self.relation != "current" or not isinstance(error, FileNotFoundError):
                warn(f"cannot read {path}: {error.strerror}")


def history_of(caller: Transcript, state: Database, warn: Warn) -> list[Source]:
    """The caller's session and all that it came from, nearest first."""
    sessions, seen = [caller], {caller.session_id}
    for session in sessions:  # grows as it goes
        for earlier in _came_before(session, state, warn):
            if earlier.session_id not in seen:
                seen.add(earlier.session_id)
                sessions.append(earlier)
    return [
        source
        for session in sessions
        for source in _files_of(session, "current" if session is caller else "earlier")
    ]


def named_session(name: str, own: list[Source], environ: Environ) -> list[Source]:
    """The session whose id starts with `name`, the caller's own first. `ID/FILE` is one side file."""
    prefix, _, side_name = name.partition("/")
    sources = [source for source in own if source.transcript.session_id.startswith(prefix)]
    sessions = {source.transcript.session_id: source.transcript for source in sources} or {
        session.session_id: session
        for harness in NAMES
        for session in transcript_files(harness).on_disk(environ)
        if session.session_id.startswith(prefix)
    }
    if prefix not in sessions and len(sessions) > 1:
        raise UsageError(f"{len(sessions)} session ids start with {prefix!r}: give more of the id")
    if session := sessions.get(prefix) or next(iter(sessions.values()), None):
        sources = [source for source in sources if source.transcript == session] or _files_of(
            session, "other"
        )
    if side_name:
        sources = [source for source in sources if source.name.endswith(f"/{side_name}")]
    if not sources:
        raise UsageError(f"no session has the id {name!r}")
    return sources


def _came_before(session: Transcript, state: Database, warn: Warn) -> Iterator[Transcript]:
    if predecessor := transcript_files(session.harness).predecessor(session):
        yield predecessor
    try:
        yield from sessions_before(state, session.session_id)
    except StoreError as error:
        warn(f"sessions from before a clear may be missing: {error}")


def _files_of(session: Transcript, relation: Relation) -> list[Source]:
    side_files = transcript_files(session.harness).side_files(session)
    return [Source(session, relation, side_file) for side_file in (None, *side_files)]


def _side_name(side_file: Path, session: Transcript) -> str:
    parts = side_file.with_suffix("").parts
    if session.session_id in parts:  # kept inside the session's own folder
        return "/".join(parts[parts.index(session.session_id) + 1 :])
    if side_file.name == session.path.name:  # told apart by its folder alone
        return next(part for part in parts if part not in session.path.parts)
    return side_file.stem
