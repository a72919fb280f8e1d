"""Which files the work is about, and which matter most."""

import posixpath
import re
from collections.abc import Iterator
from typing import get_args

from coral_tui.context.material import Contact, Touch
from coral_tui.redact import names_sensitive_file
from harnesses.events import ToolCalled

_CLOSENESS = get_args(Contact)
_WEIGHTS: dict[Contact, float] = {"found": 0.15, "mentioned": 0.3, "named": 0.6, "read": 1.0, "written": 1.5}
_HALF_WEIGHT_CALLS = 30
_SCANNED_CHARACTERS = 24_000
_MAX_FOUND = 40  # a result with more is a listing, which says nothing of what matters
_MAX_PATH_CHARACTERS = 300
_WORD = re.compile(r"(?<![\w./@~+$*:\\-])[\w./@~+-]++(?![(*]|://)")
_FILE = re.compile(r"\w\.[A-Za-z][A-Za-z0-9]{0,7}$|/[A-Za-z][\w-]*$")
# As grep, find and git list files.
_LISTED = re.compile(r"\n *+(?:[MADR?]{1,2}[ \t]++)?([\w.@+-]*+/[\w./@+-]*?\.[A-Za-z]\w{0,7}+)(?=[:\n ]|-\d)")
_CHANGE_OF_FOLDER = re.compile(r"""\s*cd ["']?([\w./@+-]+)["']? *(?:&&|;|\n)""")
_VIEWER = re.compile(r"\b(?:cat|sed|head|tail|nl) ")
_EDIT_ARGUMENTS = ("new_string", "newText", "ReplacementContent")


def paths_in(text: str) -> Iterator[str]:
    """The words that look like a file's name."""
    for word in dict.fromkeys(_WORD.findall(text, 0, _SCANNED_CHARACTERS)):
        if ("." in word or "/" in word) and _FILE.search(word := word.rstrip(".")):
            yield word.replace("@./", "")


class Touches:
    """Is told of each contact in order. `age` is the number of calls that came after it."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._by_path: dict[str, Touch] = {}
        self._by_name: dict[str, str] = {}

    def called(self, call: ToolCalled, time: float, age: int, succeeded: bool) -> None:
        workdir = call.arguments.get("workdir")
        folder = posixpath.join(self._cwd, workdir if isinstance(workdir, str) else "")
        for path in call.paths:
            contact: Contact = "written" if call.action == "write" and succeeded else "read"
            touch = self.add(path, contact, age, time, folder)
            # A call that was refused must not get its file read after all.
            if succeeded:
                touch.opened_at = time
                touch.anchor = _edited_line(call) if contact == "written" else touch.anchor
        command = call.command.partition("<<")[0]
        if moved := _CHANGE_OF_FOLDER.match(command):
            folder = posixpath.join(folder, moved[1])
        views = succeeded and bool(_VIEWER.search(command))
        for path in paths_in(command):
            touch = self.add(path, "named", age, time, folder)
            if views and touch.path.startswith(f"{self._cwd}/") and not names_sensitive_file(command):
                touch.opened_at = time

    def mentioned(self, text: str, age: int) -> None:
        for path in paths_in(text):
            known = self._by_name.get(posixpath.basename(path), "")
            self.add(known if known.endswith(f"/{path}") else path, "mentioned", age)

    def found(self, output: str, age: int) -> None:
        paths = dict.fromkeys(_LISTED.findall(f"\n{output[:_SCANNED_CHARACTERS]}\n"))
        for path in paths if len(paths) <= _MAX_FOUND else ():
            self.add(path, "found", age)

    def add(self, path: str, contact: Contact, age: int, time: float = 0.0, folder: str = "") -> Touch:
        if not path.startswith("~/"):
            path = posixpath.normpath(posixpath.join(folder or self._cwd, path))
        touch = self._by_path.get(path) or self._by_path.setdefault(path, Touch(path))
        touch.time = time or touch.time
        touch.contact = max(touch.contact, contact, key=_CLOSENESS.index)
        touch.weight += _WEIGHTS[contact] / (1 + age / _HALF_WEIGHT_CALLS)
        if contact != "mentioned":
            self._by_name[posixpath.basename(path)] = path
        return touch

    def ranked(self) -> list[Touch]:
        touches = [touch for touch in self._by_path.values() if len(touch.path) <= _MAX_PATH_CHARACTERS]
        return sorted(touches, key=lambda touch: (touch.contact not in ("read", "written"), -touch.weight))


def _edited_line(call: ToolCalled) -> str:
    edits = call.arguments.get("edits")
    edit = edits[-1] if isinstance(edits, list) and edits and isinstance(edits[-1], dict) else call.arguments
    text = next((str(edit[name]) for name in _EDIT_ARGUMENTS if name in edit), "")
    patch = next((v for v in edit.values() if isinstance(v, str) and v.startswith("*** Begin Patch")), "")
    lines = text.split("\n", 5)[:5] if text else re.findall(r"(?m)^\+(.*)", patch[:_SCANNED_CHARACTERS])[:5]
    return max(lines, key=len, default="").strip()
