"""What `setup` did, so that it can be undone. Of a user's file it holds only what was written over."""

import hashlib
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

import msgspec
from msgspec import Struct

from coral_tui.errors import CoralError
from coral_tui.settings.replacing import replace_file
from coral_tui.setup.files import real

Splice = tuple[int, int, str]  # put this text in place of that span

_LINES, _WORDS = r"[^\n]*\n|[^\n]+", r"(?s)\w+|."
_MAX_PIECES_SQUARED = 25_000_000  # comparing is quadratic at worst


class Entry(Struct, frozen=True):
    harness: str
    is_ours: bool
    written_digest: str
    way_back: tuple[Splice, ...] | None  # None if there was no file

    def is_untouched(self, content: str) -> bool:
        return _digest(content) == self.written_digest

    def original(self, content: str) -> str | None:
        """What an untouched file held before."""
        if self.way_back is None:
            return None
        for start, end, text in reversed(self.way_back):
            content = content[:start] + text + content[end:]
        return content


class Receipt(Struct):
    files: dict[str, Entry] = {}
    folders: set[str] = set()  # those that we created


def entry_for(harness: str, is_ours: bool, written: str, original: str | None) -> Entry:
    way_back = None if original is None else tuple(_splices(written, original, 0, (_LINES, _WORDS)))
    return Entry(harness, is_ours, _digest(written), way_back)


def receipt_file(data_folder: Path) -> Path:
    return data_folder / "setup-receipt.json"


def load_receipt(data_folder: Path) -> Receipt:
    path = receipt_file(data_folder)
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=Receipt)
    except FileNotFoundError:
        return Receipt()
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise CoralError(f"cannot read {path} ({error}): delete it, and `setup --undo` still works") from None
    # A file may since have moved into a dotfiles folder and left a symlink.
    return Receipt({str(real(name)): entry for name, entry in receipt.files.items()}, receipt.folders)


def save_receipt(data_folder: Path, receipt: Receipt) -> None:
    replace_file(receipt_file(data_folder), msgspec.json.encode(receipt).decode(), mode=0o600)


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def _shared_start(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def _splices(text: str, goal: str, offset: int, grains: tuple[str, ...]) -> Iterator[Splice]:
    """From `text` to `goal`, compared in ever finer pieces so that they quote as little as they can."""
    head = _shared_start(text, goal)
    tail = _shared_start(text[head:][::-1], goal[head:][::-1])
    text, goal, offset = text[head : len(text) - tail], goal[head : len(goal) - tail], offset + head
    if not (text and goal and grains):
        yield offset, offset + len(text), goal
        return
    ours, theirs = re.findall(grains[0], text), re.findall(grains[0], goal)
    starts = [offset, *(offset + end for end in accumulate(map(len, ours)))]
    matcher = SequenceMatcher(None, ours, theirs, autojunk=len(ours) * len(theirs) > _MAX_PIECES_SQUARED)
    for kind, start, end, goal_start, goal_end in matcher.get_opcodes():
        if kind != "equal":
            old, new = "".join(ours[start:end]), "".join(theirs[goal_start:goal_end])
            yield from _splices(old, new, starts[start], grains[1:])
