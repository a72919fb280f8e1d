"""A terminal's bytes as keys and pastes."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

ENTER, ESCAPE, BACKSPACE, CTRL_C, CTRL_D, CTRL_U, CTRL_Z = (
    "\r",
    "\x1b",
    "\x7f",
    "\x03",
    "\x04",
    "\x15",
    "\x1a",
)

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*)?\Z")


class Paste(NamedTuple):
    text: str


class KeyDecoder:
    def __init__(self) -> None:
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._pending = ""

    def feed(self, data: bytes) -> Iterator[str | Paste]:
        text, at = self._pending + self._utf8.decode(data), 0
        while (key := _KEY.match(text, at)) and not _UNFINISHED.match(text, at):
            if key[0] != _PASTE_START:
                at = key.end()
                yield key[0]
            elif (end := text.find(_PASTE_END, at)) >= 0:
                at = end + len(_PASTE_END)
                yield Paste(re.sub(r"\r\n?", "\n", text[key.end() : end]))
            else:
                break
        self._pending = text[at:]

    def take_escape(self) -> bool:
        """After a pause in the input: whether it ended with the Escape key, rather than in a sequence."""
        if self._pending != ESCAPE:
            return False
        self._pending = ""
        return True
