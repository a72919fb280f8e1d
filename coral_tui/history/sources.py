"""The files that make up an agent's history, and the numbers that name a place in them."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from coral_tui.errors import UsageError
from coral_tui.store.agents import known_sessions
from coral_tui.store.archive import Archive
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
    until: float = inf  # what it said later is no part of a fork's history

    @property
    def name(self) -> str:
        """Stays the same when the harness moves its files, as into an archive."""
        session_id = self.transcript.session_id
        return f"{session_id}/{_side_name(self.side_file, self.transcript)}" if self.side_file else session_id

    @property
    def path(self) -> Path:
        return self.side_file or self.transcript.path

    def number(self, line: int) -> int:
        return line * _TAGS + zlib.crc32(self.name.encode(errors="replace")) % _TAGS

    def line_of(self, number: int) -> int | None:
        """The line that `number` names, if it is one of this file's numbers."""
        line = number // _TAGS
        return line if self.number(line) == number else None

    def records(self, warn: Warn) -> Iterator[Record]:
        try:
            yield from read_records(self.path, transcript_files(self.transcript.harness).parser())
        except OSError as error:
            if self.relation != "current" or not isinstance(error, FileNotFoundError):
                warn(f"cannot read {self.path}: {error.strerror}")


def history_of(caller: Transcript, state: Database, archive: Archive, warn: Warn) -> list[Source]:
    """The caller's session and all that it came from, nearest first."""
    sessions = lineage([caller], state, archive, warn)
    ends: dict[str, float] = {}
    for session in sessions:
        parent, forked_at = origin(session, archive)
        if parent and forked_at:
            end = min(forked_at, ends.get(session.session_id, inf))
            ends[parent.session_id] = max(end, ends.get(parent.session_id, end))
    ends.pop(caller.session_id, None)  # it went back to the parent
    return [
        structs.replace(source, until=ends.get(session.session_id, inf))
        for session in sessions
        for source in files_of(session, "current" if session is caller else "earlier", archive)
    ]


def lineage(latest: Iterable[Transcript], state: Database, archive: Archive, warn: Warn) -> list[Transcript]:
    """These sessions and all that they came from, each once."""
    sessions = list({session.session_id: session for session in latest}.values())
    seen = {session.session_id for session in sessions}
    for session in sessions:  # grows as it goes
        for earlier in _came_before(session, state, archive, warn):
            if earlier.session_id not in seen:
                seen.add(earlier.session_id)
                sessions.append(earlier)
    return sessions


def every_session(environ: Environ, state: Database, archive: Archive) -> list[Transcript]:
    """Those on disk, known to a supervisor or in the archive, in the order of their ids."""
    found = [session for name in NAMES for session in transcript_files(name).on_disk(environ)]
    with suppress(StoreError):
        found += known_sessions(state)
    sessions: dict[str, Transcript] = {}
    for session in (*found, *archive.transcripts()):
        twin = sessions.setdefault(session.session_id, session)
        if twin != session and _changed_at(session) > _changed_at(twin):  # it was moved or copied
            sessions[session.session_id] = session
    return [sessions[session_id] for session_id in sorted(sessions)]


def named_session(
    name: str, own: list[Source], environ: Environ, state: Database, archive: Archive
) -> list[Source]:
    """The session whose id starts with `name`, the caller's own first. `ID/FILE` is one side file."""
    prefix, _, side_name = name.partition("/")
    sources = [source for source in own if source.transcript.session_id.startswith(prefix)]
    sessions = {source.transcript.session_id: source.transcript for source in sources} or {
        session.session_id: session
        for session in every_session(environ, state, archive)
        if session.session_id.startswith(prefix)
    }
    if prefix not in sessions and len(sessions) > 1:
        raise UsageError(f"{len(sessions)} session ids start with {prefix!r}: give more of the id")
    if session := sessions.get(prefix) or next(iter(sessions.values()), None):
        sources = [structs.replace(source, until=inf) for source in sources if source.transcript == session]
        sources = sources or files_of(session, "other", archive)
    if side_name:
        sources = [source for source in sources if source.name.endswith(f"/{side_name}")]
    if not sources:
        raise UsageError(f"no session has the id {name!r}")
    return sources


def files_of(session: Transcript, relation: Relation, archive: Archive) -> list[Source]:
    """The main file, then the side files that are on disk or in the archive."""
    stored = archive.files_of(session.session_id)
    main = stored.get(session.session_id)
    if main and main.transcript != session and _changed_at(main.transcript) > _changed_at(session):
        session = main.transcript
    on_disk = [
        Source(session, relation, path) for path in transcript_files(session.harness).side_files(session)
    ]
    sides = {
        name: Source(session, relation, each.side_file) for name, each in stored.items() if each.side_file
    }
    sides |= {source.name: source for source in on_disk}
    return [Source(session, relation), *(sides[name] for name in sorted(sides))]


def origin(session: Transcript, archive: Archive) -> tuple[Transcript | None, float | None]:
    """The session that its files say it came from and, for a fork, when."""
    stored = archive.files_of(session.session_id).get(session.session_id)
    if stored and stored.predecessor:
        return stored.predecessor, stored.forked_at
    files = transcript_files(session.harness)
    return files.predecessor(session), files.forked_at(session)


def _came_before(session: Transcript, state: Database, archive: Archive, warn: Warn) -> Iterator[Transcript]:
    if predecessor := origin(session, archive)[0]:
        yield predecessor
    try:
        yield from sessions_before(state, session.session_id)
    except StoreError as error:
        warn(f"sessions from before a clear may be missing: {error}")


def _changed_at(session: Transcript) -> int:
    try:
        return session.path.stat().st_mtime_ns
    except OSError:
        return -1


def _side_name(side_file: Path, session: Transcript) -> str:
    parts = side_file.with_suffix("").parts
    if session.session_id in parts:  # kept inside the session's own folder
        return "/".join(parts[parts.index(session.session_id) + 1 :])
    if side_file.name == session.path.name:  # told apart by its folder alone
        return next(part for part in parts if part not in session.path.parts)
    return side_file.stem
