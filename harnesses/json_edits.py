"""Edits to a user's JSON file. What does not change keeps its very text: order, spacing and escapes.

Each function takes the file's text, or None for no file, and raises ValueError with a plain sentence.
A `place` is the keys that lead to a value. Adding makes the objects on the way; removing takes away
those that it leaves empty, and gives None in place of a file with nothing left in it.
"""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

JsonObject = dict[str, Any]
Place = Sequence[str]

_BOM = "\ufeff"
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


def with_key(text: str | None, place: Place, value: object) -> str:
    return edited(text, lambda root: _object_at(root, place[:-1]).update({place[-1]: value}))


def without_key(text: str, place: Place) -> str | None:
    return _pruned(text, place, lambda _: None)


def with_item(text: str | None, place: Place, item: object, is_ours: Callable[[Any], bool]) -> str:
    """The list at `place` with `item` in it, in place of any older one of ours."""

    def change(root: JsonObject) -> None:
        items = _object_at(root, place[:-1]).setdefault(place[-1], [])
        if not isinstance(items, list):
            raise ValueError(f"{'.'.join(place)} is not a list")
        at = next((index for index, each in enumerate(items) if each == item or is_ours(each)), len(items))
        items[at:] = [item, *(each for each in items[at:] if each != item and not is_ours(each))]

    return edited(text, change)


def without_items(text: str, place: Place, is_ours: Callable[[Any], bool]) -> str | None:
    def rest(items: object) -> object:
        if not (isinstance(items, list) and any(map(is_ours, items))):
            return items
        return [item for item in items if not is_ours(item)] or None

    return _pruned(text, place, rest)


def edited(text: str | None, change: Callable[[JsonObject], object]) -> str:
    """`text`, once `change` has altered its parsed object in place."""
    source = text if text and text.strip() else "{}\n"
    root = parsed(source)
    change(root)
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', source)) else "  "
    body = source.removeprefix(_BOM).strip()
    return source.replace(body, _rewritten(body, root, "\n", unit), 1)


def parsed(text: str | None) -> JsonObject:
    try:
        root = json.loads(text.removeprefix(_BOM)) if text and text.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(root, dict):
        raise ValueError("it does not hold a JSON object")
    return root


def _object_at(root: JsonObject, place: Place) -> JsonObject:
    for depth, key in enumerate(place, 1):
        root = root.setdefault(key, {})
        if not isinstance(root, dict):
            raise ValueError(f"{'.'.join(place[:depth])} is not an object")
    return root


def _pruned(text: str, place: Place, rest: Callable[[object], object]) -> str | None:
    """Put `rest(value)` at `place`, where None means nothing."""

    def change(parent: object, keys: Place) -> bool:
        """Whether that emptied `parent`."""
        if not isinstance(parent, dict) or parent.get(keys[0]) is None:
            return False
        if keys[1:]:
            kept = None if change(parent[keys[0]], keys[1:]) else parent[keys[0]]
        else:
            kept = rest(parent[keys[0]])
        if kept is None:
            del parent[keys[0]]
        else:
            parent[keys[0]] = kept
        return not parent

    before = parsed(text)
    after = edited(text, lambda root: change(root, place)) if before else text
    return None if before and not parsed(after) else after


class _Member(NamedTuple):
    lead: str  # the space before it
    label: str  # the key and colon as written; empty in a list
    key: str | None
    source: str
    value: Any


def _members(source: str) -> list[_Member]:
    def past_space(at: int) -> int:
        return space.end() if (space := _SPACE.match(source, at)) else at

    members: list[_Member] = []
    at = 1
    while (start := past_space(at)) < len(source) - 1:
        key, value_start = None, start
        if source[0] == "{":
            key, end = _DECODER.raw_decode(source, start)
            value_start = past_space(past_space(end) + 1)
        value, end = _DECODER.raw_decode(source, value_start)
        members.append(
            _Member(source[at:start], source[start:value_start], key, source[value_start:end], value)
        )
        at = past_space(end) + 1
    return members


def _rewritten(source: str, new: Any, margin: str, unit: str) -> str:
    """`margin` starts the line that `source` is on. It has no newline where all is on one line."""
    old = json.loads(source)
    if json.dumps(old) == json.dumps(new):  # to Python, True equals 1
        return source
    if not (old and new and isinstance(old, dict | list) and isinstance(new, type(old))):
        return _written(new, margin, unit)
    members = _members(source)
    lead = members[-1].lead if members[1:] or members[0].lead else " "
    pieces: list[tuple[str, str]] = []
    if isinstance(new, dict):
        winners = {member.key: member for member in members}  # of a repeated key, the last counts
        for member in members:
            if member.key in new:
                value = new[member.key] if member is winners[member.key] else member.value
                pieces.append(
                    (member.lead, member.label + _rewritten(member.source, value, member.lead, unit))
                )
        added = [key for key in new if key not in winners]
        pieces += [(lead, f"{_written(key, '', unit)}: {_written(new[key], lead, unit)}") for key in added]
    else:
        unused: dict[str, list[_Member]] = {}
        for member in reversed(members):
            unused.setdefault(json.dumps(member.value), []).append(member)
        for item in new:
            same = unused.get(json.dumps(item))
            pieces.append((same[-1].lead, same.pop().source) if same else (lead, _written(item, lead, unit)))
    pieces[0] = members[0].lead, pieces[0][1]
    closing = source[len(source[:-1].rstrip()) :]
    return source[0] + ",".join(map("".join, pieces)) + closing


def _written(value: object, margin: str, unit: str) -> str:
    if "\n" not in margin:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", margin[margin.rindex("\n") :])
