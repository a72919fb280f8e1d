"""The sessions that a person has asked to forget. They are empty files, so they hold with no archive too."""

import os
from pathlib import Path
from urllib.parse import quote, unquote

from coral_tui.paths import private_folder

_ENDING = ".session"


def mark_forgotten(data_folder: Path, session_id: str) -> None:
    folder = private_folder(private_folder(data_folder) / "forgotten")
    (folder / f"{quote(os.fsencode(session_id), safe='')}{_ENDING}").touch()


def forgotten_sessions(data_folder: Path) -> set[str]:
    try:
        names = os.listdir(data_folder / "forgotten")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    return {unquote(name.removesuffix(_ENDING), errors="surrogateescape") for name in names}
