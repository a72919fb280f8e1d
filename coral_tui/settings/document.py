"""The settings file as a document to edit, with its comments, spelling and line ends."""

import json
import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from coral_tui.settings.schema import Place, plain_key

_NAME_DEPTH = 1  # where the user's own names stand, as in teams.NAME
_FOLD_CHARACTERS = 1000
_DOOMED = "\0"  # no valid file holds it


class Document:
    def __init__(self, text: str) -> None:
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._root = tomlkit.parse(text.replace("\r\n", "\n"))

    @property
    def text(self) -> str:
        return tomlkit.dumps(self._root).replace("\n", self._line_end)

    def put(self, place: Place, value: object) -> None:
        """Set the key at `place`, or with None remove it."""
        table: Any = self._root
        trail = []
        dotted = any(key and key.is_dotted() and plain_key(key.key) == place[0] for key, _ in self._root.body)
        for depth, name in enumerate(place[:-1]):
            written = name if depth == _NAME_DEPTH else _as_written(table, name)
            if written not in table:
                if value is None:
                    return
                inline = dotted or isinstance(table, InlineTable)
                table[written] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(place) - 2)
            trail.append((table, written))
            table = table[written]
        key = _as_written(table, place[-1])
        if value is None:
            table.pop(key, None)
            if place[0] != "reset":
                self._prune(trail)
        elif table.get(key) != value:
            table[key] = _long_text(value) if isinstance(value, str) and place[-1] == "rules" else value
        # tomlkit's views of a table that is spread over the file go stale after an edit.
        self._reparse(tomlkit.dumps(self._root))

    def rename_agent(self, old: str, new: str) -> None:
        """Rewrite the table's heading, so that its comments stay with it. Other layouts are left alone."""
        agents = self._root.unwrap().get(_as_written(self._root, "agents"), {})
        if old == new or old not in agents or new in agents:
            return
        name = re.escape(old)
        heading = rf"""(?m)^([ \t]*\[ *(?i:agents) *\. *)(?:{name}|"{name}"|'{name}')(?= *\])"""
        text = tomlkit.dumps(self._root)
        found = list(re.finditer(heading, text))
        if len(found) == 1:
            before = self._root
            self._reparse(text[: found[0].end(1)] + tomlkit.key(new).as_string() + text[found[0].end() :])
            if old in self._root.unwrap()[_as_written(self._root, "agents")]:  # It was a line of some rules.
                self._root = before

    def _prune(self, trail: list[tuple[Any, str]]) -> None:
        """Drop the tables left empty. Comments in them may be about the next table, so they stay."""
        for parent, name in reversed(trail):
            if name not in parent:
                continue
            table = parent[name]
            if table:
                return
            if "#" not in tomlkit.dumps(table) + getattr(getattr(table, "trivia", None), "comment", ""):
                del parent[name]
                continue
            # Take out the heading alone.
            table.display_name = _DOOMED
            text = re.sub(rf"(?m)^[ \t]*\[{_DOOMED}\][ \t]*\n?", "", tomlkit.dumps(self._root))
            self._reparse(text)
            return

    def _reparse(self, text: str) -> None:
        self._root = tomlkit.parse(text)


def _as_written(table: Mapping[str, Any], key: str) -> str:
    return next((written for written in table if plain_key(written) == key), key)


def _long_text(text: str) -> object:
    """A multi-line string that reads back exactly. tomlkit's own loses a first newline and each CR."""
    lines = []
    for line in text.split("\n"):
        pieces = [line[at : at + _FOLD_CHARACTERS] for at in range(0, len(line), _FOLD_CHARACTERS)]
        escaped = [json.dumps(piece, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f") for piece in pieces]
        lines.append("\\\n".join(escaped).replace("\n ", "\n\\u0020"))
    return tomlkit.value('"""\n' + "\n".join(lines) + '"""')
