"""Tables and JSON on stdout."""

import json
from collections.abc import Sequence, Set
from unicodedata import combining, east_asian_width

from coral_tui.wording import one_line


def print_json(value: object) -> None:
    # ASCII, so that no control character from an agent reaches a terminal.
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], right: Set[int] = frozenset()) -> None:
    """Columns whose index is in `right` are aligned to the right."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = []
        for index, cell in enumerate(row):
            padding = " " * (widths[index] - _width(cell))
            padded.append(padding + cell if index in right else cell + padding)
        print("  ".join(padded).rstrip())


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text if not combining(character))
