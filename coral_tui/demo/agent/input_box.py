"""The text being typed. The caret is always at its end."""

from typing import NamedTuple

_CHIP_ABOVE_CHARACTERS = 800
_CHIP_ABOVE_LINES = 3


class _Piece(NamedTuple):
    shown: str
    sent: str


class InputBox:
    def __init__(self) -> None:
        self._pieces: list[_Piece] = []
        self._chips = 0

    @property
    def shown(self) -> str:
        return "".join(piece.shown for piece in self._pieces)

    @property
    def sent(self) -> str:
        return "".join(piece.sent for piece in self._pieces)

    def type(self, text: str) -> None:
        self._pieces += (_Piece(character, character) for character in text)

    def paste(self, text: str) -> None:
        newlines = text.count("\n")
        if len(text) <= _CHIP_ABOVE_CHARACTERS and newlines < _CHIP_ABOVE_LINES:
            self.type(text)
            return
        self._chips += 1
        lines = f" +{newlines} lines" if newlines else ""
        self._pieces.append(_Piece(f"[Pasted text #{self._chips}{lines}]", text))

    def backspace(self) -> None:
        del self._pieces[-1:]

    def clear(self) -> None:
        self._pieces.clear()
