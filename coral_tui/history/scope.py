"""Whose history a command reads."""

from math import inf

from msgspec.structs import replace

from coral_tui.history.caller import UnknownCallerError, find_caller
from coral_tui.history.sources import Source, Warn, every_session, files_of, lineage
from coral_tui.history.tail import stamp_of
from coral_tui.store.agents import teammate_sessions
from coral_tui.store.archive import Archive
from coral_tui.store.database import Database, StoreError
from harnesses import NAMES, transcript_files
from harnesses.files import Environ, Transcript


def caller_or_person(environ: Environ, state: Database, archive: Archive) -> Transcript | None:
    """None for a person at a shell. A shell that could be several agents' raises UnknownCallerError."""
    named = {name: value for name in NAMES if (value := environ.get(transcript_files(name).session_variable))}
    if not named and not state.path.exists():  # no agent is known by its process either
        return None
    try:
        return find_caller(environ, state)
    except UnknownCallerError:
        if len(named) > 1:
            raise
    for harness, session_id in named.items():
        stored = archive.files_of(session_id).get(session_id)
        if stored and not transcript_files(harness).of_caller(environ):  # its transcript is gone
            return stored.transcript
    return None


def team_history(own: list[Source], state: Database, archive: Archive, warn: Warn) -> list[Source]:
    """The caller's own history, then its teammates'."""
    own_ids = {source.transcript.session_id for source in own}
    try:
        held = teammate_sessions(state, own[0].transcript.session_id)
    except StoreError as error:
        warn(f"your team's sessions may be missing: {error}")
        return own
    others = [session for session in lineage(held, state, archive, warn) if session.session_id not in own_ids]
    held_ids = {session.session_id for session in held}
    own = [
        replace(source, until=inf) if source.transcript.session_id in held_ids else source for source in own
    ]
    return [*own, *(source for session in others for source in files_of(session, "other", archive))]


def everything(environ: Environ, state: Database, archive: Archive) -> list[Source]:
    """Every session that has something to read and has not expired."""
    return [
        source
        for session in every_session(environ, state, archive)
        if _is_readable(session, archive)
        for source in files_of(session, "other", archive)
    ]


def _is_readable(session: Transcript, archive: Archive) -> bool:
    stored = archive.files_of(session.session_id).get(session.session_id)
    if stored and stored.status == "kept":
        return True
    stamp = stamp_of(session.path)
    return stamp is not None and not (stored and stored.status == "expired" and stored.stamp == stamp)
