"""What a person has asked to keep out of history: projects, and single sessions."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import ValidationError, convert

from coral_tui.errors import CoralError
from coral_tui.history.sources import Source, Warn
from coral_tui.history.tail import Tail
from coral_tui.store.archive import Archive
from coral_tui.store.forgotten import forgotten_sessions
from harnesses.files import Transcript


class Exclusion:
    def __init__(self, data_folder: Path, projects: Iterable[str] | None) -> None:
        """None if the settings cannot say which projects."""
        self.is_unknown = projects is None
        self._forgotten = forgotten_sessions(data_folder)
        self._folders = {Path(os.path.realpath(os.path.expanduser(project))) for project in projects or ()}

    @classmethod
    def read(cls, data_folder: Path, settings_path: Path, warn: Warn) -> "Exclusion":
        """Loading the settings takes a tenth of a search's time, so it is done only where it can matter."""
        with suppress(OSError):
            if b"exclude" in settings_path.read_bytes().lower():
                from coral_tui.settings import load_settings

                try:
                    return cls(data_folder, load_settings(settings_path).history.exclude)
                except CoralError as error:
                    if (projects := _exclude_alone(settings_path)) is None:
                        warn(f"only an agent's own history is searched until this is corrected: {error}")
                    return cls(data_folder, projects)
        return cls(data_folder, ())

    def reason(self, session: Transcript, archive: Archive) -> Literal["forgotten", "excluded"] | None:
        if session.session_id in self._forgotten:
            return "forgotten"
        if self._folders and (project := project_of(session, archive)):
            folder = Path(os.path.realpath(project))
            if not self._folders.isdisjoint((folder, *folder.parents)):
                return "excluded"
        return None


def _exclude_alone(settings_path: Path) -> list[str] | None:
    """A mistake in another setting must not lay a project open."""
    import tomllib

    from coral_tui.settings.reading import MAX_LINE_CHARACTERS, read_text

    with suppress(CoralError, ValueError, KeyError, TypeError, RecursionError, ValidationError):
        text = read_text(settings_path)
        if max(map(len, text.split("\n"))) <= MAX_LINE_CHARACTERS:
            return convert(tomllib.loads(text)["history"]["exclude"], list[str])
    return None


def project_of(session: Transcript, archive: Archive) -> str:
    """The folder that the session started in, if its transcript says."""
    stored = archive.files_of(session.session_id).get(session.session_id)
    if stored and stored.project:
        return stored.project
    tail = Tail(Source(session, "other"), None, archive, lambda _: None)
    with suppress(OSError):
        any(tail.project for _ in tail.lines())
    return tail.project.replace("\0", "")
