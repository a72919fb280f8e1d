"""History for a person at the TUI: every session, or one agent's."""

from pathlib import Path

from coral_tui.history.matching import Query
from coral_tui.history.passage import Passage
from coral_tui.history.reading import Reader, consult
from coral_tui.history.scope import everything
from coral_tui.history.search import Hit, Results, Search
from coral_tui.history.sources import Source, every_session, history_of
from coral_tui.store.state import open_state
from harnesses.files import Environ


class Library:
    """Any thread may call it. An empty or overlong query raises UsageError."""

    def __init__(self, data_folder: Path, environ: Environ, settings_path: Path) -> None:
        self._data_folder, self._environ, self._settings_path = data_folder, environ, settings_path
        self._state = open_state(data_folder)

    def search(self, text: str, session_id: str | None = None, limit: int = 50) -> Results:
        """In everything, or in the history of the agent that holds `session_id`."""
        search = Search(Query([text]))

        def ask(reader: Reader) -> Results:
            return reader.search(search, self._sources(session_id, reader), max(1, limit))

        return consult(self._data_folder, self._settings_path, _ignore, ask)

    def passage(self, hit: Hit | int, window: int = 2, source: Source | None = None) -> Passage:
        """`source`, such as an earlier passage's, says which file a bare number belongs to."""
        number, source = (hit, source) if isinstance(hit, int) else (hit.number, hit.source)

        def ask(reader: Reader) -> Passage:
            return reader.passage(number, window, [source] if source else self._sources(None, reader))

        return consult(self._data_folder, self._settings_path, _ignore, ask)

    def _sources(self, session_id: str | None, reader: Reader) -> list[Source]:
        if not session_id:
            return everything(self._environ, self._state, reader.archive)
        for session in every_session(self._environ, self._state, reader.archive):
            if session.session_id == session_id:
                return history_of(session, self._state, reader.archive, _ignore)
        return []


def _ignore(_: str) -> None:
    pass
