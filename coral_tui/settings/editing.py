"""Changing values in the settings file, and leaving the rest as the user wrote it."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from coral_tui.settings.model import Settings, SettingsError
from coral_tui.settings.names import check_agent_name
from coral_tui.settings.reading import MAX_FILE_BYTES, parse_settings, read_text
from coral_tui.settings.replacing import locked, replace_file
from coral_tui.settings.schema import AGENT, RESET, TEAM, Place, dotted, plain_key

_Changes = dict[Place, object]  # None removes the key


def save_setting(path: Path, team: str | None, key: str, text: str | None) -> None:
    """Set a reset setting for `team`, or for everyone. With no `text`, remove it."""
    place = ("reset",) if team is None else ("teams", team, "reset")
    key = plain_key(key)
    value = None if text is None else RESET.check({key: text}, place)[key]
    _save(path, lambda _: {(*place, key): value})


def save_rules(path: Path, team: str, text: str) -> None:
    """Set a team's rules, word for word. Blank text removes them."""
    TEAM.check({"rules": text}, ("teams", team))
    _save(path, lambda _: {("teams", team, "rules"): text if text.strip() else None})


def save_agent(
    path: Path,
    old_name: str,
    new_name: str,
    *,
    team: str | None = None,
    orchestrator: bool | None = None,
    exclude: bool | None = None,
    memory: str | None = None,
) -> None:
    """Change an agent's settings; None keeps one. A rename replaces whatever `new_name` had."""
    if new_name != old_name:
        new_name = check_agent_name(new_name)
    given = {"team": team, "orchestrator": orchestrator, "exclude": exclude, "memory": memory}
    checked = AGENT.check({k: value for k, value in given.items() if value is not None}, ("agents", new_name))

    def changes(settings: Settings) -> _Changes:
        wanted = structs.asdict(settings.for_agent(old_name)) | checked
        moved: _Changes = {("agents", new_name, key): value or None for key, value in wanted.items()}
        return moved | {("agents", old_name, key): None for key in wanted if old_name != new_name}

    _save(path, changes, renamed_agent=(old_name, new_name))


def _save(
    path: Path, plan: Callable[[Settings], _Changes], renamed_agent: tuple[str, str] | None = None
) -> None:
    from coral_tui.settings.document import Document  # Slow to import, and most runs only read.

    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(target.parent):
            before = read_text(path)
            changes = plan(parse_settings(before, path))
            document = Document(before)
            if renamed_agent:
                document.rename_agent(*renamed_agent)
            for place, value in changes.items():
                document.put(place, value)
            after = document.text
            if after == before:
                return
            if len(after.encode()) > MAX_FILE_BYTES:
                raise SettingsError(f"Cannot save {path}: it would be over 1 MB.")
            try:
                parse_settings(after, path)
            except SettingsError:
                table = dotted(next(iter(changes))[:-1])
                raise SettingsError(
                    f"{path} is laid out in a way that cannot be edited here. Change [{table}] by hand."
                ) from None
            if target.exists() and not os.access(target, os.W_OK):
                raise SettingsError(f"Cannot save {target}: it is read-only.")
            replace_file(target, after)
    except OSError as error:
        raise SettingsError(f"Cannot save {path}: {error.strerror}.") from None
