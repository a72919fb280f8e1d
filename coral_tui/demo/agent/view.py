"""The simulated agent's screen, laid out as Claude Code's is."""

import re
import unicodedata
from collections import deque

_PLAIN, _INVERSE = "\x1b[0m", "\x1b[7m"
_GREY, _RULE, _ACCENT, _WARNING = (f"\x1b[38;5;{colour}m" for colour in (246, 244, 174, 214))
_KEPT_ENTRIES = 60
_KEPT_CHARACTERS = 2000
_MARGIN = 2


class View:
    def __init__(self, model: str) -> None:
        self.spinner: str | None = None
        self.dialog_command: str | None = None
        self.limit_resets: str | None = None
        self._model = model
        self._entries: deque[tuple[str, str, str]] = deque(maxlen=_KEPT_ENTRIES)

    def show_prompt(self, text: str) -> None:
        self._add("", "", "")
        self._add(_GREY, "❯ ", text)

    def show_call(self, title: str) -> None:
        self._add("", "● ", title)

    def show_result(self, text: str) -> None:
        self._add(_GREY, "  ⎿  ", text)

    def show_reply(self, text: str, turn_seconds: float) -> None:
        minutes, seconds = divmod(round(turn_seconds), 60)
        self._add("", "● ", text)
        self._add(_GREY, "✻ ", f"Worked for {f'{minutes}m ' if minutes else ''}{seconds}s")

    def clear(self) -> None:
        self._entries.clear()

    def _add(self, style: str, bullet: str, text: str) -> None:
        self._entries.append((style, bullet, text[:_KEPT_CHARACTERS]))

    def draw(self, draft: str, width: int, height: int) -> str:
        """The escape codes for a whole frame."""
        rule = _RULE + "─" * width
        rows = [style + row for style, bullet, text in self._entries for row in _hang(bullet, text, width)]
        rows += ["", f"{_ACCENT}✻ {self.spinner}", ""] if self.spinner and not self.dialog_command else [""]
        below: list[str] = []
        if self.dialog_command:
            below += [rule, " Bash command (simulated agent)", f" {self.dialog_command}", ""]
            below += [" Do you want to proceed?", " ❯ 1. Yes", "   2. No", "", f" {_GREY}esc to cancel"]
            caret = (len(below) - 4, 1)
        if draft or not self.dialog_command:
            box = _hang("❯\xa0", draft, width - 1)[-max(1, height // 2) :]
            box[0] = "❯\xa0" + box[0][_MARGIN:]
            caret = (len(below) + len(box), _cells(box[-1]))
            below += [rule, *box[:-1], f"{box[-1]}{_INVERSE} ", rule, *self._footer()]
        header = f"{_WARNING}  Simulated agent{_GREY} · {self._model} · no model is called"
        rows = [header, *([""] * height + rows + below)[-max(1, height - 1) :]]
        frame = "".join(f"\x1b[{y};1H\x1b[2K{row}{_PLAIN}" for y, row in enumerate(rows, 1))
        return f"{frame}\x1b[{max(1, len(rows) - len(below) + caret[0] + 1)};{caret[1] + 1}H"

    def _footer(self) -> list[str]:
        rows = [f"  {_GREY}⏸ simulated · {'esc to interrupt' if self.spinner else '? for shortcuts'}"]
        if self.limit_resets:
            rows.insert(0, f"  {_WARNING}⚠ Usage limit reached · limit resets {self.limit_resets}")
        return rows


def _cells(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_cells, text))


def _character_cells(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")


def _hang(bullet: str, text: str, width: int) -> list[str]:
    """`text` wrapped at words, with `bullet` before its first row and an indent before the rest."""
    room, rows = max(2, width - len(bullet)), []
    for line in re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text).split("\n"):
        rows.append("")
        for word in re.findall(r"\S+ ?|\s", line):
            for piece in [word] if _cells(word) <= room else word:
                if _cells(rows[-1] + piece) > room:
                    rows.append("")
                rows[-1] += piece
    return [(" " * len(bullet) if index else bullet) + row for index, row in enumerate(rows)]
