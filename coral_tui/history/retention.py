"""Decides which sessions the archive keeps, and erases the rest."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from coral_tui.history.exclusion import Exclusion, project_of
from coral_tui.history.sources import Source, lineage
from coral_tui.history.tail import stamp_of
from coral_tui.settings import HistorySettings
from coral_tui.store.agents import sessions_by_agent
from coral_tui.store.archive import Archive, Status, StoredFile, erase, open_archive
from coral_tui.store.state import open_state
from coral_tui.store.word_index import WordIndex

_DAY_SECONDS = 86400


def sift(
    sessions: Sequence[list[Source]],
    archive: Archive,
    data_folder: Path,
    settings: HistorySettings | None,
    now: float,
) -> list[list[Source]]:
    """The files of the sessions to keep. With no settings, only what is forgotten goes."""
    exclusion = Exclusion(data_folder, settings.exclude if settings else ())
    # Erasing voids the index, so sessions expire together, once a day.
    oldest_kept = (now // _DAY_SECONDS - settings.keep_days) * _DAY_SECONDS if settings else 0
    living = cache(lambda: _history_of_living_agents(data_folder, archive))
    kept, is_vacuum_due, database = [], False, open_archive(data_folder)
    for sources in sessions:
        session = sources[0].transcript
        status: Status | None = exclusion.reason(session, archive)
        if not status and _last_change(sources, archive) < oldest_kept and session.session_id not in living():
            status = "expired"
        if not status:
            kept.append(sources)
        elif files := _marked(sources, status, archive):
            if any(stored.id for stored in files):
                WordIndex(data_folder).erase()
            is_vacuum_due |= erase(database, files) and status != "expired"
    if is_vacuum_due:
        database.vacuum()  # zeroing what is deleted can miss copies left where a page was split
    return kept


def _last_change(sources: list[Source], archive: Archive) -> float:
    stored = archive.files_of(sources[0].transcript.session_id).values()
    stamps = [*(each.stamp for each in stored), *(stamp_of(source.path) for source in sources)]
    return max((stamp[1] / 1e9 for stamp in stamps if stamp), default=float("inf"))


def _marked(sources: list[Source], status: Status, archive: Archive) -> list[StoredFile]:
    """The session's files that do not have this status yet, now with it."""
    session = sources[0].transcript
    project = project_of(session, archive) if status == "excluded" else ""
    files = {
        session.session_id: StoredFile(session.session_id, session, None),
        **archive.files_of(session.session_id),
    }
    marked = [stored for stored in files.values() if stored.status != status]
    for stored in marked:
        stored.status, stored.project = status, project
        stored.stamp = stamp_of(stored.side_file or session.path) or stored.stamp
    return marked


def _history_of_living_agents(data_folder: Path, archive: Archive) -> set[str]:
    from coral_tui.processes import is_alive

    state = open_state(data_folder)
    held = [
        session for key, sessions in sessions_by_agent(state).items() if is_alive(key) for session in sessions
    ]
    return {session.session_id for session in lineage(held, state, archive, lambda _: None)}
