"""Edits to Codex's config.toml: the title, hooks written inline, and the record of trusted hooks."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

Table = dict[str, Any]

_DEFAULT_TITLE = ["activity", "thread-name", "project-name"]
_ID_ITEMS = ("thread-id", "session-id")
# Only these lines tell our title from one that the user chose.
_ADDED_TITLE = "# coral-tui added tui.terminal_title, to tell which thread a pane shows.\n"
_ADDED_ITEM = "# coral-tui added thread-id to tui.terminal_title, to tell which thread a pane shows.\n"


def parsed(text: str | None) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text or "")
    except TOMLKitError as error:
        raise ValueError(f"it is not valid TOML ({error})") from None


def with_title(text: str | None) -> str:
    config = parsed(text)
    items = _list_at(config, "tui", "terminal_title")
    if items is None:
        _table_at(config, "tui")["terminal_title"] = [*_DEFAULT_TITLE, "thread-id"]
    elif not items or any(item in _ID_ITEMS for item in items):  # an empty list turns the title off
        return text or ""
    else:
        items.append("thread-id")
    return (_ADDED_TITLE if items is None else _ADDED_ITEM) + _unmarked(tomlkit.dumps(config))


def without_title(text: str) -> str:
    config = parsed(_unmarked(text))
    items = _list_at(config, "tui", "terminal_title")
    if items and "thread-id" in items and _unmarked(text) != text:
        items.remove("thread-id")
        if _ADDED_TITLE in text and items == _DEFAULT_TITLE:
            _delete(config, "tui", "terminal_title")
    return _dumped(config, _unmarked(text))


def _unmarked(text: str) -> str:
    return text.replace(_ADDED_TITLE, "").replace(_ADDED_ITEM, "")


def with_hook(text: str, event: str, group: Table) -> str:
    config = parsed(text)
    groups = _list_at(config, "hooks", event)
    if groups is None:
        _table_at(config, "hooks")[event] = [group]
    elif group not in groups:
        groups.append(group)
    return tomlkit.dumps(config)


def without_hook(text: str, event: str, group: Table) -> str:
    config = parsed(text)
    groups = _list_at(config, "hooks", event) or []
    if groups == [group]:
        _delete(config, "hooks", event)
    elif group in groups:
        del groups[groups.index(group)]
    return _dumped(config, text)


def with_trust(text: str, event: str, group: Table, source: Path, position: int) -> str:
    """Record what Codex does when a person trusts the hook at `position` of the file `source`."""
    config = parsed(text)
    key = f"{source}:{_snake_case(event)}:{position}:0"
    _table_at(config, "hooks", "state", key)["trusted_hash"] = _fingerprint(event, group)
    return tomlkit.dumps(config)


def without_trust(text: str, event: str, group: Table) -> str:
    """Trust goes by position, so that of the hooks after ours moves up as they do."""
    config = parsed(text)
    states = _table_at(parsed(text), "hooks", "state")
    fingerprint = _fingerprint(event, group)
    ours = [k for k, s in states.items() if isinstance(s, dict) and s.get("trusted_hash") == fingerprint]
    for key in ours:
        _delete(config, "hooks", "state", key)
    text = _dumped(config, text)
    for key in ours:
        if place := re.fullmatch(r"(.*:)(\d+):\d+", key):
            text = _moved_up(text, place[1], after=int(place[2]))
    return text


def _moved_up(text: str, prefix: str, after: int) -> str:
    def renumbered(key: re.Match[str]) -> str:
        return f"{key[1]}{int(key[2]) - (int(key[2]) > after)}"

    return re.sub(rf"""(["']{re.escape(prefix)})(\d+)(?=:\d+["'])""", renumbered, text)


def _fingerprint(event: str, group: Table) -> str:
    identity = {"event_name": _snake_case(event), "hooks": [{"async": False} | h for h in group["hooks"]]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def _snake_case(event: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", event).lower()


def _table_at(table: Table, *place: str) -> Table:
    for depth, key in enumerate(place, 1):
        if key not in table:
            is_inline = isinstance(table, InlineTable)
            table[key] = tomlkit.inline_table() if is_inline else tomlkit.table(depth < len(place) or None)
        table = table[key]
        if not isinstance(table, dict):
            raise ValueError(f"{'.'.join(place[:depth])} is not a table")
    return table


def _list_at(config: Mapping[str, Any], table: str, key: str) -> list[Any] | None:
    if not isinstance(parent := config.get(table, {}), dict):
        raise ValueError(f"{table} is not a table")
    if not isinstance(items := parent.get(key), list | None):
        raise ValueError(f"{table}.{key} is not a list")
    return items


def _delete(table: Table, key: str, *rest: str) -> None:
    """Delete a value, and the tables that this empties."""
    if rest:
        _delete(table[key], *rest)
    if key in table and not (rest and table[key]):
        del table[key]


def _dumped(config: tomlkit.TOMLDocument, before: str) -> str:
    """tomlkit deletes, with a table, the comments that follow it. Those go back at the end."""

    def comments(lines: Sequence[str]) -> Counter[str]:
        return Counter(line for line in lines if line.lstrip().startswith("#"))

    after = tomlkit.dumps(config)
    if after == before:
        return after
    lost = comments(before.splitlines()) - comments(after.splitlines())
    return "\n".join([after.rstrip("\n"), *lost.elements()]) + "\n"
