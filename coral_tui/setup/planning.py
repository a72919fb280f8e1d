"""Works out what installing or undoing would do to each file. Nothing is written here."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from coral_tui.setup import files
from coral_tui.setup.offers import Target
from coral_tui.setup.receipt import Entry, Receipt
from harnesses.integration import Edit

_SIGNATURE = "coral"


class Change(Struct, frozen=True):
    path: Path  # past any symlink
    purpose: str
    is_ours: bool  # the whole file
    before: str | None
    after: str | None
    original: str | None  # what undoing gives


def plan_install(edits: Iterable[Edit], receipt: Receipt) -> list[Change]:
    changes = []
    for path, group in _by_file(edits).items():
        before = after = files.read(path)
        for edit in group:
            after = _added(path, None if _is_ours(edit) else after, edit)
        if after != before:
            original = _undone(path, before, group, receipt.files.get(str(path)))
            purpose = "; ".join(dict.fromkeys(edit.purpose for edit in group))
            changes.append(Change(path, purpose, _is_ours(group[0]), before, after, original))
    return changes


def plan_undo(target: Target, receipt: Receipt) -> list[Change]:
    edits = [edit for offer in target.offers for edit in offer.edits]
    groups = _by_file(edits)
    for name, entry in receipt.files.items():
        if entry.harness == target.name:  # perhaps in a config folder that is no longer the chosen one
            groups.setdefault(Path(name), [edit for edit in edits if edit.path.name == Path(name).name])
    changes = []
    for path, group in reversed(groups.items()):
        known = receipt.files.get(str(path))
        try:
            before = files.read(path)
        except files.RefusedError:
            if known:
                raise
            continue  # we never wrote to it
        after = _undone(path, before, group, known)
        if after != before:
            is_ours = known.is_ours if known else _is_ours(group[0])
            changes.append(Change(path, "", is_ours, before, after, after))
    return changes


def standing(target: Target, receipt: Receipt) -> Literal["installed", "stale", "absent"]:
    edits = target.offers[0].edits
    changes = plan_install(edits, receipt)
    if not changes:
        return "installed"
    has_traces = any(change.before != change.original for change in changes) or any(
        _is_ours(edit) and edit.path.exists() for edit in edits
    )
    return "stale" if has_traces else "absent"


def _by_file(edits: Iterable[Edit]) -> dict[Path, list[Edit]]:
    groups: dict[Path, list[Edit]] = {}
    for edit in edits:
        groups.setdefault(files.real(edit.path), []).append(edit)
    return groups


def _is_ours(edit: Edit) -> bool:
    """Whether the edit writes the whole file, whatever it held."""
    try:
        return edit.add("?") == edit.add(None)
    except ValueError:
        return False


def _added(path: Path, content: str | None, edit: Edit) -> str | None:
    return files.through(path, content or "", lambda text: edit.add(None if content is None else text))


def _undone(path: Path, content: str | None, edits: list[Edit], entry: Entry | None) -> str | None:
    if content is None or (entry.is_ours if entry else _is_ours(edits[0])):
        return None
    if entry and entry.is_untouched(content):
        return entry.original(content)
    if not entry and _SIGNATURE not in content:
        return content
    if not edits:
        raise files.RefusedError(path, "it was edited after setup; take out coral-tui's lines by hand")
    rest: str | None = content
    for edit in reversed(edits):
        rest = rest and files.through(path, rest, edit.remove)
    # With no receipt, a setting that equals ours but does not name us is the user's own.
    if not entry and (rest or "").count(_SIGNATURE) == content.count(_SIGNATURE):
        return content
    if rest is None and entry and entry.way_back is not None:  # it was there before us, if empty
        return "{}\n" if path.suffix == ".json" else ""
    return rest
