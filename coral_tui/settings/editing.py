"""Changing one value in the settings file, and leaving the rest as the user wrote it."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coral_tui.settings.model import SettingsError
from coral_tui.settings.reading import parse_settings, read_text
from coral_tui.settings.schema import RESET, Place, plain_key

_TEAM_NAME_DEPTH = 1


def save_setting(path: Path, team: str | None, key: str, text: str | None) -> None:
    """Set a reset setting for `team`, or for everyone. With no `text`, remove it."""
    place = ("reset",) if team is None else ("teams", team, "reset")
    key = plain_key(key)
    value = None if text is None else RESET.check({key: text}, place)[key]
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _locked(target.parent):
            before = read_text(path)
            parse_settings(before, path)
            after = _edited(before, place, key, value)
            if after == before:
                return
            try:
                parse_settings(after, path)
            except SettingsError:
                raise SettingsError(
                    f"{path} is laid out in a way that cannot be edited here. Set {key} by hand."
                ) from None
            _replace(target, after)
    except OSError as error:
        raise SettingsError(f"Cannot save {path}: {error.strerror}.") from None


def _edited(text: str, place: Place, key: str, value: object) -> str:
    import tomlkit  # Slow to import, and most runs only read.
    from tomlkit.items import InlineTable

    document = tomlkit.parse(text.replace("\r\n", "\n"))
    table: Any = document
    for depth, name in enumerate(place):
        written = name if depth == _TEAM_NAME_DEPTH else _as_written(table, name)
        if written not in table:
            if value is None:
                return text
            inline = isinstance(table, InlineTable)
            table[written] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(place) - 1)
        table = table[written]
    if value is None:
        table.pop(_as_written(table, key), None)
    else:
        table[_as_written(table, key)] = value
    return tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _as_written(table: MutableMapping[str, Any], key: str) -> str:
    return next((written for written in table if plain_key(written) == key), key)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two editors at once would lose one change. The folder holds the lock, since the file is replaced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _replace(target: Path, text: str) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise SettingsError(f"Cannot save {target}: it is read-only.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        draft = Path(folder, target.name)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
