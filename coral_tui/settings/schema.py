"""The tables that a settings file may hold, and the check of a parsed file against them."""

import difflib
import json
import re
from typing import Any

from msgspec import Struct

from coral_tui.settings.fields import (
    AGENT_SWITCHES,
    KEEP_DAYS,
    NOTICE_EVENTS,
    NOTICE_SWITCHES,
    PRICE_FIELDS,
    RESET_FIELDS,
    Field,
)
from coral_tui.settings.model import SettingsError
from coral_tui.wording import one_line

Place = tuple[str, ...]  # the keys that lead to a table or a value

MAX_RULES_CHARACTERS = 20_000
_SHOWN_CHARACTERS = 60


class Table(Struct, frozen=True):
    """A table with fixed keys."""

    entries: "dict[str, Field | Table | Named | Folders | Text | Events]"
    required: tuple[str, ...] = ()
    together: tuple[str, ...] = ()  # all of these or none

    def check(self, written: object, place: Place) -> dict[str, Any]:
        checked: dict[str, Any] = {}
        for written_key, value in _as_table(written, place).items():
            key = plain_key(written_key)
            if key not in self.entries:
                raise SettingsError(self._unknown(written_key, value, place))
            if key in checked:
                raise SettingsError(f"{dotted((*place, key))} is set twice. Remove one.")
            entry, inner = self.entries[key], (*place, key)
            checked[key] = (
                check_value(entry, value, inner) if isinstance(entry, Field) else entry.check(value, inner)
            )
        needed = self.required + (self.together if checked.keys() & self.together else ())
        if missing := [key for key in needed if key not in checked]:
            raise SettingsError(
                f"[{dotted(place)}] has no {' or '.join(missing)}. Add {' and '.join(missing)}."
            )
        return checked

    def _unknown(self, written_key: str, value: object, place: Place) -> str:
        key, inner = plain_key(written_key), (*place, written_key)
        problem = f"{dotted(inner)} is not a setting."
        for name, entry in self.entries.items():
            if isinstance(entry, Table) and key in entry.entries:
                return f"{problem} Move {key} under [{dotted((*place, name))}]."
        close = [name for name in self.entries if name.startswith(f"{key}_")]
        if close := close or difflib.get_close_matches(key[:_SHOWN_CHARACTERS], self.entries, n=1):
            return f"{problem} Did you mean {close[0]}?"
        if isinstance(value, dict) and len(place) == 2:
            return f"{problem} Quote a name that holds a dot: [{dotted((place[0], '.'.join(inner[1:])))}]."
        return f"{problem} Use one of: {', '.join(self.entries)}."


class Named(Struct, frozen=True):
    """A table whose keys are the user's own names, such as teams or models."""

    each: Table

    def check(self, written: object, place: Place) -> dict[str, Any]:
        named = _as_table(written, place)
        for name, value in named.items():
            if not isinstance(value, dict):
                raise SettingsError(
                    f"{dotted((*place, name))} needs a name above it, as in [{dotted(place)}.NAME]."
                )
        return {name: self.each.check(value, (*place, name)) for name, value in named.items()}


class Folders:
    def check(self, written: object, place: Place) -> list[object]:
        folders = written if isinstance(written, list) else [written]
        for folder in folders:
            if not (isinstance(folder, str) and folder.startswith(("/", "~/")) and "\0" not in folder):
                raise SettingsError(
                    f'{dotted(place)} cannot hold {_quoted(folder)}. Use whole paths, such as ["~/private"].'
                )
        return folders


class Text(Struct, frozen=True):
    max_characters: int
    is_name: bool = False  # otherwise it is kept word for word

    def check(self, written: object, place: Place) -> str:
        if self.is_name and type(written) is int:  # tmux numbers the sessions that have no name.
            written = str(written)
        if not isinstance(written, str):
            raise SettingsError(f"{dotted(place)} cannot be {_quoted(written)}. Use text in quotes.")
        if len(written) > self.max_characters:
            raise SettingsError(f"{dotted(place)} is over {self.max_characters:,} characters. Shorten it.")
        if odd := re.search(r"[\x00-\x1f\ud800-\udfff]" if self.is_name else r"[\x00\ud800-\udfff]", written):
            raise SettingsError(f"{dotted(place)} cannot hold U+{ord(odd[0]):04X}. Remove it.")
        return written.strip() if self.is_name else written


class Events:
    def check(self, written: object, place: Place) -> list[str]:
        listed = written if isinstance(written, list) else str(written).split(",")
        events = [plain_key(text) for text in map(str, listed) if text.strip()]
        for event in events:
            if event not in NOTICE_EVENTS:
                raise SettingsError(
                    f"{dotted(place)} cannot hold {_quoted(event)}. Use any of: {', '.join(NOTICE_EVENTS)}."
                )
        return events


RESET = Table({field.key: field for field in RESET_FIELDS})
_PRICE = Table(
    {field.key: field for field in PRICE_FIELDS},
    required=("input", "output"),
    together=("long_above_tokens", "long_input", "long_output"),
)
_HISTORY = Table({"keep_days": KEEP_DAYS, "exclude": Folders()})
TEAM = Table({"reset": RESET, "rules": Text(MAX_RULES_CHARACTERS)})
AGENT = Table(
    {
        "team": Text(200, is_name=True),
        **{field.key: field for field in AGENT_SWITCHES},
        "memory": Text(4096, is_name=True),
    }
)
_NOTICES = Table({**{field.key: field for field in NOTICE_SWITCHES}, "command": Text(5000), "on": Events()})
FILE = Table(
    {
        "reset": RESET,
        "teams": Named(TEAM),
        "agents": Named(AGENT),
        "prices": Named(_PRICE),
        "history": _HISTORY,
        "notices": _NOTICES,
    }
)


def plain_key(written: str) -> str:
    return re.sub(r"[- ]", "_", written.strip().lower())


def dotted(place: Place) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]{1,60}", key) else _quoted(key) for key in place)


def check_value(field: Field, written: object, place: Place) -> Any:
    try:
        return field.parse(written)
    except ValueError as fix:
        raise SettingsError(f"{dotted(place)} cannot be {_quoted(written)}. {fix}") from None


def shortened(text: str) -> str:
    return one_line(text[:_SHOWN_CHARACTERS]) + ("…" if len(text) > _SHOWN_CHARACTERS else "")


def _quoted(written: object) -> str:
    return shortened(json.dumps(written, ensure_ascii=False, default=str))


def _as_table(written: object, place: Place) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise SettingsError(f"{dotted(place)} must be a table. Write [{dotted(place)}] on a line of its own.")
    return written
