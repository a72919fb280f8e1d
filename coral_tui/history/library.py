"""History for a person at the TUI: every session, or one agent's."""

from pathlib import Path

from coral_tui.history.matching import Query
from coral_tui.history.passage import Passage, read_passage
from coral_tui.history.search import Hit, Results, Search, search_transcripts
from coral_tui.history.sources import Source, history_of, named_session
from coral_tui.store.state import open_state
from harnesses import NAMES, transcript_files
from harnesses.files import Environ


class Library:
    """Any thread may call it. An empty or overlong query raises UsageError."""

    def __init__(self, data_folder: Path, environ: Environ, settings_path: Path) -> None:
        self._data_folder, self._environ = data_folder, environ

    def search(self, text: str, session_id: str | None = None, limit: int = 50) -> Results:
        hits = search_transcripts(Search(Query([text])), self._sources(session_id), lambda _: None)
        return Results(hits[:limit], len(hits), True)

    def passage(self, hit: Hit | int, window: int = 2) -> Passage:
        number, sources = (hit, self._sources(None)) if isinstance(hit, int) else (hit.number, [hit.source])
        return read_passage(number, window, sources, lambda _: None)

    def _sources(self, session_id: str | None) -> list[Source]:
        if session_id:
            session = named_session(session_id, [], self._environ)[0].transcript
            return history_of(session, open_state(self._data_folder), lambda _: None)
        return [Source(s, "other") for name in NAMES for s in transcript_files(name).on_disk(self._environ)]
